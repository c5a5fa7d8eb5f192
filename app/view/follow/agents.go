// Package follow selects the run and the agents that a live view shows, and groups the relay's runs by project.
package follow

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// ListWorkingAgents returns the agents that have started and not ended at t, oldest first.
func ListWorkingAgents(r *run.Run, t run.Time) []*run.Agent {
	var working []*run.Agent
	for _, agent := range r.Agents {
		if state := agent.StateAt(t); state.Started && !state.Status.HasEnded() {
			working = append(working, agent)
		}
	}
	slices.SortFunc(working, compareOldestFirst)
	return working
}

// ListStartedAgents returns the agents that have started by t, newest first.
func ListStartedAgents(r *run.Run, t run.Time) []*run.Agent {
	started := slices.DeleteFunc(slices.Clone(r.Agents), func(agent *run.Agent) bool { return agent.Start > t })
	slices.SortFunc(started, compareNewestFirst)
	return started
}

// findNewestAgent returns the last agent that started by t, or the first root if there is none.
func findNewestAgent(r *run.Run, t run.Time) *run.Agent {
	newest := r.Roots[0]
	for _, agent := range r.Agents {
		if agent.Start <= t && compareOldestFirst(agent, newest) > 0 {
			newest = agent
		}
	}
	return newest
}

func compareOldestFirst(a, b *run.Agent) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Index, b.Index))
}

func compareNewestFirst(a, b *run.Agent) int { return compareOldestFirst(b, a) }
