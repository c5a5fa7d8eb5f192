package hooklog

import (
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// decodeText returns the body of a message that is not a call or a result.
func (m *message) decodeText() run.Body {
	if m.kind == kindSessionStart {
		return run.Body{}
	}
	if m.kind == kindNotice {
		return run.Body{Input: m.fields.Indented()}
	}
	if _, isNotification := claudetool.ReadNotification(m.text); isNotification {
		return run.Body{Text: claudetool.ExtractNotificationText(m.text.Text())}
	}
	if kind := m.text.Kind(); kind == jsonl.Array || kind == jsonl.Object {
		return run.Body{Output: m.text.Indented()}
	}
	return run.Body{Text: formatText(m.text)}
}

// formatText returns the text of a string, or any other value as JSON. An event's fields may have any type.
func formatText(value jsonl.Value) string {
	if value.Kind() == jsonl.String || !value.Exists() {
		return value.Text()
	}
	return value.Indented()
}

// formatLine returns the start of value as one line. The result does not depend on the JSON's white space.
func formatLine(value jsonl.Value) string {
	if value.Kind() == jsonl.String || !value.Exists() {
		return format.ReadLine(value)
	}
	return textfmt.SingleLine(string(appendFlattened(nil, value)))
}

// appendFlattened appends value without brackets and quotes. It stops when line exceeds [textfmt.MaxLineSize].
func appendFlattened(line []byte, value jsonl.Value) []byte {
	startSize := len(line)
	appendSeparator := func() {
		if len(line) > startSize {
			line = append(line, ", "...)
		}
	}
	switch value.Kind() {
	case jsonl.Object:
		for key, field := range value.Fields() {
			appendSeparator()
			if len(line) > textfmt.MaxLineSize {
				break
			}
			line = append(line, format.ReadLine(key)...)
			line = append(line, ": "...)
			line = appendFlattened(line, field)
		}
	case jsonl.Array:
		for _, item := range value.Items() {
			appendSeparator()
			if len(line) > textfmt.MaxLineSize {
				break
			}
			line = appendFlattened(line, item)
		}
	case jsonl.String:
		line = append(line, format.ReadLine(value)...)
	default:
		line = append(line, value.Raw()...)
	}
	return line
}
