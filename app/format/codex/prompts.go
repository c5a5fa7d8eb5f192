package codex

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// delivery is a message from a schedule or another thread, which a rollout may record once per source.
type delivery struct {
	text   string
	source messageSource
}

// classifyItem classifies the text of a user message or of a tool output that has no call.
func classifyItem(item jsonl.Value, source messageSource) userMessage {
	return classifyMessage(joinTexts(item), source)
}

// summarizeItem is classifyItem for a title. It does not decode the whole text unless it has to.
func summarizeItem(item jsonl.Value, source messageSource) userMessage {
	switch text := findFirstText(item); {
	case text.HasPrefix(instructionsHeading):
		return userMessage{author: authorHarness}
	case !mayHaveEnvelope(text):
		return userMessage{author: authorUser, summary: format.ReadLine(text)}
	}
	message := classifyItem(item, source)
	message.summary = textfmt.SingleLine(cmp.Or(message.summary, message.text))
	return message
}

// readUserMessage reads a message of the user role as the model received it.
func (t *thread) readUserMessage(item jsonl.Value) {
	text := findFirstText(item)
	if text.HasPrefix(notificationTag) {
		notification := parseNotification(text.Bytes())
		t.appendEvent(run.Event{
			Kind:  run.KindAgentMessage,
			Title: codextool.FormatAgentState(notification.Get("status")),
			Peer:  format.ReadLine(notification.GetFirst("agent_path", "agent_id")),
		})
		return
	}
	if t.Cwd == "" && text.HasPrefix("<environment_context>") {
		const cwdSearchSize = 1000
		_, cwd, _ := strings.Cut(text.Head(cwdSearchSize), "<cwd>")
		cwd, _, _ = strings.Cut(cwd, "</cwd>")
		t.Cwd = strings.Clone(cwd)
	}
	message := summarizeItem(item, sourceModel)
	if hasImages(item) {
		t.imageRef = t.recordRef
	}
	switch message.author {
	case authorHarness:
	case authorShell:
		t.addNotice(textfmt.SingleLine("! " + message.summary))
	case authorSchedule, authorAgent:
		t.addDelivery(message, sourceModel)
	case authorUser:
		if t.hasPromptEvents {
			return
		}
		t.pendingPrompt = run.Event{Time: t.recordTime, InputRef: t.recordRef, Title: message.summary}
		t.pendingPrompt.InputSize = format.MeasureContent(item)
		if t.Untimed {
			t.flushPendingPrompt()
		}
	}
}

func hasImages(item jsonl.Value) bool {
	for _, part := range item.Get("content").Items() {
		if part.Get("image_url").Exists() {
			return true
		}
	}
	return false
}

// flushPendingPrompt adds a prompt that the model responds to although it has no prompt event.
func (t *thread) flushPendingPrompt() {
	if t.pendingPrompt.Title != "" {
		t.addPrompt(t.pendingPrompt)
	}
}

// readPrompt reads the event for a message with the user role.
func (t *thread) readPrompt(item jsonl.Value) {
	if kind := item.Get("kind"); kind.EqualsString("environment_context") || kind.EqualsString("user_instructions") {
		return
	}
	message := summarizeItem(item, sourceEvent)
	switch message.author {
	case authorHarness, authorShell:
	case authorSchedule, authorAgent:
		t.addDelivery(message, sourceEvent)
	case authorUser:
		t.hasPromptEvents = true
		// The event has only the path of a pasted image; the model's copy has the data.
		prompt := run.Event{Time: t.recordTime, InputRef: t.recordRef, OutputRef: t.imageRef, Title: message.summary}
		prompt.InputSize = format.MeasureContent(item)
		t.addPrompt(prompt)
	}
}

// readDeliveredOutput reads a tool output that has no call, the form in which the desktop app delivers
// scheduled and delegated prompts. It returns false if item is the output of a call.
func (t *thread) readDeliveredOutput(item jsonl.Value, source messageSource) bool {
	id := item.GetFirst("call_id", "id")
	_, isPending := t.pendingCalls[string(id.Bytes())]
	if isPending || t.findCellByCallID(id.Bytes()) != nil || t.findRecentCall(id) >= 0 {
		return false
	}
	message := summarizeItem(item, source)
	if message.author != authorSchedule && message.author != authorAgent {
		isStandalone := item.Get("name").Exists() && !item.Get("call_id").Exists()
		if !isStandalone || message.author != authorUser || message.summary == "" {
			return false
		}
		message.author = authorAgent
		if item.Get("name").HasPrefix("automation") {
			message.author = authorSchedule
		}
	}
	t.addDelivery(message, source)
	return true
}

func (t *thread) addDelivery(message userMessage, source messageSource) {
	for i, earlier := range t.unpairedDeliveries {
		if earlier.text == message.summary && earlier.source != source {
			t.unpairedDeliveries[i] = delivery{}
			return
		}
	}
	t.unpairedDeliveries = appendBounded(t.unpairedDeliveries, delivery{text: message.summary, source: source})
	prompt := run.Event{Time: t.recordTime, InputRef: t.recordRef, Title: message.summary}
	if message.author == authorAgent {
		prompt.Kind = run.KindTask
		prompt.Peer = textfmt.SingleLine(message.senderID)
	}
	t.addPrompt(prompt)
}

func (t *thread) addPrompt(prompt run.Event) {
	if t.ParentID != "" {
		prompt.Kind = run.KindTask
	}
	t.updateTurnForPrompt(prompt.Time)
	t.AddEvent(prompt)
	t.pendingPrompt = run.Event{}
	t.imageRef = run.Ref{}
	t.planSource = 0
	clear(t.primarySources[:])
}
