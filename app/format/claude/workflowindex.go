package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// workflowIndex indexes the journals, states and scripts of all workflows.
type workflowIndex struct {
	journalsByAgentID    map[string]*journal
	rowsByAgentID        map[string]*progressRow
	workflowIDsByAgentID map[string]string
	// statesByWorkflowID has one state per launch, sorted by end time.
	statesByWorkflowID map[string][]*workflowState
	scriptSources      map[string]string
	scriptCache        *scriptCache
}

func newWorkflowIndex(input *linkInput, cache *scriptCache) *workflowIndex {
	index := &workflowIndex{
		journalsByAgentID:    map[string]*journal{},
		rowsByAgentID:        map[string]*progressRow{},
		workflowIDsByAgentID: map[string]string{},
		statesByWorkflowID:   map[string][]*workflowState{},
		scriptSources:        input.scriptSources,
		scriptCache:          cache,
	}
	slices.SortStableFunc(input.states, func(a, b *workflowState) int { return compareByTime(a.end, b.end) })
	for _, state := range input.states {
		index.statesByWorkflowID[state.workflowID] = append(index.statesByWorkflowID[state.workflowID], state)
		for _, row := range state.rows {
			index.rowsByAgentID[row.agentID] = row
			index.workflowIDsByAgentID[row.agentID] = state.workflowID
		}
	}
	// Of two copies of a journal, the longer one is newer and takes precedence.
	slices.SortStableFunc(input.journals, func(a, b *journal) int { return cmp.Compare(a.recordCount, b.recordCount) })
	for _, current := range input.journals {
		workflowID := current.workflowID
		for _, entry := range current.entries {
			index.journalsByAgentID[entry.agentID] = current
			workflowID = cmp.Or(index.workflowIDsByAgentID[entry.agentID], workflowID)
		}
		for _, entry := range current.entries {
			index.workflowIDsByAgentID[entry.agentID] = workflowID
		}
	}
	return index
}

// findJournalEntry returns the journal entry of agentID, or the zero value.
func (w *workflowIndex) findJournalEntry(agentID string) journalEntry {
	if found := w.journalsByAgentID[agentID]; found != nil {
		return *found.byAgentID[agentID]
	}
	return journalEntry{}
}

// findState returns the state of the latest launch of target, or else its newest state, or nil.
func (w *workflowIndex) findState(target *workflow) *workflowState {
	var state *workflowState
	for _, state = range w.statesByWorkflowID[target.id] {
		if target.launch != nil && state.taskID == target.launch.id {
			break
		}
	}
	return state
}

// findScript returns the parsed script of target. The script is empty if its source is not available.
func (w *workflowIndex) findScript(target *workflow) *parsedScript {
	launch := cmp.Or(target.launch, &task{})
	state := cmp.Or(target.state, &workflowState{})
	source := cmp.Or(
		state.scriptSource,
		w.scriptSources[target.id],
		launch.scriptSource,
		w.scriptSources[getBaseName(launch.scriptPath)],
	)
	if launch.id != state.taskID {
		// state is from an earlier launch, and the script may have been edited since.
		source = cmp.Or(launch.scriptSource, source)
	}
	return w.scriptCache.parseScript(source)
}

// assignLabel sets the Label and Phase of a workflow agent and clears its default Role.
func (w *workflowIndex) assignLabel(target *agent, workflowScript *parsedScript) {
	if target.Role == defaultWorkflowRole {
		target.Role = ""
	}
	entry := w.findJournalEntry(target.ID)
	row := w.rowsByAgentID[target.ID]
	// A state file lists only the last attempt of each call.
	const maxRetryCount = 16
	retry := entry.retry
	for retryCount := 0; row == nil && retry != nil && retryCount < maxRetryCount; retryCount++ {
		row = w.rowsByAgentID[retry.agentID]
		retry = retry.retry
	}
	if row == nil {
		row = &progressRow{}
	}
	target.Label = cmp.Or(row.label, entry.label, target.metadata.label)
	target.Phase = cmp.Or(row.phase, entry.phase, target.metadata.phase)
	if target.Label == "" {
		call := workflowScript.findCall(target)
		target.Label = call.Label
		target.Phase = cmp.Or(target.Phase, call.Phase)
	}
	// Like the CLI, fall back to the start of the prompt.
	if target.Label == "" && len(target.Events) > 0 && target.Events[0].Kind == run.KindTask {
		const maxLabelLength = 60
		prompt := []rune(target.Events[0].Title)
		target.Label = strings.TrimSpace(string(prompt[:min(len(prompt), maxLabelLength)]))
	}
}
