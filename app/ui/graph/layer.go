package graph

import (
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/layout"
	"github.com/agentic-workflow-viewer/awv/app/view/scene"
)

// maxDetailedCardCount is the number of cards in the rendered area above which they are blocks without text.
const maxDetailedCardCount = 110

// layer determines the rendered shapes. Panning within area renders nothing again.
type layer struct {
	graph         *layout.Graph
	snapshot      run.Snapshot
	selectedAgent *run.Agent
	area          layout.Rect
	// linkCount and criticalCount represent the overlay, which is not comparable.
	linkCount, criticalCount int
}

func (v *view) renderLayers() []app.UI {
	overlay := v.overlay()
	key := layer{
		graph:         v.graph,
		snapshot:      v.runView.Snapshot(),
		selectedAgent: v.runView.Agent(),
		area:          v.computeRenderedArea(),
		linkCount:     len(overlay.Links),
		criticalCount: len(overlay.CriticalPairs),
	}
	return []app.UI{dom.Memo(key, func() app.UI {
		return widget.SVGLayer("scene", key.renderBoxes(), key.renderEdges(overlay), key.renderCards(overlay))
	})}
}

// computeRenderedArea returns the viewport, enlarged to a coarse grid, or the whole of a small graph.
func (v *view) computeRenderedArea() layout.Rect {
	const gridSize = 240
	bounds := v.graph.Bounds
	if len(v.graph.Cards) <= maxDetailedCardCount/2 {
		return bounds.Grow(1)
	}
	viewport := v.canvas.VisibleArea().Grow(gridSize / 2)
	snapToGrid := func(coordinate float64) float64 { return float64(int(coordinate/gridSize)) * gridSize }
	left := max(snapToGrid(viewport.X), bounds.X-1)
	top := max(snapToGrid(viewport.Y), bounds.Y-1)
	right := min(snapToGrid(viewport.Right())+gridSize, bounds.Right())
	bottom := min(snapToGrid(viewport.Bottom())+gridSize, bounds.Bottom())
	return layout.Rect{X: left, Y: top, W: right - left, H: bottom - top}
}

func renderGroup(children []app.UI) app.UI { return dom.SVG("g", "").Body(children...) }

type boxKey struct {
	box      *layout.Box
	progress run.Progress
}

func (l layer) renderBoxes() app.UI {
	var shapes []app.UI
	for _, box := range l.graph.Boxes {
		if box.Overlaps(l.area) && scene.IsBoxVisible(box, l.snapshot) {
			key := boxKey{box, l.snapshot.Progress(box.Agents)}
			render := func() app.UI { return dom.RenderShape(scene.RenderBox(box, key.progress, l.graph.Font)) }
			shapes = append(shapes, dom.Memo(key, render))
		}
	}
	return renderGroup(shapes)
}

func (l layer) renderEdges(overlay scene.Overlay) app.UI {
	var shapes []app.UI
	for _, edge := range scene.ListEdges(l.graph, l.snapshot, overlay) {
		if edge.Bounds().Overlaps(l.area) {
			shapes = append(shapes, dom.Memo(edge, func() app.UI { return dom.RenderShape(edge.Render()) }))
		}
	}
	return renderGroup(shapes)
}

func (l layer) renderCards(overlay scene.Overlay) app.UI {
	visibleCount := 0
	for _, card := range l.graph.Cards {
		if card.Overlaps(l.area) {
			visibleCount++
		}
	}
	// Every card has a fixed slot, so that panning creates only the cards that enter the area.
	slots := make([]app.UI, len(l.graph.Cards))
	for i, card := range l.graph.Cards {
		state := l.snapshot.State(card.Agent)
		if !state.Started || !card.Overlaps(l.area) {
			slots[i] = app.Text("")
			continue
		}
		key := cardKey{
			run:        l.snapshot.Run,
			card:       card,
			state:      run.State{Status: state.Status},
			isSelected: card.Agent == l.selectedAgent,
			isCritical: overlay.CriticalAgents[card.Agent],
			isDetailed: visibleCount <= maxDetailedCardCount,
		}
		if key.isDetailed {
			key.state = state
			key.state.Elapsed = state.Elapsed.Round(100 * time.Millisecond)
		}
		slots[i] = dom.Memo(key, func() app.UI { return key.render(l.graph.Font) })
	}
	return renderGroup(slots)
}

type cardKey struct {
	run                                *run.Run
	card                               *layout.Card
	state                              run.State
	isSelected, isCritical, isDetailed bool
}

func (k cardKey) render(font layout.Font) app.UI {
	shape := scene.RenderPlaceholder(k.card, k.state.Status)
	if k.isDetailed {
		shape = scene.RenderCard(k.run, k.card, k.state, font, k.isCritical)
	}
	shape.Class = dom.ClassIf(shape.Class, k.isSelected, "selected")
	return dom.RenderShape(shape)
}
