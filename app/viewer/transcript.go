package viewer

import (
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

// Detail returns the transcript's level of detail. It needs no open run.
func (v *RunView) Detail() transcript.Detail { return v.detail }

// SetDetail sets the transcript's level of detail, which also applies to the runs opened later.
func (v *RunView) SetDetail(detail transcript.Detail) {
	v.detail = detail
	v.env.Scheduler.RequestFrame()
}

// TranscriptSource returns the argument of [transcript.Model.Update] for agent.
func (v *RunView) TranscriptSource(agent *run.Agent) transcript.Source {
	return transcript.Source{
		Run:      v.run,
		Agent:    agent,
		Turns:    v.analysis.Turns(),
		Failures: v.analysis.FailureIndex(),
		Notes:    v.notes.Index(),
	}
}

// SetReadingPosition records the event of the selected agent to which its transcript is scrolled.
func (v *RunView) SetReadingPosition(eventIndex int) {
	previousTurnIndex := v.CurrentTurnIndex()
	v.readingEventIndex = eventIndex
	if v.CurrentTurnIndex() != previousTurnIndex {
		v.env.Scheduler.RequestFrame()
	}
}

// FindCurrentEvent returns the focused event, or else the one at the reading position.
// exists is false if the selected agent has no events.
func (v *RunView) FindCurrentEvent() (id run.EventID, exists bool) {
	eventIndex := v.readingEventIndex
	if v.focus != nil {
		eventIndex = v.focus.EventIndex
	}
	eventIndex = min(eventIndex, len(v.agent.Events)-1)
	return v.agent.EventID(eventIndex), eventIndex >= 0
}

// CurrentTurnIndex returns the index of the turn that contains the reading position.
func (v *RunView) CurrentTurnIndex() int {
	allTurns := v.analysis.Turns()
	switch {
	case v.agent.Index == 0:
		return turns.FindByEvent(allTurns, v.readingEventIndex)
	case v.readingEventIndex < len(v.agent.Events):
		return turns.FindByTime(allTurns, v.agent.EventTime(v.readingEventIndex))
	}
	return turns.FindByTime(allTurns, v.agent.Start)
}

// ShowTurn focuses the prompt of a turn. If the turn has not ended at the playhead, that moves to the turn's end.
func (v *RunView) ShowTurn(turnIndex int) {
	turn := &v.analysis.Turns()[turnIndex]
	mainAgent := v.run.Agents[0]
	if v.playhead < turn.End {
		v.Seek(turn.End)
	}
	eventIndex := max(turn.PromptIndex, turn.FirstEventIndex)
	v.ShowEvent(mainAgent.EventID(min(eventIndex, len(mainAgent.Events)-1)))
}

// StepTurn shows the next turn if direction is 1, and the previous one if it is -1. It stops at both ends.
func (v *RunView) StepTurn(direction int) {
	v.ShowTurn(min(max(v.CurrentTurnIndex()+direction, 0), len(v.analysis.Turns())-1))
}

// ActiveTime returns the elapsed time of agent in snapshot without its idle time and its waits for the user.
// For the main agent it equals the run's active time.
func (a *Analysis) ActiveTime(agent *run.Agent, snapshot run.Snapshot) time.Duration {
	elapsed := snapshot.State(agent).Elapsed
	end := agent.Start.Add(elapsed)
	if agent.Parent == nil {
		return a.Activity().ActiveUntil(end) - a.Activity().ActiveUntil(agent.Start)
	}
	return elapsed - a.Lanes()[agent.Index].SumWaitsUntil(end)
}
