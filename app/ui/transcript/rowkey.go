package transcript

import (
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/failures"
	"github.com/agentic-workflow-viewer/awv/app/analysis/notes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// minBadgeTokens is the size from which an event shows how much it added to the context.
const minBadgeTokens = 5000

// rowKey determines the appearance of an event. It identifies the event without
// a pointer into the run, so that a live update renders only the rows that changed.
type rowKey struct {
	agentID    string
	eventIndex int
	cwd        string
	// body is nil until it has been fetched.
	body         *viewer.BodyResult
	outcome      run.Outcome
	failureClass failures.Class
	duration     string
	// tokenBadge is "" for a small event, and tokenHint explains it.
	tokenBadge, tokenHint string
	// isAbandoned is set for a pending call of an agent that has ended.
	isAbandoned                      bool
	isFocused, isExpanded, isInGroup bool
	peerID, peerLabel                string
	peerStatus                       run.Status
	expandCounts                     [sectionCount]int
	highlight                        *search.Highlight
	// notes is nil unless the event has the entries from noteStart to noteEnd.
	notes              *notes.Index
	noteStart, noteEnd int
}

func (p *Pane) buildRowKey(agent *run.Agent, agentStatus run.Status, modelRow transcript.Row, isExpanded bool) rowKey {
	r := p.runView.Run()
	eventIndex := modelRow.Start
	event := &agent.Events[eventIndex]
	key := rowKey{
		agentID:      agent.ID,
		eventIndex:   eventIndex,
		cwd:          r.Cwd,
		body:         p.runView.Body(event),
		outcome:      agent.OutcomeAt(eventIndex, p.snapshot.Time),
		failureClass: p.model.Source().ClassifyFailure(eventIndex, p.snapshot.Time),
		isAbandoned:  event.Kind == run.KindCall && event.Outcome == run.OutcomePending && agentStatus.HasEnded(),
		isFocused:    p.runView.IsFocused(agent, eventIndex),
		isExpanded:   isExpanded,
		isInGroup:    modelRow.IsExpanded,
		highlight:    p.runView.Highlight(),
	}
	if !key.isAbandoned {
		key.duration = formatCallDuration(agent, eventIndex, key.outcome, p.snapshot.Time)
	}
	if event.Kind == run.KindCall && key.outcome != run.OutcomePending {
		key.tokenBadge, key.tokenHint = p.formatTokens(agent.EventID(eventIndex))
	}
	if peer := r.Peer(agent.EventID(eventIndex)); peer != nil {
		key.peerID = peer.ID
		key.peerLabel = peer.Label
		if peerState := p.snapshot.State(peer); peerState.Started {
			key.peerStatus = peerState.Status
		}
	}
	noteIndex := p.model.Source().Notes
	key.noteStart, key.noteEnd = noteIndex.FindRange(agent.EventID(eventIndex))
	if key.noteStart < key.noteEnd {
		key.notes = noteIndex
	}
	for kind := range sectionCount {
		key.expandCounts[kind] = p.expandCounts[newSectionID(eventIndex, kind)]
	}
	return key
}

func (p *Pane) formatTokens(id run.EventID) (badge, hint string) {
	content := p.runView.Analysis().Attribution().Content(id)
	if content.Tokens < minBadgeTokens {
		return "", ""
	}
	hint = "An estimate: sent in " + textfmt.Count(content.RequestCount, "request")
	if content.USD > 0 {
		hint += ", for " + textfmt.USD(content.USD)
	}
	return textfmt.CompactNumber(content.Tokens) + " tokens", hint
}

func formatCallDuration(agent *run.Agent, eventIndex int, outcome run.Outcome, now run.Time) string {
	event := &agent.Events[eventIndex]
	duration, isKnown := event.Duration()
	switch {
	case agent.Untimed || event.Kind != run.KindCall:
		return ""
	case outcome == run.OutcomePending:
		return textfmt.Duration(now.Sub(agent.EventTime(eventIndex)))
	case !isKnown:
		return ""
	case duration < 100*time.Millisecond:
		return textfmt.Number(duration.Milliseconds()) + "ms"
	}
	return textfmt.Duration(duration)
}
