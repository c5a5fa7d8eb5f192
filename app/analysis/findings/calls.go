package findings

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/failures"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

const (
	// minNoteFailures is the number of failed calls that form a note.
	minNoteFailures = 2
	// minBlockedCalls is the number of calls that one fault of the environment must block to be a warning.
	minBlockedCalls = 3
	maxListedCauses = 3
)

// failedCall is a failure with the key that groups it with others.
type failedCall struct {
	*failures.Failure
	causeKey           string
	isEnvironmentFault bool
}

// newFailedCallFinder reports repeated calls, and the failed calls that are not a failing check.
func newFailedCallFinder(ctx context.Context, input *Input) finder {
	repeats := listRepeats(ctx, input)
	var calls []failedCall
	for _, failure := range input.Failures.List() {
		// A spawn call fails together with its child, which has its own finding.
		if !isSpawnOfFailedAgent(input.Run, failure.ID) {
			causeKey := failures.NormalizeCause(describeFailure(input.Run, failure))
			calls = append(calls, failedCall{failure, causeKey, isEnvironmentFault(failure.Cause)})
			timeslice.Yield(ctx)
		}
	}
	return func(at playhead) []Finding {
		repeatFindings := findRepeatedCalls(input, repeats, at)
		return slices.Concat(repeatFindings, findUnresolvedCalls(input, calls, repeatFindings, at),
			findRoutineFailures(input.Run, calls, at))
	}
}

// isSpawnOfFailedAgent reports whether id is a spawn call whose child failed or was interrupted.
func isSpawnOfFailedAgent(r *run.Run, id run.EventID) bool {
	if _, event := r.Event(id); event.Action != run.ActionSpawn {
		return false
	}
	child := r.Peer(id)
	return child != nil && (child.Status() == run.Failed || child.Status() == run.Interrupted)
}

// isEnvironmentFault reports whether cause is one that the user can remove but the agent cannot.
func isEnvironmentFault(cause string) bool {
	return containsAny(strings.ToLower(cause),
		"command not found", "permission denied", "not permitted", "read-only file system", "no space left",
		"unauthorized", "authentication", "not logged in", "api key", "forbidden", "unknown skill", "sandbox",
		"connection refused", "could not resolve host", "network is unreachable", "certificate", "posix_spawn")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// describeFailure returns the cause of failure or, if the log gives none, the call.
func describeFailure(r *run.Run, failure *failures.Failure) string {
	if failure.Cause != "" {
		return failure.Cause
	}
	_, event := r.Event(failure.ID)
	status, _, _ := strings.Cut(event.Result, ":")
	return describeCall(r, event) + ": " + cmp.Or(status, "failed") + " without an error message"
}

// findUnresolvedCalls gives a warning for each fault of the environment, and one note for all other causes.
// It omits the calls of repeatFindings.
func findUnresolvedCalls(input *Input, calls []failedCall, repeatFindings []Finding, at playhead) []Finding {
	isReported := map[run.EventID]bool{}
	for _, finding := range repeatFindings {
		for _, id := range finding.Occurrences {
			isReported[id] = true
		}
	}
	var byCause eventGroups[string]
	isFault := map[string]bool{}
	for _, call := range calls {
		if call.ClassAt(at.time) == failures.Unresolved && len(call.Checks) == 0 && !isReported[call.ID] {
			byCause.add(call.causeKey, call.ID)
			isFault[call.causeKey] = call.isEnvironmentFault
		}
	}
	slices.SortStableFunc(byCause.keys, func(a, b string) int { return len(byCause.events[b]) - len(byCause.events[a]) })
	var results []Finding
	var others []run.EventID
	var causes []string
	for _, key := range byCause.keys {
		group := byCause.events[key]
		if isFault[key] && len(group) >= minBlockedCalls {
			finding := newFinding(input.Run, FailedCalls, Warning, group)
			finding.Headline = textfmt.Count(len(group), "call") + " failed with the same error"
			finding.Detail = textfmt.Join(input.Failures.Find(group[0]).Cause, finding.formatAgentsOf(input.Run))
			finding.Badge = textfmt.Count(len(group), "call") + " blocked"
			results = append(results, finding)
			continue
		}
		others = append(others, group...)
		if len(causes) < maxListedCauses {
			causes = append(causes, formatCauseCount(input, group))
		}
	}
	if len(others) >= minNoteFailures {
		finding := newFinding(input.Run, FailedCalls, Note, others)
		finding.Headline = textfmt.Count(len(others), "failed call") + " had no successful retry"
		finding.Detail = textfmt.Join(causes...)
		finding.IsMinor = true
		results = append(results, finding)
	}
	return results
}

func formatCauseCount(input *Input, group []run.EventID) string {
	cause := textfmt.Truncate(describeFailure(input.Run, input.Failures.Find(group[0])), 80)
	if len(group) == 1 {
		return cause
	}
	return textfmt.Number(len(group)) + " like “" + cause + "”"
}

// findRoutineFailures folds the failures that need no attention into one note.
func findRoutineFailures(r *run.Run, calls []failedCall, at playhead) []Finding {
	var occurrences []run.EventID
	var counts [failures.Refused + 1]int
	var testNames []string
	for _, call := range calls {
		if class := call.ClassAt(at.time); class != failures.None && class != failures.Unresolved {
			occurrences = append(occurrences, call.ID)
			counts[class]++
			testNames = appendTestNames(testNames, call.Checks)
		}
	}
	if len(occurrences) < minNoteFailures {
		return nil
	}
	finding := newFinding(r, FailedCalls, Note, occurrences)
	finding.IsMinor = true
	finding.Headline = textfmt.Count(len(occurrences), "failed call") + " were "
	switch counts[failures.Recovered] {
	case len(occurrences):
		finding.Headline += "recovered"
	case 0:
		finding.Headline += "routine"
		finding.Detail = formatClassCounts(counts[:])
	default:
		finding.Headline += "recovered or routine"
		finding.Detail = formatClassCounts(counts[:])
	}
	if len(testNames) > 0 {
		finding.Detail = textfmt.Join(finding.Detail, "tests that passed later include "+strings.Join(testNames, ", "))
	}
	return []Finding{finding}
}

// appendTestNames adds the distinct failing tests of checks, up to maxListedProblems.
func appendTestNames(names []string, checks []*failures.CheckFailure) []string {
	for _, check := range checks {
		for _, problem := range check.Report.Problems {
			switch {
			case len(names) == maxListedProblems:
				return names
			case problem.Test == "" || slices.Contains(names, problem.Test):
			default:
				names = append(names, problem.Test)
			}
		}
	}
	return names
}

// formatClassCounts formats counts, which is indexed by class.
func formatClassCounts(counts []int) string {
	var parts []string
	for class, count := range counts {
		switch label := failures.Class(class).String(); {
		case count == 0:
		case failures.Class(class) == failures.Probe:
			parts = append(parts, textfmt.Count(count, label))
		default:
			parts = append(parts, textfmt.Number(count)+" "+label)
		}
	}
	return strings.Join(parts, ", ")
}
