package relaytest

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/relay"
)

// RolloutPath returns the path at which a relay with config finds the Codex log of agentID.
func RolloutPath(config relay.Config, agentID string) string {
	return filepath.Join(CodexDir(config), "sessions", "2027", "01", "02", "rollout-"+agentID+".jsonl")
}

func formatRecord(recordType, payloadFields string) []byte {
	timestamp := time.Now().UTC().Format(time.RFC3339Nano)
	return fmt.Appendf(nil, `{"timestamp":%q,"type":%q,"payload":{%s}}`+"\n", timestamp, recordType, payloadFields)
}

// NewSessionRecords returns the first records of a running agent whose prompt is "Task of " and agentID.
// parentID is "" for a root agent.
func NewSessionRecords(agentID, parentID string) []byte {
	metadata := fmt.Sprintf(`"id":%q,"parent_thread_id":%q,"cwd":"/home/dev/shop"`, agentID, parentID)
	return slices.Concat(
		formatRecord("session_meta", metadata),
		NewTurnStartRecord(),
		formatRecord("event_msg", fmt.Sprintf(`"type":"user_message","message":"Task of %s"`, agentID)))
}

// NewTurnStartRecord returns a record that starts a turn.
func NewTurnStartRecord() []byte {
	// Without a unique id, two turns that start in the same millisecond would be duplicates.
	return formatRecord("event_msg", fmt.Sprintf(`"type":"task_started","turn_id":%q`, rand.Text()))
}

// NewAnswerRecord returns a record of an agent message with text.
func NewAnswerRecord(text string) []byte {
	return formatRecord("event_msg", fmt.Sprintf(`"type":"agent_message","message":%q`, text))
}

// NewTurnEndRecord returns a record that completes a turn.
func NewTurnEndRecord() []byte {
	return formatRecord("event_msg", `"type":"task_complete","last_agent_message":"Done"`)
}

// NewFailureRecord returns a record that ends a turn with an error.
func NewFailureRecord(message string) []byte {
	return formatRecord("event_msg", fmt.Sprintf(`"type":"task_complete","error":{"message":%q}`, message))
}

// NewUsageRecords returns the records of a first request to model that has only output tokens.
func NewUsageRecords(model string, outputTokenCount int) []byte {
	usage := fmt.Sprintf(`{"input_tokens":0,"output_tokens":%[1]d,"total_tokens":%[1]d}`, outputTokenCount)
	return slices.Concat(
		formatRecord("turn_context", fmt.Sprintf(`"model":%q`, model)),
		formatRecord("event_msg",
			fmt.Sprintf(`"type":"token_count","info":{"total_token_usage":%[1]s,"last_token_usage":%[1]s}`, usage)))
}
