package claude

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

const continuedReasonPrefix = "continued in session "

// readContinuation handles a continued-in record, which reports that the session moved to successorID.
func (c *conversation) readContinuation(successorID string) {
	c.ExitTime = c.latestTime
	if len(c.Events) > 0 && !c.Status().HasEnded() {
		c.stopTurn(c.latestTime, run.Complete, continuedReasonPrefix+successorID)
	}
}

// findLastTurnEvent returns the index of the agent's last event that is not a notice, or -1.
func (a *agent) findLastTurnEvent() int {
	index := len(a.Events) - 1
	for index >= 0 && a.Events[index].Kind == run.KindNotice {
		index--
	}
	return index
}

// isSuccessorOf reports whether the agent, which copied all turns of original, replaces it. A fork does not:
// it starts with a new prompt, and original remains usable. unfiltered is the agent with its copied history.
func (a *agent) isSuccessorOf(original *agent, unfiltered *conversation) bool {
	if a.isBackground && !original.isBackground {
		return true
	}
	if len(a.Events) == 0 || len(a.Events) == len(unfiltered.Events) {
		return false
	}
	kind := a.Events[0].Kind
	return kind == run.KindAnswer || kind == run.KindThinking || kind == run.KindCall
}

// linkSuccessor ends the session and passes its title to successor. unfiltered is successor with its copied history.
func (a *agent) linkSuccessor(successor *agent, unfiltered *conversation) {
	a.copyMissingResults(unfiltered)
	a.taskResults = slices.Concat(a.taskResults, unfiltered.taskResults, unfiltered.queuedTaskResults)
	if !a.Status().HasEnded() {
		a.Statuses = slices.Clip(a.Statuses)
		a.applyFinalStatus(run.StatusChange{Status: run.Complete, Reason: continuedReasonPrefix + successor.ID})
	}
	successor.Title = cmp.Or(successor.Title, a.customTitle, a.Title)
	promptIndex := slices.IndexFunc(a.Events, func(event run.Event) bool { return event.Kind == run.KindPrompt })
	if promptIndex >= 0 {
		successor.Title = cmp.Or(successor.Title, a.Events[promptIndex].Title)
	}
}
