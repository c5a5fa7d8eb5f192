package codex

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/script"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// scriptCell is one code-mode script. The transcript shows its operations instead of the script.
//
// The log does not link an operation's report to its script, and a running operation has no report. So the events
// are created from the script's source. Each report then claims the event that it matches or adds one. When the
// script ends, its output resolves the remaining events, and those of operations that never ran are removed.
type scriptCell struct {
	// scriptEvent represents the script if it has no operations.
	scriptEvent run.Event
	operations  []operation
	// firstUnresolvedIndex is the index of the first operation that may still lack a result.
	firstUnresolvedIndex int
	// id is set once the script has outlived its call.
	id string
	// lastEndTime is the end of the last reported operation, or else the start of the script.
	lastEndTime run.Time
}

// operation is one tool call of a script.
type operation struct {
	eventIndex int
	// line, isExact, isConditional and followsAwait are copied from the [script.Call].
	line          int
	isExact       bool
	isConditional bool
	followsAwait  bool
	// isResolved is set once the operation no longer waits for a result.
	isResolved bool
	// isSkipped is set if the operation never ran.
	isSkipped bool
	// isPrinted is set once the script's output has been paired with the operation.
	isPrinted  bool
	isReported bool
	report     reportKey
	targetID   string
	command    commandPattern
}

func (op operation) isUnresolved() bool { return !op.isResolved }

func (op *operation) markReported(key reportKey) {
	op.isResolved = true
	op.isReported = true
	op.report = key
}

// partWholeScript is the Ref.Part of an entire script. Its operations are numbered from 1.
const partWholeScript = 0

// scriptReportPrefix starts the ID of the report of a script's operation.
const scriptReportPrefix = "exec-"

// scannerPool avoids one scanner's buffers per thread, of which there can be thousands.
var scannerPool = sync.Pool{New: func() any { return new(script.Scanner) }}

func (t *thread) startScript(callID string, source jsonl.Value, early *earlyOutput) {
	scanner := scannerPool.Get().(*script.Scanner)
	defer scannerPool.Put(scanner)
	calls := scanner.ScanCalls(source.Text())
	cell := &scriptCell{
		scriptEvent: run.Event{
			Time:     t.recordTime,
			InputRef: t.recordRef,
			Kind:     run.KindCall,
			Tool:     codextool.ScriptTool,
			CallID:   callID,
		},
		operations:  make([]operation, len(calls)),
		lastEndTime: t.recordTime,
	}
	for i, call := range calls {
		cell.operations[i] = t.addOperation(call, int32(i+1), early)
	}
	// A report that this script did not claim cannot belong to a later script.
	t.earlyResults.reports = slices.DeleteFunc(t.earlyResults.reports, t.isScriptReport)
	if len(calls) == 0 || calls[0].IsConditional {
		cell.scriptEvent.Title = format.ReadLine(source)
	}
	if len(calls) == 0 {
		cell.operations = []operation{{eventIndex: t.addCall(cell.scriptEvent, early)}}
	}
	t.openCells = appendBounded(t.openCells, cell)
}

// addOperation adds the event of call, unless a report that preceded the script has already added it.
func (t *thread) addOperation(call script.Call, part int32, early *earlyOutput) operation {
	op := operation{
		line:          call.Line,
		isExact:       call.IsExact,
		isConditional: call.IsConditional,
		followsAwait:  call.FollowsAwait,
		targetID:      readTargetID(call.Input),
	}
	var event run.Event
	codextool.DescribeCall(&event, t.internToolName(call.Tool), call.Input)
	if event.Action == run.ActionCommand {
		op.command = commandPattern{text: codextool.ExtractCommand(call.Input), isComputed: !call.IsExact}
	}
	event.MayFollowRequest = part > 1
	if !call.IsExact {
		event.ArgumentsHash = 0
	}
	matchesReport := func(report earlyReport) bool {
		if event.Action == run.ActionCommand {
			return t.isScriptReport(report) && report.command != "" && op.command.matches(report.command)
		}
		return t.isScriptReport(report) && isSameOperation(&event, &t.Events[report.eventIndex])
	}
	// The placeholder of an early output must be replaced first.
	if early.eventIndex < 0 {
		if report, ok := t.takeEarlyReport(matchesReport); ok {
			op.eventIndex = report.eventIndex
			op.markReported(report.reportKey)
			return op
		}
	}
	op.eventIndex = t.addCall(event, early)
	t.Events[op.eventIndex].InputRef.Part = part
	return op
}

// isScriptReport reports whether an unclaimed report belongs to an operation in a script.
func (t *thread) isScriptReport(report earlyReport) bool {
	return strings.HasPrefix(t.Events[report.eventIndex].CallID, scriptReportPrefix)
}

// findCellByCallID returns the script that waits for the output of the call with callID, or nil.
func (t *thread) findCellByCallID(callID []byte) *scriptCell {
	for _, cell := range slices.Backward(t.openCells) {
		if cell.id == "" && cell.scriptEvent.CallID == string(callID) {
			return cell
		}
	}
	return nil
}

// internToolName returns a copy of name, so that the script's source can be garbage collected.
func (t *thread) internToolName(name string) string {
	interned, ok := t.interner[name]
	if !ok {
		interned = textfmt.SingleLine(name)
		t.interner[interned] = interned
	}
	return interned
}

// operationMatcher reports whether an operation, whose event is given, matches a report.
type operationMatcher func(*operation, *run.Event) bool

// claimOperation assigns a report to the first unresolved operation that matches, searching the newest script first.
// It returns the index of the operation's event, or -1.
func (t *thread) claimOperation(reported *run.Event, key reportKey, startTime run.Time, matches operationMatcher) int {
	for _, cell := range slices.Backward(t.openCells) {
		for cell.firstUnresolvedIndex < len(cell.operations) && cell.operations[cell.firstUnresolvedIndex].isResolved {
			cell.firstUnresolvedIndex++
		}
		end := min(cell.firstUnresolvedIndex+maxSearchLength, len(cell.operations))
		for i := cell.firstUnresolvedIndex; i < end; i++ {
			if op := &cell.operations[i]; !op.isResolved && matches(op, &t.Events[op.eventIndex]) {
				op.markReported(key)
				t.updateFromReport(cell, i, reported, startTime)
				return op.eventIndex
			}
		}
	}
	return -1
}

// updateFromReport corrects the event of the operation at operationIndex with the fields of its report.
func (t *thread) updateFromReport(cell *scriptCell, operationIndex int, reported *run.Event, startTime run.Time) {
	op := &cell.operations[operationIndex]
	event := &t.Events[op.eventIndex]
	mayDiffer := !op.isExact || event.Action == run.ActionCommand || event.Action == run.ActionEdit
	if mayDiffer && !isSameOperation(event, reported) {
		event.Action = reported.Action
		event.Tool = reported.Tool
		event.Title = reported.Title
		event.Peer = reported.Peer
	}
	precedesPrevious := operationIndex > 0 && event.Time < t.Events[cell.operations[operationIndex-1].eventIndex].Time
	if op.followsAwait || precedesPrevious {
		event.Time = max(event.Time, cell.estimateStartTime(startTime))
	}
	event.CallID = reported.CallID
	cell.lastEndTime = t.recordTime
}

// estimateStartTime returns the start of an operation whose report has reportedTime, which may be 0.
// The report of a fast command starts after the command has ended, so the end of the previous step is more accurate.
func (c *scriptCell) estimateStartTime(reportedTime run.Time) run.Time {
	return min(cmp.Or(reportedTime, c.lastEndTime), c.lastEndTime)
}

func isSameTool(scripted, reported *run.Event) bool {
	if scripted.Action != run.ActionOther || reported.Action != run.ActionOther {
		return scripted.Action == reported.Action
	}
	isImageGeneration := reported.Tool == codextool.ImageGenerationTool && strings.Contains(scripted.Tool, "imagegen")
	return isImageGeneration || strings.HasSuffix(toIdentifier(scripted.Tool), toIdentifier(reported.Tool))
}

// toIdentifier converts a tool name to the JavaScript identifier by which a script calls the tool.
func toIdentifier(tool string) string {
	return strings.ReplaceAll(strings.ReplaceAll(tool, "-", "_"), ".", "_")
}

func isSameOperation(scripted, reported *run.Event) bool {
	switch {
	case !isSameTool(scripted, reported):
		return false
	case len(scripted.Files) > 0:
		name := strings.TrimPrefix(scripted.Files[0], "./")
		return slices.ContainsFunc(reported.Files, func(path string) bool { return strings.HasSuffix(path, name) })
	}
	return scripted.Title == reported.Title && (scripted.Peer == "" || scripted.Peer == reported.Peer)
}

// resumeScript reads the output of a wait call as the output of the script with cellID.
func (t *thread) resumeScript(cellID string, output jsonl.Value) {
	for _, cell := range t.openCells {
		if cell.id == cellID && cellID != "" {
			t.readScriptOutput(cell, output)
			return
		}
	}
}
