package viewer

import (
	"maps"
	"net/url"
	"slices"
	"time"
)

// minReplaceInterval throttles updates of the current history entry, which browsers rate-limit.
const minReplaceInterval = 350 * time.Millisecond

// HistoryStack is the front end's list of visited routes.
type HistoryStack interface {
	// Push adds an entry after the current one.
	Push(route string)
	// Replace overwrites the current entry.
	Replace(route string)
}

// History writes the route of a workspace to a [HistoryStack].
//
// Each user input adds at most one entry. Any other change of the route, such as a load that ends or live mode
// moving to another run, replaces the current entry, so Back never returns to a route that redirects.
type History struct {
	workspace *Workspace
	stack     HistoryStack
	// route is the route of the last frame, and savedRoute that of the current entry.
	route, savedRoute string
	// pendingRunID is the run that route names if it was not loaded in the last frame, and "" otherwise.
	pendingRunID string
	// canPush is set from a user input until the navigation that it causes.
	canPush     bool
	isThrottled bool
}

// NewHistory returns a history whose current entry is the empty route.
func NewHistory(workspace *Workspace, stack HistoryStack) *History {
	return &History{workspace: workspace, stack: stack}
}

// RecordInput reports a user input that may navigate, immediately or when a load ends.
func (h *History) RecordInput() { h.canPush = true }

// Restore navigates to route, which has become the current entry through Back, Forward or a link.
func (h *History) Restore(route string) {
	h.canPush = false
	h.workspace.Navigate(route)
	if h.workspace.isAwaitingFiles() {
		h.workspace.ShowScreen(ScreenHome)
		h.workspace.env.Display.ShowToast("That run is not loaded: open its files to return to it")
	}
	h.route = h.workspace.Route()
	h.replace()
}

// Save writes the workspace's route if it has changed. The front end calls it in each frame.
func (h *History) Save() {
	route := h.workspace.Route()
	// The entry of a run that was still loading is completed, even if there has been an input since.
	if h.pendingRunID != "" && h.pendingRunID == h.workspace.watchedRunID {
		h.canPush = false
	}
	if route != h.route && h.canPush && isNavigation(h.route, route) {
		h.push(route)
	}
	h.pendingRunID = h.workspace.pendingRoute.Get(ParamRun)
	h.route = route
	if h.route == h.savedRoute || h.isThrottled {
		return
	}
	h.replace()
	h.isThrottled = true
	h.workspace.env.Scheduler.AfterDelay(minReplaceInterval, func() {
		h.isThrottled = false
		h.Save()
	})
}

func (h *History) push(route string) {
	if h.route != h.savedRoute {
		h.replace() // The throttle has delayed the last playhead of the entry that is being left.
	}
	h.stack.Push(route)
	h.savedRoute = route
	h.canPush = false
}

func (h *History) replace() {
	h.stack.Replace(h.route)
	h.savedRoute = h.route
}

// isNavigation reports whether two routes differ in more than the playhead and the follow mode.
func isNavigation(previousRoute, nextRoute string) bool {
	previous := parseRoute(previousRoute)
	next := parseRoute(nextRoute)
	if !next.Has(paramEvent) {
		previous.Del(paramEvent) // Moving the playhead clears the focused event.
	}
	for _, route := range []url.Values{previous, next} {
		route.Del(paramTime)
		route.Del(paramFollow)
	}
	return !maps.EqualFunc(previous, next, slices.Equal)
}
