// Package search finds text in the events of a run, including their bodies.
//
// Decoding every body of a large run takes seconds, so a prefilter first tests the raw bytes
// of an event's records. Only the records that pass it are decoded and matched.
package search

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	// reportInterval is the minimum time between two progress reports.
	reportInterval = 12 * time.Millisecond
	// bytesPerTimeCheck limits calls of time.Now, which in a browser cost more than searching a small record.
	bytesPerTimeCheck = 128 << 10
)

// Hit is a matching event.
type Hit struct {
	ID run.EventID
	// Match is the event's first match. Before and After are its context. All three are sanitized.
	Before, Match, After string
}

// Find searches r. Every few milliseconds and once at the end, it calls report with the new hits, if any,
// and the progress from 0 to 1. The page yields to the browser in report. Each agent's hits are in event order.
func Find(
	ctx context.Context, logs *loader.Loader, r *run.Run, query Query, report func(hits []Hit, progress float64),
) error {
	s := searcher{prefilter: newPrefilter(foldCase(query.Text)), findMatch: newMatcher(query.Text)}
	var commandIndex *commands.Index
	if query.File != "" {
		commandIndex = commands.Read(ctx, r, logs, nil)
		if commandIndex.Err != nil {
			return commandIndex.Err
		}
	}
	var candidateCount, searchedCount, bytesSinceTimeCheck int
	selectEvent := func(id run.EventID) bool {
		agent, event := r.Event(id)
		if !query.matchesFilters(agent, event) {
			return false
		}
		if query.File != "" && !query.editsFile(r, id, commandIndex) {
			return false
		}
		if query.Text == "" {
			s.hits = append(s.hits, Hit{ID: id, After: event.Result})
			return false
		}
		candidateCount++
		return true
	}
	nextReportTime := time.Now().Add(reportInterval)
	err := logs.ForEachStoredEvent(r, selectEvent, func(stored *loader.StoredEvent) error {
		s.searchEvent(stored)
		searchedCount++
		bytesSinceTimeCheck += len(stored.Input.Bytes) + len(stored.Output.Bytes)
		if bytesSinceTimeCheck < bytesPerTimeCheck {
			return nil
		}
		bytesSinceTimeCheck = 0
		if time.Now().After(nextReportTime) {
			report(s.hits, float64(searchedCount)/float64(candidateCount+1))
			s.hits = nil
			nextReportTime = time.Now().Add(reportInterval)
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	report(s.hits, 1)
	return nil
}

// searcher collects the hits of one query.
type searcher struct {
	prefilter prefilter
	findMatch matcher
	// hits have not been reported yet.
	hits []Hit
}

// searchEvent adds at most one hit. It decodes the body only if the event's summary fields do not match.
func (s *searcher) searchEvent(stored *loader.StoredEvent) {
	searchText := func(text string) bool {
		start, end := s.findMatch(text)
		if start >= 0 {
			s.hits = append(s.hits, newHit(stored.ID, text, start, end))
		}
		return start >= 0
	}
	event := &stored.Event
	if searchText(event.Title) || searchText(event.Result) || searchText(event.Tool) {
		return
	}
	if s.prefilter.mayMatch(stored.Input, event.InputRef) || s.prefilter.mayMatch(stored.Output, event.OutputRef) {
		visitTexts(stored.DecodeBody(), searchText)
	}
}

// visitTexts calls visit with each text of body, as the page displays it, until visit returns true.
func visitTexts(body run.Body, visit func(text string) (isDone bool)) {
	if !body.Encrypted && visit(body.Text) {
		return
	}
	if visit(body.Command) || visit(body.Input) || visit(ansi.Strip(body.Output)) {
		return
	}
	for _, edit := range body.Edits {
		if visit(edit.Path) || visit(edit.MovedTo) {
			return
		}
		for _, hunk := range edit.Hunks {
			for _, line := range hunk.Lines {
				// The first character is the diff marker.
				if visit(line[min(1, len(line)):]) {
					return
				}
			}
		}
	}
}

// newHit returns the hit for the match at text[start:end].
func newHit(id run.EventID, text string, start, end int) Hit {
	const maxBytesBefore, maxBytesAfter = 28, 120
	snippetStart := max(start-maxBytesBefore, 0)
	for snippetStart < start && !utf8.RuneStart(text[snippetStart]) {
		snippetStart++
	}
	snippetEnd := min(end+maxBytesAfter, len(text))
	for snippetEnd > end && snippetEnd < len(text) && !utf8.RuneStart(text[snippetEnd]) {
		snippetEnd--
	}
	before := text[snippetStart:start]
	if lineStart := strings.LastIndexByte(before, '\n') + 1; lineStart > 0 {
		before = before[lineStart:]
	} else if snippetStart > 0 {
		before = "…" + before
	}
	return Hit{
		ID:     id,
		Before: cloneSanitized(strings.TrimLeft(before, " \t")),
		Match:  cloneSanitized(text[start:end]),
		After:  cloneSanitized(text[end:snippetEnd]),
	}
}

// cloneSanitized copies text, so that a hit does not retain the whole body in memory.
func cloneSanitized(text string) string { return strings.Clone(textfmt.Sanitize(text)) }
