package redact

import (
	"slices"
	"strconv"
	"strings"
)

// Event holds the texts of one transcript event, which give context to each other.
type Event struct {
	// Tool is the name of a call's tool. Title and Result are the one-line summaries of the texts below.
	Tool, Title, Result string
	// Command is a shell script, and Input a call's arguments as JSON.
	Text, Command, Input, Output string
}

// Event returns event with Text, Command, Input and Output redacted. It also
// records which parts of Title and Result are secret, for [Redactor.Line].
func (r *Redactor) Event(event Event) Event {
	r.visitFields(&event, func(text *string, contextSpans []span) []span {
		spans := r.findSpans(*text, modeText, contextSpans...)
		*text = r.replace(*text, spans)
		return spans
	})
	return event
}

// LearnEvent records the secrets of event as [Redactor.Event] does, but is faster because it produces no text.
func (r *Redactor) LearnEvent(event Event) {
	r.visitFields(&event, func(text *string, contextSpans []span) []span { return r.learn(*text, contextSpans) })
}

// visitFields calls visit with each text of event and the spans that its context reveals. visit returns all spans.
func (r *Redactor) visitFields(event *Event, visit func(text *string, contextSpans []span) []span) {
	call := r.cache.analyzeCall(*event)
	outputSpans := append(findOutputSpans(event.Output, call.context), findExtractedValue(*event)...)
	r.trackPasswordPrompt(*event)

	visitField := func(text *string, contextSpans []span) {
		original := *text
		spans := visit(text, contextSpans)
		r.pinSummary(event.Title, original, spans)
		r.pinSummary(event.Result, original, spans)
	}
	visitField(&event.Text, nil)
	visitField(&event.Command, call.commandSpans)
	visitField(&event.Input, nil)
	visitField(&event.Output, outputSpans)
}

// trackPasswordPrompt pins the characters that a call writes to a process that has prompted for a password.
func (r *Redactor) trackPasswordPrompt(event Event) {
	if r.awaitsPassword {
		for _, chars := range findStringFields(event.Input, "chars") {
			password := strings.TrimSpace(chars)
			quoted := strings.Index(event.Input, `"`+password)
			if password != "" && quoted >= 0 {
				r.pinSpan(event.Input, newSpan(Password, event.Input, quoted+1, quoted+1+len(password)))
				r.awaitsPassword = false
			}
		}
	}
	if event.Command == "" && event.Output == "" {
		return
	}
	head := event.Output[:min(len(event.Output), maxPinnedSize)]
	hasPrompt := slices.ContainsFunc(strings.Split(head, "\n"), isPasswordPrompt) ||
		isPasswordPrompt(event.Output[strings.LastIndexByte(event.Output, '\n')+1:])
	r.awaitsPassword = hasPrompt || r.awaitsPassword && event.Command == ""
}

func isPasswordPrompt(line string) bool {
	return len(line) < 2*probeSize && strings.HasSuffix(strings.TrimSpace(line), ":") &&
		wordList(" password passphrase ").hasSubstringOf(line)
}

// findStringFields returns the string values of the named keys in JSON or in a JavaScript object literal.
func findStringFields(text string, keys ...string) []string {
	const maxValueCount = 64
	var values []string
	source := scanner{text: text, truncatedAt: -1}
	for _, key := range keys {
		for keyEnd := 0; len(values) < maxValueCount; {
			offset := strings.Index(text[keyEnd:], key)
			if offset < 0 {
				break
			}
			keyEnd += offset + len(key)
			if valueStart, kind := source.parseSeparator(keyEnd); kind == colonSeparator {
				if start, end, isQuoted := source.findValue(valueStart); isQuoted {
					values = append(values, unescapeString(text[start:end]))
				}
			}
		}
	}
	return values
}

// unescapeString decodes the content of a JSON or JavaScript string literal.
func unescapeString(literal string) string {
	if text, err := strconv.Unquote(`"` + literal + `"`); err == nil {
		return text
	}
	return escapeReplacer.Replace(literal)
}

var escapeReplacer = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`, `\'`, `'`, `\\`, `\`, `\/`, "/")
