package viewer

import (
	"maps"
	"net/url"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// Screen names what fills the window. Its value is the `screen` parameter of the route.
type Screen string

// The screens that the viewer itself navigates to. A front end may add others.
const (
	// ScreenHome is the start page, and ScreenRuns is [Home].
	ScreenHome Screen = "home"
	ScreenRuns Screen = "runs"
	ScreenRun  Screen = "run"
)

// Workspace is the set of loaded runs and the user's location among them.
type Workspace struct {
	env     Environment
	runView *RunView
	prices  *Prices
	// relayClient and live are nil on a static site.
	relayClient *relayapi.Client
	live        *Live
	home        *Home
	attention   *Attention
	comparison  *Comparison

	loader *loader.Loader
	// sourceIDs is shared by all loaders of the workspace.
	sourceIDs loader.IDSequence
	runs      runSet
	problems  []loader.Problem
	// watchedRunID is set if the loader is for one run of a relay or directory. Its files may hold parts of other runs.
	watchedRunID string
	loadedRuns   *loadedRuns
	// directory is the opened directory, and scan the one that is being read for the first time. Either may be nil.
	directory, scan *directorySource
	// load is nil unless files are being read.
	load       *fileLoad
	loadErrors []string

	screen Screen
	// sourceParams are the route parameters that say where the runs came from, such as demo=team.
	sourceParams url.Values
	// pendingRoute is a route whose run is not loaded yet, or nil.
	pendingRoute url.Values
	// pendingHighlight is the text to mark once pendingRoute is resolved.
	pendingHighlight string
	isHidden         bool

	screenParams  map[Screen]func() url.Values
	routeHandlers []func(url.Values)
	fileHandlers  []FileHandler
	onLoadStart   listeners
	onRunsLoaded  listeners
	onReplace     listeners
}

// NewWorkspace returns an empty workspace on the home screen.
func NewWorkspace(env Environment) *Workspace {
	w := &Workspace{env: env, runView: NewRunView(env), screen: ScreenHome, sourceParams: url.Values{}}
	w.screenParams = map[Screen]func() url.Values{}
	if env.Relay != nil {
		w.relayClient = relayapi.NewClient(env.Relay)
		w.live = newLive(w)
	}
	w.prices = newPrices(env, w.relayClient, w.Refresh)
	w.loader = w.newLoader()
	w.loadedRuns = newLoadedRuns(w)
	w.home = newHome(w)
	w.attention = newAttention(w)
	w.comparison = newComparison(w)
	return w
}

// RunView returns the view that shows the open run. It is the same for the life of the workspace.
func (w *Workspace) RunView() *RunView { return w.runView }

// Prices returns the prices of all loaded runs.
func (w *Workspace) Prices() *Prices { return w.prices }

// RelayClient returns the client of the relay, or nil on a static site.
func (w *Workspace) RelayClient() *relayapi.Client { return w.relayClient }

// Live returns the state of live mode, or nil on a static site.
func (w *Workspace) Live() *Live { return w.live }

// Runs returns the loaded runs, newest first. The caller must not modify the slice.
func (w *Workspace) Runs() []*run.Run { return w.runs.listed }

// Home returns the state of the screen that shows all runs.
func (w *Workspace) Home() *Home { return w.home }

// Comparison returns the state of the screen that compares two runs.
func (w *Workspace) Comparison() *Comparison { return w.comparison }

// Attention returns the tracker of the runs that need the user.
func (w *Workspace) Attention() *Attention { return w.attention }

// HasOpenedLogs reports whether a run is loaded or a directory is open.
func (w *Workspace) HasOpenedLogs() bool { return len(w.runs.listed) > 0 || w.directory != nil }

// Problems returns what could not be read from the logs of the current screen.
func (w *Workspace) Problems() []loader.Problem {
	// A directory's only run opens without Home, and an unreadable file belongs to no run.
	if w.screen == ScreenRuns || w.directory != nil && w.directory.list.findOnlyRun() != nil {
		return w.home.listSummaries().problems
	}
	return w.problems
}

// SetVisible reports whether the user can see the front end. It is visible at first.
func (w *Workspace) SetVisible(isVisible bool) {
	if isVisible && w.isHidden {
		w.attention.reloadSeenTimes()
	}
	w.isHidden = !isVisible
}

// IsUserViewing reports whether the user can see the latest state of the followed run with the given id.
func (w *Workspace) IsUserViewing(runID string) bool {
	return !w.isHidden && w.IsRunShown() && w.watchedRunID == runID
}

// FindRun returns the loaded run with the given id, or nil.
func (w *Workspace) FindRun(id string) *run.Run { return findRun(w.runs.listed, id) }

func findRun(runs []*run.Run, id string) *run.Run {
	index := slices.IndexFunc(runs, func(r *run.Run) bool { return r.ID == id })
	if index < 0 {
		return nil
	}
	return runs[index]
}

// Screen returns the current screen.
func (w *Workspace) Screen() Screen { return w.screen }

// IsRunShown reports whether the run screen is current. The [RunView] then has a run.
func (w *Workspace) IsRunShown() bool { return w.screen == ScreenRun }

// IsTabShown reports whether the run screen is current and shows tab.
func (w *Workspace) IsTabShown(tab Tab) bool { return w.IsRunShown() && w.runView.tab == tab }

// ShowScreen navigates to screen or, if that is unknown or would be empty, to the best alternative.
func (w *Workspace) ShowScreen(screen Screen) {
	hasOpenRun := w.runView.run != nil
	isKnown := screen == ScreenHome || w.env.Display.HasScreen(screen)
	switch {
	case isKnown && screen == ScreenRuns && w.home.IsAvailable():
		if w.screen != ScreenRuns && w.live != nil && w.live.connection.state == Connected {
			w.prices.FetchFromRelay() // The relay reads its price files again for this request.
		}
		w.releaseRun()
		w.screen = ScreenRuns
	case isKnown && screen != ScreenRun && screen != ScreenRuns:
		w.screen = screen
	case hasOpenRun:
		w.screen = ScreenRun
	case w.HasOpenedLogs():
		w.screen = ScreenRuns
	default:
		w.screen = ScreenHome
	}
	w.env.Scheduler.RequestFrame()
}

// ShowRun opens r, which is one of the loaded runs, on the run screen.
func (w *Workspace) ShowRun(r *run.Run) {
	w.runView.open(w.loader, w.runs.analysisOf(r))
	w.screen = ScreenRun
}

// Update advances all state that depends on time. The front end calls it before each frame.
func (w *Workspace) Update() {
	if w.live != nil {
		w.live.update()
	}
	if w.directory != nil && w.directory.run != nil {
		w.directory.run.update()
	}
	w.attention.update(w.listRankedSources())
	w.comparison.update()
	w.home.update()
	w.runView.isPartial = w.load != nil && w.load.loader == w.loader
	w.runView.Update(w.IsRunShown())
}

// OnLoadStart registers listener to be called when a load begins.
func (w *Workspace) OnLoadStart(listener func()) { w.onLoadStart = append(w.onLoadStart, listener) }

// OnRunsLoaded registers listener to be called when a load delivers runs.
func (w *Workspace) OnRunsLoaded(listener func()) { w.onRunsLoaded = append(w.onRunsLoaded, listener) }

// OnReplace registers listener to be called when all loaded runs are about to be closed.
func (w *Workspace) OnReplace(listener func()) { w.onReplace = append(w.onReplace, listener) }

// Refresh rebuilds the runs from their sources before the next frame, and retains the selection and playhead.
func (w *Workspace) Refresh() {
	if len(w.runs.listed) > 0 {
		// Posted, because a build waits for a load that is writing to the same loader.
		w.env.Scheduler.Post(w.rebuildRuns)
	}
	for _, directory := range []*directorySource{w.directory, w.scan} {
		if directory != nil {
			directory.reprice()
		}
	}
}

func (w *Workspace) rebuildRuns() {
	// Yielding would let an event handler write to the loader, which the build has locked.
	ctx := timeslice.WithoutYield(w.env.Scheduler.Context())
	w.setRuns(buildRunSet(ctx, w.loader, w.prices))
}

// rebuildFollowedRun rebuilds the open run after its logs have grown.
func (w *Workspace) rebuildFollowedRun() {
	view := w.runView
	// A log that is rewritten in place is empty for a moment, which must not close its run.
	if view.run != nil && !slices.ContainsFunc(w.loader.Sources(), (*loader.Source).IsLog) {
		return
	}
	hadOneAgent := view.run != nil && len(view.run.Agents) == 1
	w.rebuildRuns()
	// The transcript is the default tab only for a run with one agent.
	isOnDefaultTab := hadOneAgent && view.tab == TabTranscript && view.IsAtEnd() && !view.IsPinned()
	if isOnDefaultTab && view.run != nil {
		view.ShowTab(defaultTab(view.run))
	}
}

func (w *Workspace) newLoader() *loader.Loader { return loader.New(w.newLoaderConfig()) }

func (w *Workspace) newLoaderConfig() loader.Config {
	return loader.Config{
		Formats:   builtin.Formats(),
		Price:     w.prices.Price,
		NewSpool:  w.env.Storage.NewSpool,
		OpenFile:  w.env.OpenFile,
		SourceIDs: &w.sourceIDs,
	}
}

// CloseLogs closes the opened files or directory, and shows the relay's runs if there is a relay.
func (w *Workspace) CloseLogs() {
	w.cancelLocalLoads()
	w.replaceLogs(w.newLoader(), nil)
	w.home.reset()
	w.ShowScreen(ScreenRuns)
}

// releaseRun closes the run of a relay or directory that is open or being loaded. Its summary stays.
func (w *Workspace) releaseRun() {
	if w.pendingRoute.Has(ParamRun) {
		w.pendingRoute = nil
	}
	isLoaded := w.watchedRunID != ""
	if w.load != nil && w.load.directoryRun != nil {
		w.cancelFileLoad()
	}
	if w.live != nil {
		w.live.cancelLoad()
	}
	switch {
	case isLoaded && w.directory != nil:
		w.directory.run = nil
		w.replaceLoader(w.newLoader(), w.directory.sourceParams)
	case isLoaded:
		w.replaceLoader(w.newLoader(), nil)
	}
}

// replaceLogs is [Workspace.replaceLoader] for a loader that is unrelated to the opened directory, which it closes.
func (w *Workspace) replaceLogs(loader *loader.Loader, sourceParams url.Values) {
	if w.directory != nil {
		w.directory.close()
	}
	if w.scan == w.directory {
		w.scan = nil
	}
	w.directory = nil
	w.comparison.releaseDroppedRun()
	w.replaceLoader(loader, sourceParams)
}

// replaceLoader closes all runs and makes loader the current one.
func (w *Workspace) replaceLoader(loader *loader.Loader, sourceParams url.Values) {
	if w.live != nil && loader != w.live.loader {
		w.live.unwatch()
	}
	w.onReplace.notify()
	w.runView.Close()
	w.loader = loader
	w.runs = runSet{}
	w.loadedRuns = newLoadedRuns(w)
	w.problems = nil
	w.watchedRunID = ""
	w.loadErrors = nil
	w.screen = ScreenHome
	w.sourceParams = url.Values{}
	maps.Copy(w.sourceParams, sourceParams)
	w.env.Scheduler.RequestFrame()
}

// applyRuns shows runs that were built in the background from the current loader.
func (w *Workspace) applyRuns(runs runSet) {
	w.onRunsLoaded.notify()
	if runs.priceTable != w.prices.Table() {
		w.rebuildRuns()
		return
	}
	w.setRuns(runs)
}

func (w *Workspace) setRuns(runs runSet) {
	if w.watchedRunID != "" {
		runs = runs.withOnly(w.watchedRunID)
	}
	wasEmpty := len(w.runs.listed) == 0
	w.runs = runs
	w.loadedRuns.isStale = true
	w.problems = w.loader.Problems()
	w.updateRunView()
	if w.runView.run == nil {
		w.showDefaultScreen(wasEmpty)
	}
	w.resolvePendingRoute()
	w.env.Scheduler.RequestFrame()
}

// updateRunView gives the view the new build of its run, or closes it if the run is gone.
func (w *Workspace) updateRunView() {
	if w.runView.run == nil {
		return
	}
	if rebuilt := w.FindRun(w.runView.run.ID); rebuilt != nil {
		w.runView.setAnalysis(w.runs.analysisOf(rebuilt))
	} else {
		w.runView.Close()
	}
}

// showDefaultScreen navigates when no run is open: to the only run, or else to the list.
func (w *Workspace) showDefaultScreen(wasEmpty bool) {
	switch {
	case len(w.runs.listed) == 1 && (w.screen == ScreenHome || w.screen == ScreenRun):
		w.ShowRun(w.runs.listed[0])
	case wasEmpty && w.screen == ScreenHome, w.screen == ScreenRun:
		w.ShowScreen(ScreenRun)
	}
}
