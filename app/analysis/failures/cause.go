package failures

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/diagnostic"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// describeCause prefers what a test runner or compiler reported to an arbitrary line of the output.
func describeCause(r *run.Run, event *run.Event, summary *commands.Summary) string {
	cause := event.Result
	switch {
	case summary == nil || commands.IsRefused(event):
	case len(summary.Report.Problems) > 0:
		cause = summary.Report.Problems[0].Describe(r.Cwd)
	case summary.Report.FailedTestCount > 0 && summary.Report.LastException != "":
		cause = summary.Report.LastException
	case summary.Report.FailedTestCount > 0:
		cause = summary.Report.FailureSummary
	case summary.ErrorLine != "" || summary.Report.FailureSummary != "":
		cause = cmp.Or(summary.ErrorLine, summary.Report.LastException, summary.Report.FailureSummary)
	case strings.HasPrefix(cause, "Exit code "):
		// The rest is the last line of an output without an error message.
		cause = ""
	}
	return textfmt.SingleLine(textfmt.RelativePath(cause, r.Cwd))
}

func isSpecific(cause string, summary *commands.Summary) bool {
	if summary == nil || len(summary.Report.Problems) > 0 {
		return cause != ""
	}
	report := diagnostic.Parse(cause)
	isSummary := report.HasFailure() || strings.HasPrefix(cause, "FAIL")
	return cause != "" && !isSummary
}

// NormalizeCause returns the start of cause with "…" for paths and long numbers.
// It is equal for failures with the same cause, also across runs.
func NormalizeCause(cause string) string {
	const maxWords, ellipsis = 10, "…"
	words := make([]string, 0, maxWords)
	for word := range strings.FieldsSeq(cause) {
		if len(words) == 0 && isShellPrefix(word) {
			word = "shell:"
		} else if isVariableWord(word) {
			word = ellipsis
		}
		if word != ellipsis || len(words) == 0 || words[len(words)-1] != ellipsis {
			words = append(words, word)
		}
		// A sentence after the first one usually quotes the call's arguments.
		isSentenceEnd := strings.HasSuffix(word, ".") && len(words) > 2
		if isSentenceEnd || len(words) == maxWords {
			break
		}
	}
	return strings.Join(words, " ")
}

// isShellPrefix accepts the start of an error of zsh, such as "zsh:1:".
func isShellPrefix(word string) bool {
	return strings.HasPrefix(word, "zsh:") || strings.HasPrefix(word, "(eval):")
}

func isVariableWord(word string) bool {
	const maxStatusCodeLength = 3
	word = strings.Trim(word, ".,:;()")
	isPath := strings.ContainsAny(word, `/\.`)
	return isPath || len(word) > maxStatusCodeLength && strings.ContainsFunc(word, unicode.IsDigit)
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// isCancelled reports whether the CLI stopped the call because a parallel one failed.
func isCancelled(event *run.Event) bool {
	if event.Outcome != run.OutcomeAborted && event.Outcome != run.OutcomeFailed {
		return false
	}
	return containsAny(event.Result, "because a parallel call failed", "Sibling tool call errored")
}

// isMissingPathLookup reports whether event is a read or search of a path that does not exist or is a directory.
func isMissingPathLookup(event *run.Event) bool {
	if event.Action != run.ActionRead && event.Action != run.ActionSearch || strings.Contains(event.Result, "spawn") {
		return false
	}
	return containsAny(strings.ToLower(event.Result), "does not exist", "no such file", "file not found", "eisdir")
}
