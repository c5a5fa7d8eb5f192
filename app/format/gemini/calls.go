package gemini

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	// completeTool returns the result of a sub-agent.
	completeTool = "complete_task"
	// subagentPrefix starts the output of every call that ran a sub-agent.
	subagentPrefix = "Subagent '"
)

// callState locates a call.
type callState struct {
	eventIndex int
	// message is nil for a call that is known only from its result.
	message *messageState
}

// spawn is a call that starts a sub-agent with role.
type spawn struct {
	eventIndex int
	role       string
}

func classifyTool(tool string) run.Action {
	switch tool {
	case "run_shell_command":
		return run.ActionCommand
	case "read_file", "read_many_files", "read_mcp_resource", "web_fetch":
		return run.ActionRead
	case "replace", "write_file":
		return run.ActionEdit
	case "grep_search", "search_file_content", "glob", "list_directory", "google_web_search":
		return run.ActionSearch
	case "invoke_agent", "delegate_to_agent":
		return run.ActionSpawn
	case "ask_user", "exit_plan_mode":
		return run.ActionAsk
	case "write_todos":
		return run.ActionPlan
	}
	return run.ActionOther
}

// findResponse returns the object with the output or error of call, which is an item of toolCalls or a response part.
func findResponse(call jsonl.Value) jsonl.Value {
	response := call.Get("response")
	// After a resume, result may hold the responses of all calls of the message.
	for _, part := range call.Get("result").Items() {
		candidate := part.Get("functionResponse")
		if !response.Exists() || string(candidate.Get("id").Raw()) == string(call.Get("id").Raw()) {
			response = cmp.Or(candidate.Get("response"), response)
		}
	}
	return response
}

// findTask returns the argument that a sub-agent receives. Before invoke_agent, each agent had its own arguments.
func findTask(arguments jsonl.Value) jsonl.Value {
	task := arguments.GetFirst("prompt", "request", "objective", "question", "query")
	return cmp.Or(task, toolcall.FindFirstString(arguments))
}

// readCall reads the item at position in the toolCalls of message.
func (r *reader) readCall(call format.Record, message *messageState, position int) {
	id := call.Get("id").Bytes()
	if len(id) == 0 {
		id = strconv.AppendInt(nil, int64(position), 10)
	}
	state, isKnown := r.calls[string(id)]
	if !isKnown || state.message != message && state.message != nil {
		r.retractCompletion()
		state = callState{eventIndex: r.startCall(call), message: message}
		r.calls[string(id)] = state
	}
	switch string(call.Get("status").Bytes()) {
	case "success", "error", "cancelled":
		r.finishCall(state.eventIndex, call, cmp.Or(format.ReadTimestamp(call.Get("timestamp")), r.recordTime))
	}
}

func (r *reader) startCall(call format.Record) (eventIndex int) {
	event := run.Event{Time: r.recordTime, InputRef: call.Ref, CallID: format.ReadLine(call.Get("id"))}
	tool := r.names.Intern(call.Get("name"))
	action := classifyTool(tool)
	if action == run.ActionOther && findResponse(call.Value).Get("output").HasPrefix(subagentPrefix) {
		action = run.ActionSpawn
	}
	arguments := call.Get("args")
	toolcall.Describe(&event, tool, action, arguments)
	switch {
	case action == run.ActionSpawn:
		event.Title = format.ReadLine(findTask(arguments))
		role := cmp.Or(r.names.Intern(arguments.Get("agent_name")), tool)
		r.spawns = append(r.spawns, spawn{eventIndex: len(r.Events), role: role})
	case tool == completeTool:
		event.Title = ""
	case event.Title == "":
		event.Title = format.ReadLine(toolcall.FindFirstString(arguments))
	}
	r.pendingCallCount++
	return r.Append(event)
}

// readFunctionResponses reads the results in a user message, and reports whether it has any. They repeat those in
// toolCalls, except for a call that the CLI refused, which stays scheduled there or is missing.
func (r *reader) readFunctionResponses(message format.Record) (hasResponses bool) {
	for _, part := range message.Get("content").Items() {
		response := part.Get("functionResponse")
		if !response.Exists() {
			continue
		}
		hasResponses = true
		id := response.Get("id").Bytes()
		state, isKnown := r.calls[string(id)]
		if !isKnown && len(id) > 0 && response.Get("response").Get("error").Exists() {
			state.eventIndex = r.startCall(message.Nested(response))
			r.calls[string(id)] = state
			isKnown = true
		}
		if isKnown {
			r.finishCall(state.eventIndex, message.Nested(response), r.recordTime)
		}
	}
	return hasResponses
}

// finishCall applies the result in call to the event at eventIndex, unless it has one.
func (r *reader) finishCall(eventIndex int, call format.Record, end run.Time) {
	if r.Events[eventIndex].OutputRef != (run.Ref{}) {
		return
	}
	if r.Events[eventIndex].Outcome == run.OutcomePending {
		r.pendingCallCount--
	}
	response := findResponse(call.Value)
	event := r.FinishCall(eventIndex, end, call.Ref, response)
	failure := response.Get("error")
	switch status := call.Get("status"); {
	case status.EqualsString("cancelled") || failure.HasPrefix("[Operation Cancelled]"):
		event.Outcome = run.OutcomeAborted
		event.Result = "cancelled by the user"
	case status.EqualsString("error") || failure.Exists():
		event.Outcome = run.OutcomeFailed
		event.Result = toolcall.FormatError(cmp.Or(failure, call.Get("resultDisplay")))
	default:
		event.Outcome = run.OutcomeOK
		applyOutput(event, response.Get("output"), call.Get("resultDisplay"))
	}
	r.inferWorkspace(call.Value)
	switch {
	case event.Action == run.ActionSpawn:
		event.Peer = format.ReadLine(call.Get("agentId"))
	case event.Tool == completeTool && event.Outcome == run.OutcomeOK:
		r.completeTask(call, end)
	}
}

// findTaskResult returns the text that a sub-agent passes to complete_task. It is missing for a structured result.
func findTaskResult(arguments jsonl.Value) jsonl.Value {
	result := arguments.Get("result")
	if text := cmp.Or(result.Get("response"), result); text.Kind() == jsonl.String {
		return text
	}
	return jsonl.Value{}
}

// completeTask ends a sub-agent with the result in call as its answer.
func (r *reader) completeTask(call format.Record, end run.Time) {
	if title := format.ReadLine(findTaskResult(call.Get("args"))); title != "" {
		answer := run.Event{Time: end, InputRef: call.PartRef(taskResultPart), Kind: run.KindAnswer, Title: title}
		answer.InputSize = format.ClampContentSize(0) // The call has the size of the text.
		r.Append(answer)
	}
	r.SetStatus(end, run.Complete, "")
}

// stop ends the current turn and aborts its pending calls.
func (r *reader) stop(stopTime run.Time, status run.Status, reason string) {
	r.Stop(stopTime, status, reason)
	r.pendingCallCount = 0
}

// applyOutput interprets a call that the CLI logged as a success, as it does for failed commands and sub-agents.
func applyOutput(event *run.Event, output, display jsonl.Value) {
	switch {
	case event.Action == run.ActionCommand:
		summarizeCommand(event, output, display)
	case event.Action == run.ActionSpawn:
		report := parseReport(output.Head(toolcall.ExcerptSize))
		event.Outcome = report.outcome
		event.Result = textfmt.SingleLine(report.text)
	case event.Action == run.ActionEdit:
		if filePath := display.Get("filePath").Head(format.MaxPathSize); filePath != "" {
			toolcall.SetFiles(event, []string{filePath})
		}
		counts := display.Get("diffStat")
		addedCount := format.ReadCount(counts.GetFirst("model_added_lines", "ai_added_lines"))
		removedCount := format.ReadCount(counts.GetFirst("model_removed_lines", "ai_removed_lines"))
		event.Result = cmp.Or(toolcall.FormatLineCounts(int(addedCount), int(removedCount)), "updated")
	case event.Tool == completeTool: // Its output is constant.
	case display.Get("summary").Exists():
		event.Result = format.ReadLine(display.Get("summary"))
	default:
		event.Result = toolcall.Summarize(event.Action, output)
	}
}

// report is the output of a call that ran a sub-agent.
type report struct {
	outcome run.Outcome
	// text is the sub-agent's result, or the cause of its failure.
	text string
}

func parseReport(output string) report {
	header, result, _ := strings.Cut(output, "\nResult:\n")
	firstLine, details, _ := strings.Cut(header, "\n")
	if _, cause, hasFailed := strings.Cut(firstLine, "' failed. Error: "); hasFailed {
		return report{outcome: run.OutcomeFailed, text: formatAPIError(cause + "\n" + details)}
	}
	switch reason, hasReason := strings.CutPrefix(details, "Termination Reason: "); {
	case !hasReason:
		return report{outcome: run.OutcomeOK, text: output}
	case reason == "GOAL":
		return report{outcome: run.OutcomeOK, text: unwrapResult(result)}
	case reason == "ABORTED":
		return report{outcome: run.OutcomeAborted, text: "cancelled"}
	default:
		return report{outcome: run.OutcomeFailed, text: reason + ": " + result}
	}
}

// unwrapResult returns the text of a result of the built-in generalist, which is a JSON object with one field.
func unwrapResult(result string) string {
	if !strings.HasPrefix(result, "{\n  \"response\": \"") {
		return result
	}
	return cmp.Or(jsonl.Parse([]byte(result)).Get("response").Text(), result)
}
