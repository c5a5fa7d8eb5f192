package codex

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// reportKey holds the fields by which a report is matched with its operation.
type reportKey struct {
	// command is the full text; titles are truncated and can collide.
	command   string
	processID string
	exitCode  int
}

func newReportKey(report codextool.Report) reportKey {
	if !report.IsCommand() {
		return reportKey{}
	}
	return reportKey{
		command:   report.Command(),
		processID: formatID(report.Get("process_id")),
		exitCode:  int(report.ExitCode().Int()),
	}
}

// commandPattern is the text of a command in a call or script.
type commandPattern struct {
	text string
	// isComputed is set if text may contain "${source}" placeholders for values that are known only at run time.
	isComputed bool
}

func (p commandPattern) equals(command string) bool {
	return p.text != "" && strings.TrimSpace(p.text) == strings.TrimSpace(command)
}

// matches reports whether command equals the pattern, where each "${source}" matches any text.
func (p commandPattern) matches(command string) bool {
	if !p.isComputed {
		return p.equals(command)
	}
	literal, pattern, hasPlaceholder := cutPlaceholder(p.text)
	command, ok := strings.CutPrefix(command, literal)
	for ok && hasPlaceholder {
		literal, pattern, hasPlaceholder = cutPlaceholder(pattern)
		if !hasPlaceholder {
			return strings.HasSuffix(command, literal)
		}
		_, command, ok = strings.Cut(command, literal)
	}
	return ok && (command == "" || p.text == "")
}

// cutPlaceholder splits pattern around its first "${source}", in which braces may nest.
func cutPlaceholder(pattern string) (before, after string, found bool) {
	before, source, found := strings.Cut(pattern, "${")
	depth := 1
	for i := range len(source) {
		switch source[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return before, source[i+1:], true
		}
	}
	return before, "", found
}

// findReportedEvent returns the index of the event that report completes, or -1. reported is report as an event.
// It tries the most reliable match first: an ID, the exact text, a computed text, then the kind of tool.
func (t *thread) findReportedEvent(
	report codextool.Report, reported *run.Event, key reportKey, startTime run.Time, source messageSource,
) int {
	eventIndex := -1
	if report.IsCommand() {
		eventIndex = t.claimProcess(reported, func(proc *process) bool {
			hasCallID := reported.CallID != "" && t.Events[proc.eventIndex].CallID == reported.CallID
			return hasCallID || !proc.isReported && proc.id != "" && proc.id == key.processID
		})
	}
	if eventIndex < 0 && !strings.HasPrefix(reported.CallID, scriptReportPrefix) {
		eventIndex = t.findRecentCall(report.CallID())
	}
	if eventIndex >= 0 || source != sourceEvent {
		return eventIndex
	}
	if report.IsCommand() {
		eventIndex = t.claimByCommand(reported, key, startTime, commandPattern.equals)
		if eventIndex < 0 {
			eventIndex = t.claimByCommand(reported, key, startTime, commandPattern.matches)
		}
	} else {
		eventIndex = t.claimOperation(reported, key, startTime, func(_ *operation, event *run.Event) bool {
			return isSameOperation(event, reported)
		})
	}
	if eventIndex >= 0 {
		return eventIndex
	}
	return t.claimByTool(reported, key, startTime)
}

// claimByCommand assigns a command report to the operation or process whose command satisfies matchesCommand.
// It returns the index of the event, or -1.
func (t *thread) claimByCommand(
	reported *run.Event, key reportKey, startTime run.Time, matchesCommand func(commandPattern, string) bool,
) int {
	hasOpenScript := len(t.openCells) > 0
	// A command that started before the open script probably belongs to a process that an earlier script left running.
	predatesScript := startTime != 0 && hasOpenScript && startTime < t.openCells[len(t.openCells)-1].scriptEvent.Time
	matchesProcess := func(proc *process) bool {
		hasOtherID := proc.id != "" && key.processID != ""
		// Some commands exit without a report. They must not claim the report of a later script.
		isSuperseded := proc.hasExited && hasOpenScript && !predatesScript
		return !proc.isReported && !hasOtherID && !isSuperseded && matchesCommand(proc.command, key.command)
	}
	eventIndex := -1
	if predatesScript {
		eventIndex = t.claimProcess(reported, matchesProcess)
	}
	if eventIndex < 0 {
		eventIndex = t.claimOperation(reported, key, startTime, func(op *operation, event *run.Event) bool {
			return event.Action == run.ActionCommand && matchesCommand(op.command, key.command)
		})
	}
	if eventIndex < 0 {
		eventIndex = t.claimProcess(reported, matchesProcess)
	}
	return eventIndex
}

// claimByTool assigns a report that matches no operation's text to an open script, adding an event if necessary. It
// returns the index of the event, or -1.
func (t *thread) claimByTool(reported *run.Event, key reportKey, startTime run.Time) int {
	hasSameTool := func(op *operation, event *run.Event) bool {
		isExactCommand := op.isExact && event.Action == run.ActionCommand
		return event.Tool == codextool.ScriptTool || isSameTool(event, reported) && !isExactCommand
	}
	if eventIndex := t.claimOperation(reported, key, startTime, hasSameTool); eventIndex >= 0 {
		return eventIndex
	}
	// The script or the shell may have modified the command, or the command may have applied a patch.
	isCommand := func(_ *operation, event *run.Event) bool {
		isCommandOrEdit := reported.Action == run.ActionCommand || reported.Action == run.ActionEdit
		return event.Action == run.ActionCommand && isCommandOrEdit
	}
	eventIndex := t.claimOperation(reported, key, startTime, isCommand)
	if eventIndex >= 0 || len(t.openCells) == 0 || t.Status().HasEnded() {
		return eventIndex
	}
	cell := t.openCells[len(t.openCells)-1]
	eventIndex = t.appendEvent(*reported)
	t.Events[eventIndex].Time = cell.estimateStartTime(startTime)
	op := operation{eventIndex: eventIndex}
	op.markReported(key)
	cell.operations = append(cell.operations, op)
	cell.lastEndTime = t.recordTime
	return eventIndex
}

// formatID returns an ID that is a JSON number or string.
func formatID(id jsonl.Value) string {
	if id.Kind() == jsonl.Number {
		return string(id.Raw())
	}
	return format.ReadLine(id)
}
