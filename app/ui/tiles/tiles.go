// Package tiles is the view that shows the transcripts of the working agents side by side.
package tiles

import (
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/transcript"
	"github.com/agentic-workflow-viewer/awv/app/ui/tree"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const gridID = "tiles"

// tile stays assigned to its agent while that is visible, which preserves the scroll position.
type tile struct {
	pane    *transcript.Pane
	agentID string
}

type view struct {
	win       *window.Window
	workspace *viewer.Workspace
	runView   *viewer.RunView
	links     widget.Links

	tiles    [follow.MaxTiles]tile
	isZoomed bool
	// runID and wasShown are the values of the last frame.
	runID    string
	wasShown bool

	pinAgent, toggleZoom, pressKey dom.Action
}

// Install adds the Tiles tab.
func Install(win *window.Window, keys *window.Keymap, workspace *viewer.Workspace, runView *viewer.RunView) {
	v := &view{win: win, workspace: workspace, runView: runView, links: widget.NewLinks(runView)}
	for i := range v.tiles {
		v.tiles[i].pane = transcript.NewPane(win, runView, transcript.PaneOptions{
			StartsAtEnd:  true,
			OnScrollAway: func() { v.pinAgentByID(v.tiles[i].agentID) },
		})
	}
	v.pinAgent = dom.NewAction(func(e dom.Event) { v.pinAgentByID(e.Arg) })
	v.toggleZoom = dom.NewAction(func(e dom.Event) {
		v.pinAgentByID(e.Arg)
		v.isZoomed = !v.isZoomed
		dom.Focus(gridID)
	})
	v.pressKey = dom.NewAction(func(e dom.Event) {
		keys.Press(e.Arg)
		dom.Focus(gridID)
	})
	runView.OnChoose(func() {
		if v.isShown() {
			dom.Focus(gridID)
		}
	})
	win.BeforeFrame(v.update)
	win.AddTab(window.Tab{ID: viewer.TabTiles, Title: "Tiles", IsWide: true, Render: v.render})
	v.addKeys(keys)
}

func (v *view) isShown() bool { return v.workspace.IsTabShown(viewer.TabTiles) }

func (v *view) pinAgentByID(agentID string) { v.runView.PinAgent(v.runView.Run().Agent(agentID)) }

// update ends the zoom when another run is opened, and focuses the grid when the tab is entered.
func (v *view) update() {
	isShown := v.isShown()
	if isShown && !v.wasShown && !v.win.IsDialogOpen() {
		dom.Focus(gridID)
	}
	v.wasShown = isShown

	runID := ""
	if r := v.runView.Run(); r != nil {
		runID = r.ID
	}
	v.isZoomed = v.isZoomed && runID == v.runID
	v.runID = runID
}

// assignPane returns the pane of agent. If it has none, it takes one whose agent is not in visibleAgents.
func (v *view) assignPane(agent *run.Agent, visibleAgents []*run.Agent) *transcript.Pane {
	index := slices.IndexFunc(v.tiles[:], func(t tile) bool { return t.agentID == agent.ID })
	if index < 0 {
		r := v.runView.Run()
		index = slices.IndexFunc(v.tiles[:], func(t tile) bool { return !slices.Contains(visibleAgents, r.Agent(t.agentID)) })
		v.tiles[index].agentID = agent.ID
	}
	return v.tiles[index].pane
}

func (v *view) listVisibleAgents() []*run.Agent {
	selectedAgent := v.runView.Agent()
	if v.isZoomed || window.IsNarrow() {
		return []*run.Agent{selectedAgent}
	}
	return follow.SelectTileAgents(v.runView.Run(), v.runView.Position(), selectedAgent, follow.MaxTiles)
}

func (v *view) render() app.UI {
	agents := v.listVisibleAgents()
	elements := make([]app.UI, len(agents))
	for i, agent := range agents {
		elements[i] = v.renderTile(agent, v.assignPane(agent, agents))
	}
	grid := dom.Div(dom.ClassIf("tiles", v.isZoomed, "zoomed"), elements...).ID(gridID).Attr("data-count", len(agents))
	return dom.Div("tiles-view",
		tree.RenderPhaseStrip(v.runView, v.links),
		widget.WithFocusableGroup(grid, "Tiles"),
		v.renderFooter(agents))
}

func (v *view) renderTile(agent *run.Agent, pane *transcript.Pane) app.UI {
	iconName := dom.ChooseString(v.isZoomed, "close", "fit")
	label := dom.ChooseString(v.isZoomed, "Back to all (Esc)", "Zoom (Enter)")
	element := dom.El("section", "tile",
		pane.Render(agent, v.isZoomed),
		widget.IconButton(iconName, label, v.toggleZoom, agent.ID).Class("zoom"),
	).
		Attr("aria-label", agent.Label).
		Attr("aria-current", agent == v.runView.Agent()).
		Attr(v.pinAgent.On("pointerdown", agent.ID))
	status := v.runView.Snapshot().State(agent).Status
	return dom.Keyed(agent.ID, widget.WithAgentAttributes(element, agent, status))
}
