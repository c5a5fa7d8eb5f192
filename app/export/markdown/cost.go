package markdown

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/costview"
)

const (
	maxTurns       = 30
	maxContentRows = 5
)

// writeTurns writes nothing for a run with one turn, whose totals are those of the run.
func writeTurns(output *strings.Builder, snapshot run.Snapshot) {
	runTurns := turns.Build(snapshot.Run)
	if len(runTurns) < 2 {
		return
	}
	runTurns[len(runTurns)-1].Status = snapshot.State(snapshot.Run.Agents[0]).Status
	output.WriteString("\n### Turns\n\n| # | Prompt | Status | Tool calls | Cost |\n|--:|---|---|--:|--:|\n")
	turnNumber := 0
	writeRows(output, runTurns, maxTurns, "turn", func(turn turns.Turn) string {
		turnNumber++
		return formatRow(
			strconv.Itoa(turnNumber),
			formatText(textfmt.Truncate(textfmt.SingleLine(cmp.Or(turn.Prompt, "(no prompt)")), maxLabelLength)),
			string(turn.Status),
			formatCallCount(turn.CallCount, turn.ErrorCount),
			formatText(runfmt.Cost(turn.Usage)),
		)
	})
}

func formatCallCount(callCount, errorCount int) string {
	if errorCount == 0 {
		return textfmt.Number(callCount)
	}
	return textfmt.Number(callCount) + " (" + textfmt.Number(errorCount) + " failed)"
}

func writeCostByCause(output *strings.Builder, r *run.Run, estimate *attribution.Attribution) {
	if estimate.Usage.RequestCount == 0 {
		return
	}
	amountHeading := "Cost"
	if estimate.Usage.USD == 0 {
		amountHeading = "Tokens"
	}
	output.WriteString("\n### Cost by cause (estimated)\n\n| Cause | Share | " + amountHeading + " |\n|---|--:|--:|\n")
	for _, row := range costview.ListCauses(estimate) {
		output.WriteString(formatRow(row.Cause.Label(), formatText(row.Percent), formatText(row.Amount)) + "\n")
	}
	if limits := costview.DescribeLimits(r, estimate.Usage); limits != "" {
		output.WriteString("\n" + limits + "\n")
	}
	contentRows := costview.ListContent(r, estimate, maxContentRows)
	if len(contentRows) > 0 {
		output.WriteString("\n| Most expensive content | Tokens × requests | Cost |\n|---|--:|--:|\n")
	}
	for _, row := range contentRows {
		title := formatCode(textfmt.Truncate(textfmt.SingleLine(row.Title), maxLabelLength))
		content := formatText(textfmt.SingleLine(row.Kind)) + " " + title
		output.WriteString(formatRow(content, row.Size, formatText(cmp.Or(row.Amount, "unknown"))) + "\n")
	}
}
