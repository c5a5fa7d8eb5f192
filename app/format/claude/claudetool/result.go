package claudetool

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// Result is the return value of a call. Content and Details may each be missing.
type Result struct {
	// Content is the string or list of blocks that the model received: a tool_result's content,
	// or a failure hook's error.
	Content jsonl.Value
	// Details is the tool's structured result: toolUseResult, tool_use_result or a hook's tool_response.
	Details jsonl.Value
	IsError bool
}

const (
	exitCodePrefix        = "Exit code "
	persistedOutputPrefix = "<persisted-output>"
	asyncLaunchPrefix     = "Async agent launched"

	// persistedHeaderSize covers the file path and the start of the preview in a persisted output.
	persistedHeaderSize = 1024
)

// IsBackground reports whether the call returned after launching its agent or workflow, without awaiting it.
func (r Result) IsBackground() bool {
	status := r.Details.Get("status")
	hasLaunchStatus := status.EqualsString("async_launched") || status.EqualsString("teammate_spawned")
	return hasLaunchStatus || r.text().HasPrefix(asyncLaunchPrefix)
}

// IsDenied reports whether the user denied the call or pressed Esc while it ran.
func (r Result) IsDenied() bool { return r.IsError && r.text().HasPrefix("The user doesn't want to") }

// IsCancelled reports whether the CLI cancelled the call because another call of the same message failed.
func (r Result) IsCancelled() bool {
	if !r.IsError {
		return false
	}
	const prefixSize = 64
	reason := strings.TrimPrefix(trimErrorMarkup(r.text().Head(prefixSize)), "Error: ")
	return strings.HasPrefix(reason, "Sibling tool call errored") ||
		strings.HasPrefix(reason, "Cancelled: parallel tool call")
}

// PersistedPath returns the path of the file that stores an output too large for its record, or "".
func (r Result) PersistedPath() string {
	text := FindText(r.Content)
	if !text.HasPrefix(persistedOutputPrefix) {
		return ""
	}
	return strings.TrimSpace(ExtractBetween(text.Head(persistedHeaderSize), "saved to: ", "\n"))
}

// text returns the result's main string.
func (r Result) text() jsonl.Value {
	if text := FindText(r.Content); text.Exists() {
		return text
	}
	if text := FindText(r.Details); text.Exists() {
		return text
	}
	output := r.Details.GetFirst("stdout", "stderr", "content", "result", "message", "error")
	return cmp.Or(FindText(output), r.Details.Get("file").Get("content"))
}

// agentID returns the id of the spawned agent. A sub-agent's log has no Details, so the id is parsed from Content.
func (r Result) agentID() string {
	if id := r.Details.Get("agentId"); id.Exists() {
		return format.ReadLine(id)
	}
	const idPrefix = "agentId: "
	const tailSize = 2048
	raw := r.Content.Raw()
	tail := raw[max(0, len(raw)-tailSize):]
	offset := bytes.LastIndex(tail, []byte(idPrefix))
	if offset < 0 {
		return ""
	}
	id, _, isTerminated := bytes.Cut(tail[offset+len(idPrefix):], []byte(" ("))
	if !isTerminated || len(bytes.Trim(id, "0123456789abcdef")) > 0 {
		return ""
	}
	return string(id)
}

func trimErrorMarkup(text string) string {
	if rest, ok := strings.CutPrefix(text, "Error: "+exitCodePrefix); ok {
		return exitCodePrefix + rest
	}
	return strings.TrimSuffix(strings.TrimPrefix(text, "<tool_use_error>"), "</tool_use_error>")
}
