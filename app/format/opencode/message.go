package opencode

import (
	"cmp"
	"errors"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const compactionTitle = "Context compacted"

var errNoContent = errors.New("an assistant message has no content: this version of OpenCode is not supported")

type role uint8

const (
	// roleOther is for a message that neither starts nor ends a turn.
	roleOther role = iota
	roleUser
	roleAssistant
	// roleIdle is for the marker with which OpenCode 2 ends a turn.
	roleIdle
)

type message struct {
	id string
	// sequence orders the rows of OpenCode 2. It is 0 for other messages.
	sequence           int64
	role               role
	created, completed run.Time
	agent, model       string
	usage              usage
	// isSummary is set for the reply to a compaction request.
	isSummary bool
	// isFinal is set if the model ended its response without asking to continue.
	isFinal bool
	// isImplied is set if only the parts of the message are known.
	isImplied bool
	// endStatus is the status after the message, if the message states one.
	endStatus run.Status
	// failure is the event of an error or interruption, or nil.
	failure *run.Event
	// parts is set only in OpenCode 2.
	parts []part
}

func (r *reader) readMessage(owner *session, record format.Record) (err error) {
	times := record.Get("time")
	model := record.Get("modelID")
	if !model.Exists() {
		model = record.Get("model").GetFirst("id", "modelID")
	}
	finish := record.Get("finish")
	added := message{
		id:        readID(record.Get("id")),
		sequence:  format.ReadCount(record.Get("seq")),
		created:   readTime(times.Get("created")),
		completed: readTime(times.Get("completed")),
		agent:     r.names.Intern(record.GetFirst("agent", "mode")),
		model:     r.names.Intern(model),
		usage:     readUsage(record.Value),
		isSummary: record.Get("summary").IsTrue(),
		isFinal:   !finish.EqualsString("tool-calls") && !finish.EqualsString("unknown"),
	}
	added.readError(record)
	switch string(record.Get("role").Bytes()) {
	case "user":
		added.role = roleUser
	case "assistant":
		added.role = roleAssistant
	default:
		err = r.readTypedMessage(&added, record)
	}
	owner.messages = append(owner.messages, &added)
	return err
}

func (m *message) readError(record format.Record) {
	failure := record.Get("error")
	if !failure.Exists() {
		return
	}
	m.failure = &run.Event{Kind: run.KindError, InputRef: record.Ref, Title: format.ReadLine(findErrorText(failure))}
	m.endStatus = run.Failed
	if failure.Get("name").EqualsString("MessageAbortedError") || failure.Get("type").EqualsString("aborted") {
		m.failure.Kind = run.KindNotice
		m.failure.Title = "Interrupted"
		m.endStatus = run.Interrupted
	}
}

func findErrorText(failure jsonl.Value) jsonl.Value {
	for _, text := range [...]jsonl.Value{failure.Get("data").Get("message"), failure.GetFirst("message", "name")} {
		if text.Exists() {
			return toolcall.UnwrapError(text)
		}
	}
	return failure
}

// readTypedMessage reads the fields that only a message of OpenCode 2 has.
func (r *reader) readTypedMessage(m *message, record format.Record) error {
	switch string(record.Get("type").Bytes()) {
	case "user":
		m.role = roleUser
		m.parts = []part{newTextPart(partText, record)}
	case "assistant":
		m.role = roleAssistant
		return r.readContent(m, record)
	case "synthetic", "skill":
		m.parts = []part{newTextPart(partSynthetic, record)}
	case "shell":
		m.parts = []part{newUserShellPart(record)}
	case "compaction":
		m.isSummary = true
		m.endStatus = ""
		if record.Get("status").EqualsString("completed") {
			m.parts = []part{{kind: partText, event: run.Event{InputRef: record.Ref}}}
		}
	case "idle":
		m.role = roleIdle
		m.endStatus = cmp.Or(outcomeStatuses[string(record.Get("outcome").Bytes())], run.Complete)
	case "system", "agent-switched", "model-switched", "location-switched":
	default:
		return reportUnknownType(record)
	}
	return nil
}

var outcomeStatuses = map[string]run.Status{"failed": run.Failed, "interrupted": run.Interrupted}

func (r *reader) readContent(m *message, record format.Record) (err error) {
	content := record.Get("content")
	if !content.Exists() {
		return errNoContent
	}
	for _, item := range content.Items() {
		added, itemErr := r.parsePart(record.Nested(item))
		err = cmp.Or(err, itemErr)
		if added.kind != partIgnored {
			m.parts = append(m.parts, added)
		}
	}
	// A text has no time. It ended when the next part started or the response ended.
	nextTime := cmp.Or(readTime(record.Get("time").Get("streamed")), m.completed)
	for i := range slices.Backward(m.parts) {
		nextTime = cmp.Or(m.parts[i].event.Time, nextTime)
		m.parts[i].event.Time = nextTime
	}
	return err
}

// reportUnknownType returns an error unless record holds no content.
func reportUnknownType(record format.Record) error {
	if format.IsBookkeeping(record.Value) {
		return nil
	}
	return format.UnknownTypeError(format.ReadLine(record.Get("type")))
}
