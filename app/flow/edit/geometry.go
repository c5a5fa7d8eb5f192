package edit

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

// Dimensions in pixels. The card dimensions must match the style sheet.
const (
	CardWidth = 220
	GridSize  = 10

	headerHeight = 40
	rowHeight    = 24
	footerHeight = 8
	columnGap    = 80
	rowGap       = 30
)

// Point is a position in canvas coordinates.
type Point struct{ X, Y float64 }

func (p Point) snapToGrid() Point { return Point{roundToGrid(p.X), roundToGrid(p.Y)} }

func roundToGrid(coordinate float64) float64 { return math.Round(coordinate/GridSize) * GridSize }

func setPosition(node *flow.Node, position Point) {
	node.X = position.X
	node.Y = position.Y
}

// CardHeight returns the height of node's card, which has one row per preview line and per labeled port.
func CardHeight(node *flow.Node) float64 {
	rowCount := 1
	switch node.Type {
	case flow.Agent:
		rowCount = 1 + len(node.Ports())
	case flow.If:
		rowCount = len(node.Data.Rules) + 1
	case flow.Approval:
		rowCount = 3
	case flow.End:
		return headerHeight
	}
	return float64(headerHeight + rowCount*rowHeight + footerHeight)
}

// InputPosition returns the end point of node's incoming connections.
func InputPosition(node *flow.Node) Point { return Point{node.X, node.Y + headerHeight/2} }

// PortPosition returns the start point of port's connections.
// [flow.Output] is aligned with the header, and the other ports with the last rows.
func PortPosition(node *flow.Node, port flow.Port) Point {
	ports := node.Ports()
	portIndex := slices.Index(ports, port)
	if port == flow.Output || portIndex < 0 {
		return Point{node.X + CardWidth, node.Y + headerHeight/2}
	}
	rowsFromBottom := float64(len(ports)-portIndex) - 0.5
	return Point{node.X + CardWidth, node.Y + CardHeight(node) - footerHeight - rowsFromBottom*rowHeight}
}

// ComputeBounds returns the bounding box of all cards in graph.
func ComputeBounds(graph *flow.Graph) (topLeft, bottomRight Point) {
	for i := range graph.Nodes {
		node := &graph.Nodes[i]
		if i == 0 {
			topLeft = Point{node.X, node.Y}
			bottomRight = topLeft
		}
		topLeft = Point{min(topLeft.X, node.X), min(topLeft.Y, node.Y)}
		bottomRight = Point{max(bottomRight.X, node.X+CardWidth), max(bottomRight.Y, node.Y+CardHeight(node))}
	}
	return topLeft, bottomRight
}

// FindNodeAt returns the topmost node whose card or input margin contains point, or nil.
func FindNodeAt(graph *flow.Graph, point Point) *flow.Node {
	const inputMargin = 16
	for i := len(graph.Nodes) - 1; i >= 0; i-- {
		node := &graph.Nodes[i]
		containsX := node.X-inputMargin <= point.X && point.X <= node.X+CardWidth
		if containsX && node.Y <= point.Y && point.Y <= node.Y+CardHeight(node) {
			return node
		}
	}
	return nil
}

// FindFreePosition returns the first grid point at or below position where a new card overlaps no other card.
func (e *Editor) FindFreePosition(position Point) Point {
	const maxNewCardHeight = headerHeight + 3*rowHeight + footerHeight
	compareY := func(a, b flow.Node) int { return cmp.Compare(a.Y, b.Y) }
	for _, node := range slices.SortedFunc(slices.Values(e.graph.Nodes), compareY) {
		bottom := node.Y + CardHeight(&node)
		overlapsX := math.Abs(node.X-position.X) < CardWidth
		overlapsY := node.Y < position.Y+maxNewCardHeight && position.Y < bottom
		if overlapsX && overlapsY {
			position.Y = bottom + rowGap
		}
	}
	return position.snapToGrid()
}
