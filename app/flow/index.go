package flow

import (
	"fmt"
	"slices"
	"strings"
)

// IndexedGraph is a graph with lookup tables. The graph may be invalid, but must not be modified.
type IndexedGraph struct {
	*Graph
	nodeByID    map[string]*Node
	nodesByName map[string][]*Node
	// outgoing and incoming omit duplicate connections and those whose source or target is missing.
	outgoing      map[string][]Connection
	incoming      map[string][]Connection
	upstreamCache map[string]map[string]bool
}

// NewIndexedGraph builds the lookup tables of graph.
func NewIndexedGraph(graph *Graph) *IndexedGraph {
	g := &IndexedGraph{
		Graph:         graph,
		nodeByID:      make(map[string]*Node, len(graph.Nodes)),
		nodesByName:   map[string][]*Node{},
		outgoing:      map[string][]Connection{},
		incoming:      map[string][]Connection{},
		upstreamCache: map[string]map[string]bool{},
	}
	for i := range graph.Nodes {
		if node := &graph.Nodes[i]; g.nodeByID[node.ID] == nil {
			g.nodeByID[node.ID] = node
			g.nodesByName[node.Name()] = append(g.nodesByName[node.Name()], node)
		}
	}
	isIndexed := make(map[Connection]bool, len(graph.Connections))
	for _, connection := range graph.Connections {
		if isIndexed[connection] || g.nodeByID[connection.Source] == nil || g.nodeByID[connection.Target] == nil {
			continue
		}
		isIndexed[connection] = true
		g.outgoing[connection.Source] = append(g.outgoing[connection.Source], connection)
		g.incoming[connection.Target] = append(g.incoming[connection.Target], connection)
	}
	return g
}

// Node returns the node with nodeID, or nil.
func (g *IndexedGraph) Node(nodeID string) *Node { return g.nodeByID[nodeID] }

// NodeName returns the name of nodeID, or nodeID itself if the node is missing.
func (g *IndexedGraph) NodeName(nodeID string) string {
	if node := g.nodeByID[nodeID]; node != nil {
		return node.Name()
	}
	return nodeID
}

// NodeType returns the type of nodeID, or "" if the node is missing.
func (g *IndexedGraph) NodeType(nodeID string) NodeType {
	if node := g.nodeByID[nodeID]; node != nil {
		return node.Type
	}
	return ""
}

// Outgoing returns the connections whose source is nodeID.
func (g *IndexedGraph) Outgoing(nodeID string) []Connection { return g.outgoing[nodeID] }

// Incoming returns the connections whose target is nodeID.
func (g *IndexedGraph) Incoming(nodeID string) []Connection { return g.incoming[nodeID] }

// IsSubAgent reports whether nodeID is the target of a [SubAgent] connection.
func (g *IndexedGraph) IsSubAgent(nodeID string) bool {
	return slices.ContainsFunc(g.incoming[nodeID], func(connection Connection) bool { return connection.Port == SubAgent })
}

func (g *IndexedGraph) listTargets(nodeID string, port Port) []string {
	var targetIDs []string
	for _, connection := range g.outgoing[nodeID] {
		if connection.Port == port {
			targetIDs = append(targetIDs, connection.Target)
		}
	}
	return targetIDs
}

// Upstream returns the IDs of the nodes that can reach nodeID. It includes nodeID only if that is in a cycle.
func (g *IndexedGraph) Upstream(nodeID string) map[string]bool {
	if cached := g.upstreamCache[nodeID]; cached != nil {
		return cached
	}
	upstream := map[string]bool{}
	for queue := []string{nodeID}; len(queue) > 0; queue = queue[1:] {
		for _, connection := range g.incoming[queue[0]] {
			if !upstream[connection.Source] {
				upstream[connection.Source] = true
				queue = append(queue, connection.Source)
			}
		}
	}
	g.upstreamCache[nodeID] = upstream
	return upstream
}

// TopologicalOrder returns the IDs of the nodes reachable from rootIDs, in reverse postorder. Back edges are ignored.
func (g *IndexedGraph) TopologicalOrder(rootIDs ...string) []string {
	var order []string
	isVisited := map[string]bool{}
	var visitNode func(nodeID string)
	visitNode = func(nodeID string) {
		if isVisited[nodeID] {
			return
		}
		isVisited[nodeID] = true
		for _, connection := range slices.Backward(g.outgoing[nodeID]) {
			visitNode(connection.Target)
		}
		order = append(order, nodeID)
	}
	for _, rootID := range rootIDs {
		visitNode(rootID)
	}
	slices.Reverse(order)
	return order
}

// ResolveReference returns the node whose ID or unique name is reference, as in an [OutputPlaceholder].
func (g *IndexedGraph) ResolveReference(reference string) (*Node, error) {
	reference = strings.TrimSpace(reference)
	if node := g.nodeByID[reference]; node != nil {
		return node, nil
	}
	switch matches := g.nodesByName[reference]; len(matches) {
	case 0:
		return nil, fmt.Errorf("no node is called %q", reference)
	case 1:
		return matches[0], nil
	}
	return nil, fmt.Errorf("several nodes are called %q", reference)
}
