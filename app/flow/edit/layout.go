package edit

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

// applyAutoLayout assigns each node to the column after its predecessors, ignoring back edges,
// and aligns it vertically with them as far as the other cards in its column allow.
func applyAutoLayout(graph *flow.Graph) {
	indexed := flow.NewIndexedGraph(graph)
	// Traversing from Start first ensures that the connections that close a cycle become the back edges.
	var rootIDs []string
	for i := range graph.Nodes {
		if node := &graph.Nodes[i]; node.Type == flow.Start {
			rootIDs = slices.Insert(rootIDs, 0, node.ID)
		} else {
			rootIDs = append(rootIDs, node.ID)
		}
	}
	var columns [][]*flow.Node
	columnByNode := map[string]int{}
	for _, nodeID := range indexed.TopologicalOrder(rootIDs...) {
		columnIndex := 0
		for _, connection := range indexed.Incoming(nodeID) {
			if sourceColumn, ok := columnByNode[connection.Source]; ok {
				columnIndex = max(columnIndex, sourceColumn+1)
			}
		}
		columnByNode[nodeID] = columnIndex
		if columnIndex == len(columns) {
			columns = append(columns, nil)
		}
		columns[columnIndex] = append(columns[columnIndex], indexed.Node(nodeID))
	}
	for columnIndex, nodes := range columns {
		for _, node := range nodes {
			node.X = float64(columnIndex * (CardWidth + columnGap))
			node.Y = computePreferredY(indexed, node, columnByNode)
		}
		resolveOverlaps(nodes)
	}
}

// computePreferredY returns the mean Y of node's predecessors in earlier columns.
func computePreferredY(graph *flow.IndexedGraph, node *flow.Node, columnByNode map[string]int) float64 {
	sumY := 0.0
	predecessorCount := 0
	for _, connection := range graph.Incoming(node.ID) {
		if columnByNode[connection.Source] >= columnByNode[node.ID] {
			continue
		}
		// Port offsets are relative to their midpoint, which preserves their order without vertical drift in a chain.
		source := graph.Node(connection.Source)
		outgoing := graph.Outgoing(connection.Source)
		firstPortY := PortPosition(source, outgoing[0].Port).Y
		lastPortY := PortPosition(source, outgoing[len(outgoing)-1].Port).Y
		sumY = sumY + source.Y + PortPosition(source, connection.Port).Y - (firstPortY+lastPortY)/2
		predecessorCount++
	}
	if predecessorCount == 0 && node.Type != flow.Start {
		return 1 // Sorts below Start, which is at 0.
	}
	return sumY / float64(max(predecessorCount, 1))
}

// resolveOverlaps separates the cards of one column vertically and preserves their mean Y.
func resolveOverlaps(nodes []*flow.Node) {
	slices.SortStableFunc(nodes, func(a, b *flow.Node) int { return cmp.Compare(a.Y, b.Y) })
	totalShift := 0.0
	minY := math.Inf(-1)
	for _, node := range nodes {
		totalShift += max(minY-node.Y, 0)
		node.Y = max(node.Y, minY)
		minY = node.Y + CardHeight(node) + rowGap
	}
	for _, node := range nodes {
		node.Y = roundToGrid(node.Y - totalShift/float64(len(nodes)))
	}
}
