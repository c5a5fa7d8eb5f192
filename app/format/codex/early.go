package codex

import (
	"bytes"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// earlyResults holds the results of the current turn whose call has not been read.
type earlyResults struct {
	outputs []earlyOutput
	// reports are the reports that no call or script has claimed.
	reports []earlyReport
}

type earlyOutput struct {
	callID string
	// eventIndex is the index of the placeholder for the call, or -1.
	eventIndex int
	item       []byte
	ref        run.Ref
	time       run.Time
}

type earlyReport struct {
	eventIndex int
	reportKey
}

// appendBounded appends entry, first dropping the oldest entry if list has maxSearchLength entries.
func appendBounded[T any](list []T, entry T) []T {
	if len(list) == maxSearchLength {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, entry)
}

// readUnmatchedOutput reads an output that follows the end of its turn, precedes its call, or has no call.
func (t *thread) readUnmatchedOutput(item jsonl.Value) {
	id, output := item.Get("call_id"), item.Get("output")
	if eventIndex := t.findRecentCall(id); eventIndex >= 0 {
		// An event that a report added has the whole result already.
		if event := &t.Events[eventIndex]; event.OutputRef.Size == 0 && !t.hasEarlyResult(eventIndex) {
			codextool.ApplyOutput(event, output)
			event.End = t.recordTime
			event.OutputRef = t.recordRef
		}
		return
	}
	early := earlyOutput{
		callID:     format.ReadLine(id),
		eventIndex: -1,
		item:       bytes.Clone(item.Raw()),
		ref:        t.recordRef,
		time:       t.recordTime,
	}
	// The reports of a script's operations already represent its output.
	if !codextool.FindFirstText(output).HasPrefix("Script ") || !t.expectsReports() {
		placeholder := run.Event{
			Kind:   run.KindCall,
			Tool:   "tool",
			Title:  "(the call is not in the log)",
			CallID: early.callID,
			End:    t.recordTime,
		}
		codextool.ApplyOutput(&placeholder, output)
		early.eventIndex = t.appendEvent(placeholder)
	}
	t.earlyResults.outputs = appendBounded(t.earlyResults.outputs, early)
}

func (t *thread) hasEarlyResult(eventIndex int) bool {
	isReportOfEvent := func(report earlyReport) bool { return report.eventIndex == eventIndex }
	isOutputOfEvent := func(output earlyOutput) bool { return output.eventIndex == eventIndex }
	return slices.ContainsFunc(t.earlyResults.reports, isReportOfEvent) ||
		slices.ContainsFunc(t.earlyResults.outputs, isOutputOfEvent)
}

// takeEarlyOutput removes and returns the output that preceded the call with callID. The item of the result is nil if
// there is none.
func (t *thread) takeEarlyOutput(callID string) earlyOutput {
	for i, output := range t.earlyResults.outputs {
		if output.callID == callID && callID != "" {
			t.earlyResults.outputs = slices.Delete(t.earlyResults.outputs, i, i+1)
			return output
		}
	}
	return earlyOutput{eventIndex: -1}
}

// takeEarlyReport removes and returns the first unclaimed report that matches.
func (t *thread) takeEarlyReport(matches func(earlyReport) bool) (earlyReport, bool) {
	i := slices.IndexFunc(t.earlyResults.reports, matches)
	if i < 0 {
		return earlyReport{}, false
	}
	report := t.earlyResults.reports[i]
	t.earlyResults.reports = slices.Delete(t.earlyResults.reports, i, i+1)
	return report, true
}

// addCall adds event, or replaces the placeholder of early with it if there is one, and returns its index.
func (t *thread) addCall(event run.Event, early *earlyOutput) int {
	eventIndex := early.eventIndex
	if eventIndex < 0 {
		return t.appendEvent(event)
	}
	event.Time = t.Events[eventIndex].Time
	event.InputRef = t.recordRef
	t.Events[eventIndex] = event
	early.eventIndex = -1
	return eventIndex
}

// replayOutput reads an early output again, after its call.
func (t *thread) replayOutput(early earlyOutput) {
	if early.item == nil {
		return
	}
	callRef, callTime := t.recordRef, t.recordTime
	t.recordRef = early.ref
	t.recordTime = max(early.time, callTime)
	t.readOutput(jsonl.Parse(early.item))
	t.recordRef = callRef
	t.recordTime = callTime
}
