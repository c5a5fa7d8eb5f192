package viewer

import (
	"context"
	"encoding/json"
	"net/url"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
)

// Live follows the runs of a relay: it decides which run to watch, and shows it in the workspace.
type Live struct {
	workspace  *Workspace
	env        Environment
	connection connection
	// hasRunList is set once the relay has sent its list of runs.
	hasRunList bool
	// autoOpen accepts the runs that may be opened while the workspace is empty. Nil accepts all.
	autoOpen func(*history.Summary) bool
	switcher follow.RunSwitcher
	// isAutoOpenOff is set once the user has left the watched run.
	isAutoOpenOff bool
	// prefersHome is set for a visit to the page's bare URL, until the relay's runs are known.
	prefersHome bool
	// list is nil until it is needed after a change.
	list *summaryList
	// isIndexed is set once the relay has read all of its logs during the current connection.
	isIndexed bool
	// lastSummary is the watched run's most recent entry in the list, or nil.
	lastSummary *history.Summary
	// wasListed is set once the current connection has listed the watched run.
	wasListed bool

	// loader receives the watched run's sources, or is nil. The workspace adopts it once it holds that run.
	loader *loader.Loader
	// isLoading is set while a progress bar is shown for the watched run.
	isLoading        bool
	lastProgressTime time.Time
	builder          liveBuildState
	frameTimer       timer
}

func newLive(workspace *Workspace) *Live {
	l := &Live{workspace: workspace, env: workspace.env}
	l.connection = connection{env: workspace.env, listener: l, state: Connecting}
	return l
}

// ConnectionState returns the state of the websocket.
func (l *Live) ConnectionState() ConnectionState { return l.connection.state }

// HasToken reports whether a token has been given, whether or not it is valid.
func (l *Live) HasToken() bool { return l.env.Relay.HasToken() }

// HasRunList reports whether the relay has sent its list of runs.
func (l *Live) HasRunList() bool { return l.hasRunList }

// Runs returns the relay's runs, the most recently written first. The caller must not modify the slice.
func (l *Live) Runs() []*history.Summary { return l.connection.subscription.Runs() }

// WatchedID returns the id of the watched run, or "".
func (l *Live) WatchedID() string { return l.connection.subscription.WatchedID() }

// WatchedSummary returns the list's entry for the watched run, or one with only its ID and false.
func (l *Live) WatchedSummary() (*history.Summary, bool) {
	if summary := l.connection.subscription.FindSummary(l.WatchedID()); summary != nil {
		return summary, true
	}
	return &history.Summary{ID: l.WatchedID()}, false
}

// IsShowingWatchedRun reports whether the open run is the watched one.
func (l *Live) IsShowingWatchedRun() bool {
	return l.workspace.loader == l.loader && l.workspace.runView.run != nil
}

// IsWaitingForRun reports whether the next run that is written opens by itself.
func (l *Live) IsWaitingForRun() bool { return l.isWorkspaceEmpty() && !l.isAutoOpenOff }

// MaySwitchRuns reports whether the open run was chosen automatically, and is left when it has finished.
func (l *Live) MaySwitchRuns() bool { return l.IsShowingWatchedRun() && !l.switcher.IsPinned }

// isWorkspaceEmpty reports whether a run can be opened without replacing anything of the user's.
func (l *Live) isWorkspaceEmpty() bool {
	w := l.workspace
	return w.screen == ScreenHome && !w.HasOpenedLogs() && w.loadErrors == nil && w.load == nil && w.scan == nil
}

func (l *Live) isDisconnected() bool {
	return l.connection.state == Offline || l.connection.state == Unauthorized
}

// Reconnect opens a new connection, on which the relay checks the watched run's files again.
func (l *Live) Reconnect() { l.connection.dial() }

// ShowRun opens the relay's run with the given id and stays on it.
func (l *Live) ShowRun(id string) { l.navigateToRun(url.Values{ParamRun: {id}}) }

// FollowRun opens the relay's run with the given id as if it had been chosen automatically.
func (l *Live) FollowRun(id string) {
	l.workspace.Navigate(url.Values{ParamRun: {id}, paramFollow: {"1"}}.Encode())
}

// navigateToRun goes to the relay's run that route names, even if opened files hold a copy of it.
func (l *Live) navigateToRun(route url.Values) {
	if id := route.Get(ParamRun); id != l.WatchedID() || !l.IsShowingWatchedRun() {
		l.workspace.cancelLocalLoads()
		l.watch(id, true)
	}
	l.workspace.Navigate(route.Encode())
}

// StartDemo has the relay stream its demo run, and opens it.
func (l *Live) StartDemo() { l.postAndAwaitRun(relayapi.RouteDemo) }

// Reset has the relay begin a new journal, and opens the next run that is written.
func (l *Live) Reset() { l.postAndAwaitRun(relayapi.RouteReset) }

func (l *Live) postAndAwaitRun(route string) {
	post := func(ctx context.Context) (runID string, err error) {
		body, err := l.workspace.relayClient.Call(ctx, relayapi.MethodPost, route, nil)
		if err != nil {
			return "", err
		}
		var response struct {
			RunID string `json:"run_id"`
		}
		err = json.Unmarshal(body, &response)
		return response.RunID, err
	}
	runInBackground(l.env.Scheduler, post, func(runID string, err error) {
		if err != nil {
			l.env.Display.ShowToast(err.Error())
			return
		}
		l.awaitRun(runID)
	})
}

// awaitRun empties the workspace and opens the run with the given id once it is listed.
// An empty id stands for the next run that is written.
func (l *Live) awaitRun(id string) {
	lastWrite := l.env.now()
	if runs := l.Runs(); len(runs) > 0 {
		// The relay's clock may be ahead.
		lastWrite = max(lastWrite, runs[0].LastWrite)
	}
	l.workspace.cancelLocalLoads()
	l.workspace.replaceLogs(l.workspace.newLoader(), nil)
	l.isAutoOpenOff = false
	l.autoOpen = func(summary *history.Summary) bool {
		return summary.ID == id || id == "" && summary.LastWrite > lastWrite
	}
}

func (l *Live) handleRoute(route url.Values) {
	if token := route.Get(relayapi.TokenParameter); token != "" {
		l.env.Relay.SetToken(token)
	}
	if code := route.Get(relayapi.LaunchCodeParameter); code != "" {
		l.env.Relay.SetLaunchCode(code)
	}
	if l.connection.state != Connected {
		l.connection.dial()
	}
	id := route.Get(ParamRun)
	isPinned := !route.Has(paramFollow)
	l.prefersHome = len(route) == 0 && !l.hasRunList && l.env.Display.HasScreen(ScreenRuns)
	switch {
	case l.workspace.load != nil || l.workspace.scan != nil || route.Has(ParamScreen):
	case id != "" && id == l.WatchedID() && l.isLoading:
	case id != "" && l.workspace.FindRun(id) == nil:
		l.watch(id, isPinned)
	case id != "" && id == l.WatchedID() && isPinned:
		l.switcher.IsPinned = true
		l.workspace.sourceParams.Del(paramFollow)
	case !l.hasRunList && l.isWorkspaceEmpty():
		l.beginLoading()
	}
}

func (l *Live) handleConnect() {
	l.isIndexed = false
	l.wasListed = false
	l.list = nil
	l.workspace.prices.FetchFromRelay()
}

func (l *Live) handleUpdate(result relayapi.UpdateResult) {
	if result.RunsChanged {
		l.hasRunList = true
		l.list = nil
		l.isIndexed = l.isIndexed || !l.connection.subscription.IsIndexing()
		l.recordWatchedSummary()
	}
	l.builder.isStale = l.builder.isStale || result.IsSynced
	now := l.env.Scheduler.Now()
	isProgressDue := l.isLoading && now.Sub(l.lastProgressTime) > progressInterval
	if isProgressDue {
		l.lastProgressTime = now
	}
	if isProgressDue || result.RunsChanged || result.IsSynced {
		l.env.Scheduler.RequestFrame()
	}
}

func (l *Live) recordWatchedSummary() {
	if summary := l.findWatchedSummary(); summary != nil {
		l.lastSummary = summary
		l.wasListed = l.isIndexed
	}
}

func (l *Live) findWatchedSummary() *history.Summary {
	return l.connection.subscription.FindSummary(l.WatchedID())
}

// findLoss returns why the watched run receives no more records, if the relay has said so.
func (l *Live) findLoss() RunLoss {
	isUnlisted := l.isIndexed && l.lastSummary != nil && l.findWatchedSummary() == nil
	switch {
	case isUnlisted && !l.wasListed:
		return RunUnfollowed
	case isUnlisted, l.connection.subscription.IsWatchedRunDeleted():
		return RunDeleted
	}
	return NotLost
}

// watch subscribes to the run with the given id. A pinned run is never left automatically.
func (l *Live) watch(id string, isPinned bool) {
	l.loader = l.workspace.newLoader()
	l.builder.reset()
	l.autoOpen = nil
	l.switcher = follow.RunSwitcher{IsPinned: isPinned}
	l.connection.subscription.Watch(id, l.loader)
	l.lastSummary = nil
	l.wasListed = false
	l.recordWatchedSummary()
	l.beginLoading()
	l.env.Scheduler.RequestFrame()
}

func (l *Live) unwatch() {
	l.connection.subscription.Unwatch()
	l.loader = nil
	l.builder.reset()
	l.isLoading = false
}

func (l *Live) beginLoading() {
	l.isLoading = true
	l.workspace.loadErrors = nil
	l.workspace.onLoadStart.notify()
}

func (l *Live) cancelLoad() {
	l.unwatch()
	l.isAutoOpenOff = true
}

func (l *Live) progress() Progress {
	done, total := l.connection.subscription.Progress()
	return Progress{DoneBytes: done, TotalBytes: total}
}

func (l *Live) update() {
	l.buildIfStale()
	if l.isDisconnected() || l.hasRunList && l.loader == nil {
		l.isLoading = false
	}
	_, isListed := l.WatchedSummary()
	switch {
	case l.loader == nil:
		l.openFirstAcceptedRun()
	case l.IsShowingWatchedRun():
		view := l.workspace.runView
		view.isLive = l.findLoss() == NotLost
		if l.lastSummary != nil {
			view.lastAppendTime = l.lastSummary.LastWrite
			l.switchRunIfFinished()
		}
	case l.isIndexed && !isListed && !l.switcher.IsPinned:
		l.unwatch()
	}
	l.frameTimer.stop()
	if delay, isDue := l.findNextFrameDelay(); isDue {
		l.frameTimer.start(l.env.Scheduler, delay, l.env.Scheduler.RequestFrame)
	}
}

func (l *Live) openFirstAcceptedRun() {
	if !l.hasRunList || !l.IsWaitingForRun() {
		return
	}
	opensHome := l.prefersHome && len(l.Runs()) > 0
	l.prefersHome = false
	if opensHome {
		l.workspace.ShowScreen(ScreenRuns)
		return
	}
	for _, summary := range l.Runs() {
		if l.autoOpen == nil || l.autoOpen(summary) {
			l.watch(summary.ID, false)
			return
		}
	}
}

// switchRunIfFinished switches to another live run, unless the user is interacting with the current one.
func (l *Live) switchRunIfFinished() {
	w := l.workspace
	nextID := l.switcher.NextRunID(l.Runs(), l.lastSummary, w.runView.run, l.env.now())
	isUserBusy := !w.IsRunShown() || !w.runView.IsAtEnd() || w.runView.IsPinned() ||
		w.IsLoading() || l.env.Display.IsDialogOpen()
	if nextID != "" && !isUserBusy {
		l.watch(nextID, false)
	}
}

// findNextFrameDelay returns when the passing of time alone requires the next frame, and whether it does.
func (l *Live) findNextFrameDelay() (delay time.Duration, isDue bool) {
	const graceInterval = 200 * time.Millisecond
	now := l.env.Scheduler.Now()
	switch {
	case l.builder.needsBuild():
		return l.builder.nextBuildTime.Sub(now), true
	case !l.IsShowingWatchedRun():
		return 0, false
	case now.Sub(l.builder.lastBuildTime) < follow.GracePeriod+graceInterval:
		return graceInterval, true
	}
	return l.workspace.runView.findNextClockTick()
}
