package opencode

import (
	"cmp"
	"context"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// threadBuilder converts the messages of one session, in order.
type threadBuilder struct {
	*run.Thread
	info sessionInfo
	// continuesAfterSummary is set from the request for an automatic compaction until the next prompt.
	continuesAfterSummary bool
}

// messageProgress is what the parts of the current message have shown so far.
type messageProgress struct {
	// lastStart is the time of the latest event, which is close to the end of the model's response.
	lastStart, lastEnd run.Time
	hasText            bool
	hasStep            bool
	isFinal            bool
	isRejected         bool
	// question is the call that awaits the user's answer, or nil.
	question *run.Event
}

func buildThread(ctx context.Context, s *session) *run.Thread {
	b := threadBuilder{Thread: &run.Thread{ID: s.id, Format: formatID, Priority: run.PriorityStream}}
	if s.info != nil {
		b.info = *s.info
		b.Priority = run.PriorityTranscript
	}
	b.ParentID = b.info.parentID
	b.Cwd = b.info.directory
	if b.ParentID == "" {
		b.Title, _ = b.info.splitTitle()
	} else {
		b.Label, b.Role = b.info.splitTitle()
	}
	b.Events = make([]run.Event, 0, len(s.parts))
	for _, current := range resolveMessages(s) {
		timeslice.Yield(ctx)
		// A fork starts with copies of its origin's messages, which retain their times.
		isInherited := current.created != 0 && current.created < b.info.created
		if !isInherited {
			b.addMessage(current)
		}
	}
	return b.Thread
}

func (b *threadBuilder) addMessage(m resolvedMessage) {
	if b.ParentID != "" {
		b.Role = cmp.Or(b.Role, m.agent)
	}
	b.Model = cmp.Or(m.model, b.Model)
	if m.role == roleUser || m.role == roleAssistant {
		b.SetStatus(m.created, run.Running, "")
	}
	if m.role == roleUser {
		b.continuesAfterSummary = false
	}
	progress := messageProgress{lastStart: m.created, lastEnd: m.completed}
	for _, current := range m.parts {
		b.addPart(m.message, current, &progress)
	}
	// The message repeats the usage of its steps, or of only the last one.
	if !progress.hasStep {
		b.addRequest(m.message, m.usage, progress.lastStart)
	}
	b.endMessage(m.message, progress)
}

func (b *threadBuilder) addPart(m *message, current *part, progress *messageProgress) {
	event := current.event
	event.Time = cmp.Or(event.Time, progress.lastStart)
	progress.lastEnd = max(progress.lastEnd, event.Time, event.End)
	switch current.kind {
	case partStepFinish:
		progress.hasStep = true
		progress.isFinal = current.isFinal
		b.addRequest(m, *current.usage, progress.lastStart)
		return
	case partAutoCompaction:
		b.continuesAfterSummary = true
		return
	case partText:
		b.classifyText(m, &event, progress.hasText)
		progress.hasText = true
	case partIgnored:
		return
	default:
	}
	progress.lastStart = max(progress.lastStart, event.Time)
	progress.isRejected = progress.isRejected || current.isFinal
	if event.Action == run.ActionAsk && event.Outcome == run.OutcomePending {
		progress.question = &current.event
	}
	b.AddEvent(event)
}

// classifyText sets the kind of a text. Only the first text of a message starts a turn or is a compaction.
func (b *threadBuilder) classifyText(m *message, event *run.Event, followsText bool) {
	switch {
	case m.role == roleAssistant && !m.isSummary:
		event.Kind = run.KindAnswer
	case followsText:
		event.Kind = run.KindNotice
	case m.isSummary:
		event.Kind = run.KindCompaction
		event.Title = compactionTitle
	case b.ParentID != "":
		event.Kind = run.KindTask
	default:
		event.Kind = run.KindPrompt
	}
}

// addRequest ignores a request without tokens, which has failed or whose calls have not ended.
func (b *threadBuilder) addRequest(m *message, logged usage, requestTime run.Time) {
	if tokens := logged.resolveTokens(b.info.mayCountReasoningTwice); tokens != (run.Tokens{}) {
		b.AddRequest(run.Request{
			Time:        requestTime,
			Model:       cmp.Or(m.model, b.Model),
			Tokens:      tokens,
			ReportedUSD: logged.costUSD,
		})
	}
}

func (b *threadBuilder) endMessage(m *message, progress messageProgress) {
	endTime := max(progress.lastStart, progress.lastEnd)
	reason := ""
	// The marker at the end of a turn repeats the error of its last message.
	if m.failure != nil && b.Status() != m.endStatus {
		failure := *m.failure
		failure.Time = endTime
		b.AddEvent(failure)
		reason = failure.Title
	}
	hasFinalResponse := m.role == roleAssistant && m.completed != 0 && m.isFinal || m.isImplied && progress.isFinal
	switch {
	case m.endStatus != "":
		b.SetStatus(endTime, m.endStatus, reason)
	case progress.question != nil:
		b.SetStatus(cmp.Or(progress.question.Time, endTime), run.Waiting, progress.question.Title)
	case progress.isRejected:
		b.SetStatus(endTime, run.Interrupted, "The user rejected a tool call")
	case hasFinalResponse && (!m.isSummary || !b.continuesAfterSummary):
		b.SetStatus(endTime, run.Complete, "")
	}
}
