package builder

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/scene"
)

// connectionProps is the memoization key of a connection.
type connectionProps struct {
	index int
	path  string
	class string
}

func (b *board) renderConnections(layer layerProps) app.UI {
	var shapes []app.UI
	for i, connection := range layer.graph.Connections {
		if edit.IsDangling(layer.graph.IndexedGraph, connection) {
			continue
		}
		source := layer.graph.Node(connection.Source)
		target := layer.graph.Node(connection.Target)
		props := connectionProps{
			index: i,
			path:  buildConnectionPath(source, connection.Port, target),
			class: buildConnectionClass(layer, connection),
		}
		shapes = append(shapes, dom.Memo(props, func() app.UI {
			return dom.SVG("g", props.class, "data-flow-part", "wire").
				Attr(b.onPressConnection.On("pointerdown", strconv.Itoa(props.index))).
				Body(dom.SVG("path", "hit-area", "d", props.path), dom.SVG("path", "line", "d", props.path))
		}))
	}
	return widget.SVGLayer("flow-connections", shapes...)
}

func buildConnectionClass(layer layerProps, connection flow.Connection) string {
	hasDraggedNode := connection.Source == layer.draggedNodeID || connection.Target == layer.draggedNodeID
	isTraversed := layer.runView != nil && layer.runView.TraversedConnections[connection]
	class := dom.ClassIf("flow-connection", connection == layer.selectedConnection, "selected")
	class = dom.ClassIf(class, connection == layer.draggedConnection || hasDraggedNode, "dragged")
	class = dom.ClassIf(class, isTraversed, "taken")
	return dom.ClassIf(class, connection.Port == flow.SubAgent, "dashed")
}

// buildConnectionPath returns the SVG path from port to the input of target.
// A backward connection is routed between the two cards if there is a gap, and otherwise below both.
func buildConnectionPath(source *flow.Node, port flow.Port, target *flow.Node) string {
	const (
		inputRadius = 5
		curveWidth  = 50
		clearance   = 26
		arrowhead   = "m-5 -4l5 4l-5 4"
	)
	start := edit.PortPosition(source, port)
	end := edit.InputPosition(target)
	end.X -= inputRadius
	if end.X > start.X-curveWidth {
		return scene.FormatArrowPath(start.X, start.Y, end.X, end.Y)
	}
	routeY := computeCardBounds(source).Union(computeCardBounds(target)).Bottom() + clearance
	if gap := target.Y - computeCardBounds(source).Bottom(); gap > clearance {
		routeY = target.Y - gap/2
	}
	rightX := start.X + curveWidth
	leftX := end.X - curveWidth
	return "M" + formatPoint(start.X, start.Y) +
		"C" + formatPoint(rightX, start.Y) + formatPoint(rightX, routeY) + formatPoint(start.X-10, routeY) +
		"L" + formatPoint(end.X+10, routeY) +
		"C" + formatPoint(leftX, routeY) + formatPoint(leftX, end.Y) + formatPoint(end.X-1, end.Y) +
		arrowhead
}

func formatPoint(x, y float64) string {
	return " " + scene.FormatNumber(x) + " " + scene.FormatNumber(y)
}
