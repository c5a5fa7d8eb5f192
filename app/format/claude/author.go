package claude

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// author classifies the sender of a message that has the user role.
type author uint8

const (
	authorUser author = iota
	// authorHarness is context that the CLI injects for the model.
	authorHarness
	// authorSchedule is a scheduled task or a loop.
	authorSchedule
	authorAgent
	// authorTask is the notification of a background task.
	authorTask
)

// harnessPrefixes identify texts that the CLI generates. Some versions omit isMeta from them.
var harnessPrefixes = [...]string{
	"Caveat: The messages below", "Base directory for this skill:", "Stop hook feedback:",
	"[Image: source:", "[Image: original ", "[Cross-session idle notice]",
	"<user-prompt-submit-hook>", "<session-start-hook>", "<tick>",
	"Unknown slash command: ", "Unknown skill: ",
}

// provenance is the metadata of a user record or queued command that indicates its author.
type provenance struct {
	// kind and sender are origin.kind and origin.from.
	kind, sender jsonl.Value
	isMeta       bool
	// isSystemPrompt is set when the CLI submitted the message to start a turn.
	isSystemPrompt bool
	// isToolContext is set when a tool added the text to its result.
	isToolContext bool
	// isScheduled is set when a scheduled task has fired and its prompt is due.
	isScheduled bool
}

func readProvenance(record jsonl.Value) provenance {
	if attachment := record.Get("attachment"); attachment.Exists() {
		record = attachment
	}
	origin := record.Get("origin")
	return provenance{
		kind:           origin.Get("kind"),
		sender:         origin.GetFirst("senderTaskId", "from"),
		isMeta:         record.Get("isMeta").IsTrue() || record.Get("isSynthetic").IsTrue(),
		isSystemPrompt: record.Get("promptSource").EqualsString("system"),
		isToolContext:  record.Get("sourceToolUseID").Exists(),
	}
}

// isDelivery reports whether the record carries a message from outside the session's terminal.
func (p provenance) isDelivery() bool {
	return p.kind.EqualsString("peer") || p.kind.EqualsString("channel") || p.kind.EqualsString("task-notification")
}

// classifyAuthor returns the author of a text outside of any envelope.
// An explicit origin takes precedence over flags and prefixes.
func classifyAuthor(origin provenance, text jsonl.Value) author {
	start := readTextStart(text)
	isHarnessText := origin.isToolContext || hasAnyPrefix(start, harnessPrefixes[:])
	switch kind := string(origin.kind.Bytes()); {
	case kind == "coordinator" || kind == "peer":
		return authorAgent
	case kind == "task-notification":
		return authorTask
	case kind == "human" && origin.isMeta && isHarnessText:
		return authorHarness
	case kind == "human" || kind == "channel" || strings.HasPrefix(start, midTurnPrefix):
		return authorUser
	case isHarnessText || kind == "auto-continuation":
		return authorHarness
	case origin.isScheduled || origin.isSystemPrompt || strings.HasPrefix(kind, "schedule"):
		return authorSchedule
	case origin.isMeta:
		return authorHarness
	}
	return authorUser
}

// isToolSearchText reports whether the CLI added text, a part of content, to the result of a tool search.
// Where the CLI writes one block per record, only previous, the last event, links the text to the search.
func isToolSearchText(content, text jsonl.Value, hasResult bool, previous *run.Event) bool {
	for _, block := range content.Items() {
		if block.Get("content").Index(0).Get("type").EqualsString("tool_reference") {
			return true
		}
	}
	return text.EqualsString("Tool loaded.") && (hasResult || previous.Kind == run.KindCall)
}
