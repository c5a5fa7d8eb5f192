package timing

import (
	"slices"
	"sort"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
)

// minIdleLength is the shortest gap that counts as idle time.
const minIdleLength = 30 * time.Second

// Activity divides a run's wall time into active and idle time. A run is idle when,
// for at least minIdleLength, no agent waits for its model or runs a tool.
type Activity struct {
	// Idle lists the idle intervals in order.
	Idle []Interval

	run *run.Run
	// idlePrefixSums[i] is the total length of Idle[:i].
	idlePrefixSums []time.Duration
}

// NewActivity returns the activity of r, whose lanes are those of [BuildLanes].
func NewActivity(r *run.Run, lanes []Lane) *Activity {
	active := []Interval{{r.Start, r.Start}, {r.End, r.End}}
	for i, agent := range r.Agents {
		// Waiting on children whose time is not known is the only record of their work.
		hasUnknownChildren := r.MissingAgentCount > 0 || len(agent.Children) == 0 ||
			slices.ContainsFunc(agent.Children, func(child *run.Agent) bool { return child.Untimed })
		active = lanes[i].appendIntervals(active, [CategoryCount]bool{Model: true, Tools: true, Children: hasUnknownChildren})
	}
	active = mergeIntervals(active)
	activity := &Activity{run: r, idlePrefixSums: []time.Duration{0}}
	var total time.Duration
	for i := 1; i < len(active); i++ {
		idle := Interval{active[i-1].End, active[i].Start}
		if idle.Length() < minIdleLength {
			continue
		}
		total += idle.Length()
		activity.Idle = append(activity.Idle, idle)
		activity.idlePrefixSums = append(activity.idlePrefixSums, total)
	}
	return activity
}

// ActiveUntil returns the active time from the start of the run to t. After the last record,
// a live run is active for as long as it is running.
func (a *Activity) ActiveUntil(t run.Time) time.Duration {
	if t > a.run.End && a.run.FinalTotals().Status != run.Running {
		t = a.run.End
	}
	idleCount := sort.Search(len(a.Idle), func(i int) bool { return a.Idle[i].Start >= t })
	idle := a.idlePrefixSums[idleCount]
	if idleCount > 0 && a.Idle[idleCount-1].End > t {
		idle -= a.Idle[idleCount-1].End.Sub(t)
	}
	return t.Sub(a.run.Start) - idle
}

// ComputeActiveTime returns the active time of the whole run r.
func ComputeActiveTime(r *run.Run) time.Duration {
	return NewActivity(r, BuildLanes(r)).ActiveUntil(r.End)
}

// FormatRunDuration formats the wall time of r with its active time, or returns "" for an untimed run.
func FormatRunDuration(r *run.Run) string {
	if r.Untimed {
		return ""
	}
	return runfmt.WallAndActiveTime(r.Duration(), ComputeActiveTime(r))
}
