package run

// TreeRow is one row of a run's agent tree: an agent or, if Agent is nil, the heading of a stage.
type TreeRow struct {
	Agent *Agent
	Stage Stage
	Depth int
	// StartTime is the time from which the row is visible.
	StartTime Time
}

// Tree returns the rows of the agent tree, with workflow agents grouped by stage.
func (r *Run) Tree() []TreeRow { return r.appendTree(nil, nil, 0) }

func (r *Run) appendTree(rows []TreeRow, parent *Agent, depth int) []TreeRow {
	addAgents := func(agents []*Agent, depth int) {
		for _, agent := range agents {
			rows = append(rows, TreeRow{Agent: agent, Depth: depth, StartTime: agent.Start})
			rows = r.appendTree(rows, agent, depth+1)
		}
	}
	workflows, others := r.GroupChildren(parent)
	addAgents(others, depth)
	for _, stages := range workflows {
		for _, stage := range stages {
			rows = append(rows, TreeRow{Stage: stage, Depth: max(depth-1, 0), StartTime: r.WorkflowStart(stages)})
			addAgents(stage.Agents, max(depth, 1))
		}
	}
	return rows
}

// WorkflowStart returns the start of the first agent in stages, or the end of the run if there is none.
func (r *Run) WorkflowStart(stages []Stage) Time {
	start := r.End
	for _, stage := range stages {
		if len(stage.Agents) > 0 {
			start = min(start, stage.Agents[0].Start)
		}
	}
	return start
}
