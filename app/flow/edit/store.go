package edit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

// Settings is a persistent key-value store. The value of a missing key is "".
type Settings interface {
	Setting(key string) string
	SetSetting(key, value string) error
}

// WorkflowStore stores workflows by ID. It caches nothing, because other tabs write to the same settings.
type WorkflowStore struct{ Settings }

// These keys and their formats are in users' browsers, so every later release must read them.
// A workflow ID follows each prefix.
const (
	// workflowIDsKey holds the space-separated workflow IDs, most recently used first.
	workflowIDsKey    = "builder.workflows"
	workflowKeyPrefix = "builder.workflow."
	lastRunKeyPrefix  = "builder.run."
	// runIDsKeyPrefix holds the space-separated IDs of a workflow's runs.
	runIDsKeyPrefix = "builder.runs."
)

// IDs returns the workflow IDs, most recently used first.
func (s WorkflowStore) IDs() []string { return strings.Fields(s.Setting(workflowIDsKey)) }

// Load returns the graph of workflowID.
func (s WorkflowStore) Load(workflowID string) (flow.Graph, error) {
	file, err := flow.Parse([]byte(s.Setting(workflowKeyPrefix + workflowID)))
	return file.Graph, err
}

// Save stores graph under workflowID, which must not contain spaces, and marks it as most recently used.
func (s WorkflowStore) Save(workflowID string, graph *flow.Graph) error {
	data, err := json.Marshal(graph)
	if err == nil {
		err = s.SetSetting(workflowKeyPrefix+workflowID, string(data))
	}
	if err == nil {
		err = s.setIDs(append([]string{workflowID}, s.listOtherIDs(workflowID)...))
	}
	if err != nil {
		return fmt.Errorf("the workflow cannot be saved in this browser, so export it: %w", err)
	}
	return nil
}

func (s WorkflowStore) listOtherIDs(excludedID string) []string {
	return slices.DeleteFunc(s.IDs(), func(id string) bool { return id == excludedID })
}

func (s WorkflowStore) setIDs(workflowIDs []string) error {
	return s.SetSetting(workflowIDsKey, strings.Join(workflowIDs, " "))
}

// Delete removes workflowID. Its runs remain in the history.
func (s WorkflowStore) Delete(workflowID string) error {
	return cmp.Or(
		s.SetSetting(workflowKeyPrefix+workflowID, ""),
		s.SetSetting(lastRunKeyPrefix+workflowID, ""),
		s.SetSetting(runIDsKeyPrefix+workflowID, ""),
		s.setIDs(s.listOtherIDs(workflowID)))
}

// FindEqual returns the ID of a stored workflow that equals graph except for the run input, or "".
func (s WorkflowStore) FindEqual(graph flow.Graph) string {
	graph = graph.WithInput("")
	for _, workflowID := range s.IDs() {
		if stored, err := s.Load(workflowID); err == nil && reflect.DeepEqual(stored.WithInput(""), graph) {
			return workflowID
		}
	}
	return ""
}

// LastRunID returns the ID of the run that was last displayed for workflowID, or "".
func (s WorkflowStore) LastRunID(workflowID string) string {
	return s.Setting(lastRunKeyPrefix + workflowID)
}

// SetLastRunID stores runID as the run that is displayed for workflowID.
func (s WorkflowStore) SetLastRunID(workflowID, runID string) error {
	return s.SetSetting(lastRunKeyPrefix+workflowID, runID)
}
