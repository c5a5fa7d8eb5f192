package codex

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	// cellWaitTool resumes a script that was still running when its call returned.
	cellWaitTool = "wait"
	// maxSearchLength limits every search for the call of a result, so that reading takes linear time.
	maxSearchLength = 64
	// killedResult is the result of a command that Codex killed or rejected.
	killedResult = "Exit code -1"
	// statusLineSize is the number of bytes that covers the status line of an output.
	statusLineSize = 80
)

// callState matches results with their calls.
type callState struct {
	// pendingCalls holds the calls that have no output yet, by call ID.
	pendingCalls map[string]pendingCall
	// openCells are the scripts that have not ended, oldest first.
	openCells []*scriptCell
	// processes are the commands that outlived their call, oldest first.
	processes []process
	// hasCommandReports is set by the first report of a command. Legacy files have none.
	hasCommandReports bool
	earlyResults      earlyResults
}

type pendingCall struct {
	eventIndex int
	// isReported is set once a report has supplied the result, which makes the output redundant.
	isReported bool
	// targetID identifies the process that the call writes to, or the cell that it waits for.
	targetID string
}

func (t *thread) setPendingCall(id string, call pendingCall) {
	if t.pendingCalls == nil {
		t.pendingCalls = map[string]pendingCall{}
	}
	t.pendingCalls[id] = call
}

// parseToolCall returns the tool name and the input of a model's call.
func parseToolCall(call jsonl.Value, interner format.StringInterner) (string, jsonl.Value) {
	input := toolcall.ParseArguments(call.GetFirst("arguments", "input", "action"))
	if !call.Get("name").Exists() {
		return strings.TrimSuffix(interner.Intern(call.Get("type")), "_call"), input
	}
	tool := interner.Intern(call.Get("name"))
	if namespace := call.Get("namespace"); namespace.HasPrefix("mcp__") {
		tool = strings.TrimRight(interner.Intern(namespace), "_") + "__" + strings.TrimLeft(tool, "_")
	}
	return tool, input
}

func (t *thread) readCall(item jsonl.Value) {
	t.flushPendingPrompt()
	tool, input := parseToolCall(item, t.interner)
	id := format.ReadLine(item.GetFirst("call_id", "id"))
	t.turn.isAnswered = false
	early := t.takeEarlyOutput(id)
	if tool == codextool.ScriptTool && input.Kind() == jsonl.String {
		t.startScript(id, input, &early)
	} else {
		t.startCall(id, tool, input, &early)
	}
	t.replayOutput(early)
}

func (t *thread) startCall(id, tool string, input jsonl.Value, early *earlyOutput) {
	event := run.Event{CallID: id}
	codextool.DescribeCall(&event, tool, input)
	hasCallID := func(report earlyReport) bool { return id != "" && t.Events[report.eventIndex].CallID == id }
	if report, ok := t.takeEarlyReport(hasCallID); ok {
		reportedEvent := &t.Events[report.eventIndex]
		reportedEvent.Tool = event.Tool
		reportedEvent.OutputRef = reportedEvent.InputRef
		reportedEvent.InputRef = t.recordRef
		t.setPendingCall(id, pendingCall{eventIndex: report.eventIndex, isReported: true})
		return
	}
	t.setPendingCall(id, pendingCall{eventIndex: t.addCall(event, early), targetID: readTargetID(input)})
	if event.Action == run.ActionAsk {
		t.SetStatus(t.recordTime, run.Waiting, event.Title)
	}
}

func readTargetID(input jsonl.Value) string { return formatID(input.GetFirst("session_id", "cell_id")) }

func (t *thread) readOutput(item jsonl.Value) {
	id := item.GetFirst("call_id", "id").Bytes()
	output := item.Get("output")
	call, ok := t.pendingCalls[string(id)]
	if !ok {
		if cell := t.findCellByCallID(id); cell != nil {
			t.readScriptOutput(cell, output)
		} else {
			t.readUnmatchedOutput(item)
		}
		return
	}
	delete(t.pendingCalls, string(id))
	event := &t.Events[call.eventIndex]
	if event.Action == run.ActionAsk && t.Status() == run.Waiting {
		t.SetStatus(t.recordTime, run.Running, "")
	}
	// A report has the full output, of which the model may have received only a part.
	event.OutputSize = format.MeasureContent(output)
	if call.isReported {
		if codextool.IsAbortMessage(output.Head(statusLineSize)) {
			abortIfKilled(event)
		}
		return
	}
	event.End = t.recordTime
	event.OutputRef = t.recordRef
	processID := codextool.ApplyOutput(event, output)
	switch {
	case event.Tool == cellWaitTool:
		t.resumeScript(call.targetID, output)
	case event.Tool == codextool.StdinTool:
		t.readPoll(call.eventIndex, call.targetID, codextool.ParseResultHead(codextool.FindFirstText(output)))
	case event.Action != run.ActionCommand:
	case processID != "":
		event.Outcome = run.OutcomePending
		event.End = 0
		t.addProcess(process{eventIndex: call.eventIndex, id: processID})
	case event.Outcome == run.OutcomeAborted:
		t.addProcess(process{eventIndex: call.eventIndex})
	}
}

// findRecentCall returns the index of the call with the given id among the last maxSearchLength events, or -1.
func (t *thread) findRecentCall(id jsonl.Value) int {
	callID := id.Bytes()
	for i := len(t.Events) - 1; len(callID) > 0 && i >= max(len(t.Events)-maxSearchLength, 0); i-- {
		if t.Events[i].CallID == string(callID) {
			return i
		}
	}
	return -1
}

// readSubAgentActivity sets the Peer of the call that spawned or messaged a v2 agent.
func (t *thread) readSubAgentActivity(item jsonl.Value) {
	if call, ok := t.pendingCalls[string(item.GetFirst("event_id", "id").Bytes())]; ok {
		event := &t.Events[call.eventIndex]
		event.Peer = cmp.Or(format.ReadLine(item.Get("agent_thread_id")), event.Peer)
	}
}

// closePendingCalls closes the calls that have no result when a turn ends. A late result still overwrites the outcome.
func (t *thread) closePendingCalls(status run.Status, endTime run.Time) {
	for _, proc := range t.processes {
		t.closePendingCall(proc.eventIndex, status, endTime)
	}
	for _, cell := range t.openCells {
		for _, op := range cell.operations {
			t.closePendingCall(op.eventIndex, status, endTime)
		}
	}
	for id, call := range t.pendingCalls {
		t.closePendingCall(call.eventIndex, run.Interrupted, endTime)
		delete(t.pendingCalls, id)
	}
}

func (t *thread) closePendingCall(eventIndex int, status run.Status, endTime run.Time) {
	switch event := &t.Events[eventIndex]; {
	case event.Outcome != run.OutcomePending:
	case status == run.Complete:
		event.Outcome = run.OutcomeOK
		event.Result = "Left running"
	default:
		event.Outcome = run.OutcomeAborted
		event.End = endTime
	}
}
