package run

import (
	"cmp"
	"slices"
)

// Stage is one phase of a workflow with the agents that ran in it.
type Stage struct {
	Workflow *Workflow
	// Phase has an empty title for the agents of a workflow that belong to no phase.
	Phase
	Agents []*Agent
}

// Name returns the title of the stage's phase, or else the name of its workflow.
func (s Stage) Name() string { return cmp.Or(s.Title, s.Workflow.Name, "Workflow") }

// GroupChildren partitions the children of parent, or the run's roots if parent is nil, into the stages
// of each workflow and the agents that belong to no workflow. Stages that have not started are included.
func (r *Run) GroupChildren(parent *Agent) (workflows [][]Stage, others []*Agent) {
	children := r.Roots
	if parent != nil {
		children = parent.Children
		for _, launched := range parent.Workflows {
			if parent.WorkflowID != launched.ID {
				workflows, _ = r.ensureStages(workflows, launched.ID)
			}
		}
	}
	for _, child := range children {
		if child.WorkflowID == "" {
			others = append(others, child)
			continue
		}
		var workflowIndex int
		workflows, workflowIndex = r.ensureStages(workflows, child.WorkflowID)
		workflows[workflowIndex] = addToStage(workflows[workflowIndex], child)
	}
	for i, stages := range workflows {
		isDefaultStageUnused := len(stages) > 1 && len(stages[0].Agents) == 0
		if isDefaultStageUnused {
			workflows[i] = stages[1:]
		}
	}
	return workflows, others
}

// ensureStages returns workflows and the index of the stages of workflowID in it. If they are absent,
// it appends them: a default stage for agents without a phase, then one stage per phase.
func (r *Run) ensureStages(workflows [][]Stage, workflowID string) ([][]Stage, int) {
	hasID := func(stages []Stage) bool { return stages[0].Workflow.ID == workflowID }
	if i := slices.IndexFunc(workflows, hasID); i >= 0 {
		return workflows, i
	}
	workflow := cmp.Or(r.findWorkflow(workflowID), &Workflow{ID: workflowID})
	stages := []Stage{{Workflow: workflow}}
	for _, phase := range workflow.Phases {
		stages = append(stages, Stage{Workflow: workflow, Phase: phase})
	}
	return append(workflows, stages), len(workflows)
}

func (r *Run) findWorkflow(id string) *Workflow {
	for i := range r.Workflows {
		if r.Workflows[i].ID == id {
			return &r.Workflows[i]
		}
	}
	return nil
}

// addToStage adds agent to the stage of its phase, which is appended if the workflow does not declare it.
func addToStage(stages []Stage, agent *Agent) []Stage {
	stageIndex := slices.IndexFunc(stages, func(stage Stage) bool { return stage.Title == agent.Phase })
	if stageIndex < 0 {
		stageIndex = len(stages)
		stages = append(stages, Stage{Workflow: stages[0].Workflow, Phase: Phase{Title: agent.Phase}})
	}
	stages[stageIndex].Agents = append(stages[stageIndex].Agents, agent)
	return stages
}

// Progress counts the agents of a group by status.
type Progress struct {
	StartedCount, ActiveCount, CompleteCount, FailedCount int
	// IsUnloaded is set for an empty group in a run that lacks the logs of some agents.
	IsUnloaded bool
}

// Progress counts agents by their status at the snapshot's time.
func (s Snapshot) Progress(agents []*Agent) Progress {
	progress := Progress{IsUnloaded: len(agents) == 0 && s.Run.MissingAgentCount > 0}
	for _, agent := range agents {
		state := s.State(agent)
		if !state.Started {
			continue
		}
		progress.StartedCount++
		switch state.Status {
		case Running, Waiting:
			progress.ActiveCount++
		case Complete:
			progress.CompleteCount++
		case Failed:
			progress.FailedCount++
		}
	}
	return progress
}

// Status returns the aggregate status of a started group. Once no agent is working, any failed agent fails the group.
func (p Progress) Status() Status {
	switch {
	case p.ActiveCount > 0:
		return Running
	case p.FailedCount > 0:
		return Failed
	case p.CompleteCount < p.StartedCount:
		return Interrupted
	}
	return Complete
}
