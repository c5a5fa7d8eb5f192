package viewer

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/loader"
)

const (
	// searchDelay lets the user finish a word before all logs are read.
	searchDelay = 200 * time.Millisecond
	// maxHitsPerRun bounds the results of a common word. The search inside a run lists the others.
	maxHitsPerRun = 20
)

// searchJob is a query with the runs to search, of which there is at least one, in the order of the results.
type searchJob struct {
	query search.Query
	runs  []*history.Summary
}

// searchUpdate holds the results of a search since the previous update.
type searchUpdate struct {
	runindex.SearchReport
	isDone bool
	err    error
}

// FoundRun is a run with its matching events.
type FoundRun struct {
	*history.Summary
	runindex.RunHits
}

// SearchResults are the results of a search so far. They are immutable.
type SearchResults struct {
	// Runs are newest first.
	Runs     []FoundRun
	HitCount int
	// Problems name the files that could not be searched.
	Problems []loader.Problem
	// Progress is between 0 and 1.
	Progress float64
	IsDone   bool
	// Err is an invalid query, or the reason why the search ended early.
	Err error
}

// Search is the search across all runs of Home's source.
type Search struct {
	env  Environment
	text string

	// key identifies the search that results belong to.
	key     searchKey
	results *SearchResults
	// stop is nil unless a search is running.
	stop       func()
	startTimer timer
}

type searchKey struct {
	text   string
	filter history.Filter
	source summarySource
	// isSourceComplete repeats a search that began before all runs were known.
	isSourceComplete bool
}

// Text returns the query as the user typed it.
func (s *Search) Text() string { return s.text }

// SetText replaces the query. The search starts after a short delay.
func (s *Search) SetText(text string) { s.text = text }

// IsActive reports whether there is a query.
func (s *Search) IsActive() bool { return strings.TrimSpace(s.text) != "" }

// Results returns the results so far. New results are a new pointer.
func (s *Search) Results() *SearchResults {
	if s.results == nil {
		s.results = new(SearchResults)
	}
	return s.results
}

func (s *Search) update(source summarySource, filter history.Filter) {
	if source == nil || !s.IsActive() {
		s.discardResults()
		return
	}
	key := searchKey{strings.TrimSpace(s.text), filter, source, source.listSummaries().isComplete}
	if key == s.key {
		return
	}
	s.discardResults()
	s.key = key
	s.startTimer.start(s.env.Scheduler, searchDelay, s.start)
}

func (s *Search) start() {
	query, queryErr := search.ParseQuery(s.key.text)
	selector, filterErr := s.key.filter.Compile(s.env.now(), s.env.zone())
	if err := cmp.Or(queryErr, filterErr); err != nil {
		s.applyUpdate(searchUpdate{isDone: true, err: err})
		return
	}
	runs := selector.Select(s.key.source.listSummaries().summaries)
	if len(runs) == 0 {
		s.applyUpdate(searchUpdate{isDone: true})
		return
	}
	slices.SortFunc(runs, history.CompareByLastWrite)
	s.stop = s.key.source.startSearch(searchJob{query, runs}, s.applyUpdate)
}

func (s *Search) applyUpdate(update searchUpdate) {
	results := *s.Results()
	list := s.key.source.listSummaries()
	for _, hits := range update.Runs {
		if summary := list.find(hits.RunID); summary != nil {
			results.Runs = append(results.Runs, FoundRun{summary, hits})
			results.HitCount += hits.HitCount
		}
	}
	results.Problems = append(results.Problems, update.Problems...)
	results.Progress = max(results.Progress, update.Progress)
	results.IsDone = update.isDone && (s.key.isSourceComplete || update.err != nil)
	results.Err = update.err
	s.results = &results
	s.env.Scheduler.RequestFrame()
}

// suspend abandons a running search. Complete results stay, so that Back returns to them.
func (s *Search) suspend() {
	if s.results == nil || !s.results.IsDone {
		s.discardResults()
	}
}

func (s *Search) discardResults() {
	s.startTimer.stop()
	if s.stop != nil {
		s.stop()
	}
	s.stop = nil
	s.key = searchKey{}
	s.results = nil
}

// OpenHit loads the run with the given id and shows the event of hit.
func (h *Home) OpenHit(runID string, hit runindex.Hit) {
	h.navigateToRun(url.Values{
		ParamRun:   {runID},
		paramTab:   {string(TabTranscript)},
		paramAgent: {hit.AgentID},
		paramEvent: {strconv.Itoa(hit.EventIndex)},
	})
	h.workspace.pendingHighlight = hit.Match
	h.workspace.applyPendingHighlight()
}

// searchFunc passes the results of a search to report, and stops at its first error. It blocks.
type searchFunc func(ctx context.Context, report func(runindex.SearchReport) error) error

// startLocalSearch implements [summarySource.startSearch] for a source whose logs the front end can read.
func startLocalSearch(env Environment, find searchFunc, report func(searchUpdate)) (stop func()) {
	ctx, cancel := context.WithCancel(env.Scheduler.Context())
	postUpdate := func(update searchUpdate) {
		env.Scheduler.Post(func() {
			if ctx.Err() == nil {
				report(update)
			}
		})
	}
	go func() {
		err := find(ctx, func(results runindex.SearchReport) error {
			postUpdate(searchUpdate{SearchReport: results})
			return ctx.Err()
		})
		postUpdate(searchUpdate{isDone: true, err: err})
	}()
	return cancel
}
