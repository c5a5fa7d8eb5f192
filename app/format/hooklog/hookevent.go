package hooklog

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// hookEvent represents a hook as one of the eventTypes, for consumers that do not read hook payloads.
type hookEvent struct {
	Type      string        `json:"event_type"`
	AgentID   string        `json:"agent_id"`
	ParentID  *string       `json:"parent_id"`
	Timestamp string        `json:"timestamp"`
	Data      hookEventData `json:"data"`
}

type hookEventData struct {
	Model          json.RawMessage `json:"model"`
	PermissionMode json.RawMessage `json:"permission_mode"`
	SessionID      json.RawMessage `json:"session_id"`
	TurnID         json.RawMessage `json:"turn_id"`

	Source        json.RawMessage `json:"source,omitempty"`
	Prompt        json.RawMessage `json:"prompt,omitempty"`
	ToolName      json.RawMessage `json:"tool_name,omitempty"`
	ToolUseID     json.RawMessage `json:"tool_use_id,omitempty"`
	Args          json.RawMessage `json:"args,omitempty"`
	Output        json.RawMessage `json:"output,omitempty"`
	Name          json.RawMessage `json:"name,omitempty"`
	AgentType     json.RawMessage `json:"agent_type,omitempty"`
	ResultSummary json.RawMessage `json:"result_summary,omitempty"`
	Error         json.RawMessage `json:"error,omitempty"`
	SpawnedID     string          `json:"spawned_agent_id,omitempty"`
	SpawnedLabel  string          `json:"spawned_agent_label,omitempty"`
	Status        run.Status      `json:"status,omitempty"`
	Summary       string          `json:"summary"`
}

// encodeField returns value for a field of hookEventData. A value over maxFieldSize is shortened
// to one line, because the envelope also contains the complete payload.
func encodeField(value jsonl.Value) json.RawMessage {
	const maxFieldSize = 8 << 10
	if len(value.Raw()) > maxFieldSize {
		return encodeString(formatLine(value))
	}
	return value.Raw()
}

func (m *message) toHookEvent(timestamp time.Time) hookEvent {
	event := hookEvent{
		Type:      m.eventType(),
		AgentID:   cmp.Or(format.ReadLine(m.agentID), RootAgentID),
		Timestamp: formatEventTime(timestamp),
		Data:      m.toHookEventData(),
	}
	if parentID := format.ReadLine(m.parentID); parentID != "" {
		event.ParentID = &parentID
	}
	return event
}

func (m *message) toHookEventData() hookEventData {
	data := hookEventData{
		Model:          encodeField(m.fields.Get("model")),
		PermissionMode: encodeField(m.fields.Get("permission_mode")),
		SessionID:      encodeField(m.sessionID),
		TurnID:         encodeField(m.fields.Get("turn_id")),
		AgentType:      encodeField(m.role),
		Name:           encodeField(m.label),
		Status:         m.status,
		Summary:        m.summarize(),
	}
	switch m.kind {
	case kindSessionStart:
		data.Source = encodeField(m.text)
	case kindPrompt:
		data.Prompt = encodeField(m.text)
	case kindCall:
		data.ToolName = encodeField(m.tool)
		data.ToolUseID = encodeField(m.callID)
		data.Args = encodeField(m.input)
	case kindResult:
		data.ToolName = encodeField(m.tool)
		data.ToolUseID = encodeField(m.callID)
		data.Output = encodeField(m.output)
		var call run.Event
		m.describeCall(&call, format.ReadLine(m.tool))
		if call.Action == run.ActionSpawn {
			child := m.parseSpawnResult()
			data.SpawnedID = child.id
			data.SpawnedLabel = child.nickname
		}
	case kindSpawn:
	case kindComplete:
		data.ResultSummary = encodeField(m.text)
	case kindAnswer, kindInterrupt, kindSessionEnd:
		data.Output = encodeField(m.text)
	case kindError:
		data.Error = encodeField(m.text)
	case kindPermission, kindWaitNotification:
		data.Status = run.Waiting
	default:
		if m.status != run.Failed && m.status != run.Interrupted {
			data.Status = run.Running
		}
	}
	return data
}
