// Package graph is the view that shows one card per agent.
package graph

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/tree"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/view/layout"
	"github.com/agentic-workflow-viewer/awv/app/view/scene"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// minFitZoom keeps the smallest text of a card at about 10 pixels when the graph opens.
const minFitZoom = 0.9

type view struct {
	runView *viewer.RunView
	links   widget.Links
	canvas  *widget.Canvas
	click   dom.Action
	font    layout.Font

	// graph is the layout of run with folds and the selected agent.
	graph           *layout.Graph
	run             *run.Run
	folds           layout.Folds
	selectedAgentID string
}

// Install adds the Graph tab.
func Install(win *window.Window, keys *window.Keymap, workspace *viewer.Workspace, runView *viewer.RunView) {
	v := &view{
		runView: runView,
		links:   widget.NewLinks(runView),
		canvas:  widget.NewCanvas("graph", widget.WithMinFitZoom(minFitZoom)),
		font:    newPageFont(),
	}
	v.click = dom.NewAction(v.handleClick)
	win.AddTab(window.Tab{ID: viewer.TabGraph, Title: "Graph", Render: v.render})

	isShown := func() bool { return workspace.IsTabShown(viewer.TabGraph) && v.graph != nil }
	addKey := func(names, help string, command func(name string)) {
		keys.Add(window.Key{Names: strings.Fields(names), Group: "Graph", Help: help, When: isShown, Do: command})
	}
	addKey("f 0", "Fit", func(string) { v.canvas.FitAll() })
	addKey("+ -", "Zoom", v.handleZoomKey)
	addKey("x", "Fold or unfold the selected agent", func(string) { v.toggleFold(runView.Agent().ID) })
}

func (v *view) handleZoomKey(name string) {
	if name == "+" {
		v.canvas.ZoomBy(widget.ZoomStep)
	} else {
		v.canvas.ZoomBy(1 / widget.ZoomStep)
	}
}

func (v *view) handleClick(e dom.Event) {
	if foldKey, ok := e.FindAttribute("data-fold"); ok {
		v.toggleFold(foldKey)
	} else if agentID, ok := e.FindAttribute("data-agent-id"); ok {
		v.runView.ChooseAgent(v.runView.Run().Agent(agentID))
	}
}

// toggleFold folds or unfolds a card or box, and pans so that it stays at the same position on screen.
func (v *view) toggleFold(foldKey string) {
	oldArea, wasFolded := v.findFoldable(foldKey)
	v.folds[foldKey] = !wasFolded
	v.computeLayout()
	newArea, _ := v.findFoldable(foldKey)
	v.canvas.PanContentBy(oldArea.X-newArea.X, oldArea.Y-newArea.Y)
}

func (v *view) findFoldable(foldKey string) (area layout.Rect, isFolded bool) {
	if card := v.graph.Card(v.run.Agent(foldKey)); card != nil {
		return card.Rect, card.IsFolded
	}
	for _, box := range v.graph.Boxes {
		if box.Key == foldKey {
			return box.Rect, box.HiddenCount > 0
		}
	}
	return layout.Rect{}, false
}

func (v *view) computeLayout() { v.graph = layout.NewGraph(v.run, v.folds, v.runView.Agent(), v.font) }

// updateLayout responds to a change of run or selection since the last frame.
func (v *view) updateLayout() {
	previousRun := v.run
	v.run = v.runView.Run()
	selectedAgent := v.runView.Agent()
	switch {
	case previousRun == nil || previousRun.ID != v.run.ID:
		v.folds = layout.Folds{}
		v.selectedAgentID = selectedAgent.ID
		v.computeLayout()
		v.canvas.Fit()
	case previousRun != v.run:
		previousGraph := v.graph
		v.computeLayout()
		if v.runView.IsLive() {
			v.graph.PreservePositions(previousGraph)
		}
	}
	if v.selectedAgentID != selectedAgent.ID {
		v.selectedAgentID = selectedAgent.ID
		v.revealAgent(selectedAgent)
	}
}

// revealAgent pans to the card of agent, after unfolding its ancestors if it has no card.
func (v *view) revealAgent(agent *run.Agent) {
	if v.graph.Card(agent) == nil {
		for ancestor := agent.Parent; ancestor != nil; ancestor = ancestor.Parent {
			delete(v.folds, ancestor.ID)
		}
		v.computeLayout()
	}
	if card := v.graph.Card(agent); card != nil {
		v.canvas.Reveal(card.Rect)
	}
}

func (v *view) render() app.UI {
	v.updateLayout()
	if card := v.graph.Card(v.runView.Agent()); card != nil {
		v.canvas.SetFocusArea(card.Grow(layout.CardHeight / 2)) // The margin includes the title of the card's box.
	}
	return dom.Div("graph",
		tree.RenderPhaseStrip(v.runView, v.links),
		v.canvas.Render("Graph of agents", v.graph.Bounds, v.renderLayers).Attr(v.click.Click("")),
		renderLegend(v.overlay()))
}

func (v *view) overlay() scene.Overlay {
	// The critical path of a partial run would change with each preview.
	if v.runView.IsPartial() {
		return scene.Overlay{}
	}
	return v.runView.GraphOverlay()
}
