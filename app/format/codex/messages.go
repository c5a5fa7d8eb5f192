package codex

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// messageSource is one of the two record types in which a rollout stores nearly every message.
type messageSource uint8

const (
	// sourceEvent is an event_msg record, which Codex emits for its user interface.
	sourceEvent messageSource = iota + 1
	// sourceModel is a response_item record, which is part of the model's input or output.
	sourceModel
)

// messageState prevents a message from being added once per source.
type messageState struct {
	// primarySources holds, per event kind, the first source since the last prompt. The other source repeats it.
	primarySources [run.KindNotice + 1]messageSource
	// hasPromptEvents is set by the first prompt event. The model's copies, which include injected text, are then
	// ignored.
	hasPromptEvents bool
	// pendingPrompt is the model's copy of the latest user message, until a prompt is added.
	pendingPrompt run.Event
	// imageRef is the model's copy of the next prompt, if that has images.
	imageRef run.Ref
	// planSource is the first source of a plan since the last prompt.
	planSource         messageSource
	unpairedDeliveries []delivery
	goal               string
}

// claimPrimarySource makes source the primary source of kind if there is none, and reports whether it is the primary
// source.
func (m *messageState) claimPrimarySource(kind run.Kind, source messageSource) bool {
	m.primarySources[kind] = cmp.Or(m.primarySources[kind], source)
	return m.primarySources[kind] == source
}

func (t *thread) addTextEvent(kind run.Kind, source messageSource, item jsonl.Value) {
	t.flushPendingPrompt()
	if text := findFirstText(item); len(text.Raw()) > len(`""`) && t.claimPrimarySource(kind, source) {
		t.appendEvent(run.Event{Kind: kind, Title: format.ReadLine(text), InputSize: format.MeasureContent(text)})
	}
}

// findTextField returns the field with the text of item: a string, or an array of strings or parts.
func findTextField(item jsonl.Value) jsonl.Value {
	keys := [...]string{"summary_text", "summary", "content", "message", "text", "raw_content", "prompt", "output"}
	for _, key := range keys {
		if field := item.Get(key); field.Kind() == jsonl.String || field.Index(0).Exists() {
			return field
		}
	}
	return jsonl.Value{}
}

func findFirstText(item jsonl.Value) jsonl.Value {
	texts := findTextField(item)
	for _, part := range texts.Items() {
		if text := findPartText(part); text.Exists() {
			return text
		}
	}
	return findPartText(texts)
}

func findPartText(part jsonl.Value) jsonl.Value {
	if part.Kind() == jsonl.String {
		return part
	}
	return part.Get("text")
}

func (t *thread) readMessage(item jsonl.Value) {
	if role := item.Get("role"); role.EqualsString("assistant") {
		t.readAnswer(item, sourceModel)
	} else if role.EqualsString("user") {
		t.readUserMessage(item)
	}
}

const notificationTag = "<subagent_notification>"

// parseNotification returns the JSON in the message that notifies a parent of the end of a v1 sub-agent.
func parseNotification(text []byte) jsonl.Value {
	text = bytes.TrimSpace(text[len(notificationTag):])
	return jsonl.Parse(bytes.TrimSuffix(text, []byte("</subagent_notification>")))
}

// readAgentMessage reads a message between v2 agents.
func (t *thread) readAgentMessage(item jsonl.Value) {
	const headerSize = 600
	head := findFirstText(item).Head(headerSize + textfmt.MaxLineSize)
	payload := extractMessagePayload(head)
	message := run.Event{
		Kind:  run.KindAgentMessage,
		Title: textfmt.SingleLine(payload),
		Peer:  t.interner.Intern(item.Get("author")),
	}
	if failure, ok := strings.CutPrefix(payload, "Agent errored: "); ok {
		failure, _, _ = strings.Cut(failure, "\n")
		cause := cmp.Or(toolcall.FormatError(jsonl.Parse([]byte(failure))), failure)
		message.Title = textfmt.SingleLine("Agent errored: " + cause)
	} else if message.Title == "" && isEncryptedMessage(item) {
		message.Title = codextool.EncryptedTitle
	}
	if strings.HasPrefix(head, "Message Type: NEW_TASK") {
		message.Kind = run.KindTask
		t.hasPromptEvents = true
		t.pendingPrompt = run.Event{}
	}
	t.appendEvent(message)
}

func extractMessagePayload(text string) string {
	if _, payload, ok := strings.Cut(text, "\nPayload:"); ok && strings.HasPrefix(text, "Message Type: ") {
		return strings.TrimPrefix(payload, "\n")
	}
	return text
}

// isEncryptedMessage reports whether item contains ciphertext.
func isEncryptedMessage(item jsonl.Value) bool {
	for _, part := range item.Get("content").Items() {
		if part.Get("encrypted_content").Exists() {
			return true
		}
	}
	return item.Get("encrypted_content").Exists()
}

// addCompaction adds one event per compaction, for the record with its summary or for the event that follows that
// record.
func (t *thread) addCompaction(summary string, isCompactedRecord bool) {
	// The summary first appears as an answer in the model's output that has no matching event.
	endsWithModelAnswer := t.findLastEvent(run.KindAnswer) != nil && t.primarySources[run.KindAnswer] == sourceModel
	if isCompactedRecord && summary != "" && endsWithModelAnswer && t.hasPromptEvents {
		t.Events = t.Events[:len(t.Events)-1]
		t.primarySources[run.KindAnswer] = 0
	}
	if compaction := t.findLastEvent(run.KindCompaction); compaction == nil {
		t.appendEvent(run.Event{Kind: run.KindCompaction, Title: "Context compacted"})
	} else if isCompactedRecord {
		compaction.InputRef = t.recordRef
	}
}
