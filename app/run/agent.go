package run

import (
	"slices"
	"time"
)

// Agent is a thread in the tree of a run, with an index that gives its state at any time by binary search.
//
// Log timestamps can be out of order, so the index stores monotonic times.
// Compare a playhead with [Agent.EventTime], not with Event.Time.
type Agent struct {
	Thread
	// Index is the agent's index in Run.Agents.
	Index int
	// Parent is nil for the root, and for an agent whose ancestors are not loaded.
	Parent *Agent
	// Children are sorted by start time.
	Children []*Agent
	Depth    int
	// SpawnEventIndex is the index of the event in Parent that spawned this agent, or -1.
	SpawnEventIndex int
	// Start and End span the agent's work. Later events are shown at End.
	Start, End Time

	eventTimes, statusTimes, requestTimes []Time
	// callTimes holds the start of each call, and errorTimes the end of each failed call. Both are sorted.
	callTimes, errorTimes []Time
	// cumulativeUsage[n] is the sum of the first n requests.
	cumulativeUsage []Usage
	pricer          Pricer
	// isPinnedToStart is set if the agent's times are not comparable with the run's. All its events are then at Start.
	isPinnedToStart bool
}

// State is the state of an agent at one time. Its counts exclude the agent's children.
type State struct {
	// Started is false before the agent's first event.
	Started bool
	Status  Status
	Reason  string
	// EventCount is the number of the agent's events that have occurred.
	EventCount            int
	CallCount, ErrorCount int
	Usage                 Usage
	Model                 string
	// Elapsed is 0 for an untimed agent.
	Elapsed time.Duration
}

// EventTime returns the monotonic time of the event at eventIndex.
func (a *Agent) EventTime(eventIndex int) Time { return a.eventTimes[eventIndex] }

// ResultTime returns the monotonic time of the result of the event at eventIndex. It is [Forever]
// for a pending call, and the event's own time for an event without a result.
func (a *Agent) ResultTime(eventIndex int) Time {
	event := &a.Events[eventIndex]
	if event.Kind == KindCall && event.Outcome == OutcomePending {
		return Forever
	}
	return min(max(a.eventTimes[eventIndex], event.End), a.End)
}

// OutcomeAt returns the outcome that the event at eventIndex had at t.
func (a *Agent) OutcomeAt(eventIndex int, t Time) Outcome {
	if t < a.ResultTime(eventIndex) {
		return OutcomePending
	}
	return a.Events[eventIndex].Outcome
}

// StatusTime returns the monotonic time of the status change at statusIndex.
func (a *Agent) StatusTime(statusIndex int) Time { return a.statusTimes[statusIndex] }

// RequestTime returns the monotonic time of the response to the request at requestIndex.
func (a *Agent) RequestTime(requestIndex int) Time { return a.requestTimes[requestIndex] }

// RequestUsage returns the tokens and cost of the request at requestIndex.
func (a *Agent) RequestUsage(requestIndex int) Usage {
	return a.cumulativeUsage[requestIndex+1].Minus(a.cumulativeUsage[requestIndex])
}

// PriceRequest returns the usage and cost of request at the prices with which the run was built.
func (a *Agent) PriceRequest(request Request) Usage {
	if a.Untimed {
		request.Time = 0
	}
	return PriceRequest(request, a.pricer)
}

// EventCountAt returns the number of the agent's events that have occurred at t.
func (a *Agent) EventCountAt(t Time) int { return countUpTo(a.eventTimes, t) }

// FinalState returns the agent's state at the end of its log.
func (a *Agent) FinalState() State { return a.StateAt(a.End) }

// StateAt returns the agent's state at t. If the agent has not ended, Elapsed extends to t.
func (a *Agent) StateAt(t Time) State {
	requestCount := countUpTo(a.requestTimes, t)
	state := State{
		Started:    t >= a.Start,
		Status:     Running,
		EventCount: a.EventCountAt(t),
		CallCount:  countUpTo(a.callTimes, t),
		ErrorCount: countUpTo(a.errorTimes, t),
		Usage:      a.cumulativeUsage[requestCount],
		Model:      a.Model,
	}
	if len(a.Requests) > 0 {
		if model := a.Requests[max(requestCount-1, 0)].Model; model != "" {
			state.Model = model
		}
	}
	elapsedEnd := t
	if statusIndex := countUpTo(a.statusTimes, t) - 1; statusIndex >= 0 {
		state.Status = a.Statuses[statusIndex].Status
		state.Reason = a.Statuses[statusIndex].Reason
		if state.Status.HasEnded() {
			elapsedEnd = a.statusTimes[statusIndex]
		}
	}
	if state.Started && !a.Untimed {
		state.Elapsed = elapsedEnd.Sub(a.Start)
	}
	return state
}

// FindCurrentCall returns the last pending call of the current turn of an agent that has not ended, or nil.
func (a *Agent) FindCurrentCall() *Event {
	if a.Status().HasEnded() {
		return nil
	}
	for i := range slices.Backward(a.Events) {
		switch event := &a.Events[i]; {
		case event.Kind == KindCall && event.Outcome == OutcomePending:
			return event
		case event.Kind == KindPrompt || event.Kind == KindTask:
			return nil
		}
	}
	return nil
}

// UsageWithChildren sums the usage of the agent and all its descendants at t.
func (a *Agent) UsageWithChildren(t Time) Usage {
	usage := a.cumulativeUsage[countUpTo(a.requestTimes, t)]
	for _, child := range a.Children {
		usage = usage.Plus(child.UsageWithChildren(t))
	}
	return usage
}

// countUpTo returns the number of sortedTimes that are at most t.
func countUpTo(sortedTimes []Time, t Time) int {
	if len(sortedTimes) == 0 || sortedTimes[len(sortedTimes)-1] <= t {
		return len(sortedTimes)
	}
	count, _ := slices.BinarySearch(sortedTimes, t+1)
	return count
}
