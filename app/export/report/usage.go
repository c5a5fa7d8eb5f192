package report

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/analysis/summary"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Usage is the output of `awv usage --json`.
type Usage struct {
	By         history.Grouping `json:"by"`
	Paths      []string         `json:"paths"`
	PricesDate string           `json:"prices_date"`
	Groups     []UsageGroup     `json:"groups"`
	Total      UsageTotals      `json:"total"`
	Problems   []Problem        `json:"problems"`
	// MayIncludeInheritedTokens lists run IDs.
	MayIncludeInheritedTokens []string `json:"may_include_inherited_tokens,omitempty"`
	// UndatedRunCount counts the runs that the period excludes because their logs have no timestamps.
	UndatedRunCount int `json:"undated_runs,omitempty"`
}

// UsageGroup holds the totals of one project, day, model, run or branch. Key is null if the logs do not record it.
type UsageGroup struct {
	Key *string `json:"key"`
	// Title is set for a run.
	Title string `json:"title,omitempty"`
	UsageTotals
}

// UsageTotals holds the usage of a set of runs.
type UsageTotals struct {
	RunCount     int     `json:"runs"`
	RequestCount int     `json:"requests"`
	Tokens       *Tokens `json:"tokens"`
	Cost
}

// NewUsage returns the report for spend, which summarizes the logs at paths.
func NewUsage(spend history.Spend, paths []string, pricesDate price.Date, problems []loader.Problem) Usage {
	report := Usage{
		By:                        spend.Grouping,
		Paths:                     paths,
		PricesDate:                pricesDate.String(),
		Groups:                    []UsageGroup{},
		Total:                     convertGroup(spend.Total),
		Problems:                  convertProblems(problems),
		MayIncludeInheritedTokens: spend.MayIncludeInheritedTokens,
		UndatedRunCount:           spend.UndatedRunCount,
	}
	for _, group := range spend.Groups {
		converted := UsageGroup{Key: nilIfZero(group.Key), UsageTotals: convertGroup(group)}
		if spend.Grouping == history.ByRun {
			converted.Title = group.Label
		}
		report.Groups = append(report.Groups, converted)
	}
	return report
}

func convertGroup(group history.SpendGroup) UsageTotals {
	return UsageTotals{
		RunCount:     group.RunCount,
		RequestCount: group.RequestCount,
		Tokens:       convertTokens(group.Usage),
		Cost:         convertCost(group.Usage),
	}
}

// FormatUsageTable formats spend as a table for a terminal.
func FormatUsageTable(spend history.Spend, pricesDate price.Date) string {
	table := spend.Table()
	totalRow := summary.Row{Cells: []summary.Cell{summary.TextCell("Total"), summary.NumberCell(spend.Total.RunCount)}}
	table.AddUsageRow(totalRow, spend.Total.Usage)
	lines := make([][]string, 1+len(table.Rows))
	for columnIndex, column := range table.Columns {
		lines[0] = append(lines[0], column.Name)
		for rowIndex, row := range table.Rows {
			lines[1+rowIndex] = append(lines[1+rowIndex], row.Cells[columnIndex].Format(column.Unit))
		}
	}
	var output strings.Builder
	output.WriteString(alignColumns(lines, func(columnIndex int) bool { return columnIndex > 0 }))
	output.WriteString("\nCosts are estimates at the list prices of " + pricesDate.String() + ".\n")
	if unpricedCount := spend.Total.UnpricedCount; unpricedCount > 0 {
		output.WriteString("No price is known for " + textfmt.Count(unpricedCount, "request") +
			": awv prices lists their models.\n")
	}
	if runCount := len(spend.MayIncludeInheritedTokens); runCount > 0 {
		output.WriteString(textfmt.Count(runCount, "run") + " may include tokens inherited from a forked session: " +
			"add the rollouts of both sessions for exact totals.\n")
	}
	if notice := spend.UndatedNotice(); notice != "" {
		output.WriteString(notice + "\n")
	}
	return output.String()
}
