package timing

import (
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	// maxEditDuration is the longest plausible file write. A longer edit waited for permission.
	maxEditDuration = 30 * time.Second
	// maxCallDuration is the longest plausible wait for a tool. A longer call counts as idle time.
	maxCallDuration = 2 * time.Hour
	// maxReplySkew is the largest difference between the timestamps of the calls and texts of one model reply.
	maxReplySkew = 2 * time.Second
)

// Call is the interval in which a tool call was open.
type Call struct {
	Interval
	// EventIndex is the index of the call in its agent's events.
	EventIndex int32
	// blockedUntil is when the agent stopped waiting for the call. A background command ends later.
	blockedUntil run.Time
	// hasPermissionWait marks an edit whose duration only a permission prompt can explain.
	hasPermissionWait bool
}

// ClassifyCall returns the category of the time during which call, the call of event, is open.
func ClassifyCall(event *run.Event, call Call) Category {
	switch {
	case event.Action == run.ActionSpawn || event.Action == run.ActionWait:
		return Children
	case event.Action == run.ActionAsk || call.hasPermissionWait:
		return User
	case call.blockedUntil.Sub(call.Start) > maxCallDuration:
		return Idle
	}
	return Tools
}

// collectCalls returns the interval of each call of agent. The end of a turn closes its calls,
// so the pause before a resumed session delivers a result does not count as tool time.
func collectCalls(agent *run.Agent, laneEnd run.Time) []Call {
	calls := make([]Call, 0, agent.FinalState().CallCount)
	statusCount := len(agent.Statuses)
	turnEnd := laneEnd
	next := lookahead{messageTime: laneEnd, replyTime: laneEnd}
	for i := len(agent.Events) - 1; i >= 0; i-- {
		event := &agent.Events[i]
		start := agent.EventTime(i)
		if event.Kind != run.KindCall {
			next.recordEvent(event.Kind, start)
			continue
		}
		for ; statusCount > 0 && agent.StatusTime(statusCount-1) > start; statusCount-- {
			if agent.Statuses[statusCount-1].Status.HasEnded() {
				turnEnd = agent.StatusTime(statusCount - 1)
			}
		}
		end := max(min(agent.ResultTime(i), turnEnd), start)
		if event.Outcome == run.OutcomePending || event.Outcome == run.OutcomeAborted {
			end = next.estimateCallEnd(start, end)
		}
		blockedUntil := end
		if next.replyTime.Sub(start) > maxReplySkew {
			blockedUntil = min(end, next.replyTime)
		}
		calls = append(calls, Call{Interval: Interval{start, end}, EventIndex: int32(i), blockedUntil: blockedUntil})
	}
	slices.Reverse(calls)
	markPermissionWaits(agent, calls)
	return calls
}

// lookahead describes the events that follow the current one during a backward scan.
type lookahead struct {
	// messageTime is the time of the next event that is not a call, an agent message or a notice.
	messageTime     run.Time
	isMessagePrompt bool
	// replyTime is the time of the model's next thinking or answer.
	replyTime run.Time
}

func (l *lookahead) recordEvent(kind run.Kind, t run.Time) {
	if kind != run.KindAgentMessage && kind != run.KindNotice {
		l.messageTime = t
		l.isMessagePrompt = kind == run.KindPrompt
	}
	if kind == run.KindThinking || kind == run.KindAnswer {
		l.replyTime = t
	}
}

// estimateCallEnd returns the end of a call without a result, which is at most maxEnd.
func (l *lookahead) estimateCallEnd(start, maxEnd run.Time) run.Time {
	end := max(min(maxEnd, l.messageTime), start)
	// A long gap that ends with a prompt indicates a session that was killed and resumed.
	endsAtPrompt := l.isMessagePrompt && l.messageTime.Sub(end) < time.Minute
	if endsAtPrompt && end.Sub(start) > maxRequestDuration {
		return start
	}
	return end
}

func markPermissionWaits(agent *run.Agent, calls []Call) {
	// The result of an edit may be queued behind that of a slow parallel call.
	var queueEnd run.Time
	for i, call := range calls {
		isEdit := agent.Events[call.EventIndex].Action == run.ActionEdit
		calls[i].hasPermissionWait = isEdit && call.End.Sub(max(call.Start, queueEnd)) > maxEditDuration
		queueEnd = max(queueEnd, call.blockedUntil)
	}
}
