package tui

import (
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// target is an agent or one of its events, in any build of the run. The zero value selects nothing.
type target struct {
	agentID    string
	hasEvent   bool
	eventIndex int
}

// show selects the target. It does nothing if a file has been replaced and the target is gone.
func (t target) show(runView *viewer.RunView) {
	agent := runView.Run().Agent(t.agentID)
	switch {
	case agent == nil:
	case !t.hasEvent:
		runView.ChooseAgent(agent)
	case t.eventIndex < len(agent.Events):
		runView.ShowEvent(agent.EventID(t.eventIndex))
	}
}

func newEventTarget(r *run.Run, id run.EventID) target {
	return target{agentID: r.Agents[id.Agent].ID, hasEvent: id.Event >= 0, eventIndex: int(id.Event)}
}
