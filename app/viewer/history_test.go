package viewer_test

import (
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// fakeBrowser is a history stack with the Back and Forward buttons of a browser.
type fakeBrowser struct {
	*fakeFrontEnd
	history *viewer.History
	entries []string
	index   int
}

func newBrowser(t *testing.T) *fakeBrowser {
	b := &fakeBrowser{fakeFrontEnd: newFrontEnd(t, nil), entries: []string{""}}
	b.history = viewer.NewHistory(b.workspace, b)
	return b
}

func (b *fakeBrowser) Push(route string) {
	b.index++
	b.entries = append(b.entries[:b.index], route)
}

func (b *fakeBrowser) Replace(route string) { b.entries[b.index] = route }

// sendInput applies change as the effect of a click, and saves the route.
func (b *fakeBrowser) sendInput(change func()) {
	b.history.RecordInput()
	change()
	b.history.Save()
}

func (b *fakeBrowser) traverse(offset int) {
	b.index += offset
	b.history.Restore(b.entries[b.index])
}

func (b *fakeBrowser) assertEntries(expected ...string) {
	b.t.Helper()
	b.advanceClock(time.Second)
	if !slices.Equal(b.entries, expected) {
		b.t.Errorf("entries = %q, expected %q", b.entries, expected)
	}
}

func openTeamInBrowser(t *testing.T) *fakeBrowser {
	b := newBrowser(t)
	parent, child := newTeam()
	b.sendInput(func() { b.openFiles(parent.file(), child.file()) })
	return b
}

func TestHistory_RestoresEachNavigation(t *testing.T) {
	b := openTeamInBrowser(t)
	b.sendInput(func() { b.view.ShowTab(viewer.TabTranscript) })
	b.sendInput(func() { b.view.ShowEvent(b.view.Run().Agent("child").EventID(1)) })
	entries := []string{
		"", "run=team&view=graph", "run=team&view=transcript", "agent=child&event=1&run=team&view=transcript",
	}
	b.assertEntries(entries...)

	for _, offset := range []int{-1, -1, -1, 1, 1, 1} {
		b.traverse(offset)
		b.assertRoute(entries[b.index])
	}
	b.assertEntries(entries...)
}

func TestHistory_ReplacesEntryWhenPlayheadMoves(t *testing.T) {
	b := openTeamInBrowser(t)
	b.sendInput(func() { b.view.ShowEvent(b.view.Run().Agents[0].EventID(0)) })
	for _, offset := range []time.Duration{5 * time.Second, 7 * time.Second} {
		b.sendInput(func() { b.view.Player().Seek(b.view.Run().Start.Add(offset)) })
	}
	// The throttle is active, so the second playhead is written only when its entry is left.
	b.sendInput(func() { b.view.ShowTab(viewer.TabTranscript) })
	b.assertEntries("", "run=team&view=graph", "run=team&t=7000&view=graph", "run=team&t=7000&view=transcript")
}

func TestHistory_ReplacesEntryWithoutInput(t *testing.T) {
	b := openTeamInBrowser(t)
	b.view.ShowTab(viewer.TabTranscript)
	b.history.Save()
	b.assertEntries("", "run=team&view=transcript")
}

func TestWorkspace_AddRouteParams(t *testing.T) {
	f := openTeam(t)
	f.workspace.AddRouteParams("builder", func() url.Values { return url.Values{"filter": {"a b"}} })
	f.assertRoute("run=team&view=graph")
	f.workspace.ShowScreen("builder")
	f.assertRoute("filter=a+b&screen=builder")
}

func TestHistory_AsksForFilesThatWereReplaced(t *testing.T) {
	b := openTeamInBrowser(t)
	b.sendInput(func() { b.openFiles(newSession("other").file()) })
	b.traverse(-1)
	if b.workspace.Screen() != viewer.ScreenHome || len(b.toasts) != 1 {
		t.Errorf("screen = %s, toasts = %q, expected the start page and one toast", b.workspace.Screen(), b.toasts)
	}
	b.assertRoute("run=team&view=graph")

	b.sendInput(func() { b.workspace.ChooseScreen(viewer.ScreenRun) })
	b.assertRoute("run=other&view=transcript")
}

func TestHistory_AddsOneEntryForRunThatLoadsOnDemand(t *testing.T) {
	b := newBrowser(t)
	b.sendInput(func() { b.openFiles(listDirectoryFiles(b.fakeFrontEnd, newSession("a"), newSession("b"))...) })
	b.sendInput(func() { b.workspace.Home().OpenRun("a") })
	b.sendInput(b.waitForLoad)
	b.assertEntries("", "screen=runs", "run=a&view=transcript")
}
