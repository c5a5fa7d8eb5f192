package copilot

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

func classifyTool(tool string, arguments jsonl.Value) run.Action {
	switch tool {
	case "bash", "powershell":
		return run.ActionCommand
	case "read_bash", "write_bash", "read_powershell", "write_powershell":
		return run.ActionPoll
	case "view", "web_fetch":
		return run.ActionRead
	case "edit", "create", "apply_patch":
		return run.ActionEdit
	case "str_replace_editor":
		if arguments.Get("command").EqualsString("view") {
			return run.ActionRead
		}
		return run.ActionEdit
	case "grep", "rg", "glob", "web_search":
		return run.ActionSearch
	case "task":
		return run.ActionSpawn
	case "write_agent":
		return run.ActionMessage
	case "read_agent":
		return run.ActionWait
	case "ask_user", "exit_plan_mode":
		return run.ActionAsk
	case "update_todo", "sql":
		if decodePlan(arguments) != nil {
			return run.ActionPlan
		}
	}
	return run.ActionOther
}

// isShellTool reports whether the output of tool ends with the state of a shell.
func isShellTool(tool string) bool {
	return strings.HasSuffix(tool, "bash") || strings.HasSuffix(tool, "powershell")
}

func findArguments(call jsonl.Value) jsonl.Value {
	return toolcall.ParseArguments(call.Get("arguments"))
}

// startCall adds the event of call, which is a tool request of a response or the payload of tool.execution_start.
func (r *reader) startCall(e entry, call format.Record) {
	event := run.Event{Time: e.time, InputRef: call.Ref, CallID: format.ReadLine(call.Get("toolCallId"))}
	tool := r.names.Intern(call.GetFirst("name", "toolName"))
	arguments := findArguments(call.Value)
	toolcall.Describe(&event, tool, classifyTool(tool, arguments), arguments)
	switch event.Action {
	case run.ActionSpawn:
		name := format.ReadLine(arguments.Get("name"))
		r.spawnCalls[event.CallID] = spawnCall{parent: e.agent, eventIndex: len(e.agent.Events), name: name}
	case run.ActionWait:
		event.Peer = format.ReadLine(arguments.Get("agent_id"))
		event.Title = ""
	case run.ActionPlan:
		event.Title = cmp.Or(format.ReadLine(arguments.Get("description")), event.Title)
	case run.ActionRead:
		event.Title = cmp.Or(format.ReadLine(arguments.Get("path")), event.Title)
	default:
	}
	e.agent.pendingCalls[event.CallID] = e.agent.Append(event)
}

// readDelivery reads a call of read_agent that the CLI makes in the model's name, to deliver the result of a
// background agent after its notification. It reports whether the response e is such a delivery.
func (r *reader) readDelivery(e entry) bool {
	requests := e.data.Get("toolRequests")
	isFromModel := e.data.GetFirst("model", "turnId", "interactionId", "outputTokens", "content").Exists()
	if isFromModel || !requests.Index(0).Get("name").EqualsString("read_agent") {
		return false
	}
	for _, request := range requests.Items() {
		peer := format.ReadLine(findArguments(request).Get("agent_id"))
		eventIndex := len(e.agent.Events) - 1
		followsMessage := eventIndex >= 0 && e.agent.Events[eventIndex].Kind == run.KindAgentMessage
		if !followsMessage || e.agent.Events[eventIndex].Peer != peer {
			event := e.newEvent(run.KindAgentMessage, "Result of a background agent")
			event.InputRef = e.Nested(request).Ref
			event.Peer = peer
			eventIndex = e.agent.Append(event)
		}
		e.agent.pendingCalls[format.ReadLine(request.Get("toolCallId"))] = eventIndex
	}
	return true
}

func (r *reader) readCallStart(e entry) {
	if _, isRequested := e.agent.pendingCalls[string(e.data.Get("toolCallId").Bytes())]; !isRequested {
		r.markRunning(e)
		r.startCall(e, e.Nested(e.data))
	}
}

// readShellEscape reads a command that the user ran with "!". It is not a call of the agent.
func (r *reader) readShellEscape(e entry) {
	title := textfmt.SingleLine("! " + format.ReadLine(findArguments(e.data).Get("command")))
	eventIndex := e.agent.Append(e.newEvent(run.KindNotice, title))
	e.agent.pendingCalls[format.ReadLine(e.data.Get("toolCallId"))] = eventIndex
}

func (r *reader) readCallEnd(e entry) {
	owner := e.agent
	callID := e.data.Get("toolCallId").Bytes()
	eventIndex, isPending := owner.pendingCalls[string(callID)]
	if !isPending {
		return
	}
	delete(owner.pendingCalls, string(callID))
	output := findOutput(e.data)
	if event := &owner.Events[eventIndex]; event.Kind != run.KindCall {
		event.OutputRef = e.Ref
		event.InputSize = format.MeasureContent(output)
		return
	}
	event := owner.FinishCall(eventIndex, e.time, e.Ref, output)
	switch {
	case event.Outcome == run.OutcomeAborted && !e.data.Get("success").IsTrue():
	case !e.data.Get("success").IsTrue():
		event.Outcome = run.OutcomeFailed
		event.Result = toolcall.FormatError(output)
		if e.data.Get("error").Get("code").EqualsString("rejected") {
			event.Result = toolcall.JoinLabel("rejected by the user", event.Result)
		}
	case isShellTool(event.Tool):
		owner.finishShellCall(eventIndex, e)
	default:
		event.Outcome = run.OutcomeOK
		summarizeResult(event, e.data)
	}
	if child := r.children[event.CallID]; child != nil && event.Outcome == run.OutcomeFailed {
		r.stopAgent(child, e.time, run.Failed, event.Result)
	}
}

// findOutput returns the text that the model received, from the payload of tool.execution_complete.
func findOutput(data jsonl.Value) jsonl.Value {
	return cmp.Or(data.Get("error").GetFirst("message"), data.Get("result").Get("content"))
}

func summarizeResult(event *run.Event, data jsonl.Value) {
	output := findOutput(data)
	switch {
	case event.Action == run.ActionEdit:
		metrics := data.Get("toolTelemetry").Get("metrics")
		addedCount := format.ReadCount(metrics.Get("linesAdded"))
		removedCount := format.ReadCount(metrics.Get("linesRemoved"))
		event.Result = cmp.Or(toolcall.FormatLineCounts(int(addedCount), int(removedCount)), "updated")
	case event.Action == run.ActionSpawn && output.HasPrefix(backgroundAgentPrefix):
		event.Result = toolcall.BackgroundSummary
	default:
		event.Result = toolcall.Summarize(event.Action, output)
	}
}

const backgroundAgentPrefix = "Agent started in background"
