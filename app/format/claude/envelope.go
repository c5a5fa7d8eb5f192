package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// envelopeType is a tag in which the CLI delivers a message to an agent.
type envelopeType struct {
	tag    string
	author author
	// senderAttribute names the attribute that holds the sending agent.
	senderAttribute string
}

var envelopeTypes = [...]envelopeType{
	{tag: "task-notification", author: authorTask},
	{tag: "teammate-message", author: authorAgent, senderAttribute: "teammate_id"},
	{tag: "agent-message", author: authorAgent, senderAttribute: "from"},
	{tag: "cross-session-message", author: authorAgent, senderAttribute: "from"},
	{tag: "channel", author: authorUser},
	{tag: "scheduled-task", author: authorSchedule},
	{tag: "ci-monitor-event", author: authorTask},
}

// envelopeHeaders are prefixes of the lines that the CLI writes before envelopes.
var envelopeHeaders = [...]string{
	"Another Claude session sent a message",
	"A message arrived from ",
	"A background agent completed a task",
	"[SYSTEM NOTIFICATION",
}

// envelope is one tagged message. A record may hold several.
type envelope struct {
	*envelopeType
	// source is the whole element; attributes and body are parts of it.
	source, attributes, body string
}

// parseEnvelopes returns the envelopes in the text blocks of content.
// The event of the envelope at index n has Ref.Part n+1.
func parseEnvelopes(content jsonl.Value, origin provenance) []envelope {
	var envelopes []envelope
	for text := range iterateTexts(content) {
		envelopes = append(envelopes, splitEnvelopes(text, origin)...)
	}
	return envelopes
}

// splitEnvelopes returns the envelopes of one text. Tags in text that the user typed are not envelopes.
func splitEnvelopes(text jsonl.Value, origin provenance) []envelope {
	start := readTextStart(text)
	hasHeader := origin.isDelivery() || hasAnyPrefix(start, envelopeHeaders[:])
	isUserInput := origin.kind.EqualsString("human") && !strings.HasPrefix(start, "<channel")
	if isUserInput || !hasHeader && !strings.HasPrefix(start, "<") {
		return nil
	}
	rest := strings.TrimSpace(text.Text())
	if !hasHeader {
		rest = trimContext(rest)
		if matchEnvelopeType(rest) == nil {
			return nil
		}
	}
	var envelopes []envelope
	for rest != "" {
		if kind := matchEnvelopeType(rest); kind != nil {
			parsed := cutEnvelope(rest, kind)
			envelopes = append(envelopes, parsed)
			rest = rest[len(parsed.source):]
		} else {
			_, rest, _ = strings.Cut(rest, "\n")
		}
		rest = trimLeadingSpace(rest)
	}
	return envelopes
}

// matchEnvelopeType returns the type of the envelope that text starts with, or nil.
func matchEnvelopeType(text string) *envelopeType {
	name, isTag := strings.CutPrefix(text, "<")
	index := slices.IndexFunc(envelopeTypes[:], func(kind envelopeType) bool {
		rest, hasName := strings.CutPrefix(name, kind.tag)
		// A bare <channel> is more likely an RSS feed that the user pasted.
		return hasName && (strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, ">") && kind.author != authorUser)
	})
	if !isTag || index < 0 {
		return nil
	}
	return &envelopeTypes[index]
}

// cutEnvelope parses the envelope that text starts with. Bodies are not escaped, so a closing tag
// counts only at the start of a line or before another envelope. Otherwise the last one does.
func cutEnvelope(text string, kind *envelopeType) envelope {
	closingTag := "</" + kind.tag + ">"
	bodyEnd := len(text)
	end := 0
	for {
		offset := strings.Index(text[end:], closingTag)
		if offset < 0 {
			break
		}
		bodyEnd = end + offset
		end = bodyEnd + len(closingTag)
		if text[bodyEnd-1] == '\n' || matchEnvelopeType(trimLeadingSpace(text[end:])) != nil {
			break
		}
	}
	element := text[len("<")+len(kind.tag) : bodyEnd]
	attributes, body, _ := strings.Cut(element, ">")
	// A quoted attribute value may contain ">".
	if firstLine, rest, _ := strings.Cut(element, "\n"); strings.Count(attributes, `"`)%2 == 1 {
		attributes = firstLine
		body = rest
	}
	return envelope{
		envelopeType: kind,
		source:       text[:cmp.Or(end, len(text))],
		attributes:   attributes,
		body:         strings.TrimSpace(body),
	}
}

// sender returns the id or name of the agent that wrote the message, or "".
func (e envelope) sender() string {
	if e.senderAttribute == "" {
		return ""
	}
	return textfmt.SingleLine(claudetool.ExtractBetween(e.attributes, " "+e.senderAttribute+`="`, `"`))
}

// text returns the message without the CLI's tags and wrapper text.
func (e envelope) text() string {
	if e.tag == "task-notification" {
		return claudetool.ExtractNotificationText(e.source)
	}
	return claudetool.ExtractReport(e.body)
}

// title returns the first line of the message, or the type of a team's protocol message.
func (e envelope) title() string {
	if strings.HasPrefix(e.body, "{") && e.author == authorAgent {
		if messageType := jsonl.Parse([]byte(e.body)).Get("type").Text(); messageType != "" {
			return textfmt.SingleLine(strings.ReplaceAll(messageType, "_", " "))
		}
	}
	return textfmt.SingleLine(e.text())
}
