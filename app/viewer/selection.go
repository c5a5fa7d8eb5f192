package viewer

import (
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
)

// followPollInterval is the time between frames while the selection stays on an agent that has ended.
const followPollInterval = 100 * time.Millisecond

// Agent returns the selected agent.
func (v *RunView) Agent() *run.Agent { return v.agent }

// Focus returns the event last navigated to, or nil. Each navigation gives a new pointer.
func (v *RunView) Focus() *Focus { return v.focus }

// IsFocused reports whether the event of agent at eventIndex is the one last navigated to.
func (v *RunView) IsFocused(agent *run.Agent, eventIndex int) bool {
	return v.focus != nil && *v.focus == Focus{AgentID: agent.ID, EventIndex: eventIndex}
}

// ClearFocus forgets the event last navigated to.
func (v *RunView) ClearFocus() { v.focus = nil }

// OnChoose registers listener to be called when the user selects an agent or an event.
func (v *RunView) OnChoose(listener func()) { v.onChoose = append(v.onChoose, listener) }

func (v *RunView) selectAgent(agent *run.Agent) {
	if agent == nil || agent == v.agent {
		return
	}
	v.agent = agent
	v.focus = nil
	v.readingEventIndex = 0
	v.env.Scheduler.RequestFrame()
}

// PinAgent stops following and selects agent, unless that is nil. The tab and the playhead stay.
func (v *RunView) PinAgent(agent *run.Agent) {
	v.follower.Suspend()
	v.selectAgent(agent)
}

// ChooseAgent pins agent and makes it visible. A nil agent changes nothing.
func (v *RunView) ChooseAgent(agent *run.Agent) {
	if agent == nil {
		return
	}
	v.PinAgent(agent)
	if v.playhead < agent.Start {
		v.Seek(agent.Start)
	}
	if v.env.Display.IsSinglePane() {
		v.tab = TabTranscript
	}
	v.onChoose.notify()
}

// ShowEvent chooses the agent of id and focuses the event. The playhead moves only if it is before the
// event's result. A negative event index stands for an agent without events.
func (v *RunView) ShowEvent(id run.EventID) {
	agent := v.run.Agents[id.Agent]
	v.ChooseAgent(agent)
	v.focus = &Focus{AgentID: agent.ID, EventIndex: max(int(id.Event), 0)}
	v.readingEventIndex = v.focus.EventIndex
	v.env.Scheduler.RequestFrame()
	if id.Event < 0 {
		return
	}
	v.player.pause() // Playback would scroll the event out of view.
	if resultTime := agent.ResultTime(int(id.Event)); v.playhead < resultTime {
		v.Seek(resultTime)
	}
	if !v.env.Display.HasTranscriptPane(v.tab) {
		v.tab = TabTranscript
	}
}

// IsPinned reports whether the user's selection has suspended following. It needs no open run.
func (v *RunView) IsPinned() bool { return v.follower.IsSuspended() }

// ResumeFollowing lets the selection follow the working agents again. While none works,
// it stays on the agent with restingAgentID or, if that is "", moves to the newest.
func (v *RunView) ResumeFollowing(restingAgentID string) { v.follower.Resume(restingAgentID) }

func (v *RunView) followWorkingAgent() {
	position := v.Position()
	followed := v.follower.NextAgent(v.run, position, run.TimeOf(v.frameTime))
	if followed == nil {
		return
	}
	v.selectAgent(followed)
	isLingering := followed.StateAt(position).Status.HasEnded() && len(follow.ListWorkingAgents(v.run, position)) > 0
	if isLingering {
		v.followTimer.start(v.env.Scheduler, followPollInterval, v.env.Scheduler.RequestFrame)
	}
}
