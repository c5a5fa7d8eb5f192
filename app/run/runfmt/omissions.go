package runfmt

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// DescribeExclusions returns a sentence about what the sender of a shared copy excluded, or "".
func DescribeExclusions(omissions run.Omissions) string {
	var parts []string
	if omissions.AgentCount > 0 {
		parts = append(parts, textfmt.Count(omissions.AgentCount, "agent"))
	}
	if omissions.Outputs {
		parts = append(parts, "tool outputs")
	}
	if omissions.Thinking {
		parts = append(parts, "thinking")
	}
	if omissions.ImageCount > 0 {
		parts = append(parts, textfmt.Count(omissions.ImageCount, "image"))
	}
	if len(parts) == 0 {
		return ""
	}
	return "The sender left out " + joinWithAnd(parts) + "."
}

// DescribeSkippedInput returns a sentence about the unreadable parts of a shared copy's original logs, or "".
func DescribeSkippedInput(omissions run.Omissions) string {
	var parts []string
	if omissions.SkippedLineCount > 0 {
		parts = append(parts, "skipped "+textfmt.Count(omissions.SkippedLineCount, "line"))
	}
	if omissions.IncompleteFileCount > 0 {
		parts = append(parts, "could not read "+textfmt.Count(omissions.IncompleteFileCount, "file")+" in full")
	}
	if len(parts) == 0 {
		return ""
	}
	return "When the original logs were read, awv " + joinWithAnd(parts) + "."
}

// DescribeOmissions returns one sentence for each way in which r is incomplete.
// It is for export formats that have no transcripts, and therefore never have images.
func DescribeOmissions(r *run.Run) []string {
	omissions := r.Omissions
	omissions.ImageCount = 0
	sentences := []string{DescribeExclusions(omissions), DescribeSkippedInput(omissions)}
	if r.UnloadedAgentCount() > 0 || !r.HasRoot() {
		sentences = append(sentences,
			"The logs of some agents are not part of this report, and neither are their totals.")
	}
	return slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" })
}

func joinWithAnd(parts []string) string {
	last := len(parts) - 1
	if last == 0 {
		return parts[0]
	}
	return strings.Join(parts[:last], ", ") + " and " + parts[last]
}
