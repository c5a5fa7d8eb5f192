package codextool

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// FindFirstText returns the first text of output, which is a string, an array of parts or an MCP result.
func FindFirstText(output jsonl.Value) jsonl.Value {
	switch output.Kind() {
	case jsonl.Object:
		return FindFirstText(output.GetFirst("content", "text", "output", "Ok", "Err", "message"))
	case jsonl.Array:
		for _, part := range output.Items() {
			if text := part.Get("text"); text.Exists() {
				return text
			}
		}
	}
	return output
}

// ApplyOutput sets the Outcome and Result of event, and the Peer of a spawn, from the output that the model received.
// It
// returns the ID of a process that is still running, or "". Call [DescribeCall] first.
func ApplyOutput(event *run.Event, output jsonl.Value) (processID string) {
	text := FindFirstText(output)
	result := ParseResultHead(text)
	if exitCode := output.Get("metadata").Get("exit_code").ParseEmbedded(); exitCode.Exists() {
		result.ExitCode = int(exitCode.Int())
		result.HasExited = true
	}
	result.ApplyToEvent(event)
	event.OutputSize = format.MeasureContent(output)
	switch {
	case result.HasExited || result.ProcessID != "":
	case IsAbortMessage(result.Text):
		event.Outcome = run.OutcomeAborted
	case isMCPError(output) || isRejection(event, result.Text):
		event.Outcome = run.OutcomeFailed
	case event.Action == run.ActionSpawn:
		spawned := toolcall.ParseArguments(text)
		event.Peer = cmp.Or(event.Peer, format.ReadLine(spawned.GetFirst("agent_id", "task_name")))
		event.Result = format.ReadLine(spawned.GetFirst("nickname", "task_name"))
	case event.Action == run.ActionWait || event.Peer != "":
		event.Result = summarizeAgentResponse(toolcall.ParseArguments(text))
	}
	return strings.Clone(result.ProcessID)
}

// ApplyExitCode sets the Outcome and Result of a command event from exitCode and an output that has no header.
func ApplyExitCode(event *run.Event, exitCode int, output jsonl.Value) {
	if exitCode == 0 {
		event.Outcome = run.OutcomeOK
		event.Result = format.ReadLine(output)
	} else {
		event.Outcome = run.OutcomeFailed
		event.Result = toolcall.FormatExitCause(exitCode, output.Head(causeSearchSize))
	}
}

// isMCPError reports whether output is an MCP result with the error flag.
func isMCPError(output jsonl.Value) bool {
	return output.Get("isError").IsTrue() || output.Get("Ok").Get("isError").IsTrue() || output.Get("Err").Exists()
}

// IsAbortMessage reports whether text is the output of an interrupted call.
func IsAbortMessage(text string) bool {
	if strings.HasPrefix(text, "Wall time") {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text == "aborted" || strings.HasPrefix(text, "aborted by user")
}

// isRejection reports whether Codex rejected the call. Only the text of the output indicates this.
func isRejection(event *run.Event, text string) bool {
	if event.Action == run.ActionSpawn && strings.Contains(text, " ") && !strings.HasPrefix(text, "{") {
		return true
	}
	if rest, ok := strings.CutPrefix(text, event.Tool); ok && hasAnyPrefix(rest, " failed", " verification failed") {
		return true
	}
	return hasAnyPrefix(text,
		"apply_patch verification failed", "failed to parse function arguments", "failed in sandbox", "unsupported call",
		"unsupported custom tool call", "execution error", "exec command rejected", "patch rejected", "tool call error",
		"collab tool failed", "collab spawn failed", "agent with id ", "live agent path ", "invalid agent id",
		"unable to locate image", "approval policy is ", "user rejected ", "user cancelled ")
}

// summarizeAgentResponse formats the response of a call that addresses other agents as one line.
func summarizeAgentResponse(response jsonl.Value) string {
	if response.Get("timed_out").IsTrue() {
		return "Timed out"
	}
	if response.Kind() == jsonl.String {
		return format.ReadLine(response)
	}
	for _, state := range response.Get("status").Fields() {
		return FormatAgentState(state)
	}
	return format.ReadLine(response.Get("message"))
}

// FormatAgentState formats an agent state, such as {"completed": "…"}, as one line.
func FormatAgentState(state jsonl.Value) string {
	if status := state.Get("status"); status.Exists() {
		return toolcall.JoinLabel(status.Text(), toolcall.FormatError(state.Get("message")))
	}
	for name, detail := range state.Fields() {
		return toolcall.JoinLabel(name.Text(), toolcall.FormatError(detail))
	}
	return format.ReadLine(state)
}

// DecodeOutput decodes a call's output into body.
func DecodeOutput(body *run.Body, output jsonl.Value) {
	switch output.Kind() {
	case jsonl.String:
		result := ParseResult(output, len(output.Raw()))
		if strings.HasPrefix(strings.TrimSpace(result.Text), "{") && result.Text == output.Text() {
			if object := toolcall.ParseArguments(output); object.Kind() == jsonl.Object {
				result.Text = object.Indented()
			}
		}
		result.AddToBody(body)
	case jsonl.Array:
		for _, part := range output.Items() {
			DecodeOutput(body, part)
		}
	case jsonl.Object:
		if image, ok := ParseImage(output); ok {
			body.Images = append(body.Images, image)
		} else if inner := output.GetFirst("content", "text", "output", "Ok", "Err"); inner.Exists() {
			DecodeOutput(body, inner)
		} else {
			AppendOutput(body, output.Indented())
		}
	}
}

// AppendOutput appends text to body.Output, starting on a new line.
func AppendOutput(body *run.Body, text string) {
	if body.Output != "" && text != "" && !strings.HasSuffix(body.Output, "\n") {
		body.Output += "\n"
	}
	body.Output += text
}

// ParseImage returns the image in one part of a message or result, or false if part is not an image.
func ParseImage(part jsonl.Value) (run.Image, bool) {
	if part.Get("type").EqualsString("image") && part.Get("data").Exists() {
		return run.Image{MediaType: part.Get("mimeType").Text(), Base64: part.Get("data").Text()}, true
	}
	if part.Kind() == jsonl.Object {
		part = part.GetFirst("image_url", "imageUrl")
	}
	if !part.HasPrefix("data:image/") {
		return run.Image{}, false
	}
	mediaType, data, ok := bytes.Cut(part.Bytes()[len("data:"):], []byte(";base64,"))
	return run.Image{
		MediaType: textfmt.SingleLine(string(mediaType)),
		Base64:    strings.ToValidUTF8(string(data), ""),
	}, ok
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
