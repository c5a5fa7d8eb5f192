package claude

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// journal reads a workflow's journal.jsonl, which contains neither timestamps nor the workflow id.
type journal struct {
	// workflowID comes from the directory name. It is "" if the file has been moved.
	workflowID  string
	recordCount int
	// entries is in file order.
	entries   []*journalEntry
	byAgentID map[string]*journalEntry
	byCallKey map[hashKey]*journalEntry
}

// journalEntry combines the journal's records for one agent.
type journalEntry struct {
	agentID, label, phase string
	status                run.Status
	// retry is the agent that repeated this agent's call when the workflow was resumed.
	retry *journalEntry
}

func newJournal(filePath string) *journal {
	return &journal{
		workflowID: parseWorkflowID(filePath),
		byAgentID:  map[string]*journalEntry{},
		byCallKey:  map[hashKey]*journalEntry{},
	}
}

func isJournalRecord(record jsonl.Value) bool {
	switch string(record.Get("type").Bytes()) {
	case "launched":
		return record.Get("inputSha256").Exists()
	case "started", "result", "failed":
		return record.Get("key").Exists() && record.Get("agentId").Exists()
	}
	return false
}

// Read implements [format.Reader].
func (j *journal) Read(record format.Record) error {
	j.recordCount++
	var status run.Status
	switch string(record.Get("type").Bytes()) {
	case "launched":
		return nil
	case "started":
		status = run.Running
	case "result":
		status = run.Complete
	case "failed":
		status = run.Failed
	default:
		return format.UnknownTypeError(format.ReadLine(record.Get("type")))
	}
	agentID := format.ReadLine(record.Get("agentId"))
	entry := j.byAgentID[agentID]
	if entry == nil {
		entry = j.addEntry(agentID, hashText(record.Get("key")))
	}
	entry.status = status
	entry.label = cmp.Or(format.ReadLine(record.Get("label")), entry.label)
	entry.phase = cmp.Or(format.ReadLine(record.Get("phase")), entry.phase)
	return nil
}

func (j *journal) addEntry(agentID string, callKey hashKey) *journalEntry {
	entry := &journalEntry{agentID: agentID}
	j.entries = append(j.entries, entry)
	j.byAgentID[agentID] = entry
	if previousAttempt := j.byCallKey[callKey]; previousAttempt != nil && callKey != 0 {
		previousAttempt.retry = entry
	}
	j.byCallKey[callKey] = entry
	return entry
}
