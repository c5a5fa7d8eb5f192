package codex

import (
	"cmp"
	"html"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// author identifies the origin of a message that has the user role.
type author uint8

const (
	authorHarness author = iota
	authorUser
	// authorShell is a command that the user ran with "!". It does not prompt the model.
	authorShell
	authorSchedule
	authorAgent
)

// userMessage is a classified message of the user role.
type userMessage struct {
	author author
	// text is the message without its envelope and injected context.
	text string
	// summary replaces text in the event's title if it is not empty.
	summary string
	// senderID is the thread that sent a message of authorAgent.
	senderID string
}

const (
	instructionsHeading = "# AGENTS.md instructions"
	automationHeading   = "Automation: "
)

// mayHaveEnvelope reports whether text needs classifyMessage. Any other text is verbatim user input.
func mayHaveEnvelope(text jsonl.Value) bool {
	for _, prefix := range [...]string{"<", "#", "\n", "\r", " ", automationHeading} {
		if text.HasPrefix(prefix) {
			return true
		}
	}
	return false
}

// classifyMessage determines the author of text and removes its envelope. source affects only unknown tags: Codex
// emits an event for user input, but not for injected context.
func classifyMessage(text string, source messageSource) userMessage {
	remainder := strings.TrimSpace(text)
	if strings.HasPrefix(remainder, instructionsHeading) {
		return userMessage{author: authorHarness}
	}
	if instructions, ok := cutAutomationHeader(remainder); ok {
		return userMessage{author: authorSchedule, text: instructions}
	}
	hasInjectedContext := false
	for {
		element, ok := cutElement(remainder)
		if !ok {
			break
		}
		if message, ok := parseEnvelope(element); ok {
			return message
		}
		if !isInjectedTag(element.name, source) {
			break
		}
		hasInjectedContext = true
		remainder = element.remainder
	}
	if request, ok := cutRequest(remainder); ok {
		return parseRequest(request)
	}
	if !hasInjectedContext {
		return userMessage{author: authorUser, text: text}
	}
	if remainder == "" || strings.HasPrefix(remainder, instructionsHeading) {
		return userMessage{author: authorHarness}
	}
	return userMessage{author: authorUser, text: remainder}
}

// parseRequest reads the user's input below editor context, which may be a reply to a question.
func parseRequest(request string) userMessage {
	if envelope, ok := cutElement(request); ok {
		if message, ok := parseEnvelope(envelope); ok && message.author == authorUser {
			return message
		}
	}
	return userMessage{author: authorUser, text: request}
}

// parseEnvelope reads an element whose content is a message. It returns false for any other element.
func parseEnvelope(envelope element) (userMessage, bool) {
	switch envelope.name {
	case "codex_delegation", "realtime_delegation":
		message := userMessage{author: authorAgent, text: html.UnescapeString(envelope.findChildOrContent("input"))}
		message.senderID = envelope.findChild("source_thread_id")
		return message, true
	case "heartbeat", "automation":
		instructions := html.UnescapeString(envelope.findChildOrContent("instructions"))
		return userMessage{author: authorSchedule, text: instructions}, true
	case "user_shell_command":
		return userMessage{author: authorShell, text: envelope.findChild("command")}, true
	case "send_user_message_question_reply":
		return parseQuestionReply(envelope), true
	}
	if strings.HasPrefix(envelope.content, `[{"questionItemId"`) {
		return parseQuestionReply(envelope), true
	}
	return userMessage{}, false
}

// parseQuestionReply parses the user's answers to asynchronous questions.
func parseQuestionReply(envelope element) userMessage {
	var answers, paragraphs []string
	addReply := func(reply jsonl.Value) {
		answer := joinStrings(reply.GetFirst("answer", "answers"))
		if answer == "" {
			return
		}
		if question := reply.Get("question").Text(); question != "" {
			paragraphs = append(paragraphs, "> "+strings.ReplaceAll(question, "\n", "\n> "))
		}
		answers = append(answers, answer)
		paragraphs = append(paragraphs, answer)
	}
	replies := jsonl.Parse([]byte(envelope.content))
	addReply(replies)
	for _, reply := range replies.Items() {
		addReply(reply)
	}
	if len(answers) == 0 {
		paragraphs = append(paragraphs, envelope.content)
	}
	if envelope.remainder != "" {
		paragraphs = append(paragraphs, envelope.remainder)
	}
	return userMessage{author: authorUser, text: strings.Join(paragraphs, "\n\n"), summary: strings.Join(answers, "; ")}
}

// joinStrings returns a string, or the strings of an array separated by commas.
func joinStrings(value jsonl.Value) string {
	var texts []string
	for _, item := range value.Items() {
		texts = append(texts, item.Text())
	}
	return cmp.Or(strings.Join(texts, ", "), value.Text())
}

// isInjectedTag reports whether an element with this name is context that the harness added.
func isInjectedTag(name string, source messageSource) bool {
	switch name {
	case "environment_context", "user_instructions", "INSTRUCTIONS", "permissions", "skill", "image", "turn_aborted",
		"subagent_notification", "codex_internal_context", "goal_context", "hook_prompt", "user_action",
		"recommended_plugins", "app-context", "in-app-browser-context", "external_codex_apps_open_page",
		"collaboration_mode", "system-reminder":
		return true
	}
	// The harness's tags have several words, unlike those of pasted HTML.
	return source == sourceModel && strings.ContainsAny(name, "_-")
}

// cutRequest returns the user's input below the context that an editor or the desktop app prepends.
func cutRequest(text string) (string, bool) {
	if !strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "<") {
		return "", false
	}
	offset := 0
	for line := range strings.Lines(text) {
		offset += len(line)
		heading, firstLine, hasColon := strings.Cut(line, ":")
		if hasColon && (heading == "## My request" || strings.HasPrefix(heading, "## My request for ")) {
			// A message of only attachments or review comments has an empty request, so its context is the input.
			editorContext := strings.TrimSpace(text[:offset-len(line)])
			request := cmp.Or(strings.TrimSpace(firstLine+text[offset:]), editorContext)
			return request, request != ""
		}
	}
	return "", false
}

// cutAutomationHeader returns the instructions below the header of a scheduled run.
func cutAutomationHeader(text string) (string, bool) {
	if !strings.HasPrefix(text, automationHeading) {
		return "", false
	}
	header, instructions, _ := strings.Cut(text, "\n\n")
	return cmp.Or(strings.TrimSpace(instructions), header), strings.Contains(header, "\nAutomation ID:")
}
