// Package turns divides a run into the user's prompts and the work that each of them caused.
package turns

import (
	"slices"
	"sort"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Turn is a prompt to the run's main agent, which is Run.Agents[0], and everything up to the next prompt.
// Its totals include the sub-agents that it started or resumed, so the turns of a run add up to the run's totals.
type Turn struct {
	// PromptIndex is the event index of the prompt. It is -1 for work that precedes every logged prompt.
	PromptIndex int
	// Prompt is the first line of the prompt, or "".
	Prompt string
	// FirstEventIndex and EndEventIndex delimit the main agent's events. The end is exclusive.
	FirstEventIndex, EndEventIndex int
	// Start and End exclude the wait for the next prompt.
	Start, End run.Time

	// Status is the main agent's status at End. Only the last turn can be Running or Waiting.
	Status run.Status
	Reason string
	// IsContinued is set if the next prompt arrived while the agent was still working. Status is then Complete.
	IsContinued bool

	CallCount, ErrorCount int
	Usage                 run.Usage
	// Compactions are those of the main agent from the turn's start to the next turn.
	Compactions []attribution.Compaction
}

// Build returns the turns of r in order. There is always at least one.
func Build(r *run.Run) []Turn {
	mainAgent := r.Agents[0]
	turns := splitAtPrompts(mainAgent)
	resolveOutcomes(turns, mainAgent)
	for _, compaction := range attribution.FindCompactions(mainAgent) {
		turn := &turns[FindByEvent(turns, compaction.EventIndex)]
		turn.Compactions = append(turn.Compactions, compaction)
	}
	addTotals(turns, r)
	return turns
}

// FindByEvent returns the index of the turn that contains the main agent's event at eventIndex.
func FindByEvent(turns []Turn, eventIndex int) int {
	return max(sort.Search(len(turns), func(i int) bool { return turns[i].FirstEventIndex > eventIndex })-1, 0)
}

// FindByTime returns the index of the last turn that has started at t, or 0.
func FindByTime(turns []Turn, t run.Time) int {
	return max(sort.Search(len(turns), func(i int) bool { return turns[i].Start > t })-1, 0)
}

func splitAtPrompts(agent *run.Agent) []Turn {
	turns := []Turn{{PromptIndex: -1, Start: agent.Start}}
	for i := range agent.Events {
		event := &agent.Events[i]
		if event.Kind != run.KindPrompt && event.Kind != run.KindTask {
			continue
		}
		turn := Turn{PromptIndex: i, Prompt: event.Title, FirstEventIndex: i, Start: agent.EventTime(i)}
		isFirstPrompt := len(turns) == 1 && turns[0].PromptIndex < 0
		if isFirstPrompt && !slices.ContainsFunc(agent.Events[:i], isWork) {
			// The notices before the first prompt are not a turn of their own.
			turn.FirstEventIndex = 0
			turns = turns[:0]
		} else {
			turns[len(turns)-1].EndEventIndex = i
		}
		turns = append(turns, turn)
	}
	turns[len(turns)-1].EndEventIndex = len(agent.Events)
	return turns
}

func isWork(event run.Event) bool {
	switch event.Kind {
	case run.KindAnswer, run.KindThinking, run.KindCall, run.KindError:
		return true
	default:
		return false
	}
}

// resolveOutcomes sets the End, Status, Reason and IsContinued of each turn.
func resolveOutcomes(turns []Turn, agent *run.Agent) {
	statusIndex := 0
	for i := range turns[:len(turns)-1] {
		turn := &turns[i]
		nextStart := turns[i+1].Start
		lastWorkTime, wasAborted := findLastWork(turn, agent)
		endIndex := -1
		for ; statusIndex < len(agent.Statuses) && agent.StatusTime(statusIndex) <= nextStart; statusIndex++ {
			// A command such as /compact after the turn's end completes as well, and does not change its outcome.
			endsTurn := agent.Statuses[statusIndex].Status.HasEnded() && agent.StatusTime(statusIndex) >= lastWorkTime
			if endsTurn && endIndex < 0 {
				endIndex = statusIndex
			}
		}
		switch {
		case endIndex >= 0:
			turn.End = agent.StatusTime(endIndex)
			turn.Status = agent.Statuses[endIndex].Status
			turn.Reason = agent.Statuses[endIndex].Reason
		case wasAborted:
			turn.End = lastWorkTime
			turn.Status = run.Interrupted
		default:
			turn.End = lastWorkTime
			turn.Status = run.Complete
			turn.IsContinued = true
		}
	}
	last := &turns[len(turns)-1]
	state := agent.FinalState()
	last.End = agent.End
	last.Status = state.Status
	last.Reason = state.Reason
}

// findLastWork returns the time of the turn's last answer, call or error, and whether that is an aborted call.
func findLastWork(turn *Turn, agent *run.Agent) (workTime run.Time, wasAborted bool) {
	for i := turn.EndEventIndex - 1; i >= turn.FirstEventIndex; i-- {
		if isWork(agent.Events[i]) {
			return agent.EventTime(i), agent.Events[i].Outcome == run.OutcomeAborted
		}
	}
	return turn.Start, false
}
