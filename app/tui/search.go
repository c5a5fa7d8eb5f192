package tui

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// runSearch finds text in all agents of the open run, and steps through the matching events.
type runSearch struct {
	scheduler *scheduler
	runView   *viewer.RunView
	input     textInput
	isEditing bool

	// cancel is nil unless a search is in progress.
	cancel context.CancelFunc
	err    error
	// hits are in chronological order.
	hits     []target
	hitIndex int
}

// searchResultMsg ends the search whose context is ctx.
type searchResultMsg struct {
	ctx  context.Context
	hits []target
	err  error
}

func (s *runSearch) isActive() bool { return s.input.text != "" }

func (s *runSearch) startEditing() {
	s.clear()
	s.isEditing = true
}

func (s *runSearch) clear() {
	if s.cancel != nil {
		s.cancel()
	}
	*s = runSearch{scheduler: s.scheduler, runView: s.runView}
	s.runView.SetHighlight("")
}

// handleKey edits the query. It returns the search when the user submits one.
func (s *runSearch) handleKey(key tea.KeyPressMsg) tea.Cmd {
	switch key.String() {
	case "esc":
		s.clear()
	case "enter":
		s.isEditing = false
		if s.isActive() {
			return s.startSearch()
		}
	default:
		s.input.handleKey(key)
		s.updateHighlight()
	}
	return nil
}

func (s *runSearch) paste(text string) {
	s.input.insert(text)
	s.updateHighlight()
}

func (s *runSearch) updateHighlight() {
	query, _ := search.ParseQuery(s.input.text) // An operator is invalid until it has been typed in full.
	s.runView.SetHighlight(query.Text)
}

func (s *runSearch) startSearch() tea.Cmd {
	query, err := search.ParseQuery(s.input.text)
	if err != nil {
		s.err = err
		return nil
	}
	ctx, cancel := context.WithCancel(s.scheduler.Context())
	s.cancel = cancel
	logs, r := s.runView.Loader(), s.runView.Run()
	return func() tea.Msg {
		var eventIDs []run.EventID
		err := search.Find(ctx, logs, r, query, func(hits []search.Hit, _ float64) {
			for _, hit := range hits {
				eventIDs = append(eventIDs, hit.ID)
			}
		})
		r.SortByTime(eventIDs)
		result := searchResultMsg{ctx: ctx, err: err}
		for _, id := range eventIDs {
			result.hits = append(result.hits, newEventTarget(r, id))
		}
		return result
	}
}

func (s *runSearch) handleResult(result searchResultMsg) {
	if result.ctx.Err() != nil {
		return
	}
	s.cancel()
	s.cancel = nil
	s.hits = result.hits
	s.err = result.err
	s.showAdjacentHit(0)
}

// showAdjacentHit shows the hit that is offset after the current one, and wraps around at the ends.
func (s *runSearch) showAdjacentHit(offset int) {
	if len(s.hits) == 0 {
		return
	}
	s.hitIndex = (s.hitIndex + offset + len(s.hits)) % len(s.hits)
	s.hits[s.hitIndex].show(s.runView)
}

func (s *runSearch) renderStatus() styled.Line {
	const maxQueryWidth = 30
	status := styled.Muted.Text(fmt.Sprintf("%s of %s", textfmt.Number(s.hitIndex+1), textfmt.Count(len(s.hits), "event")))
	switch {
	case s.cancel != nil:
		status = styled.Muted.Text("searching…")
	case s.err != nil:
		status = styled.Failure.Text(s.err.Error())
	case len(s.hits) == 0:
		status = styled.Warning.Text("no match")
	}
	return styled.Concat(styled.Accent.Text("/"+s.input.text).Truncate(maxQueryWidth), dotSeparator, status)
}
