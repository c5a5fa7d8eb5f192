// Package ui assembles the page from its views.
package ui

import (
	"context"
	"net/url"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/ui/builder"
	"github.com/agentic-workflow-viewer/awv/app/ui/changes"
	"github.com/agentic-workflow-viewer/awv/app/ui/compare"
	"github.com/agentic-workflow-viewer/awv/app/ui/cost"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/feed"
	"github.com/agentic-workflow-viewer/awv/app/ui/findings"
	"github.com/agentic-workflow-viewer/awv/app/ui/graph"
	"github.com/agentic-workflow-viewer/awv/app/ui/home"
	"github.com/agentic-workflow-viewer/awv/app/ui/livemode"
	"github.com/agentic-workflow-viewer/awv/app/ui/notes"
	"github.com/agentic-workflow-viewer/awv/app/ui/outline"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/player"
	"github.com/agentic-workflow-viewer/awv/app/ui/search"
	"github.com/agentic-workflow-viewer/awv/app/ui/share"
	"github.com/agentic-workflow-viewer/awv/app/ui/shell"
	"github.com/agentic-workflow-viewer/awv/app/ui/summary"
	"github.com/agentic-workflow-viewer/awv/app/ui/tiles"
	"github.com/agentic-workflow-viewer/awv/app/ui/timeline"
	"github.com/agentic-workflow-viewer/awv/app/ui/transcript"
	"github.com/agentic-workflow-viewer/awv/app/ui/tree"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// Run renders the page and does not return. relay is nil on a static site.
// install is called with the workspace before the first route, and its result after that route.
func Run(host platform.Host, relay viewer.Relay, install func(*viewer.Workspace) (onReady func())) {
	route := shell.TakeFragment()
	win := window.New()
	workspace := viewer.NewWorkspace(viewer.Environment{
		Scheduler: scheduler{host.Context()},
		Display:   win,
		Storage:   host,
		Relay:     relay,
		Zone:      platform.LocalTime,
	})
	runView := workspace.RunView()
	keys := window.NewKeymap(workspace.IsRunShown)
	downloader := platform.NewDownloader(host, win.ShowToast)
	shareDialog := share.NewDialog(win, workspace, runView, host)
	render := shell.Install(win, keys, workspace, runView, host)

	// Tabs and the elements of a slot appear in this order, and later key bindings take precedence.
	player.Install(win, keys, runView)
	home.Install(win, keys, workspace, host)
	notes.Install(win, keys, runView)
	findings.Install(win, keys, workspace, runView, shareDialog.CopyBrief)
	outline.InstallTurns(win, keys, runView)
	tree.Install(win, keys, runView)
	outline.InstallPlan(win, runView)
	transcript.Install(win, keys, runView)
	cost.Install(win, runView)
	timeline.Install(win, keys, workspace, runView)
	changes.Install(host.Context(), win, runView)
	summary.Install(win, workspace, runView, downloader)
	graph.Install(win, keys, workspace, runView)
	tiles.Install(win, keys, workspace, runView)
	feed.Install(win, runView)
	search.Install(host.Context(), win, keys, workspace, runView)
	compare.Install(host.Context(), win, keys, workspace, downloader)
	shareDialog.Install(keys)
	builder.Install(win, keys, workspace, runView, host)
	livemode.Install(win, keys, workspace, runView, downloader)
	installDemos(workspace, host)
	onReady := install(workspace)

	dom.Post(func() {
		workspace.Navigate(route)
		onReady()
	})
	dom.Run(render)
}

// installDemos makes `#demo=NAME` open one of the runs that come with the site.
func installDemos(workspace *viewer.Workspace, host platform.Host) {
	const paramDemo = "demo"
	workspace.OnNavigate(func(route url.Values) {
		name := route.Get(paramDemo)
		isOpen := name == workspace.SourceParam(paramDemo) && workspace.HasOpenedLogs()
		if name == "" || isOpen {
			return
		}
		workspace.Open(url.Values{paramDemo: {name}}, func(ctx context.Context) ([]source.File, error) {
			file, err := host.Fetch(ctx, "demos/"+url.PathEscape(name)+".zip")
			return []source.File{file}, err
		})
	})
}
