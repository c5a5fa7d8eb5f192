// Package timing attributes a run's time: it divides each agent's time into categories,
// and finds the critical path that determined the run's duration.
//
// Logs record calls and results but not the time between them, so that time is inferred. A running
// agent without an open call is waiting for its model, unless it has already answered or the gap
// is longer than any model request.
package timing

import (
	"slices"
	"sort"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Category is the category of a period of an agent's time.
type Category uint8

// The time categories.
const (
	Model Category = iota
	Tools
	// Children is time spent waiting for other agents.
	Children
	// User is time spent waiting for the user's answer, permission or next prompt.
	User
	// Idle is all other time, such as a sub-agent between tasks or an unexplained gap in the log.
	Idle
	// CategoryCount is the number of categories.
	CategoryCount
)

func (p Category) String() string {
	return [CategoryCount]string{"Model", "Tools", "Waiting on agents", "Waiting on a person", "Idle"}[p]
}

// Breakdown holds one duration per category.
type Breakdown [CategoryCount]time.Duration

// Total returns the sum of all categories.
func (s Breakdown) Total() time.Duration {
	var total time.Duration
	for _, duration := range s {
		total += duration
	}
	return total
}

// Plus returns the sum of s and other in each category.
func (s Breakdown) Plus(other Breakdown) Breakdown {
	for category, duration := range other {
		s[category] += duration
	}
	return s
}

// Segment is an interval of one category.
type Segment struct {
	Interval
	Category Category
}

// Lane is the categorized time of one agent. The lane of an untimed agent is empty.
type Lane struct {
	Interval
	// Segments are contiguous from Start to End, and none is empty.
	Segments []Segment
	// Calls are sorted by start time. Parallel calls overlap.
	Calls []Call

	waits []waitInterval
}

// waitInterval is a segment of category [Idle] or [User].
type waitInterval struct {
	Interval
	// earlierTotal is the total length of the lane's earlier waits.
	earlierTotal time.Duration
}

// BuildLanes returns one lane per agent, in the order of r.Agents.
func BuildLanes(r *run.Run) []Lane {
	lanes := make([]Lane, len(r.Agents))
	for i, agent := range slices.Backward(r.Agents) {
		lanes[i].Interval = Interval{agent.Start, agent.Start}
		if agent.Untimed {
			continue
		}
		var childIntervals []Interval
		for _, child := range agent.Children {
			childIntervals = lanes[child.Index].appendBusyIntervals(childIntervals)
		}
		lanes[i] = buildLane(r, agent, mergeIntervals(childIntervals))
	}
	return lanes
}

// SumBetween returns the lane's time per category from start to end.
func (l *Lane) SumBetween(start, end run.Time) Breakdown {
	var breakdown Breakdown
	for _, segment := range l.Segments[l.findSegmentAfter(start):] {
		if segment.Start >= end {
			break
		}
		breakdown[segment.Category] += min(segment.End, end).Sub(max(segment.Start, start))
	}
	return breakdown
}

// CallDuration returns the duration of call up to t. It excludes idle time and waits for the user,
// unless event is itself a question to the user.
func (l *Lane) CallDuration(event *run.Event, call Call, t run.Time) time.Duration {
	end := max(min(call.End, t), call.Start)
	duration := end.Sub(call.Start)
	if event.Action != run.ActionAsk && len(l.waits) > 0 {
		duration -= l.SumWaitsUntil(end) - l.SumWaitsUntil(call.Start)
	}
	return duration
}

// SumWaitsUntil returns the time up to t that the agent was idle or waiting for the user.
func (l *Lane) SumWaitsUntil(t run.Time) time.Duration {
	waitCount := sort.Search(len(l.waits), func(i int) bool { return l.waits[i].Start >= t })
	if waitCount == 0 {
		return 0
	}
	lastWait := l.waits[waitCount-1]
	return lastWait.earlierTotal + min(lastWait.End, t).Sub(lastWait.Start)
}

// findSegmentAfter returns the index of the first segment that ends after t, or len(l.Segments).
func (l *Lane) findSegmentAfter(t run.Time) int {
	return sort.Search(len(l.Segments), func(i int) bool { return l.Segments[i].End > t })
}

// appendBusyIntervals appends the maximal intervals in which the lane's agent is not idle.
func (l *Lane) appendBusyIntervals(intervals []Interval) []Interval {
	return l.appendIntervals(intervals, [CategoryCount]bool{Model: true, Tools: true, Children: true, User: true})
}

// appendIntervals appends the maximal intervals whose segments all have a category for which isIncluded is set.
func (l *Lane) appendIntervals(intervals []Interval, isIncluded [CategoryCount]bool) []Interval {
	isPreviousIncluded := false
	for _, segment := range l.Segments {
		switch {
		case !isIncluded[segment.Category]:
		case isPreviousIncluded:
			intervals[len(intervals)-1].End = segment.End
		default:
			intervals = append(intervals, segment.Interval)
		}
		isPreviousIncluded = isIncluded[segment.Category]
	}
	return intervals
}
