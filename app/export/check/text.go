package check

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// commandBreaker disables the commands that GitHub Actions, Azure Pipelines and TeamCity accept anywhere in a line.
var commandBreaker = strings.NewReplacer("##[", "## [", "##vso[", "## vso[", "##teamcity[", "## teamcity[")

// formatLine returns text as one line that neither a terminal nor a CI runner interprets, unless it starts the line.
func formatLine(text string) string { return commandBreaker.Replace(textfmt.Sanitize(text)) }

// WriteText writes result for a person. No line starts with log text, which a CI runner could take for a command.
func WriteText(w io.Writer, result Result) error {
	var output strings.Builder
	writeEntry := func(label, message string) { fmt.Fprintf(&output, "  %-7s  %s\n", label, formatLine(message)) }
	for _, runResult := range result.Runs {
		fmt.Fprintf(&output, "%s %s\n", formatMark(runResult.HasPassed()), formatLine(runResult.formatTitle()))
		writeEntry("run", runResult.formatSummary())
		for _, finding := range runResult.Findings {
			writeEntry(finding.Severity.String(), finding.Message())
		}
		for _, notice := range runResult.Notices {
			writeEntry("missing", notice)
		}
	}
	if budget := result.Budget; budget != nil {
		fmt.Fprintf(&output, "%s %s\n", formatMark(budget.HasPassed), formatLine(budget.Message))
	}
	for _, problem := range result.Problems {
		fmt.Fprintf(&output, "! %s\n", formatLine(problem))
	}
	output.WriteString(result.formatVerdict() + "\n")
	_, err := io.WriteString(w, output.String())
	return err
}

func formatMark(hasPassed bool) string {
	if hasPassed {
		return "✓"
	}
	return "✗"
}

func (r RunResult) formatTitle() string { return textfmt.SingleLine(cmp.Or(r.Run.Title, r.Run.ID)) }

func (r RunResult) formatSummary() string {
	return textfmt.Join(r.Run.ID, runfmt.Summary(r.Run, r.snapshot().Totals(), timing.FormatRunDuration(r.Run)))
}

// formatVerdict returns the last line of the output, such as "Failed: 1 failure and 2 warnings in 1 run".
func (r Result) formatVerdict() string {
	counts := map[findings.Severity]int{}
	for _, runResult := range r.Runs {
		for _, finding := range runResult.Findings {
			counts[finding.Severity]++
		}
	}
	summary := fmt.Sprintf("%s and %s in %s", textfmt.Count(counts[findings.Failure], "failure"),
		textfmt.Count(counts[findings.Warning], "warning"), textfmt.Count(len(r.Runs), "run"))
	switch {
	case r.HasPassed():
		return "Passed: " + summary
	case r.Budget != nil && !r.Budget.HasPassed:
		return "Failed: the budget is not met; " + summary
	}
	return "Failed: " + summary
}
