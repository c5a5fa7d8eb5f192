package toolcall

import (
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// BackgroundSummary is the Result of a call that returns while its agent or command keeps running.
const BackgroundSummary = "running in the background"

// ExcerptSize is the number of bytes that [ReadExcerpt] reads from each end of an output.
const ExcerptSize = 1024

// ReadExcerpt returns the start and the end of output, which hold the cause and the exit code of a failed command.
func ReadExcerpt(output jsonl.Value) string {
	if len(output.Raw()) <= 2*ExcerptSize {
		return output.Text()
	}
	return output.Head(ExcerptSize) + "\n" + output.Tail(ExcerptSize)
}

// ReadFirstLine returns the first nonblank line of output, for the Result of a successful call.
func ReadFirstLine(output jsonl.Value) string {
	return ExtractFirstLine(output.Head(textfmt.MaxLineSize + 40))
}

// ExtractFirstLine is [ReadFirstLine] for decoded text.
func ExtractFirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return textfmt.SingleLine(line)
}

// FormatExitCause returns the Result of a command that failed with exitCode and printed output.
func FormatExitCause(exitCode int, output string) string {
	return JoinLabel("Exit code "+strconv.Itoa(exitCode), format.ExtractCause(output))
}

// JoinLabel returns "label: detail" as one line, or only label if detail is empty.
func JoinLabel(label, detail string) string {
	return textfmt.SingleLine(strings.TrimSuffix(label+": "+detail, ": "))
}

// FormatLineCounts returns the Result of an edit, or "" if both counts are 0.
func FormatLineCounts(addedCount, removedCount int) string {
	if addedCount == 0 && removedCount == 0 {
		return ""
	}
	return "+" + strconv.Itoa(addedCount) + " −" + strconv.Itoa(removedCount)
}

// UnwrapError returns the innermost message of failure. CLIs often embed the API's JSON response in a string.
func UnwrapError(failure jsonl.Value) jsonl.Value {
	if inner := ParseArguments(failure).GetFirst("error", "message", "detail"); inner.Exists() {
		return UnwrapError(inner)
	}
	return failure
}

// FormatError formats the message of failure as one line.
func FormatError(failure jsonl.Value) string { return format.ReadLine(UnwrapError(failure)) }

// Summarize returns the Result of a successful call with action that returned the text output.
func Summarize(action run.Action, output jsonl.Value) string {
	switch action {
	case run.ActionRead:
		return textfmt.Count(output.CountLines(), "line")
	case run.ActionPlan:
		return "" // The output only repeats the plan.
	default:
		return ReadFirstLine(output)
	}
}
