package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/failures"
	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// describeFailures sets Failures and Badge.
func (s *Summary) describeFailures(ctx context.Context, r *run.Run, commandIndex *commands.Index) {
	// Without an attribution and at the run's own end, the findings depend on neither the prices nor the clock.
	input := findings.Input{
		Run:         r,
		Commands:    commandIndex,
		Failures:    failures.Analyze(ctx, r, commandIndex),
		Attribution: new(attribution.Attribution),
	}
	for _, finding := range findings.Find(ctx, input, r.End) {
		s.Badge = cmp.Or(s.Badge, finding.Badge)
	}

	var causes failureCounter
	for _, failure := range input.Failures.List() {
		class := failure.ClassAt(r.End)
		if failure.IsCauseSpecific && (class == failures.Unresolved || class == failures.Recovered) {
			causes.add(Failure{Key: failures.NormalizeCause(failure.Cause), Cause: failure.Cause, CallCount: 1})
		}
	}
	for _, agent := range r.Agents {
		for _, change := range agent.Statuses {
			if change.Status == run.Failed {
				causes.add(Failure{Key: failures.NormalizeCause(change.Reason), Cause: change.Reason})
			}
		}
	}
	for _, cause := range causes.failures {
		s.Failures = append(s.Failures, cause.Failure)
	}
}

// failureCounter merges failures by key. It counts each call of add as one run.
type failureCounter struct {
	failures   []RecurringFailure
	indexByKey map[string]int
}

func (c *failureCounter) add(failure Failure) {
	// A cause without words, such as a path alone, does not identify a failure.
	if !strings.ContainsFunc(failure.Key, unicode.IsLetter) {
		return
	}
	index, isKnown := c.indexByKey[failure.Key]
	if !isKnown {
		if c.indexByKey == nil {
			c.indexByKey = map[string]int{}
		}
		c.indexByKey[failure.Key] = len(c.failures)
		c.failures = append(c.failures, RecurringFailure{Failure: failure, RunCount: 1})
		return
	}
	merged := &c.failures[index]
	merged.CallCount += failure.CallCount
	merged.RunCount++
	if merged.Cause != failure.Cause {
		merged.Cause = failure.Key // The key is the part that they have in common.
	}
}

// RecurringFailure is a cause of failures in several runs. CallCount is the sum over those runs.
type RecurringFailure struct {
	Failure
	RunCount int
}

// Describe returns the counts of f, such as "19 calls in 7 runs".
func (f RecurringFailure) Describe() string {
	if f.CallCount == 0 {
		return textfmt.Count(f.RunCount, "run")
	}
	return textfmt.Count(f.CallCount, "call") + " in " + textfmt.Count(f.RunCount, "run")
}

// FindRecurringFailures returns the causes that at least two of summaries have, those of the most runs first.
func FindRecurringFailures(summaries []*Summary) []RecurringFailure {
	var causes failureCounter
	for _, s := range summaries {
		for _, failure := range s.Failures {
			causes.add(failure)
		}
	}
	recurring := slices.DeleteFunc(causes.failures, func(failure RecurringFailure) bool { return failure.RunCount < 2 })
	slices.SortFunc(recurring, func(a, b RecurringFailure) int {
		return cmp.Or(cmp.Compare(b.RunCount, a.RunCount), cmp.Compare(b.CallCount, a.CallCount), cmp.Compare(a.Key, b.Key))
	})
	return recurring
}
