package timing

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// maxClockSkew is how long after its parent has received its result a child may write its last record.
const maxClockSkew = time.Second

// Step is an interval in which one agent is on the critical path.
type Step struct {
	Interval
	Agent *run.Agent
}

// FindCriticalPath returns the sequence of work that determined the run's duration, in chronological order.
// It traces backward from the end: wherever an agent waited for others, the path enters the one that
// ended last. It returns nil for an untimed run or a run with one agent.
func FindCriticalPath(r *run.Run, lanes []Lane) []Step {
	if r.Untimed || len(r.Agents) < 2 {
		return nil
	}
	tracer := pathTracer{run: r, lanes: lanes, cursor: r.End, candidatesByParent: map[*run.Agent][]Step{}}
	tracer.traceChildren(nil, r.Start)
	slices.Reverse(tracer.steps)
	return tracer.steps
}

// pathTracer builds the critical path in reverse order.
type pathTracer struct {
	run   *run.Run
	lanes []Lane
	// cursor never increases.
	cursor run.Time
	steps  []Step
	// candidatesByParent caches the results of listCandidates.
	candidatesByParent map[*run.Agent][]Step
}

// traceAgent moves the cursor back through busy, a busy interval of one agent.
func (t *pathTracer) traceAgent(busy Step) {
	t.cursor = min(t.cursor, busy.End)
	lane := &t.lanes[busy.Agent.Index]
	if t.cursor > lane.End {
		// Children may end after their parent.
		t.traceChildren(busy.Agent, lane.End)
		t.cursor = min(t.cursor, lane.End)
	}
	for t.cursor > busy.Start {
		segment := lane.Segments[lane.findSegmentAfter(t.cursor-1)]
		if segment.Category == Children {
			t.traceChildren(busy.Agent, segment.Start)
		}
		t.addStep(busy.Agent, max(segment.Start, busy.Start))
	}
}

// traceChildren moves the cursor back through the children of parent, which has been waiting since waitStart.
func (t *pathTracer) traceChildren(parent *run.Agent, waitStart run.Time) {
	for skew := maxClockSkew; t.cursor > waitStart; skew = 0 {
		busy, ok := t.findLastChild(parent, waitStart, skew)
		if !ok {
			return
		}
		for ok {
			t.traceAgent(busy)
			busy, ok = t.findLastInput(busy.Agent)
		}
	}
}

// findLastChild returns the busy interval of a child that ends last between waitStart and the cursor.
// If there is none, it accepts one that ends at most skew after the cursor.
func (t *pathTracer) findLastChild(parent *run.Agent, waitStart run.Time, skew time.Duration) (Step, bool) {
	candidates := t.listCandidates(parent)
	endedCount := sort.Search(len(candidates), func(i int) bool { return candidates[i].End > t.cursor })
	if endedCount > 0 && candidates[endedCount-1].End > waitStart {
		return candidates[endedCount-1], true
	}
	if endedCount < len(candidates) {
		if next := candidates[endedCount]; next.End.Sub(t.cursor) <= skew && next.Start < t.cursor {
			return next, true
		}
	}
	return Step{}, false
}

// findLastInput returns the lane interval of the agent in agent.InputAgentIDs that ends last before the cursor.
func (t *pathTracer) findLastInput(agent *run.Agent) (Step, bool) {
	var latest Step
	for _, id := range agent.InputAgentIDs {
		inputAgent := t.run.Agent(id)
		if inputAgent == nil {
			continue
		}
		if lane := t.lanes[inputAgent.Index]; lane.End <= t.cursor && lane.End > max(latest.End, lane.Start) {
			latest = Step{lane.Interval, inputAgent}
		}
	}
	return latest, latest.Agent != nil
}

// listCandidates returns the busy intervals of the children of parent, sorted by end time.
// If parent is nil, it returns the interval of each root's subtree.
func (t *pathTracer) listCandidates(parent *run.Agent) []Step {
	if candidates, ok := t.candidatesByParent[parent]; ok {
		return candidates
	}
	var candidates []Step
	if parent == nil {
		for _, root := range t.run.Roots {
			candidates = append(candidates, Step{Interval{root.Start, t.findSubtreeEnd(root)}, root})
		}
	} else {
		for _, child := range parent.Children {
			for _, interval := range t.lanes[child.Index].appendBusyIntervals(nil) {
				candidates = append(candidates, Step{interval, child})
			}
		}
	}
	candidates = slices.DeleteFunc(candidates, func(step Step) bool { return step.End <= step.Start })
	slices.SortStableFunc(candidates, func(a, b Step) int {
		return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(b.Start, a.Start))
	})
	t.candidatesByParent[parent] = candidates
	return candidates
}

func (t *pathTracer) findSubtreeEnd(agent *run.Agent) run.Time {
	end := t.lanes[agent.Index].End
	for _, child := range agent.Children {
		end = max(end, t.findSubtreeEnd(child))
	}
	return end
}

// addStep attributes the time from start to the cursor to agent, and moves the cursor to start.
func (t *pathTracer) addStep(agent *run.Agent, start run.Time) {
	if start >= t.cursor {
		return
	}
	lastIndex := len(t.steps) - 1
	isContiguous := lastIndex >= 0 && t.steps[lastIndex].Agent == agent && t.steps[lastIndex].Start == t.cursor
	if isContiguous {
		t.steps[lastIndex].Start = start
	} else {
		t.steps = append(t.steps, Step{Interval{start, t.cursor}, agent})
	}
	t.cursor = start
}
