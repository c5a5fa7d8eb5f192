package opencode

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const rejectionPrefix = "The user rejected permission to use this specific tool call"

func classifyTool(tool string) run.Action {
	switch tool {
	case "bash", "shell":
		return run.ActionCommand
	case "read":
		return run.ActionRead
	case "edit", "multiedit", "write", "patch", "apply_patch":
		return run.ActionEdit
	case "grep", "glob", "list", "codesearch", "websearch":
		return run.ActionSearch
	case "task", "subagent":
		return run.ActionSpawn
	case "todowrite":
		return run.ActionPlan
	case "question":
		return run.ActionAsk
	}
	return run.ActionOther
}

// callState gives the same access to a call's state in every version and container.
type callState struct{ jsonl.Value }

// metadata returns the tool's own data. The stream of OpenCode 2 nests it.
func (s callState) metadata() jsonl.Value {
	if nested := s.Get("metadata").Get("metadata"); nested.Exists() {
		return nested
	}
	return s.Get("metadata")
}

// firstOutput returns the first text of the result.
func (s callState) firstOutput() jsonl.Value {
	if output := s.Get("output"); output.Exists() {
		return output
	}
	return s.Get("content").Index(0).Get("text")
}

func (r *reader) newCallPart(record format.Record) part {
	state := callState{record.Get("state")}
	times := state.Get("time")
	if !times.Exists() {
		times = record.Get("time")
	}
	added := part{kind: partEvent, event: run.Event{
		Time:     readTime(times.GetFirst("start", "created")),
		InputRef: record.Ref,
		CallID:   readID(record.GetFirst("callID", "id")),
	}}
	event := &added.event
	tool := r.names.Intern(record.GetFirst("tool", "name"))
	input := state.Get("input")
	toolcall.Describe(event, tool, classifyTool(tool), input)
	if event.Action == run.ActionSpawn {
		event.Peer = format.ReadLine(state.metadata().GetFirst("sessionId", "sessionID"))
		continuedID := format.ReadLine(input.GetFirst("task_id", "sessionID", "session_id"))
		if continuedID != "" && continuedID == cmp.Or(event.Peer, continuedID) {
			event.Action = run.ActionMessage
			event.Peer = continuedID
		}
	}
	switch string(state.Get("status").Bytes()) {
	case "completed":
		event.Outcome, event.Result = summarizeResult(event.Action, state)
	case "error":
		event.Outcome, event.Result = summarizeFailure(state)
		if feedback, isRejected := strings.CutPrefix(event.Result, rejectionPrefix); isRejected {
			added.isFinal = !strings.Contains(feedback, "feedback")
			event.Result = textfmt.SingleLine("Rejected by the user" + feedback)
		}
	default:
		return added
	}
	event.End = readTime(times.GetFirst("end", "completed"))
	event.OutputRef = record.Ref
	event.OutputSize = format.MeasureContent(state.GetFirst("output", "content", "error"))
	return added
}

func summarizeFailure(state callState) (run.Outcome, string) {
	failure := state.Get("error")
	cause := format.ReadLine(findErrorText(failure))
	isAborted := failure.Get("type").EqualsString("aborted") || state.metadata().Get("interrupted").IsTrue()
	if isAborted || cause == "Tool execution aborted" {
		return run.OutcomeAborted, cause
	}
	return run.OutcomeFailed, cause
}

// summarizeResult handles a call with the status "completed", which a failed command also has.
func summarizeResult(action run.Action, state callState) (run.Outcome, string) {
	metadata := state.metadata()
	output := state.firstOutput()
	if metadata.Get("status").EqualsString("running") || metadata.Get("background").IsTrue() {
		return run.OutcomeOK, toolcall.BackgroundSummary
	}
	summary := ""
	switch action {
	case run.ActionCommand:
		return summarizeCommand(metadata, output)
	case run.ActionRead:
		if lineCount := metadata.Get("display").Get("totalLines"); lineCount.Exists() || output.HasPrefix("<") {
			return run.OutcomeOK, formatCount(lineCount, "line")
		}
	case run.ActionSearch:
		summary = formatCount(metadata.GetFirst("count", "matches"), "result")
	case run.ActionEdit:
		var addedCount, removedCount int64
		for _, change := range listFileChanges(metadata) {
			addedCount += format.ReadCount(change.Get("additions"))
			removedCount += format.ReadCount(change.Get("deletions"))
		}
		summary = toolcall.FormatLineCounts(int(addedCount), int(removedCount))
	case run.ActionSpawn, run.ActionMessage:
		summary = toolcall.ExtractFirstLine(unwrapText(output.Head(toolcall.ExcerptSize)))
	case run.ActionPlan:
		return run.OutcomeOK, ""
	default:
	}
	if summary == "" {
		summary = toolcall.ReadFirstLine(output)
	}
	return run.OutcomeOK, summary
}

// formatCount returns "" if count is not a number.
func formatCount(count jsonl.Value, noun string) string {
	if count.Kind() != jsonl.Number {
		return ""
	}
	return textfmt.Count(int(format.ReadCount(count)), noun)
}

func summarizeCommand(metadata, output jsonl.Value) (run.Outcome, string) {
	exitCode := metadata.Get("exit").ParseEmbedded()
	switch {
	case exitCode.Int() != 0:
		return run.OutcomeFailed, toolcall.FormatExitCause(int(exitCode.Int()), toolcall.ReadExcerpt(output))
	case exitCode.Exists():
		return run.OutcomeOK, toolcall.ReadFirstLine(output)
	}
	// A command that was killed has no exit code.
	excerpt := toolcall.ReadExcerpt(output)
	switch {
	case metadata.Get("timeout").IsTrue() || strings.Contains(excerpt, "terminated command after exceeding timeout"):
		return run.OutcomeFailed, "The command timed out"
	case strings.Contains(excerpt, "User aborted the command"):
		return run.OutcomeAborted, "Interrupted by the user"
	case exitCode.Kind() == jsonl.Null || metadata.Get("signal").Exists():
		return run.OutcomeFailed, "The command was terminated by a signal"
	}
	return run.OutcomeOK, toolcall.ReadFirstLine(output)
}

// listFileChanges returns the objects in metadata that describe the change to one file.
func listFileChanges(metadata jsonl.Value) []jsonl.Value {
	if change := metadata.Get("filediff"); change.Exists() {
		return []jsonl.Value{change}
	}
	var changes []jsonl.Value
	for _, change := range metadata.Get("files").Items() {
		changes = append(changes, change)
	}
	return changes
}

// newUserShellPart converts a command that the user ran in OpenCode 2.
func newUserShellPart(record format.Record) part {
	event := run.Event{Time: readStartTime(record.Value), InputRef: record.Ref}
	toolcall.Describe(&event, "shell", run.ActionCommand, record.Value)
	if !record.Get("status").EqualsString("running") {
		output := record.Get("output").Get("output")
		event.End = readTime(record.Get("time").Get("completed"))
		event.OutputRef = record.Ref
		event.OutputSize = format.MeasureContent(output)
		event.Outcome, event.Result = summarizeCommand(record.Value, output)
	}
	return part{kind: partEvent, event: event}
}
