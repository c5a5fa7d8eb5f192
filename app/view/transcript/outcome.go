package transcript

import (
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
)

// Outcome is how the main agent stands at one time.
type Outcome struct {
	Status run.Status
	// Label is a short phrase for Status. Text is the reason for it, or else the last event or, if the agent
	// has stopped in the middle of a turn, the last answer of that turn.
	Label, Text string
	// EventIndex is the latest answer, call, error or prompt, or -1.
	EventIndex int
}

// DescribeOutcome returns the outcome of the main agent in snapshot.
func DescribeOutcome(snapshot run.Snapshot) Outcome {
	mainAgent := snapshot.Run.Agents[0]
	state := snapshot.State(mainAgent)
	outcome := Outcome{Status: state.Status, Label: labelStatus(state.Status), EventIndex: state.EventCount - 1}
	for outcome.EventIndex > 0 && isBackgroundEvent(mainAgent.Events[outcome.EventIndex].Kind) {
		outcome.EventIndex--
	}
	hasReason := state.Reason != "" && state.Status != run.Complete && state.Status != run.Running
	switch {
	case hasReason:
		outcome.Text = state.Reason
	case outcome.EventIndex < 0:
	case state.Status == run.Unfinished || state.Status == run.Interrupted:
		outcome.Text = runfmt.Event(snapshot.Run, findLastMessage(mainAgent.Events[:outcome.EventIndex+1]))
	default:
		outcome.Text = runfmt.Event(snapshot.Run, &mainAgent.Events[outcome.EventIndex])
	}
	return outcome
}

// findLastMessage returns the last answer of the last turn in events, or else the last event.
func findLastMessage(events []run.Event) *run.Event {
	for i := len(events) - 1; i >= 0 && events[i].Kind != run.KindPrompt; i-- {
		if events[i].Kind == run.KindAnswer {
			return &events[i]
		}
	}
	return &events[len(events)-1]
}

// isBackgroundEvent reports whether events of kind, such as a late /exit, say nothing about how the work went.
func isBackgroundEvent(kind run.Kind) bool {
	return kind == run.KindNotice || kind == run.KindCompaction || kind == run.KindThinking || kind == run.KindAgentMessage
}

func labelStatus(status run.Status) string {
	switch status {
	case run.Complete:
		return "Finished"
	case run.Failed:
		return "Failed"
	case run.Interrupted:
		return "Interrupted"
	case run.Waiting:
		return "Waiting for you"
	case run.Unfinished:
		return "Unfinished"
	default:
		return "Running"
	}
}
