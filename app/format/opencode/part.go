package opencode

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

type partKind uint8

const (
	partIgnored partKind = iota
	// partText is a prompt, an answer or a summary, depending on its message.
	partText
	// partSynthetic is a text that neither the user nor the model wrote.
	partSynthetic
	// partEvent has an event that does not depend on its message.
	partEvent
	// partStepFinish ends one model request.
	partStepFinish
	// partAutoCompaction requests a compaction after which the turn continues.
	partAutoCompaction
)

type part struct {
	id, messageID string
	kind          partKind
	// isFinal is set for the step that ended a response, and for a call whose rejection ended the turn.
	isFinal bool
	event   run.Event
	// usage is set for partStepFinish.
	usage *usage
}

func (r *reader) readPart(owner *session, record format.Record, messageID string) error {
	parsed, err := r.parsePart(record)
	if parsed.kind == partIgnored {
		return err
	}
	added := new(parsed)
	added.id = readID(record.GetFirst("partID", "id"))
	added.messageID = messageID
	owner.parts = append(owner.parts, added)
	return nil
}

func (r *reader) parsePart(record format.Record) (part, error) {
	switch string(record.Get("type").Bytes()) {
	case "text", "subtask":
		if record.Get("synthetic").IsTrue() || record.Get("ignored").IsTrue() {
			return newTextPart(partSynthetic, record), nil
		}
		return newTextPart(partText, record), nil
	case "reasoning":
		thinking := newTextPart(partEvent, record)
		thinking.event.Kind = run.KindThinking
		return thinking, nil
	case "tool":
		return r.newCallPart(record), nil
	case "step-finish":
		reason := record.Get("reason")
		return part{kind: partStepFinish, usage: new(readUsage(record.Value)), isFinal: reason.EqualsString("stop")}, nil
	case "compaction":
		if record.Get("auto").IsTrue() {
			return part{kind: partAutoCompaction}, nil
		}
	case "file":
		return newNoticePart(record, "Attached file", record.GetFirst("filename", "mime")), nil
	case "retry":
		return newNoticePart(record, "Retrying", findErrorText(record.Get("error"))), nil
	case "step-start", "patch", "snapshot", "agent":
	default:
		return part{}, reportUnknownType(record)
	}
	return part{}, nil
}

func newNoticePart(record format.Record, label string, detail jsonl.Value) part {
	return part{kind: partEvent, event: run.Event{
		Time:     readStartTime(record.Value),
		Kind:     run.KindNotice,
		InputRef: record.Ref,
		Title:    toolcall.JoinLabel(label, format.ReadLine(detail)),
	}}
}

// newTextPart returns an ignored part if the text is blank, as it is until the model has finished it.
func newTextPart(kind partKind, record format.Record) part {
	text := findText(record.Value)
	event := run.Event{
		Time:      readStartTime(record.Value),
		Kind:      run.KindNotice,
		InputRef:  record.Ref,
		InputSize: format.MeasureContent(text),
	}
	if kind == partSynthetic || text.HasPrefix(subagentPreamble) {
		head := text.Head(toolcall.ExcerptSize)
		event.Title = textfmt.SingleLine(unwrapText(head))
		if event.Peer = findReportingSessionID(head); event.Peer != "" {
			event.Kind = run.KindAgentMessage
		}
	} else {
		event.Title = format.ReadLine(text)
	}
	if event.Title == "" {
		return part{}
	}
	return part{kind: kind, event: event}
}

func findText(object jsonl.Value) jsonl.Value { return object.GetFirst("text", "prompt", "summary") }

func readStartTime(object jsonl.Value) run.Time {
	return readTime(object.Get("time").GetFirst("start", "created"))
}

// subagentPreamble precedes the task of a sub-agent in OpenCode 2.
const subagentPreamble = "You are a subagent spawned by another session."

// findReportingSessionID returns the ID of the background sub-agent whose result is text, or "".
func findReportingSessionID(text string) string {
	for _, prefix := range [...]string{`<task id="`, `<subagent sessionID="`} {
		if rest, hasPrefix := strings.CutPrefix(text, prefix); hasPrefix {
			sessionID, _, _ := strings.Cut(rest, `"`)
			return textfmt.SingleLine(sessionID)
		}
	}
	return ""
}

// unwrapText removes the markup around a sub-agent's task or result. text may be only the start of it.
func unwrapText(text string) string {
	if task, hasPreamble := strings.CutPrefix(text, subagentPreamble); hasPreamble {
		return strings.TrimSpace(task)
	}
	if findReportingSessionID(text) == "" && !strings.HasPrefix(text, "task_id: ") {
		return text
	}
	_, text, _ = strings.Cut(text, "\n")
	text = strings.TrimSpace(text)
	for _, closingTag := range [...]string{"</subagent>", "</task>", "</task_result>"} {
		text = strings.TrimSpace(strings.TrimSuffix(text, closingTag))
	}
	return strings.TrimSpace(strings.TrimPrefix(text, "<task_result>"))
}
