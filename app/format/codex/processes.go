package codex

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// process is a command that outlived its call. It stays in the list after its report, because the report can precede
// the poll that returns its exit code.
type process struct {
	eventIndex int
	// id is "" if the script did not print it.
	id         string
	command    commandPattern
	hasExited  bool
	isReported bool
}

func (t *thread) addProcess(added process) {
	if len(t.processes) == maxSearchLength {
		evictedIndex := max(slices.IndexFunc(t.processes, func(proc process) bool { return proc.hasExited }), 0)
		t.closePendingCall(t.processes[evictedIndex].eventIndex, run.Complete, 0)
		t.processes = slices.Delete(t.processes, evictedIndex, evictedIndex+1)
	}
	t.processes = append(t.processes, added)
}

// claimProcess assigns a report to the first process that matches and returns the index of its event, or -1.
func (t *thread) claimProcess(reported *run.Event, matches func(*process) bool) int {
	for i := range t.processes {
		proc := &t.processes[i]
		if !matches(proc) {
			continue
		}
		proc.hasExited = true
		proc.isReported = true
		t.Events[proc.eventIndex].CallID = reported.CallID
		t.Events[proc.eventIndex].Title = reported.Title
		return proc.eventIndex
	}
	return -1
}

// readPoll applies the exit code that the poll at pollIndex returned to the command that started the process with
// processID.
func (t *thread) readPoll(pollIndex int, processID string, result codextool.Result) {
	if !result.HasExited {
		return
	}
	isComputedID := strings.HasPrefix(processID, "${")
	var polled *process
	candidateCount := 0
	for i := range t.processes {
		proc := &t.processes[i]
		isCandidate := !proc.hasExited && (proc.id == "" || isComputedID)
		if proc.id == processID && proc.id != "" {
			polled = proc
			candidateCount = 1
			isComputedID = false
		} else if isCandidate && (polled == nil || polled.id != processID) {
			polled = proc
			candidateCount++
		}
	}
	// If commands have reports, the report supplies the exit code, so an ambiguous poll is ignored.
	awaitsReport := t.expectsReports() && (isComputedID || candidateCount > 1)
	if polled == nil && !awaitsReport {
		return
	}
	t.Events[pollIndex].Outcome = run.OutcomeOK
	if awaitsReport || polled.hasExited {
		return
	}
	polled.hasExited = true
	result.ApplyToEvent(&t.Events[polled.eventIndex])
	t.Events[polled.eventIndex].End = t.recordTime
}
