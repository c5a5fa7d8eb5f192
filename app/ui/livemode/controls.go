// Package livemode is the connection badge, the run switcher and the controls of a page that follows live runs.
package livemode

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/export/rawlog"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// Install adds the controls of a followed run, and those of the relay if one served the page.
func Install(
	win *window.Window, keys *window.Keymap, workspace *viewer.Workspace, runView *viewer.RunView,
	downloader platform.Downloader,
) {
	followAgain := dom.NewSimpleAction(func() {
		runView.Seek(run.Forever)
		runView.ResumeFollowing("")
	})
	win.AddToSlot(window.SlotPlayerEnd, func() app.UI { return renderFollowButton(workspace, followAgain) })
	status := &badge{workspace: workspace, runView: runView}
	status.click = dom.NewSimpleAction(func() { workspace.ShowScreen(viewer.ScreenRuns) })
	win.AddToSlot(window.SlotStatus, status.render)

	live := workspace.Live()
	if live == nil {
		return
	}
	runSwitcher := newSwitcher(win, workspace)
	status.click = dom.NewSimpleAction(runSwitcher.open)
	addRelayMenuItems(win, live, runView, downloader)
	keys.Add(
		window.Key{
			Names: []string{"w", "W"},
			When:  workspace.Home().IsShowingRelay,
			Do:    func(string) { runSwitcher.open() },
		},
		window.Key{
			Names: []string{"r"},
			When:  func() bool { return live.IsShowingWatchedRun() && workspace.IsTabShown(viewer.TabTiles) },
			Do: func(string) {
				live.Reconnect()
				win.ShowToast("Checking the files again")
			},
		},
	)
}

func addRelayMenuItems(win *window.Window, live *viewer.Live, runView *viewer.RunView, downloader platform.Downloader) {
	isConnected := func() bool { return live.ConnectionState() == viewer.Connected }
	win.AddMenuItem(window.MenuItem{
		Label:     "Download log",
		Hint:      "Save this run's raw logs, not redacted",
		IsVisible: live.IsShowingWatchedRun,
		Do: func() {
			downloader.SaveStream("application/octet-stream", rawlog.Collect(runView.Loader(), runView.Run()).Save)
		},
	})
	win.AddMenuItem(window.MenuItem{
		Label: "Demo", Hint: "Stream a short made-up run", IsEnabled: isConnected, Do: live.StartDemo,
	})
	win.AddMenuItem(window.MenuItem{
		Label:     "Reset",
		Hint:      "Clear the page and begin a new journal. Nothing is deleted.",
		IsEnabled: isConnected,
		Do:        live.Reset,
	})
}

// renderFollowButton renders the way back to following, if the playhead or the selection has suspended it.
func renderFollowButton(workspace *viewer.Workspace, followAgain dom.Action) app.UI {
	runView := workspace.RunView()
	if !runView.IsLive() {
		return nil
	}
	isWorking := !runView.IsIdle() && !runView.Run().FinalTotals().Status.HasEnded()
	// Tiles has a button of its own.
	isSuspended := runView.IsPinned() && runView.Tab() != viewer.TabTiles
	maySwitchRuns := workspace.Live() != nil && workspace.Live().MaySwitchRuns()
	switch {
	case isWorking && !runView.IsAtEnd():
		return widget.TextButton("button primary back-to-live", followAgain, "", "Back to live").
			Attr("title", "Back to live (End)")
	case isWorking && isSuspended, maySwitchRuns && (isSuspended || !runView.IsAtEnd()):
		return widget.TextButton("button primary back-to-live", followAgain, "", "Follow again").
			Attr("title", "The page stays on this agent and run until you follow again")
	}
	return nil
}
