package transcript

import (
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// TurnStatus returns the status of turn in snapshot, or "" if it has not started.
func TurnStatus(turn *turns.Turn, snapshot run.Snapshot) run.Status {
	mainAgent := snapshot.Run.Agents[0]
	switch {
	case snapshot.Time < turn.Start:
		return ""
	case snapshot.Time >= turn.End && turn.Status.HasEnded():
		return turn.Status
	}
	if status := snapshot.State(mainAgent).Status; status == run.Waiting || status == run.Unfinished {
		return status
	}
	return run.Running
}

// FormatTurnWork formats the active time and the calls of the whole turn, such as "31m 02s · 96 tools".
func FormatTurnWork(r *run.Run, turn *turns.Turn, activity *timing.Activity) string {
	var activeTime, callCount string
	if !r.Untimed && turn.End > turn.Start {
		activeTime = textfmt.Duration(activity.ActiveUntil(turn.End) - activity.ActiveUntil(turn.Start))
	}
	if turn.CallCount > 0 {
		callCount = textfmt.Count(turn.CallCount, "tool")
	}
	return textfmt.Join(activeTime, callCount)
}

// FormatTurnStart formats the start time of a turn, with the date if that differs from the day of runStart.
func FormatTurnStart(start, runStart time.Time) string {
	if start.Format(time.DateOnly) == runStart.Format(time.DateOnly) {
		return start.Format("15:04")
	}
	return start.Format("2 Jan, 15:04")
}

// DescribeCompaction returns a phrase such as "Context compacted, 171k to 24k".
func DescribeCompaction(compaction attribution.Compaction) string {
	const label = "Context compacted"
	if compaction.TokensBefore == 0 || compaction.TokensAfter == 0 {
		return label
	}
	return label + ", " + textfmt.CompactNumber(compaction.TokensBefore) + " to " +
		textfmt.CompactNumber(compaction.TokensAfter)
}
