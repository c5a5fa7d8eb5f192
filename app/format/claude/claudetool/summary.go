package claudetool

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// FinishCall sets the Outcome and Result of an event from [DescribeCall], and the Peer if it is a spawn.
func FinishCall(event *run.Event, result Result) {
	event.OutputSize = format.MeasureContent(cmp.Or(result.Content, result.Details))
	switch {
	case result.IsCancelled():
		event.Outcome = run.OutcomeAborted
		event.Result = "cancelled because a parallel call failed"
	case result.IsDenied():
		event.Outcome = run.OutcomeFailed
		event.Result = "stopped by the user"
	case result.IsError:
		event.Outcome = run.OutcomeFailed
		event.Result = summarizeError(event.Action, result.text())
	default:
		finishSuccessfulCall(event, result)
	}
}

func finishSuccessfulCall(event *run.Event, result Result) {
	event.Outcome = run.OutcomeOK
	details := result.Details
	text := result.text()
	switch {
	case event.Action == run.ActionSpawn:
		event.Peer = result.agentID()
		event.Result = summarizeSpawn(result)
	case event.Action == run.ActionEdit:
		event.Result = summarizeEdit(result)
	case event.Tool == "Read":
		event.Result = summarizeRead(result)
	case event.Tool == Workflow:
		event.Title = cmp.Or(format.ReadLine(details.GetFirst("summary", "workflowName")), event.Title)
		event.Result = toolcall.BackgroundSummary
	case details.Get("message").Kind() == jsonl.String && text.HasPrefix("{"):
		event.Result = format.ReadLine(details.Get("message"))
	case details.Get("status").Kind() == jsonl.String && text.HasPrefix("<"):
		event.Result = format.ReadLine(details.Get("status"))
	case event.Tool == todoWriteTool || event.Tool == StructuredOutput:
		// These tools always return the same text.
	case text.EqualsString("(Bash completed with no output)"):
		event.Result = "no output"
	case details.Get("numFiles").Int() > 0:
		event.Result = textfmt.Count(int(details.Get("numFiles").Int()), "file")
	case result.Content.HasPrefix(persistedOutputPrefix):
		_, preview, _ := strings.Cut(result.Content.Head(persistedHeaderSize), "):\n")
		event.Result = toolcall.ExtractFirstLine(preview)
	default:
		event.Result = toolcall.ReadFirstLine(text)
	}
}

func summarizeSpawn(result Result) string {
	if result.IsBackground() {
		return toolcall.BackgroundSummary
	}
	const headSize = 2048
	report := cmp.Or(FindText(result.Details.Get("content")), result.text())
	return textfmt.SingleLine(ExtractReport(report.Head(headSize)))
}

// summarizeError returns the cause of a failure. Old versions omit the exit code from a command's output.
func summarizeError(action run.Action, text jsonl.Value) string {
	const excerptSize = 1024
	excerpt := trimErrorMarkup(text.Head(excerptSize))
	if action != run.ActionCommand {
		return textfmt.SingleLine(excerpt)
	}
	var prefix string
	if strings.HasPrefix(excerpt, exitCodePrefix) {
		prefix, excerpt, _ = strings.Cut(excerpt, "\n")
	}
	if len(text.Raw()) > excerptSize {
		excerpt += "\n" + text.Tail(excerptSize)
	}
	cause := format.ExtractCause(excerpt)
	if prefix != "" && cause != "" {
		prefix += ": "
	}
	return textfmt.SingleLine(prefix + cause)
}

func summarizeEdit(result Result) string {
	var addedCount, removedCount int
	for _, hunk := range result.Details.Get("structuredPatch").Items() {
		for _, line := range hunk.Get("lines").Items() {
			if line.HasPrefix("+") {
				addedCount++
			} else if line.HasPrefix("-") {
				removedCount++
			}
		}
	}
	switch {
	case addedCount+removedCount > 0:
		return toolcall.FormatLineCounts(addedCount, removedCount)
	case result.Details.Get("type").EqualsString("create") || result.Content.HasPrefix("File created"):
		return "created"
	}
	return "updated"
}

func summarizeRead(result Result) string {
	if lineCount := result.Details.Get("file").Get("numLines"); lineCount.Exists() {
		return textfmt.Count(int(lineCount.Int()), "line")
	}
	if result.Details.Get("type").EqualsString("image") || result.Content.Index(0).Get("type").EqualsString("image") {
		return "image"
	}
	// Lines are numbered, so the line count follows from the first and the last line.
	text := result.text()
	raw := bytes.TrimPrefix(text.Raw(), []byte(`"`))
	firstNumber := parseLineNumber(raw)
	if firstNumber == 0 {
		return format.ReadLine(text)
	}
	const maxTailSize = 4096
	const escapedNewline = `\n`
	tail := raw[max(0, len(raw)-maxTailSize):]
	for {
		offset := bytes.LastIndex(tail, []byte(escapedNewline))
		if offset < 0 {
			break
		}
		if lastNumber := parseLineNumber(tail[offset+len(escapedNewline):]); lastNumber >= firstNumber {
			return textfmt.Count(lastNumber-firstNumber+1, "line")
		}
		tail = tail[:offset]
	}
	if len(raw) > maxTailSize {
		return ""
	}
	return "1 line"
}

// parseLineNumber parses the prefix "12<tab>" or "  12→" of JSON-escaped text. It returns 0 if there is none.
func parseLineNumber(raw []byte) int {
	raw = bytes.TrimLeft(raw, " ")
	rest := bytes.TrimLeft(raw, "0123456789")
	for _, separator := range []string{`\t`, "→", `\u2192`} {
		if bytes.HasPrefix(rest, []byte(separator)) {
			number, _ := strconv.Atoi(string(raw[:len(raw)-len(rest)])) // 0 if there are no digits.
			return number
		}
	}
	return 0
}
