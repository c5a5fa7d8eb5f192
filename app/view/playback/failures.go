package playback

import (
	"cmp"
	"slices"
	"sort"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Failure is a failed call or an error event.
type Failure struct {
	// Time is the time of the event's result.
	Time  run.Time
	Event run.EventID
}

// ListFailures returns the failures of r in chronological order.
func ListFailures(r *run.Run) []Failure {
	var failures []Failure
	for _, agent := range r.Agents {
		for i := range agent.Events {
			if agent.Events[i].HasFailed() {
				failures = append(failures, Failure{agent.ResultTime(i), agent.EventID(i)})
			}
		}
	}
	slices.SortStableFunc(failures, func(a, b Failure) int { return cmp.Compare(a.Time, b.Time) })
	return failures
}

// FindAdjacentFailure returns the failure after (direction 1) or before (direction -1) playhead, and wraps
// around at both ends. selected determines the current position among failures with the same timestamp.
func FindAdjacentFailure(failures []Failure, playhead run.Time, selected run.EventID, direction int) Failure {
	index := slices.Index(failures, Failure{playhead, selected})
	if index < 0 {
		index = sort.Search(len(failures), func(i int) bool { return failures[i].Time > playhead })
		if direction > 0 {
			index--
		}
	}
	return failures[(index+direction+len(failures))%len(failures)]
}
