package claude

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// unwrapProgress returns the sub-agent record inside a progress record. It returns any other record unchanged.
func unwrapProgress(record jsonl.Value) jsonl.Value {
	if record.Get("type").EqualsString("progress") {
		return record.Get("data").Get("message")
	}
	return record
}

// readProgress reads a sub-agent's record that some versions mirror into the parent's file.
// The linker prefers the sub-agent's own file, which also has its text.
func (r *transcriptReader) readProgress(record format.Record) error {
	data := record.Get("data")
	nested := format.Record{Value: data.Get("message"), Ref: record.Ref}
	if nested.Get("message").Kind() != jsonl.Object {
		return nil
	}
	r.updateSessionID(record.Value)
	callID := r.interner.Intern(record.Get("parentToolUseID"))
	agentID := cmp.Or(r.interner.Intern(data.Get("agentId")), callID)
	if agentID == "" || agentID == r.sessionID {
		return nil
	}
	key := r.newKey(agentID)
	key.isMirror = true
	mirror := r.findOrCreate(key)
	mirror.SpawnCallID = cmp.Or(mirror.SpawnCallID, callID)
	msg := mirror.newMessage(nested, format.ReadTimestamp(cmp.Or(nested.Get("timestamp"), record.Get("timestamp"))))
	return mirror.readMessage(&msg, nested.Get("toolUseResult"))
}
