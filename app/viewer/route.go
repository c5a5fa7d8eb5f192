package viewer

import (
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

// A route is the viewer's location, encoded like a URL query. The page stores it in the URL fragment.

// The parameters of a route.
const (
	ParamScreen = "screen"
	ParamRun    = "run"
	// ParamURL is the URL of a log to fetch.
	ParamURL = "url"

	paramTab    = "view"
	paramAgent  = "agent"
	paramEvent  = "event"
	paramDetail = "detail"
	// paramTime is the playhead in milliseconds from the start of the run.
	paramTime = "t"
	// paramFollow marks a run that live mode chose, so that it may still be left after a reload.
	paramFollow = "follow"
)

func parseRoute(route string) url.Values {
	logURL, query := cutUnescapedURL(strings.TrimPrefix(route, "#"))
	values, _ := url.ParseQuery(query) // The parameters that do parse are used.
	if logURL != "" {
		values.Set(ParamURL, logURL)
	}
	return values
}

// cutUnescapedURL splits off a leading url parameter that was pasted without escaping.
// It retains the URL's own escapes and query, on which a signed URL depends.
func cutUnescapedURL(route string) (logURL, rest string) {
	value, hasURL := strings.CutPrefix(route, ParamURL+"=")
	isAbsolute := strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://")
	if !hasURL || !isAbsolute {
		return "", route
	}
	logURL, rest, _ = strings.Cut(value, "&")
	if strings.Contains(logURL, "?") {
		logURL, rest, _ = strings.Cut(value, "#")
	}
	return logURL, rest
}

// OnNavigate registers handler to be called with the parameters of each route that the user navigates to.
// A parameter stays in the route only if the handler passes it to [Workspace.Open].
func (w *Workspace) OnNavigate(handler func(url.Values)) {
	w.routeHandlers = append(w.routeHandlers, handler)
}

// AddRouteParams registers the function that gives the parameters of screen, such as its filters.
// A handler of [Workspace.OnNavigate] restores them.
func (w *Workspace) AddRouteParams(screen Screen, listParams func() url.Values) {
	w.screenParams[screen] = listParams
}

// SourceParam returns the route parameter key of the last [Workspace.Open], or "".
func (w *Workspace) SourceParam(key string) string { return w.sourceParams.Get(key) }

// Navigate goes to route. A run that is not loaded yet opens when it is.
func (w *Workspace) Navigate(route string) {
	values := parseRoute(route)
	for _, handler := range w.routeHandlers {
		handler(values)
	}
	w.requestDirectoryRun(values)
	if w.live != nil {
		w.live.handleRoute(values)
	}
	w.pendingRoute = values
	w.pendingHighlight = ""
	switch {
	case len(values) == 0:
		w.showStartPage()
	case values.Has(ParamScreen):
		w.ShowScreen(Screen(values.Get(ParamScreen)))
	case !w.isLoadingRuns() && (w.scan == nil || w.scan == w.directory):
		w.resolvePendingRoute()
	}
	w.env.Scheduler.RequestFrame()
}

// requestDirectoryRun starts to load the run that route names, if the opened directory has it.
func (w *Workspace) requestDirectoryRun(route url.Values) {
	id := route.Get(ParamRun)
	isOtherSourceLoading := w.scan != nil && w.scan != w.directory || w.live != nil && w.live.isLoading ||
		w.load != nil && w.load.directoryRun == nil
	if w.directory == nil || isOtherSourceLoading || route.Has(ParamScreen) || w.directory.list.find(id) == nil {
		return
	}
	if w.FindRun(id) == nil {
		w.directory.openRun(id)
	} else if w.load != nil && w.load.loader != w.loader {
		w.cancelFileLoad()
	}
}

// ChooseScreen is [Workspace.ShowScreen] on the user's behalf. It abandons a route that waits for its files.
func (w *Workspace) ChooseScreen(screen Screen) {
	if w.isAwaitingFiles() {
		w.pendingRoute = nil
	}
	w.ShowScreen(screen)
}

// isAwaitingFiles reports whether the route names a run that is neither loaded nor being loaded.
func (w *Workspace) isAwaitingFiles() bool {
	return w.pendingRoute.Has(ParamRun) && !w.pendingRoute.Has(ParamScreen) && !w.IsLoading()
}

// showStartPage goes to the empty route. The loaded runs stay, so that Forward returns to them.
func (w *Workspace) showStartPage() {
	w.pendingRoute = nil
	if w.load != nil && w.load.loader != w.loader {
		w.CancelLoad() // It would leave the start page when it ends.
	}
	if w.scan != w.directory {
		w.cancelScan()
	}
	w.ShowScreen(ScreenHome)
}

// resolvePendingRoute applies the pending route if its run is loaded.
func (w *Workspace) resolvePendingRoute() {
	route := w.pendingRoute
	target := w.runView.run
	if route.Has(ParamRun) {
		target = w.FindRun(route.Get(ParamRun))
	}
	if route == nil || target == nil {
		return
	}
	w.pendingRoute = nil
	if route.Has(ParamScreen) {
		return
	}
	w.ShowRun(target)
	if route.Has(paramTab) {
		w.runView.resetViewState() // The route is complete, so the run's initial view state does not apply.
	}
	w.runView.applyViewState(route)
	w.applyPendingHighlight()
	if !route.Has(paramFollow) && target.Agent(route.Get(paramAgent)) != nil {
		w.runView.follower.Suspend()
	}
}

// applyPendingHighlight marks the text of a search hit once its run is open.
func (w *Workspace) applyPendingHighlight() {
	if w.pendingRoute == nil && w.pendingHighlight != "" {
		w.runView.hitHighlight = search.NewHighlight(w.pendingHighlight)
		w.pendingHighlight = ""
	}
}

// Route returns the route that restores the current state.
func (w *Workspace) Route() string {
	values := maps.Clone(w.sourceParams)
	switch {
	case w.pendingRoute.Has(ParamRun):
		// The route stays valid for when its files are opened again.
		for _, key := range []string{ParamRun, paramTab, paramAgent, paramEvent, paramDetail, paramTime} {
			values[key] = w.pendingRoute[key]
		}
	case w.screen == ScreenRun:
		maps.Copy(values, w.runView.ViewState())
		values.Set(ParamRun, w.runView.run.ID)
	case w.screen == ScreenHome && len(w.runs.listed) > 0 && !w.IsLoading() && w.loadErrors == nil:
		return "" // A reload of the start page must not open the runs that the user has left.
	case w.screen != ScreenHome || len(values) > 0:
		if listParams := w.screenParams[w.screen]; listParams != nil {
			maps.Copy(values, listParams())
		}
		values.Set(ParamScreen, string(w.screen))
	}
	return values.Encode()
}

// ViewState returns the tab, selection and playhead as route parameters.
func (v *RunView) ViewState() url.Values {
	state := url.Values{paramTab: {string(v.tab)}}
	if v.agent != v.run.Agents[0] {
		state.Set(paramAgent, v.agent.ID)
	}
	if v.focus != nil {
		state.Set(paramEvent, strconv.Itoa(v.focus.EventIndex))
	}
	if v.detail == transcript.DetailAll {
		state.Set(paramDetail, string(v.detail))
	}
	if !v.IsAtEnd() {
		state.Set(paramTime, strconv.FormatInt(int64(v.playhead-v.run.Start), 10))
	}
	return state
}

// BuildEventRoute returns route changed to show one event of agent, which belongs to r, in the transcript.
func BuildEventRoute(route string, r *run.Run, agent *run.Agent, eventIndex int) string {
	values := parseRoute(route)
	for _, key := range []string{paramTime, paramFollow, ParamScreen, paramRunA, paramRunB, paramPair, paramRow} {
		values.Del(key)
	}
	values.Set(ParamRun, r.ID)
	values.Set(paramTab, string(TabTranscript))
	values.Set(paramAgent, agent.ID)
	values.Set(paramEvent, strconv.Itoa(eventIndex))
	return values.Encode()
}

// applyViewState is the inverse of [RunView.ViewState]. It ignores invalid parameters.
func (v *RunView) applyViewState(state url.Values) {
	const timeBitSize = 48 // Start + offset cannot overflow.
	v.ShowTab(Tab(state.Get(paramTab)))
	if state.Get(paramDetail) == string(transcript.DetailAll) {
		v.detail = transcript.DetailAll
	} else if state.Has(paramTab) || state.Has(paramDetail) {
		v.detail = transcript.DetailConversation
	}
	agent := v.run.Agent(state.Get(paramAgent))
	v.selectAgent(agent)
	if offset, err := strconv.ParseInt(state.Get(paramTime), 10, timeBitSize); err == nil {
		v.Seek(v.run.Start + run.Time(offset))
	}
	if state.Has(paramAgent) && agent == nil {
		return // The event index refers to an agent that is not loaded.
	}
	index, err := strconv.Atoi(state.Get(paramEvent))
	if err == nil && index >= 0 && index < len(v.agent.Events) {
		v.focus = &Focus{AgentID: v.agent.ID, EventIndex: index}
	}
}
