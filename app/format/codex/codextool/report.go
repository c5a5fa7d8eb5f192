package codextool

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Report is Codex's own record of an operation: an item of a rollout or stream, or a legacy event.
// It is separate from the model's call and from the output that the model received.
type Report struct {
	jsonl.Value
	kind reportKind
}

type reportKind uint8

const (
	noReport reportKind = iota
	commandReport
	patchReport
	toolReport
	agentReport
	webSearchReport
	imageViewReport
	imageGenerationReport
	extensionReport
)

// ParseReport returns item as a Report, or false if item does not describe an operation.
func ParseReport(item jsonl.Value) (Report, bool) {
	kind := noReport
	switch string(item.GetFirst("type", "item_type").Bytes()) {
	case "CommandExecution", "command_execution", "exec_command_begin", "exec_command_end":
		kind = commandReport
	case "FileChange", "file_change", "patch_apply_begin", "patch_apply_end":
		kind = patchReport
	case "McpToolCall", "mcp_tool_call", "mcp_tool_call_begin", "mcp_tool_call_end",
		"DynamicToolCall", "dynamic_tool_call_response":
		kind = toolReport
	case "CollabAgentToolCall", "collab_tool_call", "collab_agent_spawn_end", "collab_agent_interaction_end",
		"collab_waiting_end", "collab_close_end", "collab_resume_end":
		kind = agentReport
	case "WebSearch", "web_search", "web_search_call", "web_search_end":
		kind = webSearchReport
	case "ImageView", "view_image_tool_call":
		kind = imageViewReport
	case "ImageGeneration", "image_generation_call", "image_generation_end":
		kind = imageGenerationReport
	case "Extension", "Sleep":
		kind = extensionReport
		if item.Get("action").Exists() {
			kind = webSearchReport
		} else if item.GetFirst("revised_prompt", "revisedPrompt").Exists() {
			kind = imageGenerationReport
		}
	}
	return Report{Value: item, kind: kind}, kind != noReport
}

// CallID returns the ID of the reported call.
func (r Report) CallID() jsonl.Value { return r.GetFirst("call_id", "id") }

// IsCommand reports whether the operation ran a process.
func (r Report) IsCommand() bool { return r.kind == commandReport }

// IsHosted reports whether the model provider may have run the tool, in which case no call precedes the report.
func (r Report) IsHosted() bool { return r.kind == webSearchReport || r.kind == imageGenerationReport }

// HasFullResult reports whether the report has more detail than the output that the model received.
func (r Report) HasFullResult() bool {
	return r.kind == commandReport || r.kind == patchReport || r.kind == toolReport || r.kind == imageGenerationReport
}

// DescribeCall is the equivalent of [DescribeCall] for a report.
func (r Report) DescribeCall(event *run.Event) {
	event.Kind = run.KindCall
	event.InputSize = format.MeasureContent(r.GetFirst("command", "changes", "prompt", "action", "query"))
	switch r.kind {
	case commandReport:
		r.describeCommand(event)
	case patchReport:
		changes := r.Get("changes")
		event.Action = run.ActionEdit
		event.Tool = PatchTool
		toolcall.SetFiles(event, ListChangedFiles(changes))
		// A stream lists only the paths, which do not identify an edit.
		if changes.Kind() == jsonl.Object {
			event.ArgumentsHash = hashValue(changes)
		}
	case toolReport:
		invocation := r.invocation()
		tool := format.ReadLine(invocation.Get("tool"))
		if server := invocation.Get("server"); server.Exists() {
			tool = "mcp__" + format.ReadLine(server) + "__" + tool
		}
		DescribeCall(event, tool, invocation.Get("arguments"))
	case agentReport:
		event.Tool = r.agentTool()
		event.Action = classifyTool(event.Tool)
		event.Title = formatMessageTitle(r.Value)
		event.Peer = r.peerID()
	case webSearchReport:
		action := r.Get("action")
		event.Action = run.ActionSearch
		event.Tool = webSearchTool
		event.ArgumentsHash = hashValue(r.GetFirst("action", "query"))
		event.Title = cmp.Or(
			format.ReadLine(r.Get("query")),
			format.ReadLine(action.GetFirst("query", "url")),
			format.ReadLine(action.Get("queries").Index(0)),
		)
	case imageViewReport:
		event.Action = run.ActionRead
		event.Tool = "view_image"
		event.Title = strings.TrimPrefix(format.ReadLine(r.Get("path")), "file://")
		event.ArgumentsHash = hashValue(r.Get("path"))
	case imageGenerationReport:
		event.Tool = ImageGenerationTool
		event.Title = format.ReadLine(r.GetFirst("revised_prompt", "revisedPrompt"))
	default:
		qualifiedName := format.ReadLine(r.GetFirst("kind", "type"))
		event.Tool = strings.ToLower(qualifiedName[strings.LastIndexByte(qualifiedName, '.')+1:])
	}
}

func (r Report) describeCommand(event *run.Event) {
	event.Action = run.ActionCommand
	event.Tool = CommandTool
	if r.hasQuotedCommand() {
		command := r.Command()
		event.Title = textfmt.SingleLine(command)
		event.ArgumentsHash = hashCommandText([]byte(command), r.Get("cwd"))
		return
	}
	command := unwrapShell(r.Get("command"))
	event.Title = formatCommandTitle(command)
	event.ArgumentsHash = hashCommand(command, r.Get("cwd"))
}

// ApplyResult is the equivalent of [ApplyOutput] for a report.
func (r Report) ApplyResult(event *run.Event) {
	status := r.Get("status")
	hasFailedStatus := status.EqualsString("failed") || status.EqualsString("declined")
	hasFailed := hasFailedStatus || string(r.Get("success").Raw()) == "false"
	event.Outcome = run.OutcomeOK
	event.Result = ""
	event.OutputSize = format.MeasureContent(r.output())
	if r.kind == imageViewReport {
		event.OutputSize = format.ImageSize
	}
	switch r.kind {
	case commandReport:
		if exitCode := r.ExitCode(); exitCode.Exists() {
			ApplyExitCode(event, int(exitCode.Int()), r.output())
			return
		}
		event.Result = format.ReadLine(r.output())
	case patchReport:
		if hasFailed {
			event.Result = format.ReadLine(r.GetFirst("stderr", "stdout"))
		} else {
			event.Result = summarizeChanges(r.Get("changes"))
		}
	case toolReport:
		ApplyOutput(event, r.output())
		hasFailed = hasFailed || r.Get("error").Exists()
	case agentReport:
		r.applyAgentResult(event)
		// The status field describes the other agent: a wait for a failed agent has still succeeded.
		hasFailed = event.Action == run.ActionSpawn && event.Peer == ""
	}
	if hasFailed {
		event.Outcome = run.OutcomeFailed
		event.Result = cmp.Or(event.Result, format.ReadLine(status), "failed")
	}
}

func (r Report) applyAgentResult(event *run.Event) {
	event.Peer = cmp.Or(event.Peer, r.peerID())
	event.Result = cmp.Or(
		format.ReadLine(r.Get("receiver_agents").Index(0).Get("agent_nickname")),
		format.ReadLine(r.Get("new_agent_nickname")),
	)
	if event.Action == run.ActionWait {
		for _, state := range r.agentStates().Fields() {
			event.Result = FormatAgentState(state)
		}
	}
}

// AddToBody adds the report's content to body. It overwrites the fields that were decoded from the call's input.
func (r Report) AddToBody(body *run.Body) {
	switch r.kind {
	case commandReport:
		if command := r.Command(); command != "" && len(body.Edits) == 0 {
			body.Command = command
			body.Directory = cmp.Or(formatDirectory(findDirectory(r.Value)), body.Directory)
			body.Input = ""
		}
		exitCode := r.ExitCode()
		result := Result{Text: r.output().Text(), ExitCode: int(exitCode.Int()), HasExited: exitCode.Exists()}
		result.AddToBody(body)
	case patchReport:
		if edits := parseChanges(r.Get("changes")); len(edits) > 0 {
			body.Edits = edits
			body.Command = ""
			body.Input = ""
		}
		AppendOutput(body, r.Get("stdout").Text())
		AppendOutput(body, r.Get("stderr").Text())
	case toolReport:
		body.Input = DecodeInput("", r.invocation().Get("arguments")).Input
		DecodeOutput(body, r.output())
	case agentReport:
		if message := findMessage(r.Value); isEncrypted(message) {
			body.Encrypted = true
		} else if message.Exists() {
			body.Text = message.Text()
		}
		if states := r.agentStates(); len(states.Raw()) > len("{}") {
			body.Output = states.Indented()
		}
	case webSearchReport:
		body.Input = r.GetFirst("action", "query").Indented()
		body.Output = r.Get("results").Indented()
	case imageViewReport:
		body.Input = r.Get("path").Indented()
	case imageGenerationReport:
		const base64PNGPrefix = "iVBOR"
		body.Text = r.GetFirst("revised_prompt", "revisedPrompt").Text()
		if image := r.Get("result"); image.HasPrefix(base64PNGPrefix) {
			body.Images = []run.Image{{MediaType: "image/png", Base64: image.Text()}}
		}
	}
}

// ExitCode returns the exit code of a command, which does not exist while the command runs.
func (r Report) ExitCode() jsonl.Value { return r.Get("exit_code").ParseEmbedded() }

// Command returns the full text of the command that ran.
func (r Report) Command() string {
	command := formatCommand(r.Get("command"))
	if r.hasQuotedCommand() {
		return unwrapQuotedShell(command)
	}
	return command
}

// hasQuotedCommand reports whether the argument list is joined into one command line, as in the exec stream.
func (r Report) hasQuotedCommand() bool { return r.Get("command").Kind() == jsonl.String }

func (r Report) output() jsonl.Value {
	return r.GetFirst("aggregated_output", "stdout", "stderr", "formatted_output", "result", "content_items", "error")
}

func (r Report) invocation() jsonl.Value {
	if invocation := r.Get("invocation"); invocation.Exists() {
		return invocation
	}
	return r.Value
}

func (r Report) agentStates() jsonl.Value { return r.GetFirst("agents_states", "statuses") }

func (r Report) peerID() string {
	if receivers := r.Get("receiver_thread_ids"); receivers.Index(0).Exists() && !receivers.Index(1).Exists() {
		return format.ReadLine(receivers.Index(0))
	}
	return format.ReadLine(r.GetFirst("new_thread_id", "receiver_thread_id"))
}

func (r Report) agentTool() string {
	switch tool := format.ReadLine(r.GetFirst("tool", "type")); tool {
	case "collab_agent_spawn_end":
		return SpawnTool
	case "wait", "collab_waiting_end":
		return waitTool
	case "collab_agent_interaction_end":
		return "send_input"
	case "collab_close_end":
		return "close_agent"
	case "collab_resume_end":
		return "resume_agent"
	default:
		return tool
	}
}
