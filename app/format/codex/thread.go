package codex

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// thread is the state of one agent, built from the records of one file.
type thread struct {
	run.Thread
	fileHeader
	messageState
	callState
	usageState

	// recordRef and recordTime belong to the record being read.
	recordRef  run.Ref
	recordTime run.Time
	interner   format.StringInterner

	// hasTurnRecords is set by the first record of a turn's start or completion. The oldest logs have none.
	hasTurnRecords bool
	turn           turnState
	duplicates     duplicateFilter
}

func newThread(base run.Thread) *thread {
	return &thread{Thread: base, interner: format.StringInterner{}}
}

// appendEvent appends event with the time and reference of the current record, and returns its index.
func (t *thread) appendEvent(event run.Event) int {
	event.Time = t.recordTime
	event.InputRef = t.recordRef
	return t.AddEvent(event)
}

func (t *thread) addNotice(title string) {
	t.appendEvent(run.Event{Kind: run.KindNotice, Title: title})
}

// findLastEvent returns the last event if it has the given kind, and nil otherwise.
func (t *thread) findLastEvent(kind run.Kind) *run.Event {
	if eventCount := len(t.Events); eventCount > 0 && t.Events[eventCount-1].Kind == kind {
		return &t.Events[eventCount-1]
	}
	return nil
}

// addError adds an error event unless the last event is the same error, and returns its title.
func (t *thread) addError(message jsonl.Value) string {
	title := cmp.Or(toolcall.FormatError(message), "Error")
	if previous := t.findLastEvent(run.KindError); previous == nil || previous.Title != title {
		t.appendEvent(run.Event{Kind: run.KindError, Title: title})
	}
	if !t.hasTurnRecords {
		t.SetStatus(t.recordTime, run.Failed, title)
	}
	return title
}

// snapshot returns the current state of the thread. It shares slices with the reader.
func (t *thread) snapshot() *run.Thread {
	clone := *t
	clone.Statuses = slices.Clip(clone.Statuses)
	clone.endUnmarkedTurn()
	if len(clone.Events) == 0 && len(clone.Statuses) == 0 {
		clone.Statuses = []run.StatusChange{{Time: t.startTime, Status: run.Running}}
	}
	return new(clone.Thread)
}
