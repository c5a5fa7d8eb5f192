package run

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Run is a root session with all its descendants. It is immutable and safe for concurrent use.
// New data produces a new Run, in which agents keep their ID and events their index.
type Run struct {
	ID, Format, Title, Cwd string
	// Branch is the [Thread.Branch] of the first agent that has one.
	Branch string
	// InitialViewState is the root's [Thread.InitialViewState].
	InitialViewState string
	// Omissions is the root's [Thread.Omissions].
	Omissions Omissions
	// Untimed is set when the log has no timestamps. Every Time is then a step number.
	Untimed bool
	// Internal is set if the root has [Thread.Internal] set.
	Internal   bool
	Start, End Time
	// Agents is never empty. It is in pre-order, so parents precede their children.
	Agents []*Agent
	// Roots is the session's own agent or, if that is not loaded, the topmost ones that are.
	Roots     []*Agent
	Workflows []Workflow
	// ReportedUSD is the cost that the log itself reports, or nil.
	ReportedUSD *float64
	// MissingAgentCount counts the sub-agents that the logs refer to but that are not loaded.
	MissingAgentCount int

	agentsByName    map[string]*Agent
	childrenBySpawn map[EventID]*Agent
	eventsByTime    func() []EventID
}

// EventID identifies an event by its agent's Index and its own index in that agent.
type EventID struct {
	Agent, Event int32
}

// EventID returns the ID of the event at eventIndex.
func (a *Agent) EventID(eventIndex int) EventID { return EventID{int32(a.Index), int32(eventIndex)} }

// Event returns an event and its agent.
func (r *Run) Event(id EventID) (*Agent, *Event) {
	agent := r.Agents[id.Agent]
	return agent, &agent.Events[id.Event]
}

// EventTime returns the monotonic time of an event.
func (r *Run) EventTime(id EventID) Time { return r.Agents[id.Agent].eventTimes[id.Event] }

// Agent finds an agent by its ID or Alias, or returns nil.
func (r *Run) Agent(name string) *Agent { return r.agentsByName[name] }

// Peer returns the agent that an event spawned, messaged or received a message from, or nil.
func (r *Run) Peer(id EventID) *Agent {
	if child := r.childrenBySpawn[id]; child != nil {
		return child
	}
	_, event := r.Event(id)
	return r.agentsByName[event.Peer]
}

// Duration is the run's wall time, idle time included.
func (r *Run) Duration() time.Duration { return r.End.Sub(r.Start) }

// HasRoot reports whether the session's own log is loaded.
func (r *Run) HasRoot() bool { return r.Roots[0].ID == r.ID || r.Roots[0].ParentID == "" }

// HasExited reports whether the session's process has exited and the session has not been resumed since.
func (r *Run) HasExited() bool {
	root := r.Roots[0]
	for _, event := range slices.Backward(root.Events) {
		if event.Time <= root.ExitTime || root.ExitTime == 0 {
			break
		}
		if event.Kind == KindPrompt {
			return false
		}
	}
	return root.ExitTime != 0
}

// ErrorsUnknown reports whether any agent has [Thread.ErrorsUnknown] set.
func (r *Run) ErrorsUnknown() bool {
	return slices.ContainsFunc(r.Agents, func(agent *Agent) bool { return agent.ErrorsUnknown })
}

// UnloadedAgentCount is MissingAgentCount without the agents that the sender of a shared copy excluded.
func (r *Run) UnloadedAgentCount() int {
	return max(r.MissingAgentCount-r.Omissions.AgentReferenceCount, 0)
}

// Project is the last element of the working directory, or "".
func (r *Run) Project() string {
	directory := strings.TrimRight(r.Cwd, `/\`)
	return directory[strings.LastIndexAny(directory, `/\`)+1:]
}

// Totals is the aggregate state of a run at one time.
type Totals struct {
	Status                            Status
	AgentCount, CallCount, ErrorCount int
	Usage                             Usage
}

// FinalTotals returns the run's totals at the end of its logs.
func (r *Run) FinalTotals() Totals { return r.TotalsAt(r.End) }

// TotalsAt returns the run's totals at t. The status is Waiting if any agent is waiting.
// Otherwise it is the root's, because a child's failure does not propagate to its parent.
func (r *Run) TotalsAt(t Time) Totals {
	totals := Totals{Status: Complete}
	hasRoot := r.HasRoot()
	for _, agent := range r.Agents {
		state := agent.StateAt(t)
		if !state.Started {
			continue
		}
		totals.AgentCount++
		totals.CallCount += state.CallCount
		totals.ErrorCount += state.ErrorCount
		totals.Usage = totals.Usage.Plus(state.Usage)
		// Of several roots, the last one determines the status only if the others have ended.
		isActive := !totals.Status.HasEnded()
		determinesStatus := agent.Parent == nil && (hasRoot || state.Status == Running)
		if state.Status == Waiting || determinesStatus && !isActive {
			totals.Status = state.Status
		}
	}
	return totals
}

// EventsByTime returns every event of the run in chronological order. The first call sorts them.
// The caller must not modify the result.
func (r *Run) EventsByTime() []EventID { return r.eventsByTime() }

func (r *Run) listEventsByTime() []EventID {
	eventCount := 0
	for _, agent := range r.Agents {
		eventCount += len(agent.Events)
	}
	ids := make([]EventID, 0, eventCount)
	for _, agent := range r.Agents {
		for i := range agent.Events {
			ids = append(ids, agent.EventID(i))
		}
	}
	if len(r.Agents) > 1 {
		r.SortByTime(ids)
	}
	return ids
}

// SortByTime sorts ids by event time, then by agent and event index.
func (r *Run) SortByTime(ids []EventID) {
	slices.SortFunc(ids, func(a, b EventID) int {
		if order := cmp.Compare(r.EventTime(a), r.EventTime(b)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Event, b.Event))
	})
}
