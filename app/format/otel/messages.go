package otel

import (
	"bytes"
	"iter"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// The Part of an event's InputRef is one of these, or the position of a part of the span's output.
const (
	partPrompt = -1 - iota
	partFailure
	partToolSpan
	// partNone is for an event without a body.
	partNone
)

func (s *span) partRef(part int) run.Ref {
	ref := s.ref
	ref.Part = int32(part)
	return ref
}

// readPrompt returns nil unless the last of messages is a text from the user.
func (r *reader) readPrompt(s *span, messages jsonl.Value) *content {
	if s.kind == spanRequest && !mayEndWithUserMessage(messages) {
		return nil
	}
	texts := listPromptTexts(r.embedded.parse(messages))
	if len(texts) == 0 {
		return nil
	}
	prompt := newTextContent(run.KindPrompt, texts[0])
	prompt.Time = s.startTime()
	prompt.InputRef = s.partRef(partPrompt)
	prompt.textHash = format.HashArguments(texts[0].Bytes())
	return &prompt
}

// mayEndWithUserMessage examines only the last role in messages, because each request repeats the whole history.
func mayEndWithUserMessage(messages jsonl.Value) bool {
	const roleKey, maxRoleSize = `\"role\"`, 16
	escaped := messages.Raw()
	start := bytes.LastIndex(escaped, []byte(roleKey))
	if start < 0 {
		return true
	}
	role := escaped[start+len(roleKey):]
	return bytes.Contains(role[:min(len(role), maxRoleSize)], []byte("user"))
}

// listPromptTexts returns the texts of the last message in input, if it is from the user.
func listPromptTexts(input jsonl.Value) []jsonl.Value {
	// The older spans of the AI SDK wrap the messages, or a bare prompt, in an object.
	if input.Kind() == jsonl.Object {
		input = input.GetFirst("messages", "prompt")
	}
	if input.Kind() == jsonl.String {
		if input.HasPrefix("[") || input.HasPrefix("{") {
			return nil // An exporter's size limit has truncated the JSON.
		}
		return []jsonl.Value{input}
	}
	var last jsonl.Value
	for _, message := range input.Items() {
		last = message
	}
	if !last.Get("role").EqualsString("user") {
		return nil
	}
	var texts []jsonl.Value
	for kind, text := range listParts(last) {
		if kind == run.KindAnswer {
			texts = append(texts, text)
		}
	}
	return texts
}

// listParts yields the text of each text or reasoning part of message, and each part that is a call.
func listParts(message jsonl.Value) iter.Seq2[run.Kind, jsonl.Value] {
	return func(yield func(run.Kind, jsonl.Value) bool) {
		parts := message.GetFirst("parts", "content")
		if parts.Kind() == jsonl.String {
			yield(run.KindAnswer, parts)
			return
		}
		for _, part := range parts.Items() {
			kind := run.KindAnswer
			value := part.GetFirst("content", "text")
			switch string(part.Get("type").Bytes()) {
			case "text":
			case "reasoning", "thinking":
				kind = run.KindThinking
			case "tool_call":
				kind = run.KindCall
				value = part
			default:
				continue
			}
			if value.Exists() && !yield(kind, value) {
				return
			}
		}
	}
}

// outputPart is a text, or an object that describes a call.
type outputPart struct {
	kind  run.Kind
	value jsonl.Value
}

// listOutput returns the parts of a response. They are valid until the next use of parser.
func listOutput(values *attributes, parser *embeddedParser) []outputPart {
	var parts []outputPart
	if messages := values[keyOutputMessages]; messages.Exists() {
		for _, message := range parser.parse(messages).Items() {
			for kind, value := range listParts(message) {
				parts = append(parts, outputPart{kind, value})
			}
		}
		return parts
	}
	parts = append(parts, outputPart{run.KindThinking, values[keyResponseReasoning]})
	parts = append(parts, outputPart{run.KindAnswer, values[keyResponseText]})
	for _, call := range parser.parse(values[keyResponseCalls]).Items() {
		parts = append(parts, outputPart{run.KindCall, call})
	}
	return parts
}

func findArguments(call jsonl.Value) jsonl.Value {
	return toolcall.ParseArguments(call.GetFirst("arguments", "input", "args"))
}

// readOutput returns the contents of a response. An agent's output repeats that of its requests,
// so only its last text is used.
func (r *reader) readOutput(s *span, values *attributes) []content {
	parts := listOutput(values, &r.embedded)
	var contents []content
	for i, part := range parts {
		isFinalAnswer := i == len(parts)-1 && part.kind == run.KindAnswer
		if s.kind == spanAgent && !isFinalAnswer {
			continue
		}
		var added content
		if part.kind == run.KindCall {
			added = newCallContent(r.names.Intern(part.value.GetFirst("name", "toolName")), findArguments(part.value))
			added.CallID = format.ReadLine(part.value.GetFirst("id", "toolCallId"))
		} else if added = newTextContent(part.kind, part.value); added.Title == "" {
			continue
		}
		added.Time = s.endTime()
		added.InputRef = s.partRef(i)
		contents = append(contents, added)
	}
	return contents
}

func newTextContent(kind run.Kind, text jsonl.Value) content {
	return content{Event: run.Event{Kind: kind, Title: format.ReadLine(text), InputSize: format.MeasureContent(text)}}
}
