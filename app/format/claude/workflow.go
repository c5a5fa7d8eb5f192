package claude

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// workflow is one run of a script within a session.
type workflow struct {
	id string
	// launch is the latest call that started or resumed the workflow, and launcher is the agent that made it.
	launch   *task
	launcher *agent
	agents   []*agent
	journal  *journal
	state    *workflowState
}

// workflowSet holds a session's workflows in insertion order.
type workflowSet struct {
	ordered []*workflow
	byID    map[string]*workflow
	// launches is sorted by start time.
	launches []*task
}

func (w *workflowSet) findOrCreate(id string) *workflow {
	found := w.byID[id]
	if found == nil {
		found = &workflow{id: id}
		w.byID[id] = found
		w.ordered = append(w.ordered, found)
	}
	return found
}

// findLastLaunch returns the last launch at or before timestamp, or nil.
func (w *workflowSet) findLastLaunch(timestamp run.Time) *task {
	nextIndex, _ := slices.BinarySearchFunc(w.launches, timestamp+1, func(launch *task, target run.Time) int {
		return cmp.Compare(launch.startTime, target)
	})
	if nextIndex == 0 {
		return nil
	}
	return w.launches[nextIndex-1]
}

func (s *session) linkWorkflows(index *workflowIndex) {
	workflows := s.collectLaunches()
	s.assignWorkflowAgents(workflows, index)
	for _, current := range workflows.ordered {
		current.state = index.findState(current)
		end := s.findWorkflowStatus(current)
		if end.Status.HasEnded() {
			if s.workflowResults == nil {
				s.workflowResults = map[string]run.StatusChange{}
			}
			s.workflowResults[current.id] = end
		}
		for _, member := range current.agents {
			member.externalStatus = s.findWorkflowAgentStatus(member, index, end)
		}
		owner := current.launcher
		if owner == nil {
			owner = current.agents[0]
		}
		built := s.buildWorkflow(current, index, end)
		owner.Workflows = append(owner.Workflows, built)
		if s.root == nil {
			owner.Title = built.Description
		}
	}
}

// collectLaunches returns the workflows that the session's agents launched.
func (s *session) collectLaunches() *workflowSet {
	workflows := &workflowSet{byID: map[string]*workflow{}}
	for _, launcher := range s.agents {
		for _, launch := range launcher.tasks {
			if launch.workflowID == "" {
				continue
			}
			launched := workflows.findOrCreate(launch.workflowID)
			launched.launch = launch
			launched.launcher = launcher
			workflows.launches = append(workflows.launches, launch)
		}
	}
	slices.SortStableFunc(workflows.launches, func(a, b *task) int { return cmp.Compare(a.startTime, b.startTime) })
	return workflows
}

// assignWorkflowAgents adds each workflow agent of the session to its workflow, and sets every agent's WorkflowID.
func (s *session) assignWorkflowAgents(workflows *workflowSet, index *workflowIndex) {
	idsByJournal := map[*journal]string{}
	for _, member := range s.agents {
		memberJournal := index.journalsByAgentID[member.ID]
		workflowID := cmp.Or(index.workflowIDsByAgentID[member.ID], member.WorkflowID, idsByJournal[memberJournal])
		member.WorkflowID = ""
		if member.isRoot() || member.spawnTask != nil {
			continue
		}
		if workflowID == "" {
			workflowID = s.inferWorkflowID(member, memberJournal, workflows)
		}
		if workflowID == "" {
			continue
		}
		member.WorkflowID = workflowID
		member.Internal = false
		owner := workflows.findOrCreate(workflowID)
		owner.agents = append(owner.agents, member)
		owner.journal = cmp.Or(owner.journal, memberJournal)
		if memberJournal != nil {
			idsByJournal[memberJournal] = workflowID
		}
	}
}

// inferWorkflowID returns the workflow id for an agent whose file is not in a workflow directory,
// or "" if it is not a workflow agent. memberJournal is the journal that lists member, or nil.
func (s *session) inferWorkflowID(member *agent, memberJournal *journal, workflows *workflowSet) string {
	isWorkflowAgent := memberJournal != nil || member.hasWorkflowPrompt || member.metadata.isInWorkflow
	hasOtherOrigin := member.Internal || member.metadata != agentMetadata{}
	if hasOtherOrigin && !isWorkflowAgent {
		return ""
	}
	switch launch := workflows.findLastLaunch(member.firstTime); {
	case launch != nil:
		return launch.workflowID
	case memberJournal != nil:
		return workflowIDPrefix + memberJournal.entries[0].agentID
	case isWorkflowAgent:
		return workflowIDPrefix + s.id
	}
	return ""
}

// findWorkflowStatus returns the final status of the latest launch of target, or [run.Running].
func (s *session) findWorkflowStatus(target *workflow) run.StatusChange {
	var lastActivity run.Time
	for _, member := range target.agents {
		lastActivity = max(lastActivity, member.lastEvent().Time)
	}
	launch := target.launch
	if state := target.state; state != nil && state.end.Status != "" && state.end.Status.HasEnded() {
		// Agents may write a last record while they are being stopped. Later activity means that the workflow was resumed.
		const gracePeriodMillis = 2000
		isLatestLaunch := lastActivity <= state.end.Time+gracePeriodMillis
		if launch != nil {
			isLatestLaunch = launch.id == state.taskID
		}
		if isLatestLaunch {
			return state.end
		}
	}
	if launch != nil {
		if results := s.taskResults[launch.id]; len(results) > 0 {
			return results[len(results)-1]
		}
		lastActivity = max(lastActivity, launch.startTime)
	}
	return cmp.Or(s.findExitStatus(lastActivity), run.StatusChange{Status: run.Running})
}

// findWorkflowAgentStatus returns the status of member according to its workflow's journal and state.
func (s *session) findWorkflowAgentStatus(
	member *agent, index *workflowIndex, workflowEnd run.StatusChange,
) run.StatusChange {
	entry := index.findJournalEntry(member.ID)
	row := index.rowsByAgentID[member.ID]
	switch {
	case entry.status == run.Complete:
		return run.StatusChange{Status: run.Complete}
	case row != nil && row.end.Status.HasEnded() && workflowEnd.Status.HasEnded():
		return run.StatusChange{Status: row.end.Status, Reason: row.end.Reason}
	case entry.status == run.Failed:
		return run.StatusChange{Status: run.Failed, Reason: "the workflow's journal records a failure"}
	case s.isReplacedByRetry(member, entry.retry):
		return run.StatusChange{Status: run.Interrupted, Reason: "started again as another agent"}
	case workflowEnd.Status.HasEnded():
		return run.StatusChange{Time: workflowEnd.Time, Status: run.Interrupted, Reason: "the workflow ended first"}
	}
	return run.StatusChange{Status: entry.status}
}

// isReplacedByRetry reports whether retry exists and is not known to have run concurrently with member.
func (s *session) isReplacedByRetry(member *agent, retry *journalEntry) bool {
	if retry == nil {
		return false
	}
	retryAgent := s.agentsByID[retry.agentID]
	return retryAgent == nil || retryAgent.firstTime >= member.latestTime
}

// buildWorkflow labels the agents of source and returns its description for the run.
func (s *session) buildWorkflow(source *workflow, index *workflowIndex, end run.StatusChange) run.Workflow {
	launch := cmp.Or(source.launch, &task{})
	state := cmp.Or(source.state, &workflowState{})
	workflowScript := index.findScript(source)
	phases := newPhaseSet(workflowScript.Phases)
	phases.add(state.phases...)
	hasRunningAgent := false
	for _, member := range source.agents {
		index.assignLabel(member, workflowScript)
		phases.add(run.Phase{Title: member.Phase})
		mayBeRunning := member.externalStatus.Status == "" || member.externalStatus.Status == run.Running
		hasRunningAgent = hasRunningAgent || mayBeRunning && !member.Status().HasEnded()
	}
	built := run.Workflow{
		ID:                source.id,
		Name:              cmp.Or(state.name, launch.name, workflowScript.Name, source.id),
		Description:       cmp.Or(state.summary, launch.label, workflowScript.Description),
		Status:            end.Status,
		Phases:            phases.ordered,
		MissingAgentCount: s.countMissingAgents(source, end),
	}
	if end.Status == run.Failed {
		built.Error = end.Reason
	}
	if source.launch == nil && source.state == nil && !hasRunningAgent {
		built.Status = run.Complete
	}
	return built
}

// countMissingAgents counts the agents of source that ran but whose logs are not loaded.
func (s *session) countMissingAgents(source *workflow, end run.StatusChange) int {
	if source.launch != nil && source.state == nil && source.journal == nil {
		if source.launch.agentCount == 0 && len(source.agents) == 0 && end.Status != run.Failed {
			return 1
		}
		return max(0, source.launch.agentCount-len(source.agents))
	}
	missingIDs := map[string]bool{}
	if source.journal != nil {
		for _, entry := range source.journal.entries {
			// An agent that was stopped while queued has only a start record and no files.
			if s.agentsByID[entry.agentID] == nil && entry.status.HasEnded() {
				missingIDs[entry.agentID] = true
			}
		}
	}
	if source.state != nil {
		for _, row := range source.state.rows {
			if s.agentsByID[row.agentID] == nil {
				missingIDs[row.agentID] = true
			}
		}
	}
	return len(missingIDs)
}
