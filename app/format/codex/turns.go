package codex

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// importedTurnPrefix starts the ID of a turn that Codex converted from another agent's session.
const importedTurnPrefix = "external-import"

// turnState describes a thread's latest turn.
//
// A turn starts with a start record or, in a log that has none, with a prompt. It ends with its first
// end record or, in a log that has none, with an answer that no work follows. Only a new turn reopens a thread.
type turnState struct {
	id         string
	previousID string
	// hasPrompt is false for a turn that a command such as /compact started.
	hasPrompt bool
	// isAnswered is set by a final answer or a plan, and cleared by a later call.
	isAnswered   bool
	hasEndRecord bool
	// hasTodoList is set by a stream's first update of the plan.
	hasTodoList bool
}

func (s turnState) isImported() bool { return strings.HasPrefix(s.id, importedTurnPrefix) }

func (t *thread) startTurn(id string) {
	t.endUnmarkedTurn()
	// A CLI that was killed and resumed leaves pending calls, whose end time is unknown.
	t.closePendingCalls(run.Interrupted, 0)
	t.openCells = slices.DeleteFunc(t.openCells, func(cell *scriptCell) bool { return cell.id == "" })
	t.earlyResults = earlyResults{}
	t.hasTurnRecords = true
	t.turn = turnState{id: id, previousID: t.turn.id, hasPrompt: t.findLastEvent(run.KindPrompt) != nil}
	t.SetStatus(t.recordTime, run.Running, "")
}

// updateTurnForPrompt must be called before a prompt is added.
func (t *thread) updateTurnForPrompt(promptTime run.Time) {
	t.endUnmarkedTurn()
	if !t.hasTurnRecords {
		t.SetStatus(promptTime, run.Running, "")
	}
	t.turn.hasPrompt = true
	t.turn.isAnswered = false
	if t.turn.id == "" {
		t.turn.hasEndRecord = false
	}
}

// endUnmarkedTurn completes a turn that has no start record if no work follows its answer.
func (t *thread) endUnmarkedTurn() {
	if t.hasTurnRecords || t.turn.hasEndRecord || !t.turn.isAnswered {
		return
	}
	for _, event := range slices.Backward(t.Events) {
		if event.Kind == run.KindAnswer {
			t.SetStatus(event.Time, run.Complete, "")
		}
		if event.Kind != run.KindNotice && event.Kind != run.KindCompaction {
			return
		}
	}
}

// isStaleEnd reports whether an end record belongs to a turn that has already ended.
func (t *thread) isStaleEnd(endRecord jsonl.Value) bool {
	id := format.ReadLine(endRecord.Get("turn_id"))
	if id == "" || id == t.turn.id {
		return t.turn.hasEndRecord
	}
	return id == t.turn.previousID
}

func (t *thread) endTurn(status run.Status, reason string) {
	t.turn.hasEndRecord = true
	t.unpairedDeliveries = nil
	t.closePendingCalls(status, t.recordTime)
	t.SetStatus(t.recordTime, status, reason)
}

// abortTurn does not set hasTurnRecords, because versions without turn records still record interruptions.
func (t *thread) abortTurn(endRecord jsonl.Value) {
	if t.isStaleEnd(endRecord) {
		return
	}
	t.addNotice("Interrupted")
	t.endTurn(run.Interrupted, "")
}

func (t *thread) completeTurn(endRecord jsonl.Value) {
	if t.isStaleEnd(endRecord) {
		return
	}
	t.hasTurnRecords = true
	switch {
	case endRecord.Get("error").Exists():
		t.endTurn(run.Failed, t.addError(endRecord.Get("error")))
	case t.findLastEvent(run.KindError) != nil:
		t.endTurn(run.Failed, t.findLastEvent(run.KindError).Title)
	case t.hasUnrecordedError(endRecord):
		t.endTurn(run.Failed, "The turn ended without an answer")
	default:
		t.endTurn(run.Complete, "")
	}
}

// hasUnrecordedError reports whether a turn failed in a version that records no errors. Such a turn has no answer.
func (t *thread) hasUnrecordedError(endRecord jsonl.Value) bool {
	if !t.omitsErrors || !t.turn.hasPrompt || t.turn.isImported() {
		return false
	}
	hasAnswer := t.turn.isAnswered || endRecord.Get("last_agent_message").Kind() != jsonl.Null
	return !hasAnswer && t.findLastEvent(run.KindNotice) == nil && t.findLastEvent(run.KindCompaction) == nil
}
