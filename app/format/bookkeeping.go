package format

import (
	"bytes"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// Field names are compared by suffix, in lower case and without separators, so that
// "last_agent_message" and "toolUseId" match too.
var (
	// contentSuffixes name fields that hold a message, a call or usage.
	contentSuffixes = []string{
		"message", "messages", "content", "contents", "text", "prompt", "answer", "response", "reply", "summary", "body",
		"thinking", "reasoning", "error",
		"call", "calls", "callid", "tooluseid", "tool", "toolname", "command", "arguments", "args", "input", "output",
		"result", "stdout", "stderr", "diff", "patch",
		"usage", "tokens", "cost", "usd",
	}
	// metadataSuffixes name fields that describe the session or define its tools, regardless of their values.
	metadataSuffixes = []string{"tools", "schema", "title", "description", "label", "name", "cwd", "path"}
)

// minSentenceSpaces is the minimum number of spaces for a string in any field to count as a message.
const minSentenceSpaces = 3

// IsBookkeeping reports whether a record of an unknown type holds no message, call or usage,
// so that skipping it loses nothing.
func IsBookkeeping(record jsonl.Value) bool {
	return record.Get("type").Kind() == jsonl.String && !mayHoldContent(record)
}

func mayHoldContent(value jsonl.Value) bool {
	if value.Kind() == jsonl.String {
		return bytes.Count(value.Raw(), []byte(" ")) >= minSentenceSpaces
	}
	for _, item := range value.Items() {
		if mayHoldContent(item) {
			return true
		}
	}
	for key, field := range value.Fields() {
		if fieldMayHoldContent(normalizeFieldName(key.Text()), field) {
			return true
		}
	}
	return false
}

func fieldMayHoldContent(name string, field jsonl.Value) bool {
	switch {
	case isEmpty(field):
		return false
	case hasAnySuffix(name, contentSuffixes) && !strings.HasSuffix(name, "context"):
		return true
	case hasAnySuffix(name, metadataSuffixes):
		return false
	}
	return mayHoldContent(field)
}

func normalizeFieldName(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

func hasAnySuffix(name string, suffixes []string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
}

func isEmpty(value jsonl.Value) bool {
	switch string(value.Raw()) {
	case "null", "true", "false", `""`, "[]", "{}":
		return true
	}
	return false
}
