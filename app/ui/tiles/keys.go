package tiles

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/transcript"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
)

// scrollStep is the distance in pixels that an arrow key scrolls.
const scrollStep = 60

func (v *view) addKeys(keys *window.Keymap) {
	keys.Add(
		// On other tabs Escape also unpins, because a pinned selection keeps a live page on its run.
		window.Key{
			Names: []string{"Escape"},
			When:  func() bool { return v.runView.IsPinned() && v.runView.IsLive() },
			Do:    func(string) { v.runView.ResumeFollowing("") },
		},
		v.newKey("ArrowLeft ArrowRight", "Select a newer or older agent", v.cycleSelection),
		v.newTabKey("Tab", "Older agent; past the last, leave", 1),
		v.newTabKey("Shift+Tab", "Newer agent; past the first, leave", -1),
		v.newKey("ArrowUp ArrowDown k j", "Scroll", v.scrollSelectedPane),
		v.newKey("PageUp PageDown", "Scroll by a page", v.scrollSelectedPane),
		v.newKey("g", "Top of the transcript", func(string) {
			v.runView.PinAgent(v.runView.Agent())
			v.selectedPane().ScrollToTop()
		}),
		v.newKey("G End", "Follow again", func(name string) {
			if name == "End" || v.runView.IsLive() {
				v.runView.Seek(run.Forever)
			}
			v.resumeFollowing(v.runView.Agent().ID)
		}),
		v.newKey("Enter", "Zoom", func(string) { v.isZoomed = !v.isZoomed }),
		v.newKey("Escape", "End the zoom, or else follow again", func(string) {
			if !v.isZoomed {
				v.resumeFollowing("")
			}
			v.isZoomed = false
		}),
		v.newKey("r", "Refresh", func(string) { v.workspace.Refresh() }),
	)
}

func (v *view) newKey(names, help string, command func(name string)) window.Key {
	return window.Key{Names: strings.Fields(names), Group: "Tiles", Help: help, When: v.isShown, Do: command}
}

// newTabKey returns a binding that is disabled at the first or last agent, so that Tab can always leave the grid.
func (v *view) newTabKey(name, help string, direction int) window.Key {
	key := v.newKey(name, help, func(string) { v.runView.PinAgent(v.findAdjacentAgent(direction, false)) })
	key.When = func() bool { return v.isShown() && isGridFocused() && v.findAdjacentAgent(direction, false) != nil }
	return key
}

func (v *view) cycleSelection(keyName string) {
	direction := 1
	if keyName == "ArrowLeft" {
		direction = -1
	}
	v.runView.PinAgent(v.findAdjacentAgent(direction, true))
}

func (v *view) scrollSelectedPane(keyName string) {
	pane := v.selectedPane()
	pageHeight := max(pane.ViewportHeight()-scrollStep, scrollStep)
	switch keyName {
	case "ArrowUp", "k":
		pane.ScrollBy(-scrollStep)
	case "ArrowDown", "j":
		pane.ScrollBy(scrollStep)
	case "PageUp":
		pane.ScrollBy(-pageHeight)
	case "PageDown":
		pane.ScrollBy(pageHeight)
	}
}

func (v *view) selectedPane() *transcript.Pane {
	return v.assignPane(v.runView.Agent(), v.listVisibleAgents())
}

func (v *view) resumeFollowing(restingAgentID string) {
	v.runView.ResumeFollowing(restingAgentID)
	v.runView.ClearFocus()
	for _, t := range v.tiles {
		t.pane.FollowEnd()
	}
}

// findAdjacentAgent returns the agent after (direction 1) or before (-1) the selected one in tile order, or nil.
func (v *view) findAdjacentAgent(direction int, wrapsAround bool) *run.Agent {
	return follow.FindAdjacentAgent(v.runView.Run(), v.runView.Position(), v.runView.Agent(), direction, wrapsAround)
}

// isGridFocused is false if a button has the focus, even one in a tile, so that Tab keeps its default behaviour there.
func isGridFocused() bool {
	activeElement := dom.Document().Get("activeElement")
	return !activeElement.Truthy() || activeElement.Call("matches", "body,#"+gridID+",#"+gridID+" .list").Bool()
}
