package codex

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// pairPrintedItems pairs printedItems with the operations of cell if their order and count are unambiguous. isYield is
// set if the script is still running, in which case its later operations have printed nothing.
func (t *thread) pairPrintedItems(cell *scriptCell, printedItems []printedItem, isYield bool) {
	unprinted, results := t.applyPrintedImages(cell, printedItems)
	if !t.expectsReports() {
		unprinted = t.expandLoop(cell, unprinted, len(results))
	}

	hasItemPerOperation := len(printedItems) == len(cell.operations) && cell.id == ""
	switch {
	case len(results) == len(unprinted) && !t.contradictsOrder(cell, unprinted, results):
		if hasItemPerOperation {
			t.pairWithAllOperations(cell, printedItems)
			return
		}
	case hasItemPerOperation && len(results) != len(unprinted):
		t.pairWithAllOperations(cell, printedItems)
		return
	case t.expectsReports():
		unprinted, results = t.removeReported(cell, unprinted, results)
		if len(results) > len(unprinted) || len(results) < len(unprinted) && !isYield {
			return
		}
	case len(results) < len(unprinted) && t.isPoll(cell.operations[unprinted[len(unprinted)-1]]):
		// A script that polls prints only the last result.
		skippedCount := len(unprinted) - len(results)
		t.markAsRunning(cell, unprinted[:skippedCount])
		unprinted = unprinted[skippedCount:]
	}
	for position, i := range unprinted[:min(len(unprinted), len(results))] {
		op := &cell.operations[i]
		op.isPrinted = true
		if !op.isResolved {
			t.applyPrintedItem(op, results[position])
		}
	}
}

// applyPrintedImages assigns the images in printedItems to the image views of cell, in order.
// It returns the indexes of the process operations that have no printed result yet, and the printed results.
func (t *thread) applyPrintedImages(cell *scriptCell, printedItems []printedItem) ([]int, []printedItem) {
	var unprinted, imageViews []int
	for i, op := range cell.operations {
		if t.runsProcess(op) && !op.isPrinted {
			unprinted = append(unprinted, i)
		} else if t.Events[op.eventIndex].Action == run.ActionRead {
			imageViews = append(imageViews, i)
		}
	}
	var results []printedItem
	for _, item := range printedItems {
		if item.isImage && len(imageViews) > 0 {
			t.applyPrintedItem(&cell.operations[imageViews[0]], item)
			imageViews = imageViews[1:]
		} else if item.isResult {
			results = append(results, item)
		}
	}
	return unprinted, results
}

// markAsRunning records the unresolved commands at operationIndexes as running processes.
func (t *thread) markAsRunning(cell *scriptCell, operationIndexes []int) {
	for _, i := range operationIndexes {
		if op := &cell.operations[i]; !op.isResolved && !t.isPoll(*op) {
			op.isResolved = true
			op.isPrinted = true
			t.addProcess(process{eventIndex: op.eventIndex, command: op.command})
		}
	}
}

func (t *thread) isPoll(op operation) bool {
	return t.Events[op.eventIndex].Tool == codextool.StdinTool
}

func (t *thread) runsProcess(op operation) bool {
	return t.Events[op.eventIndex].Action == run.ActionCommand || t.isPoll(op)
}

// expandLoop repeats the only command of cell, if it is conditional, once per printed result. It returns unprinted
// with the indexes of the added operations.
func (t *thread) expandLoop(cell *scriptCell, unprinted []int, resultCount int) []int {
	if len(unprinted) != 1 || !cell.operations[unprinted[0]].isConditional {
		return unprinted
	}
	for len(unprinted) < resultCount {
		iteration := cell.operations[unprinted[0]]
		iteration.eventIndex = t.AddEvent(t.Events[iteration.eventIndex])
		unprinted = append(unprinted, len(cell.operations))
		cell.operations = append(cell.operations, iteration)
	}
	return unprinted
}

func (t *thread) pairWithAllOperations(cell *scriptCell, printedItems []printedItem) {
	for i, item := range printedItems {
		op := &cell.operations[i]
		op.isPrinted = true
		isCompatible := item.isResult || !t.runsProcess(*op)
		if !op.isResolved && isCompatible && t.Events[op.eventIndex].Action != run.ActionEdit {
			t.applyPrintedItem(op, item)
		}
	}
}

// matchesReport reports whether result can be the printed form of a reported command.
func (op *operation) matchesReport(result codextool.Result) bool {
	if result.ProcessID != "" {
		return op.report.processID == "" || op.report.processID == result.ProcessID
	}
	return op.report.exitCode == result.ExitCode
}

// contradictsOrder reports whether a report shows that results are not in the order of the unprinted operations.
func (t *thread) contradictsOrder(cell *scriptCell, unprinted []int, results []printedItem) bool {
	for position, i := range unprinted {
		if op := &cell.operations[i]; op.isReported && !op.matchesReport(results[position].result) {
			return true
		}
	}
	return false
}

// removeReported returns the operations that have no result yet and the results that no report accounts for.
func (t *thread) removeReported(cell *scriptCell, unprinted []int, results []printedItem) ([]int, []printedItem) {
	var remaining []printedItem
	for _, item := range results {
		candidates := unprinted[:min(len(unprinted), maxSearchLength)]
		position := slices.IndexFunc(candidates, func(i int) bool {
			op := &cell.operations[i]
			return op.isReported && !op.isPrinted && op.matchesReport(item.result)
		})
		if position < 0 {
			remaining = append(remaining, item)
			continue
		}
		cell.operations[unprinted[position]].isPrinted = true
		// Shifting the few entries before position keeps the work linear.
		copy(unprinted[1:], unprinted[:position])
		unprinted = unprinted[1:]
	}
	return slices.DeleteFunc(unprinted, func(i int) bool { return cell.operations[i].isResolved }), remaining
}

func (t *thread) applyPrintedItem(op *operation, item printedItem) {
	op.isResolved = true
	event := &t.Events[op.eventIndex]
	event.End = t.recordTime
	event.OutputRef = t.recordRef
	event.OutputRef.Part = item.part
	if !item.isResult {
		codextool.ApplyOutput(event, item.value)
		return
	}
	item.result.ApplyToEvent(event)
	event.OutputSize = item.size
	switch {
	case event.Tool == codextool.StdinTool:
		t.readPoll(op.eventIndex, op.targetID, item.result)
	case item.result.ProcessID != "":
		event.Outcome = run.OutcomePending
		event.End = 0
		t.addProcess(process{eventIndex: op.eventIndex, id: strings.Clone(item.result.ProcessID), command: op.command})
	default:
		t.awaitLateReport(op, true)
	}
}
