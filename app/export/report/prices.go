package report

import (
	"fmt"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// FormatPriceStatus returns the output of `awv prices` for runs that were priced with table.
func FormatPriceStatus(table *price.Table, runs []*history.Summary) string {
	var output strings.Builder
	fmt.Fprintf(&output, "List prices of %s, from pydantic/genai-prices.\n", table.Date())
	spend := history.SelectAll().SumSpend(runs, history.ByModel)
	switch {
	case spend.Total.RequestCount == 0:
		output.WriteString("No requests were found in the logs.\n")
	case spend.Total.UnpricedCount == 0:
		fmt.Fprintf(
			&output, "Every request in the logs has a price (%s).\n", textfmt.Count(spend.Total.RequestCount, "request"),
		)
	default:
		output.WriteString("\nUnpriced models:\n")
		for _, group := range spend.Groups {
			if group.UnpricedCount > 0 {
				fmt.Fprintf(&output, "  %s: %s of %s (%s)\n", textfmt.Sanitize(group.Label),
					textfmt.Number(group.UnpricedCount), textfmt.Count(group.RequestCount, "request"),
					explainMissingPrice(table, group.Key))
			}
		}
		output.WriteString("\nAdd their rates to prices.json, or install newer prices with --update.\n")
	}
	return output.String()
}

func explainMissingPrice(table *price.Table, model string) string {
	switch {
	case model == "":
		return "the log names no model"
	case table.HasModel(model):
		return "no rate for the speed, service tier or cache use"
	}
	return "not in the table"
}
