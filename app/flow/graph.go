// Package flow executes the builder's workflows: graphs of agents, conditions, approvals and joins.
// It has no OS dependencies: the model, the clock and the storage are injected.
//
// A [Record] is the only state of a run. The pending work is derived from its steps each time
// the run resumes, so a pause, a restart or a crash cannot lose a branch.
package flow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
)

// Version is the format version of the workflows and records that awv writes. The original Builder writes none.
const Version = 1

// Graph is a workflow.
type Graph struct {
	Version int    `json:"awvVersion,omitempty"`
	Name    string `json:"name,omitempty"`
	// MaxSteps overrides the default of [Graph.StepLimit].
	MaxSteps int    `json:"maxSteps,omitempty"`
	Nodes    []Node `json:"nodes"`
	// Connections from the same port are executed in slice order.
	Connections []Connection `json:"connections"`
}

// NodeType determines the behavior of a node.
type NodeType string

// The node types.
const (
	Start    NodeType = "start"
	Agent    NodeType = "agent"
	If       NodeType = "if"
	Approval NodeType = "approval"
	Join     NodeType = "join"
	End      NodeType = "end"
)

// Title returns the display name of the type, or "" for an unknown type.
func (t NodeType) Title() string {
	switch t {
	case Start:
		return "Start"
	case Agent:
		return "Agent"
	case If:
		return "If / Else"
	case Approval:
		return "Approval"
	case Join:
		return "Join"
	case End:
		return "End"
	}
	return ""
}

// Node is a vertex of a workflow. X and Y are the top left corner of its card.
type Node struct {
	ID   string   `json:"id"`
	Type NodeType `json:"type"`
	X    float64  `json:"x"`
	Y    float64  `json:"y"`
	Data Data     `json:"data"`
}

// Name returns the display name of the node: the agent name, or else the title of its type.
func (n *Node) Name() string {
	if n.Type == Agent && n.Data.AgentName != "" {
		return n.Data.AgentName
	}
	return cmp.Or(n.Type.Title(), string(n.Type))
}

// Port identifies an output of a node.
type Port string

// The ports. An If node also has a [RulePort] for each rule.
const (
	Output   Port = "output"
	SubAgent Port = "subagent"
	Else     Port = "false"
	Approve  Port = "approve"
	Reject   Port = "reject"
)

// RulePort returns the port of the rule at the 0-based ruleIndex of an If node.
func RulePort(ruleIndex int) Port { return Port("condition-" + strconv.Itoa(ruleIndex)) }

// Ports lists the node's outputs from top to bottom.
func (n *Node) Ports() []Port {
	switch n.Type {
	case Agent:
		if n.Data.Tools.SubAgents {
			return []Port{Output, SubAgent}
		}
	case If:
		var ports []Port
		for i := range n.Data.Rules {
			ports = append(ports, RulePort(i))
		}
		return append(ports, Else)
	case Approval:
		return []Port{Approve, Reject}
	case End:
		return nil
	}
	return []Port{Output}
}

// Connection is a directed edge from a port of Source to the input of Target.
type Connection struct {
	Source string `json:"source"`
	Target string `json:"target"`
	Port   Port   `json:"sourceHandle"`
}

// MarshalJSON adds the constant targetHandle, which the original Builder requires.
func (c Connection) MarshalJSON() ([]byte, error) {
	type rawConnection Connection
	return json.Marshal(struct {
		rawConnection
		TargetHandle string `json:"targetHandle"`
	}{rawConnection(c), "input"})
}

// Node returns the node with the given id, or nil.
func (g *Graph) Node(id string) *Node {
	for i := range g.Nodes {
		if g.Nodes[i].ID == id {
			return &g.Nodes[i]
		}
	}
	return nil
}

// Start returns the first Start node, or nil.
func (g *Graph) Start() *Node {
	if i := slices.IndexFunc(g.Nodes, func(node Node) bool { return node.Type == Start }); i >= 0 {
		return &g.Nodes[i]
	}
	return nil
}

// Input returns the run input, which is stored in the Start node.
func (g *Graph) Input() string {
	if start := g.Start(); start != nil {
		return start.Data.InitialInput
	}
	return ""
}

// WithInput returns a copy of g whose run input is input.
func (g Graph) WithInput(input string) Graph {
	g = g.Clone()
	if start := g.Start(); start != nil {
		start.Data.InitialInput = input
	}
	return g
}

// Clone returns a copy that can be modified without affecting g.
func (g Graph) Clone() Graph {
	g.Nodes = append([]Node{}, g.Nodes...)
	g.Connections = append([]Connection{}, g.Connections...)
	for i := range g.Nodes {
		g.Nodes[i].Data.Rules = slices.Clone(g.Nodes[i].Data.Rules)
	}
	return g
}

// StepLimit returns the maximum number of steps in a run, including sub-agent calls.
// The default grows with the node count, so that only repeated execution of nodes can reach it.
func (g *Graph) StepLimit() int { return cmp.Or(g.MaxSteps, len(g.Nodes)+defaultExtraSteps) }

// UnmarshalJSON decodes a graph of awv or of either version of the original Builder.
// If a setting has the wrong type, it decodes the rest and returns an error that names the node.
func (g *Graph) UnmarshalJSON(data []byte) error {
	type rawGraph Graph
	decoded := struct {
		*rawGraph
		Nodes []json.RawMessage `json:"nodes"`
	}{rawGraph: (*rawGraph)(g)}
	firstErr := Decode(data, &decoded)
	if g.Version > Version {
		return fmt.Errorf("the workflow has version %d and needs a newer awv", g.Version)
	}
	g.Version = Version
	g.Nodes = make([]Node, len(decoded.Nodes))
	for i, nodeJSON := range decoded.Nodes {
		node := &g.Nodes[i]
		if err := Decode(nodeJSON, node); err != nil && firstErr == nil {
			firstErr = fmt.Errorf("node %s: %w", cmp.Or(node.ID, "number "+strconv.Itoa(i+1)), err)
		}
		if node.Type == "input" {
			node.Type = Approval
		}
	}
	for i := range g.Connections {
		switch port := &g.Connections[i].Port; *port {
		case "":
			*port = Output
		case "true":
			*port = RulePort(0)
		}
	}
	return firstErr
}
