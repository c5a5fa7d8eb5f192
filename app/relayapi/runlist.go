package relayapi

import (
	"maps"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/loader"
)

// runList is the page's copy of the relay's runs. Its zero value is empty.
type runList struct {
	runsByID map[string]*history.Summary
	// unconfirmedRuns were listed on an earlier connection, but not yet on the current one.
	unconfirmedRuns map[string]*history.Summary
	// changedRuns have been received since sortedRuns was computed.
	changedRuns []*history.Summary
	// sortedRuns and listedRuns, which has no internal runs, are replaced and never modified.
	sortedRuns, listedRuns []*history.Summary
	isIndexing             bool
	problems               []loader.Problem
}

func (l *runList) startConnection() { l.unconfirmedRuns = maps.Clone(l.runsByID) }

func (l *runList) applyUpdate(update Update) {
	if l.runsByID == nil {
		l.runsByID = map[string]*history.Summary{}
	}
	for _, summary := range update.Runs {
		delete(l.unconfirmedRuns, summary.ID)
		if summary.IsDeleted {
			delete(l.runsByID, summary.ID)
		} else {
			l.runsByID[summary.ID] = summary
			l.changedRuns = append(l.changedRuns, summary)
		}
	}
	if update.UnreadableFiles != nil {
		l.problems = nil
	}
	for _, failure := range update.UnreadableFiles {
		l.problems = append(l.problems, loader.Problem{File: failure.Path, Message: failure.Message})
	}
	if !update.IsListComplete {
		return
	}
	l.isIndexing = update.IsIndexing
	if !l.isIndexing {
		for runID := range l.unconfirmedRuns {
			delete(l.runsByID, runID)
		}
		l.unconfirmedRuns = nil
	}
	l.mergeChanges()
}

// mergeChanges sorts only the changed runs, because a live run changes several times per second.
func (l *runList) mergeChanges() {
	changed := l.changedRuns
	slices.SortFunc(changed, history.CompareByLastWrite)
	merged := make([]*history.Summary, 0, len(l.sortedRuns)+len(changed))
	for _, summary := range l.sortedRuns {
		for len(changed) > 0 && history.CompareByLastWrite(changed[0], summary) < 0 {
			merged = append(merged, changed[0])
			changed = changed[1:]
		}
		merged = append(merged, summary)
	}
	isReplaced := func(summary *history.Summary) bool { return l.runsByID[summary.ID] != summary }
	l.sortedRuns = slices.DeleteFunc(append(merged, changed...), isReplaced)
	l.listedRuns = slices.DeleteFunc(slices.Clone(l.sortedRuns), func(s *history.Summary) bool { return s.IsInternal })
	l.changedRuns = nil
}
