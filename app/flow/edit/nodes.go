package edit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

const nodeIDPrefix = "node_"

// errSizeLimit rejects an edit after which [flow.Parse] would refuse the workflow.
var errSizeLimit = fmt.Errorf("a workflow has at most %d nodes and %d connections, and a node %d rules",
	flow.MaxNodes, flow.MaxConnections, flow.MaxRules)

// generateNodeID returns an ID that no node, connection or placeholder in graph refers to.
func generateNodeID(graph *flow.Graph) string {
	maxNumber := 0
	reserveID := func(nodeID string) {
		if number, err := strconv.ParseInt(strings.TrimPrefix(nodeID, nodeIDPrefix), 10, 32); err == nil {
			maxNumber = max(maxNumber, int(number))
		}
	}
	for i := range graph.Nodes {
		reserveID(graph.Nodes[i].ID)
		for _, segment := range flow.ParsePrompt(graph.Nodes[i].Data.UserPrompt) {
			reserveID(segment.NodeReference)
		}
	}
	for _, connection := range graph.Connections {
		reserveID(connection.Source)
		reserveID(connection.Target)
	}
	number := maxNumber + 1
	for graph.Node(nodeIDPrefix+strconv.Itoa(number)) != nil {
		number++
	}
	return nodeIDPrefix + strconv.Itoa(number)
}

// NewNode returns a node with default settings and no ID.
func NewNode(nodeType flow.NodeType, position Point) flow.Node {
	node := flow.Node{Type: nodeType, X: position.X, Y: position.Y}
	switch nodeType {
	case flow.Agent:
		node.Data = flow.Data{
			AgentName:    "Agent",
			SystemPrompt: flow.DefaultSystemPrompt,
			UserPrompt:   flow.PreviousOutput,
			Model:        flow.DefaultModel,
			Effort:       flow.DefaultEffort,
		}
	case flow.If:
		node.Data.Rules = []flow.Rule{{Operator: flow.Contains}}
	case flow.Approval:
		node.Data.Question = flow.DefaultQuestion
	}
	return node
}

// AddNode adds a node with its top left corner at position, and returns its ID.
func (e *Editor) AddNode(nodeType flow.NodeType, position Point) (string, error) {
	return e.insertNode(NewNode(nodeType, position.snapToGrid()), flow.Connection{})
}

// AddNodeAfter adds a node to the right of predecessorID and returns its ID.
// The node is connected to the predecessor's first unconnected port, or else to its first port.
func (e *Editor) AddNodeAfter(nodeType flow.NodeType, predecessorID string) (string, error) {
	predecessor := e.graph.Node(predecessorID)
	if predecessor == nil {
		return e.AddNode(nodeType, e.FindFreePosition(Point{}))
	}
	node := NewNode(nodeType, e.FindFreePosition(Point{predecessor.X + CardWidth + columnGap, predecessor.Y}))
	ports := slices.DeleteFunc(predecessor.Ports(), func(port flow.Port) bool { return port == flow.SubAgent })
	if len(ports) == 0 || nodeType == flow.Start || flow.NewIndexedGraph(e.graph).IsSubAgent(predecessorID) {
		return e.insertNode(node, flow.Connection{})
	}
	freePortIndex := slices.IndexFunc(ports, func(port flow.Port) bool {
		return !slices.ContainsFunc(e.graph.Connections, matchPort(predecessorID, port))
	})
	return e.insertNode(node, flow.Connection{Source: predecessorID, Port: ports[max(freePortIndex, 0)]})
}

// DuplicateNode adds a copy of nodeID below it, without connections, and returns the ID of the copy.
func (e *Editor) DuplicateNode(nodeID string) (string, error) {
	original := e.graph.Node(nodeID)
	if original == nil {
		return "", errors.New("select the node to duplicate")
	}
	duplicate := *original
	setPosition(&duplicate, e.FindFreePosition(Point{original.X, original.Y}))
	return e.insertNode(duplicate, flow.Connection{})
}

// insertNode assigns an ID to node and adds it. If incoming has a Port, it is added with node as its target.
func (e *Editor) insertNode(node flow.Node, incoming flow.Connection) (string, error) {
	if len(e.graph.Nodes) >= flow.MaxNodes || len(e.graph.Connections) >= flow.MaxConnections {
		return "", errSizeLimit
	}
	if node.Type == flow.Start && countStartNodes(e.graph) > 0 {
		return "", errors.New("a workflow has only one Start")
	}
	if node.Type == flow.Agent {
		node.Data.AgentName = generateUniqueName(e.graph, node.Name())
	}
	node.ID = generateNodeID(e.graph)
	incoming.Target = node.ID
	e.applyEdit("", func(graph *flow.Graph) {
		graph.Nodes = append(graph.Nodes, node)
		if incoming.Port != "" {
			graph.Connections = append(graph.Connections, incoming)
		}
	})
	return node.ID, nil
}

func countStartNodes(graph *flow.Graph) int {
	count := 0
	for i := range graph.Nodes {
		if graph.Nodes[i].Type == flow.Start {
			count++
		}
	}
	return count
}

// generateUniqueName returns name, with a numeric suffix if a node in graph already has that name.
func generateUniqueName(graph *flow.Graph, name string) string {
	usedNames := map[string]bool{}
	for i := range graph.Nodes {
		usedNames[graph.Nodes[i].Name()] = true
	}
	baseName := strings.TrimRight(name, " 0123456789")
	for number := 2; usedNames[name]; number++ {
		name = strings.TrimSpace(baseName + " " + strconv.Itoa(number))
	}
	return name
}

// RemoveNode deletes nodeID and its connections. It refuses to delete the only Start node.
func (e *Editor) RemoveNode(nodeID string) error {
	if node := e.graph.Node(nodeID); node != nil && node.Type == flow.Start && countStartNodes(e.graph) == 1 {
		return errors.New("every workflow begins at Start, so it cannot be deleted")
	}
	e.applyEdit("", func(graph *flow.Graph) {
		graph.Nodes = slices.DeleteFunc(graph.Nodes, func(node flow.Node) bool { return node.ID == nodeID })
		removeConnections(graph, func(connection flow.Connection) bool {
			return connection.Source == nodeID || connection.Target == nodeID
		})
	})
	return nil
}

// MoveNode moves nodeID to the grid point nearest to position. Consecutive moves of one node are one undo step.
func (e *Editor) MoveNode(nodeID string, position Point) {
	e.updateNode(nodeID, "move", func(_ *flow.Graph, node *flow.Node) { setPosition(node, position.snapToGrid()) })
}

func (e *Editor) updateNode(nodeID, undoGroup string, update func(*flow.Graph, *flow.Node)) {
	if undoGroup != "" {
		undoGroup += " " + nodeID
	}
	e.applyEdit(undoGroup, func(graph *flow.Graph) {
		if node := graph.Node(nodeID); node != nil {
			update(graph, node)
		}
	})
}

// UpdateData applies update to the settings of nodeID.
// Consecutive updates of one node with the same non-empty undoGroup are one undo step.
func (e *Editor) UpdateData(nodeID, undoGroup string, update func(*flow.Data)) {
	e.updateNode(nodeID, undoGroup, func(graph *flow.Graph, node *flow.Node) {
		hadSubAgents := node.Data.Tools.SubAgents
		update(&node.Data)
		if hadSubAgents && !node.Data.Tools.SubAgents {
			removeConnections(graph, matchPort(nodeID, flow.SubAgent))
		}
	})
}

// AddRule appends an empty rule to the If node nodeID.
func (e *Editor) AddRule(nodeID string) error {
	if node := e.graph.Node(nodeID); node != nil && len(node.Data.Rules) >= flow.MaxRules {
		return errSizeLimit
	}
	e.UpdateData(nodeID, "", func(data *flow.Data) { data.Rules = append(data.Rules, flow.Rule{Operator: flow.Contains}) })
	return nil
}

// RemoveRule deletes the rule at ruleIndex and its connections, and renumbers the ports of the later rules.
func (e *Editor) RemoveRule(nodeID string, ruleIndex int) {
	e.updateNode(nodeID, "", func(graph *flow.Graph, node *flow.Node) {
		if ruleIndex < 0 || ruleIndex >= len(node.Data.Rules) {
			return
		}
		removeConnections(graph, matchPort(nodeID, flow.RulePort(ruleIndex)))
		for laterIndex := ruleIndex + 1; laterIndex < len(node.Data.Rules); laterIndex++ {
			for i, connection := range graph.Connections {
				if connection.Source == nodeID && connection.Port == flow.RulePort(laterIndex) {
					graph.Connections[i].Port = flow.RulePort(laterIndex - 1)
				}
			}
		}
		node.Data.Rules = slices.Delete(node.Data.Rules, ruleIndex, ruleIndex+1)
	})
}
