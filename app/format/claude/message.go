package claude

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// message is one record of a conversation.
type message struct {
	format.Record
	id        recordID
	timestamp run.Time
	// recordType and body are the fields "type" and "message", and apiID is the hash of body's id.
	// registerMessage sets all three.
	recordType, body jsonl.Value
	apiID            hashKey
	// isDenied is set when the record reports that the user denied its call.
	isDenied bool
}

// newMessage wraps record and adds its timestamp, which may be 0, to the conversation's time range.
func (c *conversation) newMessage(record format.Record, timestamp run.Time) message {
	return message{
		Record:    record,
		id:        recordID{uuid: hashText(record.Get("uuid"))},
		timestamp: c.observeTime(timestamp),
	}
}

// detach returns a copy of m without its JSON values, which are valid only during Read.
func (m *message) detach() message {
	return message{Record: format.Record{Ref: m.Ref}, id: m.id, timestamp: m.timestamp, isDenied: m.isDenied}
}

// apiMessageKey identifies the API message that an assistant record is part of.
func (m *message) apiMessageKey() hashKey { return cmp.Or(m.apiID, m.id.uuid) }

// findContent returns the main content of a record of any type.
func findContent(record jsonl.Value) jsonl.Value {
	return cmp.Or(
		record.Get("message").Get("content"),
		record.Get("attachment").Get("prompt"),
		record.GetFirst("content", "prompt", "summary", "result"),
		record.Get("errors").Index(0),
	)
}
