// Package codextool interprets the inputs and results of Codex's tools.
// Rollouts, the exec stream and hooks use different names for the same tools; their readers all share this package.
package codextool

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runpath"
)

// The canonical names of built-in tools.
const (
	CommandTool         = "exec_command"
	StdinTool           = "write_stdin"
	PatchTool           = "apply_patch"
	ScriptTool          = "exec"
	PlanTool            = "update_plan"
	SpawnTool           = "spawn_agent"
	ImageGenerationTool = "image_generation"
	waitTool            = "wait_agent"
	webSearchTool       = "web_search"
)

// EncryptedTitle is the title of a message that the log contains only as ciphertext.
const EncryptedTitle = "(encrypted)"

// TrimNamespace returns tool without the namespace that hooks and scripts prepend to a built-in tool.
func TrimNamespace(tool string) string {
	for _, namespace := range [...]string{"collaboration", "multi_agent_v1", "functions.", "clock"} {
		if rest, ok := strings.CutPrefix(tool, namespace); ok {
			return cmp.Or(strings.TrimLeft(rest, "_."), tool)
		}
	}
	return tool
}

// classifyTool returns the action of tool. The caller reclassifies a command that applies a patch as an edit.
func classifyTool(tool string) run.Action {
	switch TrimNamespace(tool) {
	case CommandTool, "Bash", "shell", "shell_command", "local_shell", "container.exec", "unified_exec":
		return run.ActionCommand
	case PatchTool:
		return run.ActionEdit
	case "view_image", "read_file", "read_mcp_resource":
		return run.ActionRead
	case webSearchTool, "web__run", "webrun", "tool_search", "grep_files", "list_dir":
		return run.ActionSearch
	case SpawnTool:
		return run.ActionSpawn
	case "send_message", "send_input", "followup_task", "assign_task":
		return run.ActionMessage
	case waitTool:
		return run.ActionWait
	case "request_user_input", "request_permissions":
		return run.ActionAsk
	case PlanTool:
		return run.ActionPlan
	case StdinTool:
		return run.ActionPoll
	}
	return run.ActionOther
}

// isEncrypted reports whether OpenAI's service has replaced message with ciphertext.
func isEncrypted(message jsonl.Value) bool { return message.HasPrefix("gAAAA") }

// DescribeCall makes event a call of tool and sets its Action, Tool, Title, Files, Peer and ArgumentsHash.
// input is an object, a string that encodes one, or the raw text of a patch or script.
func DescribeCall(event *run.Event, tool string, input jsonl.Value) {
	input = toolcall.ParseArguments(input)
	event.Kind = run.KindCall
	event.Action = classifyTool(tool)
	event.Tool = TrimNamespace(tool)
	event.ArgumentsHash = hashInput(event.Action, input)
	event.InputSize = format.MeasureContent(input)
	if patch := findPatch(event.Action, input); patch.Exists() {
		event.Action = run.ActionEdit
		toolcall.SetFiles(event, toolcall.ListPatchFiles(patch))
		return
	}
	switch event.Action {
	case run.ActionCommand:
		event.Title = formatCommandTitle(findCommand(input))
	case run.ActionSpawn:
		event.Title = cmp.Or(format.ReadLine(input.Get("task_name")), formatMessageTitle(input))
	case run.ActionMessage:
		event.Title = formatMessageTitle(input)
		event.Peer = format.ReadLine(input.GetFirst("target", "id"))
	case run.ActionWait:
		if targets := input.GetFirst("targets", "ids"); !targets.Index(1).Exists() {
			event.Peer = format.ReadLine(targets.Index(0))
		}
	default:
		describeOtherCall(event, input)
	}
}

func describeOtherCall(event *run.Event, input jsonl.Value) {
	switch event.Tool {
	case "interrupt_agent", "close_agent", "resume_agent":
		event.Peer = format.ReadLine(input.GetFirst("target", "id"))
		if strings.HasPrefix(event.Peer, "/") {
			event.Title = event.Peer
		}
	case PlanTool:
		event.Title = format.ReadLine(toolcall.FindCurrentStep(input))
	case "request_user_input":
		event.Title = format.ReadLine(input.Get("questions").Index(0).Get("question"))
	case StdinTool:
		event.Title = cmp.Or(format.ReadLine(input.Get("chars")), "wait for output")
	default:
		event.Title = format.ReadLine(input.GetFirst("query", "pattern", "path", "file_path", "url", "title"))
		if event.Title == "" {
			event.Title = format.ReadLine(toolcall.FindFirstString(input))
		}
	}
}

// DecodeInput decodes the input of a call of tool into a body.
func DecodeInput(tool string, input jsonl.Value) run.Body {
	input = toolcall.ParseArguments(input)
	action := classifyTool(tool)
	if patch := findPatch(action, input); patch.Exists() {
		if edits := toolcall.ParsePatch(patch.Text()); len(edits) > 0 {
			return run.Body{Edits: edits}
		}
		return run.Body{Command: patch.Text()}
	}
	message := findMessage(input)
	sendsMessage := action == run.ActionSpawn || action == run.ActionMessage
	switch {
	case action == run.ActionCommand && findCommand(input).Exists():
		return run.Body{Command: formatCommand(findCommand(input)), Directory: formatDirectory(findDirectory(input))}
	case sendsMessage && isEncrypted(message):
		return run.Body{Encrypted: true}
	case sendsMessage && message.Exists():
		return run.Body{Text: message.Text()}
	case input.Kind() == jsonl.String:
		return run.Body{Command: input.Text()}
	case action == run.ActionPlan:
		return toolcall.DecodeInput(action, input)
	}
	return run.Body{Input: toolcall.FormatInput(input)}
}

func findDirectory(input jsonl.Value) jsonl.Value {
	return input.GetFirst("workdir", "cwd", "working_directory")
}

// formatDirectory returns the path of directory, which may be a file URL.
func formatDirectory(directory jsonl.Value) string {
	text := directory.Text()
	urlPath, isURL := strings.CutPrefix(text, "file://")
	decoded, err := url.PathUnescape(urlPath)
	if !isURL || err != nil {
		return text
	}
	if withoutSlash := strings.TrimPrefix(decoded, "/"); runpath.IsWindowsAbsolute(withoutSlash) {
		decoded = withoutSlash
	}
	return strings.ToValidUTF8(decoded, "\uFFFD")
}

func findMessage(input jsonl.Value) jsonl.Value {
	if message := input.GetFirst("message", "prompt"); message.Exists() {
		return message
	}
	return input.Get("items").Index(0).Get("text")
}

func formatMessageTitle(input jsonl.Value) string {
	message := findMessage(input)
	if isEncrypted(message) {
		return EncryptedTitle
	}
	return format.ReadLine(message)
}
