// Package history describes many runs without their events: one [Summary] per run, and the filters,
// orders and spend groupings over summaries that the page and the command line share.
package history

import (
	"cmp"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// ActivityBinCount is the length of [Summary.Activity].
const ActivityBinCount = 12

// maxWaitDuration is how long a wait for the user stays live. A CLI that is killed at a prompt never ends its wait.
const maxWaitDuration = 7 * 24 * time.Hour

// Summary is what lists show about one run. It is immutable once it is shared.
type Summary struct {
	ID, Format, Title, Cwd, Branch string

	// Status is the status in the log. [Summary.StatusAt] returns the one to display.
	Status run.Status
	// StatusReason is the cause of a wait, failure or interruption, and StatusTime its time.
	StatusReason string
	StatusTime   run.Time
	// Progress describes a run that has not ended, such as "Step 3 of 5: write the tests". It may be "".
	Progress string
	// CurrentCall is the call that is pending or, if there is none, the latest event, as one line.
	CurrentCall string
	// Badge is a short note on what went wrong, such as "1 agent failed", or "".
	Badge string

	// Start and End are 0 for a run without timestamps.
	Start, End run.Time
	// LastWrite is when the run's logs last grew, or 0 if that is unknown.
	LastWrite  run.Time
	ActiveTime time.Duration
	// Activity counts the events in equal intervals from Start to End.
	Activity [ActivityBinCount]int32

	AgentCount, FailedAgentCount int
	// ErrorCount counts the failed calls and the errors of agents.
	CallCount, ErrorCount int
	Failures              []Failure

	// Requests is the input of [Summary.WithPrices]. A relay does not send it.
	Requests PackedRequests
	// Usage is the sum of Spend. Both are empty until [Summary.WithPrices] sets them.
	Usage run.Usage
	Spend []SpendBucket

	// Notices name the logs that the run lacks.
	Notices []string
	// IsIncomplete is set if the totals lack the requests of agents whose logs are not loaded.
	IsIncomplete bool
	// MayIncludeInheritedTokens is set if the totals may include those of a session that the run was forked from.
	MayIncludeInheritedTokens bool
	// IsInternal marks a run that an agent CLI started for itself. It is not listed, but its spend counts.
	IsInternal   bool
	HasWorkflows bool
	// HasExited is set if the user has closed the session.
	HasExited bool
	// IsDeleted marks an update that removes the run from a list. Only ID is set with it.
	IsDeleted bool
}

// Failure is one cause of failures in a run.
type Failure struct {
	// Key is equal for the same cause in different runs.
	Key string
	// Cause is the display text.
	Cause string
	// CallCount is 0 if the cause stopped an agent and not a call.
	CallCount int
}

// StatusAt returns the status to display at now, which is [run.Unfinished] for a running run whose logs are idle.
func (s *Summary) StatusAt(now run.Time) run.Status {
	if s.Status == run.Running && run.IsIdle(s.LastWrite, now) {
		return run.Unfinished
	}
	return s.Status
}

// IsLiveAt reports whether the run is working or waiting for the user at now. A wait does not become idle.
func (s *Summary) IsLiveAt(now run.Time) bool {
	if s.Status == run.Waiting {
		return !s.HasExited && now.Sub(s.LastWrite).Abs() < maxWaitDuration
	}
	return s.StatusAt(now) == run.Running
}

// MatchesText reports whether the run's descriptive fields contain every word of query.
// The words "live" and those of the displayed status match too.
func (s *Summary) MatchesText(query textfmt.Query, now run.Time) bool {
	liveLabel := ""
	if s.IsLiveAt(now) {
		liveLabel = StatusLive
	}
	return query.Matches(s.Title, s.Cwd, s.Branch, s.ID, s.Format, s.Badge, string(s.StatusAt(now)), liveLabel)
}

// CompareByLastWrite orders the most recently written run first.
func CompareByLastWrite(a, b *Summary) int {
	return cmp.Or(cmp.Compare(b.LastWrite, a.LastWrite), cmp.Compare(b.Start, a.Start), cmp.Compare(a.ID, b.ID))
}
