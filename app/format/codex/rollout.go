package codex

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

var errNoPayload = errors.New("the record has no payload")

// rolloutReader reads a rollout file. A concatenation of several rollouts yields several threads.
type rolloutReader struct {
	path    string
	threads []*thread
}

func isRolloutRecord(record jsonl.Value) bool {
	switch string(record.Get("type").Bytes()) {
	case "session_meta", "response_item", "event_msg", "turn_context", "token_usage_record", "compacted":
		return record.Get("payload").Kind() == jsonl.Object
	}
	return isLegacyHeader(record) || record.Get("record_type").EqualsString("state")
}

// isLegacyHeader reports whether record is the first line of a rollout from before records had envelopes.
func isLegacyHeader(record jsonl.Value) bool {
	return record.Get("id").Exists() && record.Get("timestamp").Exists() && !record.Get("type").Exists() &&
		(record.Get("instructions").Kind() != jsonl.Missing || record.Get("git").Exists())
}

func (r *rolloutReader) Read(record format.Record) error {
	recordType := record.Get("type").Bytes()
	payload := record.Get("payload")
	isLegacy := !payload.Exists()
	switch {
	case string(recordType) == "session_meta" && payload.Get("id").Exists():
		r.readHeader(record, payload, false)
		return nil
	case isLegacy && isLegacyHeader(record.Value):
		r.readHeader(record, record.Value, true)
		return nil
	case len(r.threads) == 0:
		r.startThread(record, "", isLegacy).isHeaderMissing = true
	}
	t := r.threads[len(r.threads)-1]
	t.setCurrentRecord(record)
	if isLegacy && t.Untimed {
		if record.Get("record_type").Exists() {
			return nil
		}
		return t.readResponseItem(record.Value)
	}
	if t.isHeaderMissing && t.ID == "" {
		t.ID = format.ReadLine(payload.Get("thread_id"))
	}
	if t.skipInherited(recordType, payload) || t.isDuplicate(record.Value, payload) {
		return nil
	}
	return t.readPayload(record.Value, recordType, payload)
}

func (r *rolloutReader) startThread(record format.Record, id string, isLegacy bool) *thread {
	t := newThread(run.Thread{ID: id, Format: RolloutFormat, Priority: run.PriorityTranscript, Untimed: isLegacy})
	t.setCurrentRecord(record)
	t.startTime = t.recordTime
	t.headerRef = record.Ref
	r.threads = append(r.threads, t)
	return t
}

func (r *rolloutReader) readHeader(record format.Record, header jsonl.Value, isLegacy bool) {
	id := format.ReadLine(header.Get("id"))
	if len(r.threads) == 0 || !r.threads[len(r.threads)-1].mergeHeader(id, record.Value, header) {
		r.startThread(record, id, isLegacy).parseHeader(header)
	}
}

// deriveThreadID returns an ID for a thread without a header. It falls back to the UUID in the file name, then to the
// file name.
func (r *rolloutReader) deriveThreadID(t *thread) string {
	const timestampLength = len("2006-01-02T15-04-05-")
	name, _, _ := strings.Cut(path.Base(r.path), ".jsonl")
	if rest, ok := strings.CutPrefix(name, "rollout-"); ok && len(rest) >= timestampLength+uuidLength {
		name = rest[timestampLength:][:uuidLength]
	}
	return cmp.Or(t.ID, textfmt.SingleLine(name), RolloutFormat)
}

func (t *thread) setCurrentRecord(record format.Record) {
	t.recordRef = record.Ref
	if t.Untimed {
		t.recordTime = record.StepTime()
	} else {
		t.recordTime = format.ReadTimestamp(record.Get("timestamp"))
	}
}

func (t *thread) readPayload(record jsonl.Value, recordType []byte, payload jsonl.Value) error {
	switch string(recordType) {
	case "response_item", "event_msg":
		if !payload.Exists() {
			return errNoPayload
		}
		if string(recordType) == "event_msg" {
			return t.readEvent(payload)
		}
		return t.readResponseItem(payload)
	case "token_usage_record":
		return t.readUsageRecord(payload)
	case "turn_context":
		t.readSettings(payload)
	case "compacted":
		t.addCompaction(format.ReadLine(payload.Get("message")), true)
	case "inter_agent_communication":
		t.readAgentMessage(payload)
	case "session_meta", "world_state", "inter_agent_communication_metadata", "security_risk_score",
		"retained_context", "realtime_item":
	default:
		return newUnknownTypeError(record)
	}
	return nil
}

// readResponseItem reads an item of the model's input or output.
func (t *thread) readResponseItem(item jsonl.Value) error {
	switch string(item.Get("type").Bytes()) {
	case "message":
		t.readMessage(item)
	case "reasoning":
		t.addTextEvent(run.KindThinking, sourceModel, item)
	case "agent_message":
		t.readAgentMessage(item)
	case "function_call", "custom_tool_call", "local_shell_call", "tool_search_call":
		t.readCall(item)
	case "function_call_output", "custom_tool_call_output", "local_shell_call_output", "tool_search_output":
		if !t.readDeliveredOutput(item, sourceModel) {
			t.readOutput(item)
		}
	case "web_search_call", "image_generation_call":
		report, _ := codextool.ParseReport(item)
		t.readReport(report, sourceModel, 0)
	case "additional_tools", "ghost_snapshot", "compaction", "compaction_summary", "compaction_trigger",
		"context_compaction", "configuration_update":
	default:
		return newUnknownTypeError(item)
	}
	return nil
}
