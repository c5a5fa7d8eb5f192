package builder

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/scene"
)

// dragState describes the card or connection end that is being dragged.
type dragState struct {
	// node is the dragged card at its current position. A card from the palette has no ID.
	node flow.Node
	// connection is the dragged connection. Its Target is set while the pointer is over a node.
	connection flow.Connection
	// originalConnection is the connection that the drag replaces, if any.
	originalConnection flow.Connection
	pointer            edit.Point
}

// dragStateFunc computes the state of a drag from the pointer's canvas position.
type dragStateFunc func(pointer edit.Point) dragState

func (b *board) toCanvasPoint(event dom.Event) edit.Point {
	x, y := b.canvas.PointOf(event)
	return edit.Point{X: x, Y: y}
}

// startDrag renders the result of computeState while the pointer moves, and passes the final state to onDrop.
func (b *board) startDrag(downEvent dom.Event, computeState dragStateFunc, onDrop func(dom.Event, dragState)) {
	isPrimaryButton := downEvent.Get("button").Int() == 0
	if !isPrimaryButton || b.drag != nil {
		return
	}
	onMove := func(event dom.Event, _, _ float64) {
		b.canvas.DisableAutoFit()
		b.selection.CloseForm()
		b.drag = new(computeState(b.toCanvasPoint(event)))
	}
	onEnd := func(event dom.Event, hasMoved bool) {
		b.drag = nil
		if hasMoved && event.Get("type").String() == "pointerup" {
			onDrop(event, computeState(b.toCanvasPoint(event)))
			b.document.Editor().EndUndoGroup()
		}
	}
	dom.Drag(downEvent, onMove, onEnd)
}

func (b *board) startCardDrag(downEvent dom.Event) {
	nodeID, _ := downEvent.FindAttribute("data-node")
	b.selection.SelectNode(nodeID)
	node := b.selection.Node()
	if node == nil {
		return
	}
	origin := b.toCanvasPoint(downEvent)
	computeState := func(pointer edit.Point) dragState {
		movedNode := *node
		movedNode.X += pointer.X - origin.X
		movedNode.Y += pointer.Y - origin.Y
		return dragState{node: movedNode}
	}
	b.startDrag(downEvent, computeState, func(_ dom.Event, state dragState) {
		b.document.Editor().MoveNode(nodeID, edit.Point{X: state.node.X, Y: state.node.Y})
	})
}

func (b *board) startPaletteDrag(downEvent dom.Event) {
	nodeType := flow.NodeType(downEvent.Arg)
	computeState := func(pointer edit.Point) dragState {
		return dragState{node: edit.NewNode(nodeType, edit.Point{X: pointer.X - edit.CardWidth/2, Y: pointer.Y - 20})}
	}
	b.startDrag(downEvent, computeState, func(event dom.Event, state dragState) {
		x, y := event.Point()
		dropTarget := app.Window().Get("document").Call("elementFromPoint", x, y)
		if dom.GetElementByID(canvasID).Call("contains", dropTarget).Bool() {
			b.handleNodeAdded(b.document.Editor().AddNode(nodeType, edit.Point{X: state.node.X, Y: state.node.Y}))
		}
	})
}

// newConnectionTracker returns a function that points connection at the node under the pointer.
func (b *board) newConnectionTracker(connection, originalConnection flow.Connection) dragStateFunc {
	return func(pointer edit.Point) dragState {
		connection.Target = ""
		if node := edit.FindNodeAt(b.document.Graph(), pointer); node != nil && node.ID != connection.Source {
			connection.Target = node.ID
		}
		return dragState{connection: connection, originalConnection: originalConnection, pointer: pointer}
	}
}

func (b *board) startPortDrag(downEvent dom.Event) {
	nodeID, _ := downEvent.FindAttribute("data-node")
	connection := flow.Connection{Source: nodeID, Port: flow.Port(downEvent.Arg)}
	b.startDrag(downEvent, b.newConnectionTracker(connection, flow.Connection{}), func(_ dom.Event, state dragState) {
		if state.connection.Target != "" {
			b.notifier.reportError(b.document.Editor().Connect(state.connection))
		}
	})
}

func (b *board) startConnectionDrag(downEvent dom.Event) {
	connections := b.document.Graph().Connections
	if downEvent.IntArg() >= len(connections) {
		return
	}
	connection := connections[downEvent.IntArg()]
	b.selection.SelectConnection(connection)
	b.startDrag(downEvent, b.newConnectionTracker(connection, connection), func(_ dom.Event, state dragState) {
		if state.connection.Target != "" {
			b.notifier.reportError(b.document.Editor().Reconnect(connection, state.connection.Target))
			return
		}
		b.document.Editor().Disconnect(connection)
		b.notifier.showMessage("Removed the connection. Undo brings it back.")
	})
}

// renderDragLayer renders the dragged connection, or the dragged card with its connections.
func (b *board) renderDragLayer(layer layerProps) app.UI {
	graph := layer.graph
	node := &b.drag.node
	if source := graph.Node(b.drag.connection.Source); node.Type == "" && source != nil {
		connection := b.drag.connection
		start := edit.PortPosition(source, connection.Port)
		path := scene.FormatArrowPath(start.X, start.Y, b.drag.pointer.X, b.drag.pointer.Y)
		if target := graph.Node(connection.Target); target != nil && connection.Target != "" {
			path = buildConnectionPath(source, connection.Port, target)
		}
		return dom.Div("flow-drag-preview", widget.SVGLayer("flow-connections", renderDraggedPath(connection.Port, path)))
	}

	var paths []app.UI
	for _, connection := range graph.Outgoing(node.ID) {
		path := buildConnectionPath(node, connection.Port, graph.Node(connection.Target))
		paths = append(paths, renderDraggedPath(connection.Port, path))
	}
	for _, connection := range graph.Incoming(node.ID) {
		path := buildConnectionPath(graph.Node(connection.Source), connection.Port, node)
		paths = append(paths, renderDraggedPath(connection.Port, path))
	}
	// A transform positions the card, so that its props do not change while it moves.
	props := newCardProps(layer, node)
	props.isDragged = false
	props.x = 0
	props.y = 0
	card := dom.Div("flow-carried", dom.Memo(props, func() app.UI { return b.renderCard(node, props) })).
		Style("transform", "translate("+dom.FormatPixels(node.X)+","+dom.FormatPixels(node.Y)+")")
	return dom.Div("flow-drag-preview", widget.SVGLayer("flow-connections", paths...), card)
}

func renderDraggedPath(port flow.Port, path string) app.UI {
	return dom.SVG("path", dom.ClassIf("line", port == flow.SubAgent, "dashed"), "d", path)
}
