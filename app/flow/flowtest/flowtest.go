// Package flowtest provides workflows and in-memory settings for tests and benchmarks.
package flowtest

import (
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

// NewGraph builds a workflow with the input "go" from paths such as "start > a > approval1:approve > b".
// The type of a node is its ID without trailing digits. If that is not a node type, the node is an agent.
func NewGraph(paths ...string) flow.Graph {
	var graph flow.Graph
	for _, path := range paths {
		var connection flow.Connection
		for segment := range strings.SplitSeq(path, " > ") {
			nodeID, port, hasPort := strings.Cut(segment, ":")
			if graph.Node(nodeID) == nil {
				graph.Nodes = append(graph.Nodes, newNode(nodeID))
			}
			if connection.Source != "" {
				connection.Target = nodeID
				graph.Connections = append(graph.Connections, connection)
			}
			connection = flow.Connection{Source: nodeID, Port: flow.Output}
			if hasPort {
				connection.Port = flow.Port(port)
			}
			if connection.Port == flow.SubAgent {
				graph.Node(nodeID).Data.Tools.SubAgents = true
			}
		}
	}
	return graph.WithInput("go")
}

func newNode(nodeID string) flow.Node {
	nodeType := flow.NodeType(strings.TrimRight(nodeID, "0123456789"))
	if nodeType.Title() != "" && nodeType != flow.Agent {
		return flow.Node{ID: nodeID, Type: nodeType}
	}
	return flow.Node{ID: nodeID, Type: flow.Agent, Data: flow.Data{AgentName: nodeID}}
}

// NewWideGraph builds a workflow of about nodeCount nodes, in stages of four parallel agents, a join and a condition.
// The prompts are constant, so the text size does not grow with each stage.
func NewWideGraph(nodeCount int) flow.Graph {
	var paths []string
	source := "start"
	for stageIndex := 0; 1+6*stageIndex < nodeCount; stageIndex++ {
		suffix := strconv.Itoa(stageIndex)
		for _, name := range []string{"north", "east", "south", "west"} {
			paths = append(paths, source+" > "+name+suffix+" > join"+suffix)
		}
		paths = append(paths, "join"+suffix+" > if"+suffix)
		source = "if" + suffix + ":false"
	}
	graph := NewGraph(append(paths, source+" > end")...)
	for i := range graph.Nodes {
		switch node := &graph.Nodes[i]; node.Type {
		case flow.Agent:
			node.Data.UserPrompt = "Report on " + node.ID + "."
		case flow.If:
			node.Data.Rules = []flow.Rule{{Operator: flow.Regex, Value: `\bstop\b`}}
		}
	}
	return graph
}
