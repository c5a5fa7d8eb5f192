// Package overview is the view model of Home: the text of its cards and rows, and the bins of its spend chart.
package overview

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// DescribeState returns why the run needs the user at now, or else its progress.
func DescribeState(ranked history.RankedRun, now run.Time) string {
	statusTime := cmp.Or(ranked.StatusTime, ranked.LastWrite)
	age := FormatAge(now.Sub(statusTime))
	switch ranked.Attention {
	case history.AttentionWaiting:
		// The card's next line shows the call that needs the permission.
		if strings.HasPrefix(ranked.StatusReason, "permission") {
			return textfmt.Join("Waiting for permission", age)
		}
		return textfmt.Join("Waiting for you", age, ranked.StatusReason)
	case history.AttentionFailed:
		return appendReason("Failed "+age+" ago", ranked.StatusReason)
	case history.AttentionFinished:
		return textfmt.Join("Turn finished "+age+" ago", ranked.Badge)
	case history.AttentionWorking, history.AttentionNone:
	}
	return DescribeReason(ranked)
}

// DescribeReason is like [DescribeState], but does not depend on the time.
func DescribeReason(ranked history.RankedRun) string {
	switch ranked.Attention {
	case history.AttentionWaiting:
		return appendReason("Waiting for you", ranked.StatusReason)
	case history.AttentionFailed:
		return appendReason("Failed", ranked.StatusReason)
	case history.AttentionFinished:
		return "Turn finished"
	case history.AttentionWorking, history.AttentionNone:
	}
	return cmp.Or(ranked.Progress, "Working")
}

func appendReason(state, reason string) string {
	if reason == "" {
		return state
	}
	return state + ": " + reason
}

// DescribeTotals returns the run's agent count, the time from its start until now or its end, and its cost.
func DescribeTotals(summary *history.Summary, now run.Time) string {
	var agentCount, elapsed string
	if summary.AgentCount > 1 {
		agentCount = textfmt.Count(summary.AgentCount, "agent")
	}
	if summary.Start != 0 {
		end := summary.End
		if summary.IsLiveAt(now) {
			end = max(end, now)
		}
		elapsed = FormatAge(end.Sub(summary.Start))
	}
	return textfmt.Join(agentCount, elapsed, runfmt.Cost(summary.Usage))
}

// ChooseBadge returns the note on what went wrong that a row shows beside the run's title, or "".
// isFailure is false for a warning, such as a repeated call.
func ChooseBadge(summary *history.Summary) (badge string, isFailure bool) {
	// The status icon already says that a run's only agent has failed.
	isRedundant := summary.AgentCount == 1 && strings.HasSuffix(summary.Badge, "agent failed")
	if summary.Status == run.Failed && (summary.Badge == "" || isRedundant) {
		return summary.StatusReason, true
	}
	return summary.Badge, summary.Status == run.Failed || strings.Contains(summary.Badge, "fail")
}

// FormatAge formats age in whole minutes, so that a label changes rarely.
func FormatAge(age time.Duration) string {
	switch {
	case age < time.Minute:
		return "<1m"
	case age < time.Hour:
		return strconv.Itoa(int(age.Minutes())) + "m"
	}
	return textfmt.Duration(age)
}

// FormatStart formats the local time start with the precision that suits its distance from now.
func FormatStart(start, now time.Time) string {
	const weekDayCount = 7
	switch dayCount := countDays(start, now); {
	case dayCount == 0:
		return start.Format("Today 15:04")
	case dayCount == 1:
		return start.Format("Yesterday 15:04")
	case dayCount > 0 && dayCount < weekDayCount:
		return start.Format("Mon 15:04")
	}
	return start.Format("2 Jan 2006")
}

// countDays returns the number of calendar days from the date of first to that of last.
func countDays(first, last time.Time) int {
	const secondsPerDay = 24 * 60 * 60
	return int((truncateToDate(last).Unix() - truncateToDate(first).Unix()) / secondsPerDay)
}

// truncateToDate returns the midnight in UTC that has the local date of t.
func truncateToDate(t time.Time) time.Time {
	year, month, day := t.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}
