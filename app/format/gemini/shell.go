package gemini

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	exitCodeLabel     = "Exit Code: "
	processGroupLabel = "\nProcess Group PGID: "
	// noValue is what old versions write for each field that does not apply.
	noValue = "(none)"
)

// shellResult is the output of run_shell_command without the fields that the CLI adds around it.
type shellResult struct {
	text string
	// exitCode is nil if the command has not exited, or was killed.
	exitCode *int
	signal   string
}

// parseShellResult parses output, or an excerpt of it. display is the call's resultDisplay.
func parseShellResult(output string, display jsonl.Value) shellResult {
	output = strings.TrimPrefix(output, "<untrusted_context>\n")
	trailerIndex := strings.LastIndex(output, processGroupLabel)
	if trailerIndex < 0 {
		return shellResult{text: strings.TrimSuffix(output, "\n</untrusted_context>")}
	}
	var result shellResult
	text, _ := cutLastField(output[:trailerIndex], "Background PIDs: ")
	text, result.signal = cutLastField(text, "Signal: ")
	rest, digits := cutLastField(text, exitCodeLabel)
	// Exit code 0 is omitted, so the field may be the last line that the command printed itself.
	isPrinted := digits != "" && findLastDisplayLine(display) == exitCodeLabel+digits &&
		!strings.HasSuffix(strings.TrimSpace(rest), exitCodeLabel+digits)
	if isPrinted {
		digits = ""
	} else {
		text = rest
	}
	if exitCode, err := strconv.Atoi(cmp.Or(digits, "0")); err == nil && result.signal == "" {
		result.exitCode = &exitCode
	}
	result.text = trimOutputLabel(strings.TrimSuffix(text, "\nError: "+noValue))
	return result
}

// cutLastField removes the last line of text if it starts with label, and returns the value after label.
func cutLastField(text, label string) (rest, value string) {
	lineStart := strings.LastIndexByte(text, '\n')
	value, hasLabel := strings.CutPrefix(text[lineStart+1:], label)
	switch {
	case !hasLabel || lineStart < 0:
		return text, ""
	case value == noValue:
		return text[:lineStart], ""
	}
	return text[:lineStart], value
}

// trimOutputLabel removes the fields before the output. Old versions repeat the command there.
func trimOutputLabel(text string) string {
	if _, rest, hasLabel := strings.Cut(text, "\nOutput: "); hasLabel && strings.HasPrefix(text, "Command: ") {
		text = rest
	} else {
		text = strings.TrimPrefix(text, "Output: ")
	}
	if text == "(empty)" {
		return ""
	}
	return text
}

// findLastDisplayLine returns the last nonblank line of display, which is a string or a list of terminal rows.
func findLastDisplayLine(display jsonl.Value) string {
	text := strings.TrimSpace(display.Tail(toolcall.ExcerptSize))
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	for _, row := range display.Items() {
		var line strings.Builder
		for _, span := range row.Items() {
			line.WriteString(span.Get("text").Text())
		}
		lastLine = cmp.Or(strings.TrimSpace(line.String()), lastLine)
	}
	return lastLine
}

// summarizeCommand sets the Outcome and Result of a command.
func summarizeCommand(event *run.Event, output, display jsonl.Value) {
	excerpt := toolcall.ReadExcerpt(output)
	if !strings.Contains(excerpt, processGroupLabel) {
		excerpt = output.Text() // The output of a hook may follow the trailer.
	}
	switch result := parseShellResult(excerpt, display); {
	case result.exitCode != nil && *result.exitCode != 0:
		event.Outcome = run.OutcomeFailed
		event.Result = toolcall.FormatExitCause(*result.exitCode, result.text)
	case result.signal != "":
		event.Outcome = run.OutcomeFailed
		event.Result = toolcall.JoinLabel("Killed by signal", result.signal)
	case result.exitCode != nil:
		event.Result = cmp.Or(toolcall.ExtractFirstLine(result.text), "no output")
	case strings.HasPrefix(result.text, "Command was cancelled by user"):
		event.Outcome = run.OutcomeAborted
		event.Result = "cancelled by the user"
	case strings.HasPrefix(result.text, "Command was automatically cancelled"):
		event.Outcome = run.OutcomeFailed
		event.Result = toolcall.ExtractFirstLine(result.text)
	case strings.HasPrefix(result.text, "Command moved to background"):
		event.Result = toolcall.BackgroundSummary
	default:
		event.Result = toolcall.ExtractFirstLine(result.text)
	}
}
