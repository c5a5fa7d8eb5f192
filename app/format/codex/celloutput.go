package codex

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// minYieldDuration is the minimum time that Codex waits for a command before it leaves the command running.
const minYieldDuration = 250 * time.Millisecond

const patchVerificationError = "apply_patch verification failed"

// readScriptOutput resolves the operations of cell that no report has claimed.
func (t *thread) readScriptOutput(cell *scriptCell, output jsonl.Value) {
	text := codextool.FindFirstText(output)
	if text.HasPrefix("Script completed") && t.isFullyReported(cell) {
		t.limitOutputSizes(cell, output)
		t.closeCell(cell)
		return
	}
	status := text.Head(statusLineSize)
	cellID, isYield := strings.CutPrefix(status, "Script running with cell ID ")
	t.pairPrintedItems(cell, parsePrintedItems(output, false), isYield)
	if isYield {
		cell.id, _, _ = strings.Cut(cellID, "\n")
		return
	}
	switch {
	case codextool.IsAbortMessage(status) || strings.HasPrefix(status, "Script terminated"):
		t.abortScript(cell)
	case strings.HasPrefix(status, "Script failed"):
		t.failScript(cell, extractScriptError(output))
	}
	t.resolveRemaining(cell, output)
	t.limitOutputSizes(cell, output)
	t.removeSkippedEvents(cell)
	t.closeCell(cell)
}

// limitOutputSizes limits the OutputSize of each operation of cell to the size of output, because the model receives
// only what the script prints. An operation without a size gets an equal share.
func (t *thread) limitOutputSizes(cell *scriptCell, output jsonl.Value) {
	printedSize := format.MeasureContent(output)
	equalShare := format.ClampContentSize(int(printedSize) / len(cell.operations))
	for _, op := range cell.operations {
		event := &t.Events[op.eventIndex]
		event.OutputSize = min(cmp.Or(event.OutputSize, equalShare), printedSize)
	}
}

func (t *thread) closeCell(cell *scriptCell) {
	t.openCells = slices.DeleteFunc(t.openCells, func(other *scriptCell) bool { return other == cell })
}

// isFullyReported reports whether the output of cell only repeats its reports, which is the common case.
// The report of an image view lacks the image.
func (t *thread) isFullyReported(cell *scriptCell) bool {
	return !slices.ContainsFunc(cell.operations, func(op operation) bool {
		return !op.isResolved || t.Events[op.eventIndex].Action == run.ActionRead
	})
}

// expectsReports reports whether the log has a report for each command that ends.
// Migrated files are paginated but have no reports.
func (t *thread) expectsReports() bool {
	return t.hasCommandReports || t.isPaginated && t.hasUsageRecords
}

// awaitLateReport lets a report that follows the script's output claim the command op. A paginated file
// need not show that it has reports before its first command ends.
func (t *thread) awaitLateReport(op *operation, hasExited bool) {
	mayHaveReports := t.hasCommandReports || t.isPaginated
	if mayHaveReports && t.Events[op.eventIndex].Action == run.ActionCommand {
		t.addProcess(process{eventIndex: op.eventIndex, command: op.command, hasExited: hasExited})
	}
}

// stopScriptAt ends cell at the operation at stopIndex. It aborts the concurrent operations and skips the later ones.
func (t *thread) stopScriptAt(cell *scriptCell, stopIndex int) {
	firstIndex := stopIndex
	for firstIndex > 0 && !cell.operations[firstIndex].followsAwait {
		firstIndex--
	}
	isConcurrent := true
	for i := firstIndex; i < len(cell.operations); i++ {
		op := &cell.operations[i]
		isConcurrent = isConcurrent && (i == firstIndex || !op.followsAwait)
		if op.isResolved {
			continue
		}
		op.isResolved = true
		op.isSkipped = !isConcurrent
		if op.isSkipped {
			continue
		}
		event := &t.Events[op.eventIndex]
		t.finishEvent(event, run.OutcomeAborted, event.Result)
		if event.Action == run.ActionCommand {
			t.addProcess(process{eventIndex: op.eventIndex, command: op.command})
		}
	}
}

// finishEvent ends event with the current record as its output.
func (t *thread) finishEvent(event *run.Event, outcome run.Outcome, result string) {
	event.Outcome = outcome
	event.Result = result
	event.End = t.recordTime
	event.OutputRef = t.recordRef
}

func (t *thread) abortScript(cell *scriptCell) {
	for _, op := range cell.operations {
		abortIfKilled(&t.Events[op.eventIndex])
	}
	if stopIndex := slices.IndexFunc(cell.operations, operation.isUnresolved); stopIndex >= 0 {
		t.stopScriptAt(cell, stopIndex)
	}
}

// failScript attributes the error message to the operation that threw it.
// If the script's own code threw it, the last operation that ran gets the error.
func (t *thread) failScript(cell *scriptCell, message string) {
	failedIndex := t.findThrowingOperation(cell, message)
	errorLine, isJavaScriptError := parseErrorLine(message)
	if failedIndex < 0 && !isJavaScriptError {
		failedIndex = slices.IndexFunc(cell.operations, operation.isUnresolved)
	}
	if failedIndex >= 0 {
		t.markOperationFailed(&cell.operations[failedIndex], message)
		t.stopScriptAt(cell, failedIndex)
		return
	}
	for i := range cell.operations {
		op := &cell.operations[i]
		if op.isResolved || op.line <= errorLine && !op.isConditional {
			failedIndex = i
		} else {
			op.isResolved = true
			op.isSkipped = true
		}
	}
	if failedIndex < 0 {
		failedIndex = 0
		t.substituteScriptEvent(cell)
	}
	failed := &cell.operations[failedIndex]
	if t.Events[failed.eventIndex].Tool != codextool.ScriptTool {
		message = "Script error: " + message
	}
	t.markOperationFailed(failed, message)
}

// findThrowingOperation returns the index of the operation whose tool name starts the error message, or -1.
func (t *thread) findThrowingOperation(cell *scriptCell, message string) int {
	mayHaveThrown := func(op operation) bool {
		event := &t.Events[op.eventIndex]
		tool := event.Tool
		if event.Action == run.ActionEdit {
			tool = codextool.PatchTool
		}
		return strings.HasPrefix(message, tool+" ") && (!op.isResolved || event.Outcome == run.OutcomeFailed)
	}
	firstIndex := slices.IndexFunc(cell.operations, mayHaveThrown)
	if firstIndex < 0 || strings.HasPrefix(t.Events[cell.operations[firstIndex].eventIndex].Result, killedResult) {
		return firstIndex
	}
	unresolvedIndex := slices.IndexFunc(cell.operations, func(op operation) bool {
		return !op.isResolved && mayHaveThrown(op)
	})
	return max(unresolvedIndex, firstIndex)
}

func (t *thread) markOperationFailed(op *operation, message string) {
	op.isResolved = true
	event := &t.Events[op.eventIndex]
	if event.Outcome == run.OutcomeFailed {
		return
	}
	// A report contains both input and output, so it becomes the input and OutputRef is free for the error.
	hasReport := event.OutputRef.Part == 0 && event.OutputRef.Size > 0 && event.OutputRef != t.recordRef
	if hasReport {
		event.InputRef = event.OutputRef
	}
	cause, _, _ := strings.Cut(message, "\n    at ")
	t.finishEvent(event, run.OutcomeFailed, textfmt.SingleLine(cause))
}

// parseErrorLine returns the script line in the stack trace of message, and whether JavaScript itself raised the error.
func parseErrorLine(message string) (line int, isJavaScriptError bool) {
	errorName, _, _ := strings.Cut(message, ":")
	_, position, hasPosition := strings.Cut(message, "exec_main.mjs:")
	lineText, _, _ := strings.Cut(position, ":")
	line, _ = strconv.Atoi(lineText) // A missing number gives line 0, which precedes every operation.
	return line, hasPosition || strings.HasSuffix(errorName, "Error")
}

// substituteScriptEvent replaces the first event of cell with the script itself, for a script in which nothing ran.
func (t *thread) substituteScriptEvent(cell *scriptCell) {
	eventIndex := cell.operations[0].eventIndex
	event := cell.scriptEvent
	event.Title = cmp.Or(event.Title, t.Events[eventIndex].Title)
	t.Events[eventIndex] = event
	cell.operations[0] = operation{eventIndex: eventIndex}
}

// resolveRemaining infers the outcome of the operations of an ended script that have no report and no printed result.
func (t *thread) resolveRemaining(cell *scriptCell, output jsonl.Value) {
	// outputEventIndex is the event that gets the script's output, or -1.
	outputEventIndex := -1
	earliestStart := cell.scriptEvent.Time
	latestEnd := cell.scriptEvent.Time
	for i := range cell.operations {
		op := &cell.operations[i]
		event := &t.Events[op.eventIndex]
		if op.followsAwait {
			earliestStart = latestEnd
		}
		latestEnd = max(latestEnd, event.End)
		switch isEdit := event.Action == run.ActionEdit; {
		case op.isResolved:
		case isEdit && bytes.Contains(output.Raw(), []byte(patchVerificationError)):
			t.markOperationFailed(op, patchVerificationError)
		case op.isConditional && (isEdit || t.expectsReports() && producesReport(event)):
			op.isSkipped = true
		case event.Action == run.ActionCommand && t.expectsReports():
			op.isSkipped = earliestStart != 0 && t.recordTime.Sub(earliestStart) < minYieldDuration
			if !op.isSkipped {
				event.OutputRef = t.recordRef
				t.addProcess(process{eventIndex: op.eventIndex, command: op.command})
			}
		case op.isConditional && outputEventIndex >= 0:
			event.Outcome = run.OutcomeOK
			event.End = t.recordTime
			event.Result = "The log does not say whether this ran"
			t.awaitLateReport(op, false)
		default:
			event.Outcome = run.OutcomeOK
			event.End = t.recordTime
			outputEventIndex = op.eventIndex
			t.awaitLateReport(op, false)
		}
	}
	if !slices.ContainsFunc(cell.operations, func(op operation) bool { return !op.isSkipped }) {
		t.substituteScriptEvent(cell)
		outputEventIndex = cell.operations[0].eventIndex
	}
	if outputEventIndex >= 0 && !codextool.FindFirstText(output).HasPrefix("Script failed") {
		t.finishEvent(&t.Events[outputEventIndex], run.OutcomeOK, findFirstPrintedLine(output))
	}
}

func producesReport(event *run.Event) bool {
	switch event.Action {
	case run.ActionOther, run.ActionAsk, run.ActionPlan, run.ActionPoll:
		return strings.HasPrefix(event.Tool, "mcp__")
	default:
		return true
	}
}

// removeSkippedEvents removes the events of the operations that never ran. Removal changes the indexes of later
// events, so unless the events of cell are the thread's last, the skipped ones are marked as aborted instead.
func (t *thread) removeSkippedEvents(cell *scriptCell) {
	firstIndex := cell.operations[0].eventIndex
	isSuffix := len(t.Events)-firstIndex == len(cell.operations)
	for i, op := range cell.operations {
		isSuffix = isSuffix && op.eventIndex == firstIndex+i
	}
	if !isSuffix {
		for _, op := range cell.operations {
			if event := &t.Events[op.eventIndex]; op.isSkipped {
				event.Outcome = run.OutcomeAborted
				event.Result = "Did not run"
			}
		}
		return
	}
	newIndexes := make([]int, len(cell.operations))
	eventCount := firstIndex
	for i, op := range cell.operations {
		newIndexes[i] = eventCount
		if !op.isSkipped {
			t.Events[eventCount] = t.Events[op.eventIndex]
			eventCount++
		}
	}
	t.Events = t.Events[:eventCount]
	for i := range t.processes {
		if proc := &t.processes[i]; proc.eventIndex >= firstIndex {
			proc.eventIndex = newIndexes[proc.eventIndex-firstIndex]
		}
	}
}
