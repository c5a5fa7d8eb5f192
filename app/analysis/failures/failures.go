// Package failures follows each failed call of a run to its end, and decides whether it still matters.
//
// It reads no bodies. What it needs from commands and their output is in a [commands.Index].
package failures

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// Class is the state of a call at one time.
type Class uint8

// The classes.
const (
	// None means that the call has not failed.
	None Class = iota
	// Unresolved means that no later call has succeeded in its place.
	Unresolved
	// Recovered means that the same command, check or edit has succeeded since.
	Recovered
	// Probe means that the failure is an answer, such as no match or no such file.
	Probe
	// Cancelled means that the call was stopped because another one failed.
	Cancelled
	// Refused means that the user, a permission rule or a hook did not allow the call.
	Refused
)

func (c Class) String() string {
	return [...]string{"none", "unresolved", "recovered", "probe", "cancelled", "refused"}[c]
}

// Failure is a call that failed, or whose output shows a failed check although its exit status is 0.
type Failure struct {
	ID run.EventID
	// Time is the time of the call's result.
	Time run.Time
	// Cause is one line that names the first failing test or the error. It is "" if the log gives none.
	Cause string
	// IsCauseSpecific is false if Cause is empty or only a summary such as "FAIL" or "2 failed".
	IsCauseSpecific bool
	// Checks are the failed checks of the call.
	Checks []*CheckFailure

	// initialClass is the class until recoveryTime, which is run.Forever if the call is never recovered.
	initialClass Class
	recoveryTime run.Time
}

// ClassAt returns the class that the failure had at t.
func (f *Failure) ClassAt(t run.Time) Class {
	switch {
	case t < f.Time:
		return None
	case f.recoveryTime != run.Forever && t >= f.recoveryTime:
		return Recovered
	}
	return f.initialClass
}

// Index holds the failures of one run. It is immutable. A nil Index is empty.
type Index struct {
	failures []*Failure
	byID     map[run.EventID]*Failure
}

// Analyze classifies the failures of r. If summaries is nil, it recognizes no checks and few probes.
func Analyze(ctx context.Context, r *run.Run, summaries *commands.Index) *Index {
	index := &Index{byID: map[run.EventID]*Failure{}}
	retries := retryTracker{run: r, open: map[retryKey][]*Failure{}, openCounts: map[run.Action]int{}}
	checks := checkTracker{run: r, openByKey: map[checkKey]*CheckFailure{}}
	for _, result := range listResults(r) {
		agent, event := r.Event(result.id)
		if summaries.IsPending(agent, int(result.id.Event)) {
			continue
		}
		summary := summaries.Summary(agent, int(result.id.Event))
		var failure *Failure
		if event.Outcome != run.OutcomeOK || summary.HasFailedCheck() {
			failure = newFailure(r, result, summary)
			index.failures = append(index.failures, failure)
			index.byID[result.id] = failure
			timeslice.Yield(ctx)
		}
		if event.Action == run.ActionEdit || summary.MayHaveWritten() {
			checks.editCount++
		}
		if summary != nil {
			checks.addDeletions(agent, summary.DeletedPaths, result.time)
			checks.addExecutions(agent, summary, result.time, failure)
			timeslice.Yield(ctx)
		}
		retries.addResult(result, failure)
		if summary != nil {
			retries.addEdits(agent, summary.Files, result.time)
		}
	}
	setCheckRecoveryTimes(index.failures)
	return index
}

// callResult is a finished call.
type callResult struct {
	id   run.EventID
	time run.Time
}

// listResults returns the calls of r that succeeded, failed or were cancelled, in the order of their results.
func listResults(r *run.Run) []callResult {
	var results []callResult
	for _, agent := range r.Agents {
		for i := range agent.Events {
			event := &agent.Events[i]
			if event.Outcome == run.OutcomeOK || event.Outcome == run.OutcomeFailed || isCancelled(event) {
				results = append(results, callResult{agent.EventID(i), agent.ResultTime(i)})
			}
		}
	}
	slices.SortFunc(results, func(a, b callResult) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return cmp.Or(cmp.Compare(a.id.Agent, b.id.Agent), cmp.Compare(a.id.Event, b.id.Event))
	})
	return results
}

func newFailure(r *run.Run, result callResult, summary *commands.Summary) *Failure {
	_, event := r.Event(result.id)
	failure := &Failure{
		ID:           result.id,
		Time:         result.time,
		Cause:        describeCause(r, event, summary),
		initialClass: Unresolved,
		recoveryTime: run.Forever,
	}
	failure.IsCauseSpecific = isSpecific(failure.Cause, summary)
	switch {
	case isCancelled(event):
		failure.initialClass = Cancelled
	case commands.IsRefused(event):
		failure.initialClass = Refused
	case summary != nil && summary.IsProbe, isMissingPathLookup(event):
		failure.initialClass = Probe
	}
	return failure
}

// List returns all failures in the order of their results. The caller must not modify the slice.
func (x *Index) List() []*Failure {
	if x == nil {
		return nil
	}
	return x.failures
}

// Find returns the failure of the event id, or nil.
func (x *Index) Find(id run.EventID) *Failure {
	if x == nil {
		return nil
	}
	return x.byID[id]
}

// ClassAt returns the class of the event id at t. Pass [run.Forever] for the end of the run.
func (x *Index) ClassAt(id run.EventID, t run.Time) Class {
	if failure := x.Find(id); failure != nil {
		return failure.ClassAt(t)
	}
	return None
}
