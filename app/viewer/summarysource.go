package viewer

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/loader"
)

// summarySource provides the runs that Home shows: those of a relay, of a directory, or of the opened files.
type summarySource interface {
	// listSummaries returns the same pointer until the runs change.
	listSummaries() *summaryList
	// isFollowed reports whether new records appear by themselves.
	isFollowed() bool
	// startSearch calls report on the front end's goroutine until the search ends or stop is called.
	startSearch(job searchJob, report func(searchUpdate)) (stop func())
	// fetchRun loads the listed run with the given id without opening it.
	fetchRun(id string, onDone fetchCallback) (stop func())
}

// summaryList is the state of a source at one time.
type summaryList struct {
	// summaries are priced, and include the internal runs.
	summaries []*history.Summary
	problems  []loader.Problem
	// isComplete is false while logs are being read for the first time.
	isComplete bool
	// summariesByID is built on the first call of find.
	summariesByID map[string]*history.Summary
}

// find returns the summary of the run with the given id, or nil.
func (l *summaryList) find(runID string) *history.Summary {
	if l.summariesByID == nil {
		l.summariesByID = make(map[string]*history.Summary, len(l.summaries))
		for _, summary := range l.summaries {
			l.summariesByID[summary.ID] = summary
		}
	}
	return l.summariesByID[runID]
}

// findOnlyRun returns the summary of the only run that is not internal, or nil if there are none or several.
func (l *summaryList) findOnlyRun() *history.Summary {
	var only *history.Summary
	for _, summary := range l.summaries {
		if summary.IsInternal {
			continue
		}
		if only != nil {
			return nil
		}
		only = summary
	}
	return only
}

func (l *summaryList) hasListedRun() bool {
	return slices.ContainsFunc(l.summaries, func(summary *history.Summary) bool { return !summary.IsInternal })
}

// selectSource returns the source that Home shows, or nil. Several opened runs take precedence over a relay's.
func (w *Workspace) selectSource() summarySource {
	switch runCount := len(w.runs.listed); {
	case w.directory != nil:
		return w.directory
	case w.live != nil && runCount <= 1:
		return w.live
	case runCount > 0:
		return w.loadedRuns
	}
	return nil
}

// listRankedSources returns the sources that are followed or shown.
func (w *Workspace) listRankedSources() []summarySource {
	var sources []summarySource
	if w.live != nil {
		sources = append(sources, w.live)
	}
	shown := w.selectSource()
	isLocal := shown != nil && !w.home.IsShowingRelay()
	if isLocal && (shown.isFollowed() || w.screen == ScreenRuns) {
		sources = append(sources, shown)
	}
	return sources
}
