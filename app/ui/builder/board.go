package builder

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/layout"
)

const (
	canvasID = "flow-canvas"
	// canvasMargin leaves space for backward connections, which curve beyond the outermost cards.
	canvasMargin = 24
)

// runViewSource supplies the run whose progress the board displays.
type runViewSource interface {
	View() *console.View
}

// board is the canvas with its overlays: the palette and the settings form.
type board struct {
	document  *edit.Document
	selection *edit.Selection
	runSource runViewSource
	notifier  notifier
	canvas    *widget.Canvas
	form      *nodeForm

	// isFirstRender is true until the open workflow has been rendered once.
	isFirstRender bool
	// drag is nil outside a drag. The graph changes only on release, so a drag re-renders only its own layer.
	drag *dragState

	onPressCard        dom.Action
	onPressPort        dom.Action
	onPressConnection  dom.Action
	onPressPaletteItem dom.Action
	onClickPaletteItem dom.Action
	onClickCanvas      dom.Action
	onOpenForm         dom.Action
}

func newBoard(document *edit.Document, selection *edit.Selection, runSource runViewSource, notifier notifier) *board {
	b := &board{
		document:  document,
		selection: selection,
		runSource: runSource,
		notifier:  notifier,
		canvas:    widget.NewCanvas(canvasID),
	}
	b.form = newNodeForm(document, selection, b, notifier)
	b.onPressCard = dom.NewAction(b.startCardDrag)
	b.onPressPort = dom.NewAction(b.startPortDrag)
	b.onPressConnection = dom.NewAction(b.startConnectionDrag)
	b.onPressPaletteItem = dom.NewAction(b.startPaletteDrag)
	b.onClickPaletteItem = dom.NewAction(func(event dom.Event) { b.addNode(flow.NodeType(event.Arg)) })
	b.onOpenForm = dom.NewAction(func(event dom.Event) {
		nodeID, _ := event.FindAttribute("data-node")
		selection.SelectNode(nodeID)
		b.openForm()
	})
	b.onClickCanvas = dom.NewAction(func(event dom.Event) {
		if _, isOnElement := event.FindAttribute("data-flow-part"); !isOnElement {
			selection.Clear()
		}
	})
	// Moving the focus to a card with Tab selects it.
	dom.Listen(app.Window(), "keyup", func(event dom.Event) {
		if nodeID, isOnCard := event.FindAttribute("data-node"); isOnCard && event.Get("key").String() == "Tab" {
			b.revealNode(nodeID)
		}
	})
	return b
}

// resetView clears the selection and fits the workflow into the viewport.
func (b *board) resetView() {
	b.selection.Clear()
	b.canvas.Fit()
	b.isFirstRender = true
}

func (b *board) fitAll() { b.canvas.FitAll() }

func (b *board) clearSelection() { b.selection.Clear() }

// revealNode selects nodeID and scrolls it into the viewport.
func (b *board) revealNode(nodeID string) {
	b.selection.SelectNode(nodeID)
	if node := b.selection.Node(); node != nil {
		b.canvas.Reveal(computeCardBounds(node))
	}
}

// openForm opens the settings form of the selected node, if any.
func (b *board) openForm() {
	b.document.Editor().EndUndoGroup()
	if b.selection.Node() != nil {
		b.canvas.DisableAutoFit()
		b.form.open()
	}
}

// addNode adds a node after the selected one, or else near the center of the viewport.
func (b *board) addNode(nodeType flow.NodeType) {
	editor := b.document.Editor()
	if selected := b.selection.Node(); selected != nil {
		b.handleNodeAdded(editor.AddNodeAfter(nodeType, selected.ID))
		return
	}
	viewport := b.canvas.VisibleArea()
	center := edit.Point{X: viewport.X + (viewport.W-edit.CardWidth)/2, Y: viewport.Y + viewport.H/3}
	b.handleNodeAdded(editor.AddNode(nodeType, editor.FindFreePosition(center)))
}

func (b *board) handleNodeAdded(nodeID string, err error) {
	if err != nil {
		b.notifier.reportError(err)
		return
	}
	b.canvas.DisableAutoFit()
	b.revealNode(nodeID)
}

func (b *board) duplicateSelection() {
	b.handleNodeAdded(b.document.Editor().DuplicateNode(b.selection.NodeID()))
}

func (b *board) deleteSelection() {
	b.canvas.DisableAutoFit()
	node := b.selection.Node()
	if node == nil {
		b.document.Editor().Disconnect(b.selection.Connection())
		return
	}
	if err := b.document.Editor().RemoveNode(node.ID); err != nil {
		b.notifier.reportError(err)
		return
	}
	b.notifier.showMessage("Deleted " + node.Name() + ". Undo brings it back.")
	b.selection.Clear()
}

// moveSelection moves the selected node by offset, which is in grid units.
func (b *board) moveSelection(offset edit.Point) {
	node := b.selection.Node()
	if node == nil {
		return
	}
	b.canvas.DisableAutoFit()
	position := edit.Point{X: node.X + offset.X*edit.GridSize, Y: node.Y + offset.Y*edit.GridSize}
	b.document.Editor().MoveNode(node.ID, position)
}

func (b *board) applyAutoLayout() {
	b.document.Editor().AutoLayout()
	b.canvas.FitAll()
}

func (b *board) clearCanvas() {
	b.document.Editor().Clear()
	b.resetView()
	b.notifier.showMessage("Cleared the canvas. Undo brings it back.")
}

func computeCardBounds(node *flow.Node) layout.Rect {
	return layout.Rect{X: node.X, Y: node.Y, W: edit.CardWidth, H: edit.CardHeight(node)}
}

func (b *board) render() app.UI {
	graph := b.document.Graph()
	topLeft, bottomRight := edit.ComputeBounds(graph)
	bounds := layout.Rect{X: topLeft.X, Y: topLeft.Y, W: bottomRight.X - topLeft.X, H: bottomRight.Y - topLeft.Y}
	hasSingleNode := len(graph.Nodes) == 1
	if hasSingleNode {
		// Widening the bounds aligns the node to the left, which leaves space for its successors.
		bounds.W = max(bounds.W, b.canvas.VisibleArea().W*b.canvas.Zoom()-100)
	}
	return dom.Div("flow-board",
		b.canvas.Render("Workflow canvas", bounds.Grow(canvasMargin), b.renderLayers).Attr(b.onClickCanvas.Click("")),
		dom.Memo(b, b.renderPalette),
		dom.If(hasSingleNode && b.drag == nil, func() app.UI {
			return dom.Div("flow-hint",
				app.Text("Drag an Agent onto the canvas, then drag from the dot on Start to connect it."))
		}),
		b.renderForm())
}

func (b *board) renderForm() app.UI {
	x, y := b.canvas.Offset()
	return b.form.render(edit.Point{X: x, Y: y}, b.canvas.Zoom())
}

// layerProps is the memoization key of the card and connection layers.
type layerProps struct {
	graph              *edit.ValidatedGraph
	runView            *console.View
	selectedNodeID     string
	selectedConnection flow.Connection
	draggedNodeID      string
	draggedConnection  flow.Connection
	// dropTargetID is the node under the end of a dragged connection.
	dropTargetID string
}

func (b *board) renderLayers() []app.UI {
	// A workflow that does not fit into the viewport opens at its Start node.
	if start := b.document.Graph().Start(); b.isFirstRender && start != nil {
		b.canvas.Reveal(computeCardBounds(start))
	}
	b.isFirstRender = false
	props := layerProps{
		graph:              b.document.Validated(),
		runView:            b.runSource.View(),
		selectedNodeID:     b.selection.NodeID(),
		selectedConnection: b.selection.Connection(),
	}
	if b.drag != nil {
		props.draggedNodeID = b.drag.node.ID
		props.draggedConnection = b.drag.originalConnection
		props.dropTargetID = b.drag.connection.Target
	}
	return []app.UI{
		dom.Memo(props, func() app.UI { return b.renderConnections(props) }),
		dom.Memo(props, func() app.UI { return b.renderCards(props) }),
		dom.If(b.drag != nil, func() app.UI { return b.renderDragLayer(props) }),
	}
}
