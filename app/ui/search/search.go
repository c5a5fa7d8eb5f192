// Package search is the search field, the list of its hits, and their marks on the scrubber.
package search

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/transcript"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	tabID   = "search"
	fieldID = "search-field"
	// minRefreshInterval is the minimum time between two searches of a growing run.
	minRefreshInterval = 2 * time.Second
	// minRenderInterval throttles frames after the first hit, because each frame delays the search.
	minRenderInterval = 250 * time.Millisecond
)

// results is the state of one search. Its hits refer to run, which may have been rebuilt since.
type results struct {
	run  *run.Run
	hits []search.Hit
	// progress is a fraction, which is 1 only after the search has ended.
	progress float64
	err      error
	endTime  time.Time
}

func (r *results) isComplete() bool { return r.progress == 1 }

type view struct {
	ctx       context.Context
	workspace *viewer.Workspace
	runView   *viewer.RunView

	// query holds the filters and the text as typed, which may contain operators.
	query search.Query
	// queryError says why the text is invalid, or is nil.
	queryError error
	// results is the search that is shown, or nil.
	results *results
	// pendingResults is the search in progress, or nil. A refresh is shown only once it is complete.
	pendingResults *results
	cancelSearch   func()
	// currentHitIndex is the hit to which the user last navigated, or -1.
	currentHitIndex int
	// previousTab is restored when the search is closed.
	previousTab viewer.Tab
	list        *widget.List

	editText, keyDown, focusField, openHit, selectAgent, selectTool, toggleErrorsOnly dom.Action
}

// Install adds the search. ctx is the parent context of each search.
func Install(
	ctx context.Context, win *window.Window, keys *window.Keymap, workspace *viewer.Workspace, runView *viewer.RunView,
) {
	v := &view{ctx: ctx, workspace: workspace, runView: runView, list: widget.NewList(48), cancelSearch: func() {}}
	v.editText = v.newQueryAction(func(query *search.Query, e dom.Event) { query.Text = e.FieldValue() })
	v.selectAgent = v.newQueryAction(func(query *search.Query, e dom.Event) { query.AgentID = readFilterValue(e) })
	v.selectTool = v.newQueryAction(func(query *search.Query, e dom.Event) { query.Tool = readFilterValue(e) })
	v.toggleErrorsOnly = v.newQueryAction(func(query *search.Query, _ dom.Event) { query.ErrorsOnly = !query.ErrorsOnly })
	v.keyDown = dom.NewAction(v.handleFieldKeyDown)
	v.focusField = dom.NewSimpleAction(v.open)
	v.openHit = dom.NewAction(func(e dom.Event) { v.showHit(e.IntArg()) })

	win.AddTab(window.Tab{ID: tabID, Title: "Search", IsHidden: true, Render: v.render})
	win.AddToSlot(window.SlotActions, v.renderHeaderControl)
	win.AddToSlot(window.SlotScrubber, v.renderScrubberMarks)
	win.BeforeFrame(v.syncWithRun)
	v.addKeys(keys)
}

func (v *view) addKeys(keys *window.Keymap) {
	const group = "Search"
	hasResults := func() bool { return v.workspace.IsRunShown() && v.results != nil }
	stepKeys := window.NewKeyPair("N", "n", group, "Previous or next hit", v.stepHit)
	stepKeys.When = hasResults
	keys.Add(
		window.Key{Names: []string{"/"}, Group: group, Help: "Search all text of the run", Do: func(string) { v.open() }},
		stepKeys,
		window.Key{
			Names: []string{"Escape"},
			Group: group,
			Help:  "End the search",
			When:  func() bool { return hasResults() || v.workspace.IsTabShown(tabID) },
			Do:    func(string) { v.close() },
		},
	)
}

// newQueryAction returns an action that applies modify to the query and searches again.
func (v *view) newQueryAction(modify func(query *search.Query, e dom.Event)) dom.Action {
	return dom.NewAction(func(e dom.Event) {
		query := v.query
		modify(&query, e)
		v.submitQuery(query)
	})
}

func readFilterValue(e dom.Event) string {
	if value := e.FieldValue(); value != widget.NoFilter {
		return value
	}
	return ""
}

func (v *view) open() {
	v.showTab()
	dom.FocusAndSelect(fieldID)
}

func (v *view) showTab() {
	if currentTab := v.runView.Tab(); currentTab != tabID {
		v.previousTab = currentTab
		v.runView.ShowTab(tabID)
	}
}

func (v *view) close() {
	v.resetQuery(search.Query{})
	if v.runView.Tab() == tabID {
		v.runView.ShowTab(cmp.Or(v.previousTab, viewer.TabTranscript))
	}
}

func (v *view) resetQuery(query search.Query) {
	v.cancelSearch()
	v.query = query
	v.results = nil
	v.pendingResults = nil
	v.currentHitIndex = -1
	parsed, err := parseQuery(query)
	v.queryError = err
	v.runView.SetHighlight(parsed.Text)
}

// parseQuery applies the operators in the text of query. They take precedence over its filters.
func parseQuery(query search.Query) (search.Query, error) {
	parsed, err := search.ParseQuery(query.Text)
	parsed.AgentID = query.AgentID
	parsed.Tool = cmp.Or(parsed.Tool, query.Tool)
	parsed.ErrorsOnly = parsed.ErrorsOnly || query.ErrorsOnly
	return parsed, err
}

func (v *view) submitQuery(query search.Query) {
	v.resetQuery(query)
	v.showTab()
	v.list.ScrollTo(0)
	if query != (search.Query{}) && v.queryError == nil {
		v.startSearch()
		v.results = v.pendingResults
	}
}

func (v *view) startSearch() {
	ctx, cancel := context.WithCancel(v.ctx)
	pending := &results{run: v.runView.Run()}
	v.pendingResults = pending
	v.cancelSearch = cancel
	logLoader := v.runView.Loader()
	query, _ := parseQuery(v.query) // submitQuery has checked it.
	go func() {
		err := pending.collectHits(ctx, logLoader, query)
		dom.Post(func() { v.finishSearch(pending, err) })
	}()
}

// collectHits runs the search and requests frames as hits arrive. It blocks.
func (r *results) collectHits(ctx context.Context, logLoader *loader.Loader, query search.Query) error {
	var lastRenderTime time.Time
	return search.Find(ctx, logLoader, r.run, query, func(hits []search.Hit, progress float64) {
		hasFirstHit := len(r.hits) == 0 && len(hits) > 0
		r.hits = append(r.hits, hits...)
		r.progress = min(progress, 0.99)
		if hasFirstHit || time.Since(lastRenderTime) > minRenderInterval {
			lastRenderTime = time.Now()
			dom.RequestFrame()
		}
		timeslice.Yield(ctx)
	})
}

func (v *view) finishSearch(finished *results, err error) {
	if errors.Is(err, context.Canceled) || v.pendingResults != finished {
		return
	}
	finished.progress = 1
	finished.err = err
	finished.endTime = time.Now()
	v.results = finished
	v.pendingResults = nil
	time.AfterFunc(minRefreshInterval, dom.RequestFrame)
}

// syncWithRun clears the search when another run is opened, and repeats it when its run has been rebuilt.
func (v *view) syncWithRun() {
	if v.results == nil {
		return
	}
	r := v.runView.Run()
	if r == nil || r.ID != v.results.run.ID {
		v.resetQuery(search.Query{})
		return
	}
	isStale := r != v.results.run
	if isStale && v.pendingResults == nil && time.Since(v.results.endTime) >= minRefreshInterval {
		v.startSearch()
	}
}

func (v *view) handleFieldKeyDown(e dom.Event) {
	switch dom.KeyName(e) {
	case "Enter", "ArrowDown":
		e.PreventDefault()
		v.stepHit(1)
	case "Shift+Enter", "ArrowUp":
		e.PreventDefault()
		v.stepHit(-1)
	case "Tab":
		if v.currentHitIndex >= 0 && transcript.FocusShownEvent() {
			e.PreventDefault()
		}
	case "Escape":
		v.close()
	}
}

// stepHit shows the next hit if direction is 1, and the previous one if it is -1. It wraps around.
func (v *view) stepHit(direction int) {
	if v.results == nil || len(v.results.hits) == 0 {
		return
	}
	hitCount := len(v.results.hits)
	if direction > 0 {
		v.showHit((v.currentHitIndex + 1) % hitCount)
	} else {
		v.showHit((max(v.currentHitIndex, 0) + hitCount - 1) % hitCount)
	}
	v.list.ScrollIntoView(v.currentHitIndex)
}

func (v *view) showHit(hitIndex int) {
	if v.results == nil || hitIndex >= len(v.results.hits) {
		return
	}
	// The agent is looked up by id, because its index may have changed in a rebuild.
	eventID := v.results.hits[hitIndex].ID
	agent := v.runView.Run().Agent(v.results.run.Agents[eventID.Agent].ID)
	if eventIndex := int(eventID.Event); agent != nil && eventIndex < len(agent.Events) {
		v.currentHitIndex = hitIndex
		v.runView.ShowEvent(agent.EventID(eventIndex))
	}
}

func (v *view) renderField() app.UI {
	input := widget.Input(fieldID, "Search", v.query.Text, v.editText).Attr(v.keyDown.On("keydown", ""))
	return dom.Div("search-field", input, dom.Span("muted", "/"))
}

// renderHeaderControl renders the field or, in a narrow window, a button that opens the tab with the field.
func (v *view) renderHeaderControl() app.UI {
	switch {
	case !v.workspace.IsRunShown():
		return nil
	case window.IsNarrow():
		return widget.IconButton("search", "Search", v.focusField, "")
	}
	return v.renderField()
}
