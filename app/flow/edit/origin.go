package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

// AddRun records that runID was started from the workflow workflowID, and makes it that workflow's last run.
func (s WorkflowStore) AddRun(workflowID, runID string) error {
	key := runIDsKeyPrefix + workflowID
	if err := s.SetSetting(key, strings.TrimSpace(s.Setting(key)+" "+runID)); err != nil {
		return fmt.Errorf("the ID of run %s cannot be saved in this browser: %w", runID, err)
	}
	return s.SetLastRunID(workflowID, runID)
}

// FindOrigin returns the ID and the current graph of the stored workflow that record was started from.
// If there is none, it returns the result of [WorkflowStore.FindSnapshot].
func (s WorkflowStore) FindOrigin(record *flow.Record) (workflowID string, graph flow.Graph) {
	hasStartedRun := func(id string) bool {
		return slices.Contains(strings.Fields(s.Setting(runIDsKeyPrefix+id)), record.RunID)
	}
	// Earlier releases stored only the last run of each workflow.
	hasLastRun := func(id string) bool { return s.LastRunID(id) == record.RunID }
	workflowIDs := s.IDs()
	for _, predicate := range []func(string) bool{hasStartedRun, hasLastRun} {
		if index := slices.IndexFunc(workflowIDs, predicate); index >= 0 {
			if graph, err := s.Load(workflowIDs[index]); err == nil {
				return workflowIDs[index], graph
			}
		}
	}
	return s.FindSnapshot(record)
}

// FindSnapshot returns the stored workflow that equals the graph of record, except for its input.
// If there is none, workflowID is "" and graph is that of record, renamed if another workflow has its name.
func (s WorkflowStore) FindSnapshot(record *flow.Record) (workflowID string, graph flow.Graph) {
	graph = *NewEditor(record.Workflow).Graph() // The editor lays out a graph without positions before it is stored.
	workflowID = s.FindEqual(graph)
	if workflowID == "" && s.containsName(graph.Name) {
		graph.Name = strings.TrimSpace(graph.Name + " (run " + record.RunID + ")")
		workflowID = s.FindEqual(graph)
	}
	if stored, err := s.Load(workflowID); err == nil {
		return workflowID, stored
	}
	return "", graph
}

func (s WorkflowStore) containsName(name string) bool {
	return slices.ContainsFunc(s.IDs(), func(id string) bool {
		graph, err := s.Load(id)
		return err == nil && graph.Name == name
	})
}
