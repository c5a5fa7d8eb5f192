package turns

import (
	"sort"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// activation is the start or a resumption of a sub-agent. Its work until the next one belongs to one turn.
type activation struct {
	time      run.Time
	turnIndex int
}

// ownership finds the turn that caused an agent's work.
type ownership struct {
	turns []Turn
	// activations is indexed by Agent.Index. It is nil for an agent without a parent.
	activations [][]activation
}

// addTotals adds every call and request of r to exactly one turn.
func addTotals(turns []Turn, r *run.Run) {
	owners := ownership{turns: turns, activations: make([][]activation, len(r.Agents))}
	for _, agent := range r.Agents {
		owners.addActivations(agent)
		for i := range agent.Events {
			event := &agent.Events[i]
			if event.Kind != run.KindCall {
				continue
			}
			turn := &turns[owners.findEventTurn(agent, i)]
			turn.CallCount++
			if event.Outcome == run.OutcomeFailed {
				turn.ErrorCount++
			}
		}
		for i := range agent.Requests {
			turn := &turns[owners.findRequestTurn(agent, i)]
			turn.Usage = turn.Usage.Plus(agent.RequestUsage(i))
		}
	}
}

// addActivations must be called for a parent before its children.
func (o *ownership) addActivations(agent *run.Agent) {
	if agent.Parent == nil {
		return
	}
	first := activation{time: agent.Start, turnIndex: o.findTurnAt(agent.Parent, agent.Start)}
	if agent.SpawnEventIndex >= 0 {
		first.turnIndex = o.findEventTurn(agent.Parent, agent.SpawnEventIndex)
	}
	activations := []activation{first}
	for i := 1; i < len(agent.Statuses); i++ {
		if agent.Statuses[i-1].Status.HasEnded() && !agent.Statuses[i].Status.HasEnded() {
			resumeTime := agent.StatusTime(i)
			activations = append(activations, activation{resumeTime, o.findTurnAt(agent.Parent, resumeTime)})
		}
	}
	o.activations[agent.Index] = activations
}

func (o *ownership) findTurnAt(agent *run.Agent, t run.Time) int {
	activations := o.activations[agent.Index]
	if activations == nil {
		return FindByTime(o.turns, t)
	}
	count := sort.Search(len(activations), func(i int) bool { return activations[i].time > t })
	return activations[max(count-1, 0)].turnIndex
}

func (o *ownership) findEventTurn(agent *run.Agent, eventIndex int) int {
	if agent.Index == 0 {
		return FindByEvent(o.turns, eventIndex)
	}
	return o.findTurnAt(agent, agent.EventTime(eventIndex))
}

func (o *ownership) findRequestTurn(agent *run.Agent, requestIndex int) int {
	requestTime := agent.RequestTime(requestIndex)
	turnIndex := o.findTurnAt(agent, requestTime)
	if agent.Index != 0 || turnIndex == 0 {
		return turnIndex
	}
	// A response that has the timestamp of a prompt without any reply answers the previous prompt.
	turn := &o.turns[turnIndex]
	if turn.Start == requestTime && agent.EventCountAt(requestTime) == turn.PromptIndex+1 {
		return turnIndex - 1
	}
	return turnIndex
}
