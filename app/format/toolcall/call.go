// Package toolcall converts tool calls to events and bodies. It holds the logic that does not depend on the producer:
// agent CLIs give their tools different names, but similar arguments and results.
//
// Functions that set fields of an event run during loading, and read only the start and the end of a text.
package toolcall

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Describe sets the Kind, Tool, Action, Title, ArgumentsHash, Files and Peer of event for a call of tool.
func Describe(event *run.Event, tool string, action run.Action, input jsonl.Value) {
	event.Kind = run.KindCall
	event.Tool = tool
	event.Action = action
	event.Title = format.ReadLine(findTitleArgument(action, input))
	event.ArgumentsHash = hashInput(action, input)
	event.InputSize = format.MeasureContent(input)
	switch action {
	case run.ActionEdit:
		setEditedFiles(event, input)
	case run.ActionMessage:
		event.Peer = format.ReadLine(input.GetFirst("to", "recipient", "agent_id"))
	default:
	}
}

// SetFiles sets the Files of an edit event and lists them in its Title.
func SetFiles(event *run.Event, files []string) {
	event.Files = files
	event.Title = textfmt.SingleLine(strings.Join(files[:min(len(files), textfmt.MaxLineSize/2)], ", "))
}

func setEditedFiles(event *run.Event, input jsonl.Value) {
	path := FindPath(input)
	switch {
	case !path.Exists():
		SetFiles(event, ListPatchFiles(findPatch(input)))
	case string(path.Bytes()) == event.Title && event.Title != "":
		event.Files = []string{event.Title}
	case path.Kind() == jsonl.String:
		event.Files = []string{path.Head(format.MaxPathSize)}
	}
}

// FindPath returns the argument in input that names the file of a call.
func FindPath(input jsonl.Value) jsonl.Value {
	return input.GetFirst("file_path", "notebook_path", "filePath", "absolute_path", "path")
}

// findPatch returns the text of a patch in the apply_patch format, which is input itself or one of its arguments.
func findPatch(input jsonl.Value) jsonl.Value {
	if input.Kind() == jsonl.String {
		return input
	}
	return input.GetFirst("patchText", "patch", "input")
}

// hashInput returns a call's ArgumentsHash. It ignores a command's description, which does not change what runs.
func hashInput(action run.Action, input jsonl.Value) uint32 {
	if action == run.ActionCommand {
		input = input.Get("command")
	}
	if !input.Exists() {
		return 0
	}
	return format.HashArguments(input.Raw())
}

// findTitleArgument returns the argument in input that best describes the call.
func findTitleArgument(action run.Action, input jsonl.Value) jsonl.Value {
	switch action {
	case run.ActionCommand:
		return input.Get("command")
	case run.ActionEdit:
		return FindPath(input)
	case run.ActionSpawn:
		return input.GetFirst("description", "prompt")
	case run.ActionMessage:
		return input.GetFirst("summary", "message", "content")
	default:
	}
	argument := input.GetFirst(
		"file_path", "filePath", "pattern", "query", "url", "command", "path", "subject", "description", "scriptPath", "name",
	)
	if argument.Kind() == jsonl.String {
		return argument
	}
	if step := FindCurrentStep(input); step.Exists() && action == run.ActionPlan {
		return step
	}
	for key, value := range input.Fields() {
		if value.Kind() == jsonl.String && !key.EqualsString("script") {
			return value
		}
	}
	return input.Get("questions").Index(0).Get("question")
}

// FindFirstString returns the first string in a depth-first traversal of value.
func FindFirstString(value jsonl.Value) jsonl.Value {
	if value.Kind() == jsonl.String {
		return value
	}
	for _, field := range value.Fields() {
		if text := FindFirstString(field); text.Exists() {
			return text
		}
	}
	for _, item := range value.Items() {
		if text := FindFirstString(item); text.Exists() {
			return text
		}
	}
	return jsonl.Value{}
}

// ParseArguments parses input if it is a string that encodes a JSON object. It returns any other input unchanged.
func ParseArguments(input jsonl.Value) jsonl.Value {
	if input.HasPrefix("{") {
		if object := input.ParseEmbedded(); object.Exists() {
			return object
		}
	}
	return input
}
