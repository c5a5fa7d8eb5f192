// Package markdown writes a run as a report for a pull request.
package markdown

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/changes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// These limits keep the report of a large run within the size limit of a pull request description.
const (
	maxFindings    = 20
	maxAgents      = 60
	maxFiles       = 60
	maxEditors     = 3
	maxLabelLength = 60
	maxIndentDepth = 4
)

// Write writes the report for r as of now. summaries must derive from the same redacted text as r.
func Write(w io.Writer, r *run.Run, summaries *commands.Index, now run.Time) error {
	input := findings.NewInput(context.Background(), r, summaries)
	var output strings.Builder
	snapshot := r.FinalSnapshot(now)
	totals := snapshot.Totals()
	summary := textfmt.Join(
		"**"+string(totals.Status)+"**",
		runfmt.StartTime(r),
		formatText(textfmt.SingleLine(r.Branch)),
		timing.FormatRunDuration(r),
		textfmt.Count(totals.AgentCount, "agent"),
		runfmt.Calls(totals.CallCount, totals.ErrorCount),
		runfmt.Tokens(totals.Usage),
		formatText(runfmt.Cost(totals.Usage)),
	)
	fmt.Fprintf(&output, "## %s\n\n%s\n", formatText(textfmt.SingleLine(r.Title)), summary)
	for _, sentence := range runfmt.DescribeOmissions(r) {
		output.WriteString("\n" + sentence + "\n")
	}
	writeFindings(&output, findings.Find(context.Background(), input, now))
	writeNotes(&output, r)
	if len(r.Agents) > 1 {
		writeGraph(&output, snapshot)
	}
	writeTurns(&output, snapshot)
	writeAgents(&output, snapshot)
	writeCostByCause(&output, r, attribution.Estimate(context.Background(), r))
	writeFiles(&output, r, changes.SortProjectFirst(r, input.Files))
	writeUnresolvedWrites(&output, r, summaries)
	_, err := io.WriteString(w, output.String())
	return err
}

// writeRows writes at most maxRowCount items, followed by the number of omitted items.
func writeRows[T any](output *strings.Builder, items []T, maxRowCount int, noun string, formatItem func(T) string) {
	for _, item := range items[:min(len(items), maxRowCount)] {
		output.WriteString(formatItem(item) + "\n")
	}
	if remainingCount := len(items) - maxRowCount; remainingCount > 0 {
		fmt.Fprintf(output, "\nAnd %s.\n", textfmt.Count(remainingCount, "more "+noun))
	}
}

func formatRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

func formatLabel(agent *run.Agent) string {
	return textfmt.Truncate(textfmt.SingleLine(agent.Label), maxLabelLength)
}

func writeFindings(output *strings.Builder, runFindings []findings.Finding) {
	output.WriteString("\n### Findings\n\n")
	if len(runFindings) == 0 {
		output.WriteString("None.\n")
	}
	writeRows(output, runFindings, maxFindings, "finding", formatFinding)
}

func formatFinding(finding findings.Finding) string {
	return "- **" + finding.Severity.String() + ":** " + formatText(finding.Message())
}

func writeAgents(output *strings.Builder, snapshot run.Snapshot) {
	output.WriteString("\n### Agents and cost\n\n")
	output.WriteString("| Agent | Status | Model | Time | Tool calls | Tokens | Cost |\n")
	output.WriteString("|---|---|---|--:|--:|--:|--:|\n")
	writeRows(output, snapshot.Run.Agents, maxAgents, "agent", func(agent *run.Agent) string {
		state := snapshot.State(agent)
		tokens := "unknown"
		if state.Usage.RequestCount > 0 {
			tokens = textfmt.CompactNumber(state.Usage.Tokens.Total())
		}
		return formatRow(
			strings.Repeat("↳ ", min(agent.Depth, maxIndentDepth))+formatText(formatLabel(agent)),
			string(state.Status),
			formatText(textfmt.SingleLine(state.Model)),
			runfmt.Elapsed(agent, state),
			formatCallCount(state.CallCount, state.ErrorCount),
			tokens,
			formatText(cmp.Or(runfmt.Cost(state.Usage), "unknown")),
		)
	})
	if snapshot.Totals().Usage.HasPrice() {
		output.WriteString("\nCosts are estimates at list prices. An agent's totals exclude those of its sub-agents.\n")
	}
}

func writeUnresolvedWrites(output *strings.Builder, r *run.Run, summaries *commands.Index) {
	if commandCount := len(changes.ListUnresolvedWrites(r, summaries)); commandCount > 0 {
		output.WriteString("\n" + changes.DescribeUnresolvedWrites(commandCount) + "\n")
	}
}

func writeFiles(output *strings.Builder, r *run.Run, files []changes.File) {
	if len(files) == 0 {
		return
	}
	output.WriteString("\n### Files changed\n\n| File | Edits | By |\n|---|--:|---|\n")
	writeRows(output, files, maxFiles, "file", func(file changes.File) string {
		agents := file.Agents(r)
		var editors []string
		for _, agent := range agents[:min(len(agents), maxEditors)] {
			editors = append(editors, formatText(formatLabel(agent)))
		}
		if remainingCount := len(agents) - maxEditors; remainingCount > 0 {
			editors = append(editors, textfmt.Number(remainingCount)+" more")
		}
		name := formatCode(textfmt.SingleLine(textfmt.RelativePath(file.Path, r.Cwd)))
		if file.IsInferred() {
			name += " (inferred)"
		}
		return formatRow(name, textfmt.Number(len(file.Edits)), strings.Join(editors, ", "))
	})
}
