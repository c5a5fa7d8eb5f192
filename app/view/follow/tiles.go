package follow

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// MaxTiles is the maximum number of transcripts that are shown side by side.
const MaxTiles = 6

// SelectTileAgents returns at most tileCount agents to show at t, newest first: the working agents, or the
// newest agent if none is working. The result always includes selected, unless it is nil.
func SelectTileAgents(r *run.Run, t run.Time, selected *run.Agent, tileCount int) []*run.Agent {
	agents := ListWorkingAgents(r, t)
	if len(agents) == 0 {
		agents = append(agents, findNewestAgent(r, t))
	}
	agents = agents[max(len(agents)-tileCount, 0):]
	if selected != nil && !slices.Contains(agents, selected) {
		agents = append(agents[max(len(agents)+1-tileCount, 0):], selected)
	}
	slices.SortFunc(agents, compareNewestFirst)
	return agents
}

// CountHiddenAgents returns the number of agents that are working at t and are not among tileAgents.
func CountHiddenAgents(r *run.Run, t run.Time, tileAgents []*run.Agent) int {
	hasTile := func(agent *run.Agent) bool { return slices.Contains(tileAgents, agent) }
	return len(slices.DeleteFunc(ListWorkingAgents(r, t), hasTile))
}

// FindAdjacentAgent returns the agent after (direction 1) or before (-1) selected in tile order at t, or nil.
func FindAdjacentAgent(r *run.Run, t run.Time, selected *run.Agent, direction int, wrapsAround bool) *run.Agent {
	agents := ListStartedAgents(r, t)
	index := slices.Index(agents, selected) + direction
	if wrapsAround && len(agents) > 0 {
		index = (index + 2*len(agents)) % len(agents)
	}
	if index < 0 || index >= len(agents) {
		return nil
	}
	return agents[index]
}

// FindCurrentStages returns the stages of the workflow with selectedWorkflowID, or else of the last one
// that started by t. The result is nil if there is none.
func FindCurrentStages(r *run.Run, t run.Time, selectedWorkflowID string) []run.Stage {
	if len(r.Workflows) == 0 {
		return nil
	}
	var latestStages []run.Stage
	// The nil parent has the top-level workflows.
	for _, parent := range slices.Concat([]*run.Agent{nil}, r.Agents) {
		workflows, _ := r.GroupChildren(parent)
		for _, stages := range workflows {
			if stages[0].Workflow.ID == selectedWorkflowID {
				return stages
			}
			startTime := r.WorkflowStart(stages)
			isLatest := latestStages == nil || startTime >= r.WorkflowStart(latestStages)
			if startTime <= t && isLatest {
				latestStages = stages
			}
		}
	}
	return latestStages
}
