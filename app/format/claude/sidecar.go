package claude

import (
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// defaultWorkflowRole is the agent type of a workflow agent whose script does not set one.
const defaultWorkflowRole = "workflow-subagent"

// agentMetadata is the data that the CLI records when it starts a sub-agent.
type agentMetadata struct {
	role, label, phase    string
	spawnCallID, parentID string
	isInWorkflow          bool
}

// metadataReader reads agent-<id>.meta.json. Only the file's path identifies the agent.
type metadataReader struct {
	agentKey agentKey
	metadata agentMetadata
}

func isMetadataRecord(record jsonl.Value) bool {
	hasID := record.GetFirst("sessionId", "session_id", "agentId").Exists()
	return record.Get("agentType").Kind() == jsonl.String && !hasID
}

// Read implements [format.Reader].
func (r *metadataReader) Read(record format.Record) error {
	agentType := record.Get("agentType")
	r.metadata = agentMetadata{
		role:         format.ReadLine(agentType),
		label:        format.ReadLine(record.Get("description")),
		phase:        format.ReadLine(record.Get("workflowPhase")),
		spawnCallID:  format.ReadLine(record.Get("toolUseId")),
		parentID:     format.ReadLine(record.Get("parentAgentId")),
		isInWorkflow: record.Get("inWorkflowRun").IsTrue() || agentType.EqualsString(defaultWorkflowRole),
	}
	return nil
}

// titleReader reads the custom-title.json in a session's directory.
type titleReader struct{ sessionID, title string }

// Read implements [format.Reader].
func (r *titleReader) Read(record format.Record) error {
	r.title = format.ReadLine(record.Get("customTitle"))
	return nil
}
