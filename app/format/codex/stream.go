package codex

import (
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// todoListType is the type of the stream item that reports a call of update_plan.
const todoListType = "todo_list"

// streamReader reads the standard output of `codex exec --json`. Each invocation of the command yields one thread.
type streamReader struct {
	threads []*thread
}

func isStreamRecord(record jsonl.Value) bool {
	switch string(record.Get("type").Bytes()) {
	case "thread.started", "turn.started", "turn.completed", "turn.failed",
		"item.started", "item.updated", "item.completed":
		return true
	case "session.created":
		return record.Get("session_id").Exists()
	}
	return isLegacyBanner(record) || record.Get("id").Exists() && record.Get("msg").Get("type").Exists()
}

// isLegacyBanner reports whether record is the first line of a legacy stream. The other lines are {id, msg} objects.
func isLegacyBanner(record jsonl.Value) bool {
	return record.Get("workdir").Exists() && record.Get("model").Exists() && record.Get("provider").Exists()
}

func (s *streamReader) Read(record format.Record) error {
	recordType := record.Get("type")
	isStartEvent := recordType.EqualsString("thread.started") || recordType.EqualsString("session.created")
	startsThread := isStartEvent || !recordType.Exists() && isLegacyBanner(record.Value)
	if startsThread || len(s.threads) == 0 {
		t := newThread(run.Thread{Format: StreamFormat, Priority: run.PriorityStream, Untimed: true})
		t.startTime = record.StepTime()
		s.threads = append(s.threads, t)
	}
	t := s.threads[len(s.threads)-1]
	t.setCurrentRecord(record)
	switch {
	case startsThread:
		t.ID = format.ReadLine(record.GetFirst("thread_id", "session_id"))
		t.readSettings(record.Value)
	case recordType.Exists():
		return t.readStreamEvent(record.Value)
	case record.Get("prompt").Exists():
		t.readPrompt(record.Value)
	default:
		return t.readLegacyStreamEvent(record.Get("msg"))
	}
	return nil
}

func (t *thread) readLegacyStreamEvent(event jsonl.Value) error {
	switch recordType := event.Get("type"); {
	case recordType.EqualsString("session_configured"):
		t.ID = format.ReadLine(event.Get("session_id"))
		t.readSettings(event)
	case recordType.EqualsString("task_started"):
		// A legacy stream does not record the end of a turn, so the start record is ignored too.
	default:
		return t.readEvent(event)
	}
	return nil
}

func (t *thread) readStreamEvent(event jsonl.Value) error {
	item := event.Get("item")
	switch string(event.Get("type").Bytes()) {
	case "turn.started":
		t.startTurn("")
	case "turn.completed":
		// The usage is the thread's running total. The linker converts it to the usage of each turn.
		t.hasTurnRecords = true
		t.endTurn(run.Complete, "")
		return t.addUsage("", event.Get("usage"), true)
	case "turn.failed":
		t.hasTurnRecords = true
		t.endTurn(run.Failed, t.addError(event.Get("error")))
	case "error":
		if message := event.Get("message"); message.HasPrefix("Reconnecting") {
			t.addNotice(format.ReadLine(message))
		} else {
			t.addError(message)
		}
	case "item.started", "item.updated":
		if report, ok := codextool.ParseReport(item); ok {
			t.startReportedCall(report)
		} else if item.Get("type").EqualsString(todoListType) {
			t.addTodoList(item)
		}
	case "item.completed":
		return t.readStreamItem(item)
	default:
		return newUnknownTypeError(event)
	}
	return nil
}

func (t *thread) readStreamItem(item jsonl.Value) error {
	switch recordType := item.Get("type"); {
	case recordType.EqualsString("error"):
		// An error item is a warning. An error that ends the turn is a separate event.
		t.addNotice(toolcall.FormatError(item.Get("message")))
	case recordType.EqualsString(todoListType):
		// The end of a turn repeats the last update.
		if !t.turn.hasTodoList {
			t.addTodoList(item)
		}
	default:
		return t.readItem(item, 0)
	}
	return nil
}

func (t *thread) addTodoList(item jsonl.Value) {
	event := run.Event{Outcome: run.OutcomeOK, End: t.recordTime}
	codextool.DescribeCall(&event, codextool.PlanTool, item)
	t.appendEvent(event)
	t.turn.hasTodoList = true
}
