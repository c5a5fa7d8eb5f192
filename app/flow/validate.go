package flow

import (
	"fmt"
	"slices"
)

// Limits of a workflow and of one run.
const (
	MaxNodes       = 2_000
	MaxConnections = 10_000
	MaxRules       = 100
	MaxStepLimit   = 10_000
	// MaxTextBytes limits the total size of a run's prompts and replies, which a loop can double in each iteration.
	MaxTextBytes = 32 << 20
	// MaxTurns limits the number of requests in one agent step that calls sub-agents.
	MaxTurns = 20
	// defaultExtraSteps is added to the node count to obtain the default step limit.
	defaultExtraSteps = 500
)

// Problem is a validation error that prevents a workflow from running.
type Problem struct {
	// NodeID is "" for a problem of the whole graph.
	NodeID string
	// Message includes the name and ID of the node.
	Message string
}

// validateSize is separate from [Validate] because the editor opens invalid graphs but cannot render oversized ones.
func (g *Graph) validateSize() error {
	if len(g.Nodes) > MaxNodes || len(g.Connections) > MaxConnections {
		return fmt.Errorf("the workflow is over the limit of %d nodes or %d connections: it has %d and %d",
			MaxNodes, MaxConnections, len(g.Nodes), len(g.Connections))
	}
	for i := range g.Nodes {
		if ruleCount := len(g.Nodes[i].Data.Rules); ruleCount > MaxRules {
			return fmt.Errorf("node %s is over the limit of %d rules: it has %d", g.Nodes[i].ID, MaxRules, ruleCount)
		}
	}
	return nil
}

// Validate returns the problems of graph. It ignores the settings of nodes that are unreachable from Start.
func Validate(graph *Graph) []Problem {
	if err := graph.validateSize(); err != nil {
		return []Problem{{Message: err.Error()}}
	}
	v := validator{IndexedGraph: NewIndexedGraph(graph), isReported: map[Problem]bool{}}
	if graph.MaxSteps < 0 || graph.MaxSteps > MaxStepLimit {
		v.addProblem(nil, "The step limit must be between 1 and %d", MaxStepLimit)
	}
	start := graph.Start()
	for i := range graph.Nodes {
		switch node := &graph.Nodes[i]; {
		case node.ID == "":
			v.addProblem(nil, "Node number %d (%s) has no id", i+1, node.Name())
		case v.Node(node.ID) != node:
			v.addProblem(node, "another node has the same id")
		case node.Type == Start && node != start:
			v.addProblem(node, "a workflow has only one Start")
		}
	}
	for _, connection := range graph.Connections {
		if source := v.Node(connection.Source); source == nil {
			v.addProblem(v.Node(connection.Target), "a connection comes from %q, which does not exist", connection.Source)
		} else if v.Node(connection.Target) == nil {
			v.addProblem(source, "a connection leads to %q, which does not exist", connection.Target)
		}
	}
	if start == nil {
		v.addProblem(nil, "The workflow has no Start node")
		return v.problems
	}
	for _, id := range v.TopologicalOrder(start.ID) {
		v.validateNode(v.Node(id))
	}
	return v.problems
}

type validator struct {
	*IndexedGraph
	problems   []Problem
	isReported map[Problem]bool
}

func (v *validator) addProblem(node *Node, format string, args ...any) {
	problem := Problem{Message: fmt.Sprintf(format+".", args...)}
	if node != nil {
		problem = Problem{NodeID: node.ID, Message: fmt.Sprintf("%s (%s): %s", node.Name(), node.ID, problem.Message)}
	}
	if !v.isReported[problem] {
		v.isReported[problem] = true
		v.problems = append(v.problems, problem)
	}
}

func (v *validator) validateNode(node *Node) {
	ports := node.Ports()
	for _, connection := range v.Outgoing(node.ID) {
		if connection.Port == SubAgent && node.Type == Agent {
			v.validateSubAgent(node, v.Node(connection.Target))
		} else if !slices.Contains(ports, connection.Port) {
			v.addProblem(node, "a connection leaves from the port %q, which it does not have", connection.Port)
		}
	}
	switch node.Type {
	case Start:
		if len(v.Outgoing(node.ID)) == 0 {
			v.addProblem(node, "nothing follows it")
		}
	case Agent:
		v.validateReferences(node)
	case If:
		if len(v.Outgoing(node.ID)) == 0 {
			v.addProblem(node, "none of its branches is connected")
		}
		for i, rule := range node.Data.Rules {
			if _, err := rule.compileMatcher(); err != nil {
				v.addProblem(node, "rule %d: %v", i+1, err)
			}
		}
	case Approval, Join, End:
	default:
		v.addProblem(node, "the node type %q is not known", node.Type)
	}
}

// validateSubAgent needs no cycle detection: a reachable cycle contains a node with two incoming connections.
func (v *validator) validateSubAgent(caller, target *Node) {
	switch {
	case !caller.Data.Tools.SubAgents:
		v.addProblem(caller, "it is connected to a sub-agent, but its Sub-agents tool is off")
	case target == caller:
		v.addProblem(caller, "it cannot be its own sub-agent")
	case target.Type != Agent:
		v.addProblem(target, "only an agent can be a sub-agent")
	case len(v.Incoming(target.ID)) > 1:
		v.addProblem(target, "a sub-agent has one caller and no other connection in")
	case len(v.listTargets(target.ID, Output)) > 0:
		v.addProblem(target, "a sub-agent answers its caller, so nothing can follow it")
	}
}

func (v *validator) validateReferences(node *Node) {
	if v.IsSubAgent(node.ID) {
		return
	}
	for _, segment := range ParsePrompt(node.Data.UserPrompt) {
		if segment.NodeReference == "" {
			continue
		}
		if referencedNode, err := v.ResolveReference(segment.NodeReference); err != nil {
			v.addProblem(node, "its input uses %s, but %v", segment.Text, err)
		} else if !v.Upstream(node.ID)[referencedNode.ID] {
			v.addProblem(node, "its input uses %s, but no path leads here from that node", segment.Text)
		}
	}
}
