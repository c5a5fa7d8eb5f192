package follow

import (
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// GracePeriod is how long an ended agent or workflow stays selected, so that the user can read its result.
const GracePeriod = 3 * time.Second

// Follower selects the oldest working agent as a run progresses. The zero value is active.
type Follower struct {
	isSuspended bool
	selectedID  string
	// skipsGracePeriod is set from [Follower.Resume] until the next agent is selected.
	skipsGracePeriod bool
	// graceStart is the wall-clock time at which the selected agent was first observed to have ended, or 0.
	graceStart run.Time
	// graceAgentCount is the number of agents that had started at graceStart.
	graceAgentCount int
}

// Suspend stops automatic selection.
func (f *Follower) Suspend() { f.isSuspended = true }

// Resume restarts automatic selection without a grace period. While no agent is working, the agent
// with selectedID stays selected. If there is no such agent, the newest one is selected.
func (f *Follower) Resume(selectedID string) {
	*f = Follower{selectedID: selectedID, skipsGracePeriod: true}
}

// IsSuspended reports whether automatic selection is stopped.
func (f *Follower) IsSuspended() bool { return f.isSuspended }

// NextAgent returns the agent to select at playhead and the wall-clock time now, or nil while suspended.
func (f *Follower) NextAgent(r *run.Run, playhead, now run.Time) *run.Agent {
	if f.isSuspended {
		return nil
	}
	working := ListWorkingAgents(r, playhead)
	// The root agent has the lowest priority, because it mostly waits for the others.
	if len(working) > 1 && working[0].ID == r.ID {
		working = working[1:]
	}
	selected := r.Agent(f.selectedID)
	hasSelectedEnded := selected != nil && selected.Start <= playhead && selected.StateAt(playhead).Status.HasEnded()
	if hasSelectedEnded {
		agentCount := r.TotalsAt(playhead).AgentCount
		if f.graceStart == 0 {
			f.graceStart = now
			f.graceAgentCount = agentCount
		}
		isInGracePeriod := !f.skipsGracePeriod && now.Sub(f.graceStart) < GracePeriod && agentCount == f.graceAgentCount
		if len(working) == 0 || isInGracePeriod {
			return selected
		}
	}
	next := findNewestAgent(r, playhead)
	if len(working) > 0 {
		next = working[0]
	}
	*f = Follower{selectedID: next.ID}
	return next
}
