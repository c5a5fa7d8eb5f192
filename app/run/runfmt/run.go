// Package runfmt formats runs, agents and events as short text.
package runfmt

import (
	"cmp"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Calls formats a call count and its error count, such as "18 tools, 1 failed".
func Calls(callCount, errorCount int) string {
	if errorCount == 0 {
		return textfmt.Count(callCount, "tool")
	}
	return textfmt.Count(callCount, "tool") + ", " + textfmt.Number(errorCount) + " failed"
}

// Elapsed formats state.Elapsed, or returns "" if agent is untimed or has not started.
func Elapsed(agent *run.Agent, state run.State) string {
	if agent.Untimed || !state.Started {
		return ""
	}
	return textfmt.Duration(state.Elapsed)
}

// WallAndActiveTime formats a wall time with its active part, such as "2h 14m active of 51h 3m".
// If both format identically, it returns the wall time alone.
func WallAndActiveTime(wall, active time.Duration) string {
	if textfmt.Duration(active) == textfmt.Duration(wall) {
		return textfmt.Duration(wall)
	}
	return textfmt.Duration(active) + " active of " + textfmt.Duration(wall)
}

// StartTime formats the start of r in UTC, or returns "" for an untimed run.
func StartTime(r *run.Run) string {
	if r.Untimed {
		return ""
	}
	return r.Start.UTC().Format("2006-01-02 15:04 UTC")
}

// MissingLogNotices returns one sentence for the sender's exclusions and one for each kind of log that r lacks.
func MissingLogNotices(r *run.Run) []string {
	var notices []string
	if exclusions := DescribeExclusions(r.Omissions); exclusions != "" {
		notices = append(notices, exclusions)
	}
	if !r.HasRoot() {
		notices = append(notices,
			"The session that started these agents is not loaded: open its log too, or the folder that holds it.")
	}
	if unloadedCount := r.UnloadedAgentCount(); unloadedCount > 0 {
		subject := textfmt.Number(unloadedCount) + " sub-agents are"
		if unloadedCount == 1 {
			subject = "1 sub-agent is"
		}
		notices = append(notices, subject+" referred to but not loaded: open the folder that holds the session's logs.")
	}
	if r.ErrorsUnknown() {
		notices = append(notices, "The number of failed calls is unknown, because hooks do not report every failure: "+
			"open the session's transcript too.")
	}
	return notices
}

// Progress formats the progress of a group of agents, such as "3 of 4 done · 1 failed".
func Progress(progress run.Progress) string {
	if progress.IsUnloaded {
		return "not loaded"
	}
	if progress.StartedCount == 0 {
		return "not started"
	}
	summary := textfmt.Number(progress.CompleteCount) + " done"
	if progress.CompleteCount+progress.FailedCount < progress.StartedCount {
		summary = textfmt.Number(progress.CompleteCount) + " of " + textfmt.Number(progress.StartedCount) + " done"
	}
	if progress.FailedCount > 0 {
		return textfmt.Join(summary, textfmt.Number(progress.FailedCount)+" failed")
	}
	return summary
}

// Model abbreviates a model name: "claude-sonnet-4-5-20250929" becomes "sonnet-4-5".
func Model(name string) string {
	name = strings.TrimPrefix(name, "claude-")
	if dateIndex := strings.LastIndex(name, "-20"); dateIndex > 0 && len(name)-dateIndex == len("-20250929") {
		return name[:dateIndex]
	}
	return name
}

// Event formats event as one line, with paths relative to the run's working directory.
func Event(r *run.Run, event *run.Event) string {
	title := textfmt.RelativePath(event.Title, r.Cwd)
	switch event.Kind {
	case run.KindCall:
		return strings.TrimSpace(event.Tool + " " + title)
	case run.KindThinking:
		return textfmt.StripMarkdown(cmp.Or(title, "Thinking"))
	case run.KindCompaction:
		return cmp.Or(title, "Context compacted")
	case run.KindAnswer, run.KindAgentMessage, run.KindTask:
		return textfmt.StripMarkdown(title)
	}
	return title
}

// LastAction formats the latest event of agent in state, or the reason why it stopped or is waiting.
func LastAction(r *run.Run, agent *run.Agent, state run.State) string {
	if state.Reason != "" && state.Status != run.Complete && state.Status != run.Running {
		return state.Reason
	}
	for i := state.EventCount - 1; i >= 0; i-- {
		if event := &agent.Events[i]; event.Kind != run.KindNotice || i == 0 {
			return Event(r, event)
		}
	}
	return ""
}

// Position formats t as an offset from the start of r, or as a line number if r is untimed.
func Position(r *run.Run, t run.Time) string {
	if r.Untimed {
		return "#" + textfmt.Number(int64(t))
	}
	return textfmt.Clock(t.Sub(r.Start))
}

// Summary formats the status, start time, duration, counts and cost of r as one line.
func Summary(r *run.Run, totals run.Totals, duration string) string {
	return textfmt.Join(
		string(totals.Status),
		StartTime(r),
		duration,
		textfmt.Count(totals.AgentCount, "agent"),
		Calls(totals.CallCount, totals.ErrorCount),
		Tokens(totals.Usage),
		Cost(totals.Usage),
	)
}
