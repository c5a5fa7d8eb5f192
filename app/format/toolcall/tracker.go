package toolcall

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// The reasons for the status Interrupted.
const (
	ReasonUserInterrupt = "interrupted by the user"
	ReasonSessionEnded  = "the session ended first"
)

// Tracker is a thread whose status follows its calls.
type Tracker struct {
	run.Thread
	// LastTime is the latest time that [Tracker.Append] or [Tracker.FinishCall] received.
	LastTime run.Time
	// stopIndex is the number of events at the last call of [Tracker.Stop]. None of those is pending.
	stopIndex int
}

// Append adds event and returns its index. A question to the user sets the status to Waiting.
func (t *Tracker) Append(event run.Event) int {
	t.LastTime = max(t.LastTime, event.Time)
	if event.Action == run.ActionAsk {
		t.SetStatus(event.Time, run.Waiting, cmp.Or(event.Title, event.Tool))
	}
	return t.AddEvent(event)
}

// FinishCall records that the call at eventIndex returned output, which is in the record at outputRef.
// It returns the event, whose Outcome and Result the caller must set.
func (t *Tracker) FinishCall(eventIndex int, end run.Time, outputRef run.Ref, output jsonl.Value) *run.Event {
	t.LastTime = max(t.LastTime, end)
	event := &t.Events[eventIndex]
	event.End = end
	event.OutputRef = outputRef
	event.OutputSize = format.MeasureContent(output)
	if event.Action == run.ActionAsk && t.Status() == run.Waiting {
		t.SetStatus(end, run.Running, "")
	}
	return event
}

// Stop sets a status that has ended, and aborts the pending calls.
func (t *Tracker) Stop(stopTime run.Time, status run.Status, reason string) {
	t.SetStatus(stopTime, status, reason)
	for ; t.stopIndex < len(t.Events); t.stopIndex++ {
		if event := &t.Events[t.stopIndex]; event.Kind == run.KindCall && event.Outcome == run.OutcomePending {
			event.Outcome = run.OutcomeAborted
			event.End = stopTime
		}
	}
}

// Clone returns a copy whose events and statuses can be modified without affecting t.
func (t *Tracker) Clone() *Tracker {
	clone := *t
	clone.Events = slices.Clone(t.Events)
	clone.Statuses = slices.Clone(t.Statuses)
	return &clone
}
