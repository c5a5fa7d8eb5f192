package timing

import (
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// maxRequestDuration is the longest gap between events that is attributed to the model.
const maxRequestDuration = 20 * time.Minute

// laneBuilder scans an agent's events once and classifies each interval between them.
type laneBuilder struct {
	agent *run.Agent
	lane  Lane
	// cursor is the end of the time that has been classified.
	cursor run.Time
	// statusCount is the number of status changes up to cursor.
	statusCount int
	// callEnds holds, per category, the latest time until which a call of that category blocks the agent.
	callEnds [CategoryCount]run.Time
	// childIntervals are the remaining intervals in which any child is busy.
	childIntervals []Interval
}

func buildLane(r *run.Run, agent *run.Agent, childIntervals []Interval) Lane {
	b := laneBuilder{agent: agent, cursor: agent.Start, childIntervals: childIntervals}
	b.lane.Interval = Interval{agent.Start, findLaneEnd(r, agent, childIntervals)}
	b.lane.Segments = make([]Segment, 0, len(agent.Events)+1)
	b.lane.Calls = collectCalls(agent, b.lane.End)
	remainingCalls := b.lane.Calls
	for i := range agent.Events {
		b.classifyUntil(min(agent.EventTime(i), b.lane.End), i)
		if len(remainingCalls) > 0 && int(remainingCalls[0].EventIndex) == i {
			category := ClassifyCall(&agent.Events[i], remainingCalls[0])
			b.callEnds[category] = max(b.callEnds[category], remainingCalls[0].blockedUntil)
			remainingCalls = remainingCalls[1:]
		}
	}
	b.classifyUntil(b.lane.End, len(agent.Events))
	b.lane.waits = collectWaits(b.lane.Segments)
	return b.lane
}

func collectWaits(segments []Segment) []waitInterval {
	var waits []waitInterval
	var total time.Duration
	for _, segment := range segments {
		if segment.Category == User || segment.Category == Idle {
			waits = append(waits, waitInterval{segment.Interval, total})
			total += segment.Length()
		}
	}
	return waits
}

// findLaneEnd returns the time of the agent's final status or, if it has not ended, of its last known activity.
func findLaneEnd(r *run.Run, agent *run.Agent, childIntervals []Interval) run.Time {
	if agent.Status().HasEnded() {
		return agent.StatusTime(len(agent.Statuses) - 1)
	}
	end := agent.End
	if len(childIntervals) > 0 {
		end = max(end, childIntervals[len(childIntervals)-1].End)
	}
	if agent.Status() == run.Waiting || r.End.Sub(end) < maxRequestDuration {
		return r.End
	}
	return end
}

// classifyUntil adds the segments from the cursor to end, which precede the event at nextEventIndex.
func (b *laneBuilder) classifyUntil(end run.Time, nextEventIndex int) {
	statuses := b.agent.Statuses
	for b.cursor < end {
		for b.statusCount < len(statuses) && b.agent.StatusTime(b.statusCount) <= b.cursor {
			b.statusCount++
		}
		status := run.Running
		if b.statusCount > 0 {
			status = statuses[b.statusCount-1].Status
		}
		limit := end
		if b.statusCount < len(statuses) {
			limit = min(limit, b.agent.StatusTime(b.statusCount))
		}
		category, categoryEnd := b.classifyCursor(status, limit, nextEventIndex)
		b.appendSegment(category, min(categoryEnd, limit))
	}
}

// classifyCursor returns the category at the cursor and the later time until which it applies.
func (b *laneBuilder) classifyCursor(status run.Status, limit run.Time, nextEventIndex int) (Category, run.Time) {
	if status == run.Waiting {
		return User, limit
	}
	for _, category := range [...]Category{User, Tools, Children, Idle} {
		if b.cursor < b.callEnds[category] {
			return category, b.callEnds[category]
		}
	}
	for len(b.childIntervals) > 0 && b.childIntervals[0].End <= b.cursor {
		b.childIntervals = b.childIntervals[1:]
	}
	if !status.HasEnded() && limit.Sub(b.cursor) <= maxRequestDuration && !b.isAwaitingInput(limit, nextEventIndex) {
		return Model, limit
	}
	if len(b.childIntervals) > 0 {
		childInterval := b.childIntervals[0]
		if childInterval.Start <= b.cursor {
			return Children, childInterval.End
		}
		limit = min(limit, childInterval.Start)
	}
	return b.classifyGap(status, limit, nextEventIndex), limit
}

// classifyGap returns the category of the time up to limit, in which no call is open and no child is busy.
func (b *laneBuilder) classifyGap(status run.Status, limit run.Time, nextEventIndex int) Category {
	isNextAgentMessage := b.hasEventKind(nextEventIndex, run.KindAgentMessage)
	isBetweenTurns := b.hasEventKind(nextEventIndex, run.KindPrompt) || status.HasEnded() && !isNextAgentMessage
	switch {
	case b.agent.ParentID == "" && isBetweenTurns:
		return User
	case status.HasEnded() || limit.Sub(b.cursor) > maxRequestDuration:
		return Idle
	case len(b.agent.Children) > 0:
		return Children
	case isNextAgentMessage:
		return Tools // The message is the result of a background command.
	}
	return Model
}

// isAwaitingInput reports whether the agent has finished its output and waits until limit for a prompt or message.
func (b *laneBuilder) isAwaitingInput(limit run.Time, nextEventIndex int) bool {
	events := b.agent.Events
	if len(events) == 0 {
		// An agent without events is only a container for its children.
		return len(b.agent.Children) > 0
	}
	if !b.hasEventKind(nextEventIndex-1, run.KindAnswer) {
		return false
	}
	isNextInput := nextEventIndex == len(events) ||
		b.hasEventKind(nextEventIndex, run.KindPrompt) ||
		b.hasEventKind(nextEventIndex, run.KindTask) ||
		b.hasEventKind(nextEventIndex, run.KindAgentMessage)
	return isNextInput && !b.isTurnEnd(limit, nextEventIndex-1)
}

func (b *laneBuilder) hasEventKind(eventIndex int, kind run.Kind) bool {
	return eventIndex >= 0 && eventIndex < len(b.agent.Events) && b.agent.Events[eventIndex].Kind == kind
}

// isTurnEnd reports whether the turn ends at t, shortly after the answer at answerIndex, with no child busy before t.
func (b *laneBuilder) isTurnEnd(t run.Time, answerIndex int) bool {
	hasBusyChild := len(b.childIntervals) > 0 && b.childIntervals[0].Start < t
	if b.statusCount == len(b.agent.Statuses) || hasBusyChild {
		return false
	}
	hasEndStatus := b.agent.Statuses[b.statusCount].Status.HasEnded() && b.agent.StatusTime(b.statusCount) == t
	return hasEndStatus && t.Sub(b.agent.EventTime(answerIndex)) < time.Minute
}

// appendSegment advances the cursor to end. It extends the last segment if that has the same category.
func (b *laneBuilder) appendSegment(category Category, end run.Time) {
	if lastIndex := len(b.lane.Segments) - 1; lastIndex >= 0 && b.lane.Segments[lastIndex].Category == category {
		b.lane.Segments[lastIndex].End = end
	} else {
		b.lane.Segments = append(b.lane.Segments, Segment{Interval{b.cursor, end}, category})
	}
	b.cursor = end
}
