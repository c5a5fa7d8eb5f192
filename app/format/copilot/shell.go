package copilot

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// finishShellCall interprets a call that the CLI logged as a success, as it does for failed commands.
// If the call reads the end of a background command, the exit code applies to the call that started the command.
func (a *agent) finishShellCall(eventIndex int, e entry) {
	result := parseShellResult(toolcall.ReadExcerpt(findOutput(e.data)), e.data)
	event := &a.Events[eventIndex]
	event.Outcome = run.OutcomeOK
	event.Result = cmp.Or(toolcall.ExtractFirstLine(result.text), "no output")
	if result.exitCode == nil {
		if event.Action == run.ActionCommand && result.shellID != "" {
			event.Result = toolcall.BackgroundSummary
			a.backgroundCommands[result.shellID] = eventIndex
		}
		return
	}
	if event.Action != run.ActionCommand {
		commandIndex, isKnown := a.backgroundCommands[result.shellID]
		if !isKnown {
			return
		}
		delete(a.backgroundCommands, result.shellID)
		summary := event.Result
		event = &a.Events[commandIndex]
		event.End = e.time
		event.OutputRef = e.Ref
		event.Result = summary
	}
	if strings.HasPrefix(result.text, "Output too large") {
		result.text = "" // The log has only a preview of its start.
	}
	if *result.exitCode != 0 {
		event.Outcome = run.OutcomeFailed
		event.Result = toolcall.FormatExitCause(*result.exitCode, result.text)
	}
}

// shellResult is the output of a shell tool without the last line, in which the CLI reports the shell's state.
type shellResult struct {
	text, shellID string
	// exitCode is nil while the command is running.
	exitCode *int
}

// parseShellResult parses output, or an excerpt of it. data is the payload of tool.execution_complete.
func parseShellResult(output string, data jsonl.Value) shellResult {
	result := shellResult{text: output}
	output = strings.TrimRight(output, "\n")
	lineStart := strings.LastIndexByte(output, '\n') + 1
	if line := output[lineStart:]; strings.HasPrefix(line, "<") && strings.HasSuffix(line, ">") {
		// The line is "<shellId: 0 completed with exit code 1>", or "<exited with exit code 1>" in old versions.
		_, rest, hasShellID := strings.Cut(strings.TrimSuffix(line, ">"), "shellId: ")
		shellID, _, _ := strings.Cut(rest, " ")
		result.shellID = strings.Clone(shellID)
		_, digits, _ := strings.Cut(line, "with exit code ")
		if exitCode, err := strconv.Atoi(strings.TrimSuffix(digits, ">")); err == nil {
			result.exitCode = &exitCode
		}
		if hasShellID || result.exitCode != nil {
			result.text = strings.TrimRight(output[:lineStart], "\n")
		}
	}
	if exitCode := data.Get("shellExecution").Get("exitCode"); exitCode.Kind() == jsonl.Number {
		result.exitCode = new(int(exitCode.Int()))
	}
	return result
}
