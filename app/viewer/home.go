package viewer

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
)

// The route parameters of Home, besides those of [history.Filter].
const (
	paramQuery    = "q"
	paramSort     = "sort"
	paramOrder    = "order"
	paramGrouping = "by"

	orderAscending  = "asc"
	orderDescending = "desc"
)

// HomeOptions are the user's choices on Home. The route stores them.
type HomeOptions struct {
	Filter      history.Filter
	SortKey     history.SortKey
	IsAscending bool
	// Grouping is that of the spend breakdown.
	Grouping history.Grouping
}

// HomeGroupings returns the accepted values of [HomeOptions.Grouping].
func HomeGroupings() []history.Grouping {
	return []history.Grouping{history.ByProject, history.ByBranch, history.ByModel}
}

// Home is the state of the screen that shows all runs of a relay, a directory or the opened files.
type Home struct {
	workspace   *Workspace
	options     HomeOptions
	report      reportCache
	search      *Search
	selectedIDs []string
	// emptyList stands for a missing source.
	emptyList summaryList
}

func newHome(workspace *Workspace) *Home {
	h := &Home{workspace: workspace, search: &Search{env: workspace.env}}
	h.applyRoute(nil)
	workspace.AddRouteParams(ScreenRuns, h.listRouteParams)
	workspace.OnNavigate(func(route url.Values) {
		if Screen(route.Get(ParamScreen)) == ScreenRuns {
			h.applyRoute(route)
		}
	})
	return h
}

// IsAvailable reports whether there is a source of runs to show.
func (h *Home) IsAvailable() bool { return h.workspace.selectSource() != nil }

// IsShowingRelay reports whether the runs are those of the relay.
func (h *Home) IsShowingRelay() bool {
	return h.workspace.live != nil && h.workspace.selectSource() == h.workspace.live
}

// IsFollowing reports whether new records appear by themselves.
func (h *Home) IsFollowing() bool { return h.IsAvailable() && h.workspace.selectSource().isFollowed() }

// IsReading reports whether logs are still being read for the first time.
func (h *Home) IsReading() bool {
	isDisconnected := h.IsShowingRelay() && h.workspace.live.isDisconnected()
	return !h.listSummaries().isComplete && !isDisconnected
}

// HasRuns reports whether the source has any run, whatever the filter.
func (h *Home) HasRuns() bool { return h.listSummaries().hasListedRun() }

// Cards returns the runs that are live or need the user, the most urgent first. The filter does not apply.
func (h *Home) Cards() []history.RankedRun {
	return h.workspace.attention.listRuns(h.workspace.selectSource())
}

// Search returns the search across all runs.
func (h *Home) Search() *Search { return h.search }

// Options returns the user's choices.
func (h *Home) Options() HomeOptions { return h.options }

// SetFilter restricts the table, the spend and the search.
func (h *Home) SetFilter(filter history.Filter) { h.options.Filter = filter }

// SortBy sorts the table by key, or reverses the order if it is already sorted by key.
func (h *Home) SortBy(key history.SortKey) {
	if key == h.options.SortKey {
		h.options.IsAscending = !h.options.IsAscending
		return
	}
	h.options.SortKey = key
	h.options.IsAscending = key.IsAscendingByDefault()
}

// SetGrouping selects one of [HomeGroupings].
func (h *Home) SetGrouping(grouping history.Grouping) { h.options.Grouping = grouping }

// OpenRun loads the run with the given id and shows it.
func (h *Home) OpenRun(id string) { h.navigateToRun(url.Values{ParamRun: {id}}) }

// OpenFollowedRun shows the run with the given id from the opened directory, or else from the relay.
func (w *Workspace) OpenFollowedRun(id string) {
	if isInDirectory := w.directory != nil && w.directory.list.find(id) != nil; isInDirectory || w.live == nil {
		w.home.OpenRun(id)
	} else {
		w.live.ShowRun(id)
	}
}

func (h *Home) navigateToRun(route url.Values) {
	if h.IsShowingRelay() {
		h.workspace.live.navigateToRun(route)
	} else {
		h.workspace.Navigate(route.Encode())
	}
}

func (h *Home) listSummaries() *summaryList {
	if source := h.workspace.selectSource(); source != nil {
		return source.listSummaries()
	}
	return &h.emptyList
}

// update starts or stops the search, which runs only while Home is shown.
func (h *Home) update() {
	if h.workspace.screen == ScreenRuns {
		h.search.update(h.workspace.selectSource(), h.options.Filter)
	} else {
		h.search.suspend()
	}
}

// resetUnlessRequested retains the choices of a route that was waiting for its logs, as after a reload.
func (h *Home) resetUnlessRequested() {
	h.report = reportCache{}
	if !h.workspace.pendingRoute.Has(ParamScreen) {
		h.reset()
	}
}

// reset clears the choices that refer to the runs of the previous source.
func (h *Home) reset() {
	h.applyRoute(nil)
	h.search.discardResults()
	h.report = reportCache{}
}

func (h *Home) applyRoute(route url.Values) {
	h.options = HomeOptions{
		Filter:   history.DecodeFilter(route),
		SortKey:  history.SortByStarted,
		Grouping: history.ByProject,
	}
	if key := history.SortKey(route.Get(paramSort)); slices.Contains(history.SortKeys(), key) {
		h.options.SortKey = key
	}
	order := cmp.Or(route.Get(paramOrder), formatOrder(h.options.SortKey.IsAscendingByDefault()))
	h.options.IsAscending = order == orderAscending
	if grouping := history.Grouping(route.Get(paramGrouping)); slices.Contains(HomeGroupings(), grouping) {
		h.options.Grouping = grouping
	}
	h.search.text = route.Get(paramQuery)
}

// listRouteParams omits the parameters that have their default values.
func (h *Home) listRouteParams() url.Values {
	params := url.Values{}
	maps.Copy(params, h.options.Filter.Encode())
	if h.options.SortKey != history.SortByStarted {
		params.Set(paramSort, string(h.options.SortKey))
	}
	if h.options.IsAscending != h.options.SortKey.IsAscendingByDefault() {
		params.Set(paramOrder, formatOrder(h.options.IsAscending))
	}
	if h.options.Grouping != history.ByProject {
		params.Set(paramGrouping, string(h.options.Grouping))
	}
	if strings.TrimSpace(h.search.text) != "" {
		params.Set(paramQuery, h.search.text)
	}
	return params
}

func formatOrder(isAscending bool) string {
	if isAscending {
		return orderAscending
	}
	return orderDescending
}
