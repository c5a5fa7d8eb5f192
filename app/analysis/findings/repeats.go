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
	// The numbers of identical calls that form a finding.
	minFailedRepeats     = 3
	minSuccessfulRepeats = 5
	// maxLoopLength is the largest average number of calls per repetition of a successful call. With more,
	// the agent is doing other work and checks on its effect.
	maxLoopLength = 3
)

// listRepeats returns the groups of calls that an agent repeats with the same result,
// without a successful edit or a new instruction in between. It omits polling.
func listRepeats(ctx context.Context, input *Input) [][]run.EventID {
	var groups [][]run.EventID
	// candidateIndexes are the event indexes of the calls since the agent last made progress.
	var candidateIndexes []int
	flushCandidates := func(agent *run.Agent) {
		if len(candidateIndexes) >= minFailedRepeats {
			groups = append(groups, groupIdenticalCalls(ctx, agent, candidateIndexes)...)
		}
		candidateIndexes = candidateIndexes[:0]
	}
	for _, agent := range input.Run.Agents {
		for i := range agent.Events {
			event := &agent.Events[i]
			summary := input.Commands.Summary(agent, i)
			hasWritten := summary != nil && len(summary.Files) > 0 && len(summary.Checks) == 0
			switch {
			case isProgress(event), hasWritten, isPause(event):
				flushCandidates(agent)
			case isRepeatCandidate(event):
				candidateIndexes = append(candidateIndexes, i)
			}
		}
		flushCandidates(agent)
	}
	return groups
}

// isPause reports whether event waits for something else to change, after which a repetition is polling.
func isPause(event *run.Event) bool {
	if event.Action == run.ActionCommand {
		return strings.Contains(event.Title, "sleep ") || strings.Contains(event.Title, "Start-Sleep")
	}
	return event.Action == run.ActionWait || event.Action == run.ActionPoll ||
		event.Action == run.ActionAsk || event.Tool == "sleep"
}

// isStatusQuery reports whether the command in title asks for the state of something that changes by itself.
func isStatusQuery(title string) bool {
	for word := range strings.FieldsSeq(title) {
		switch word {
		case "status", "checks", "ps", "pgrep", "jobs", "logs", "tail", "curl", "wait", "watch", "poll", "date",
			"list", "queue", "inbox", "gh", "kubectl", "docker", "squeue", "tmux":
			return true
		case "|":
			return false
		}
	}
	return false
}

// isProgress reports whether event is a new instruction or a successful edit.
func isProgress(event *run.Event) bool {
	isInstruction := event.Kind == run.KindPrompt || event.Kind == run.KindTask || event.Kind == run.KindAgentMessage
	return isInstruction || event.Action == run.ActionEdit && event.Outcome == run.OutcomeOK
}

// isRepeatCandidate accepts failed calls, and successful commands, reads and searches whose titles are not truncated.
func isRepeatCandidate(event *run.Event) bool {
	if event.Outcome != run.OutcomeOK {
		return event.Outcome == run.OutcomeFailed
	}
	isQuery := event.Action == run.ActionCommand || event.Action == run.ActionRead || event.Action == run.ActionSearch
	return isQuery && !strings.HasSuffix(event.Title, "…")
}

// callKey is equal for identical calls.
type callKey struct {
	tool, title, result string
	outcome             run.Outcome
	argumentsHash       uint32
	// outputSize distinguishes successful calls that differ only after their first line, such as the pages of a file.
	outputSize int32
}

func newCallKey(event *run.Event) callKey {
	key := callKey{
		tool:          event.Tool,
		title:         event.Title,
		result:        event.Result,
		outcome:       event.Outcome,
		argumentsHash: event.ArgumentsHash,
	}
	if event.Outcome == run.OutcomeOK {
		key.outputSize = event.OutputRef.Size
	}
	return key
}

// bucketIndex is a hash of the key that does not read its strings.
func (k callKey) bucketIndex() uint8 {
	return uint8(31*len(k.title) + 7*len(k.result) + int(k.outputSize))
}

func groupIdenticalCalls(ctx context.Context, agent *run.Agent, eventIndexes []int) [][]run.EventID {
	const eventsPerYield = 1024
	// Counting by bucket first avoids a map insertion for most calls that are not repeated.
	var bucketCounts [256]uint8
	for _, eventIndex := range eventIndexes {
		count := &bucketCounts[newCallKey(&agent.Events[eventIndex]).bucketIndex()]
		*count = min(*count+1, minFailedRepeats)
	}
	var groups eventGroups[callKey]
	for i, eventIndex := range eventIndexes {
		if i%eventsPerYield == 0 {
			timeslice.Yield(ctx)
		}
		if key := newCallKey(&agent.Events[eventIndex]); bucketCounts[key.bucketIndex()] == minFailedRepeats {
			groups.add(key, agent.EventID(eventIndex))
		}
	}
	var results [][]run.EventID
	for _, key := range groups.keys {
		calls := groups.events[key]
		hasFailed := key.outcome == run.OutcomeFailed
		if len(calls) < minFailedRepeats || !hasFailed && len(calls) < minSuccessfulRepeats {
			continue
		}
		if hasFailed {
			results = append(results, calls)
			continue
		}
		firstIndex, _ := slices.BinarySearch(eventIndexes, int(calls[0].Event))
		lastIndex, _ := slices.BinarySearch(eventIndexes, int(calls[len(calls)-1].Event))
		isPolling := agent.Events[calls[0].Event].Action == run.ActionCommand && isStatusQuery(key.title)
		if !isPolling && lastIndex-firstIndex <= maxLoopLength*(len(calls)-1) {
			results = append(results, calls)
		}
	}
	return results
}

// findRepeatedCalls reports the groups that are large enough at the playhead, unless their failures no longer matter.
// A group of an earlier turn is a note, unless the user must still remove its cause.
func findRepeatedCalls(input *Input, groups [][]run.EventID, at playhead) []Finding {
	if len(groups) == 0 {
		return nil
	}
	turnStart := findTurnStart(input.Run, at.time)
	var results []Finding
	for _, group := range groups {
		calls := filterUntil(input.Run, group, at.time)
		if len(calls) < minFailedRepeats {
			continue
		}
		lastCall := calls[len(calls)-1]
		if _, event := input.Run.Event(lastCall); event.HasFailed() {
			if input.Failures.ClassAt(lastCall, at.time) != failures.Unresolved {
				continue
			}
		} else if len(calls) < minSuccessfulRepeats {
			continue
		}
		finding := newRepeatFinding(input, calls)
		if input.Run.EventTime(lastCall) < turnStart && !isBlockedByEnvironment(input, lastCall) {
			finding.Severity = Note
			finding.IsMinor = true
		}
		results = append(results, finding)
	}
	return results
}

// findTurnStart returns the time of the user's last prompt up to t, or the start of r if there is none.
func findTurnStart(r *run.Run, t run.Time) run.Time {
	root := r.Agents[0]
	for i := root.EventCountAt(t) - 1; i >= 0; i-- {
		if root.Events[i].Kind == run.KindPrompt {
			return root.EventTime(i)
		}
	}
	return r.Start
}

func isBlockedByEnvironment(input *Input, id run.EventID) bool {
	failure := input.Failures.Find(id)
	return failure != nil && isEnvironmentFault(failure.Cause)
}

func newRepeatFinding(input *Input, calls []run.EventID) Finding {
	r := input.Run
	finding := newFinding(r, RepeatedCall, Warning, calls)
	_, event := r.Event(calls[0])
	subject := "Same call"
	if event.Action == run.ActionCommand {
		subject = "Same command"
	}
	finding.Detail = textfmt.Join(finding.formatSubject(), describeCall(r, event))
	finding.Badge = "repeated call"
	if event.HasFailed() {
		finding.Headline = subject + " failed" + finding.formatCountSuffix()
		finding.Detail = textfmt.Join(finding.Detail, cmp.Or(input.Failures.Find(calls[len(calls)-1]).Cause, event.Result))
	} else {
		finding.Headline = subject + " made" + finding.formatCountSuffix() + " with one result"
		finding.Detail = textfmt.Join(finding.Detail, textfmt.RelativePath(event.Result, r.Cwd))
	}
	return finding
}
