package chart

import (
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/view/plot"
)

// RenderTooltip returns a tooltip at position, a fraction of the width of its positioned ancestor.
// It is shifted by the same fraction of its own width, so it stays inside that ancestor.
func RenderTooltip(position float64, content ...app.UI) app.HTMLElem {
	return dom.Div("chart-tooltip", content...).
		Style("left", dom.FormatPercent(position)).
		Style("transform", "translateX("+dom.FormatPercent(-position)+")")
}

// RenderTooltipRow returns a line of a tooltip with a label at its start and a value at its end.
func RenderTooltipRow(class, label, value string) app.UI {
	return dom.Div("chart-tooltip-row "+class, dom.Span("name", label), dom.Span("", value))
}

func renderColumnTooltip(data *plot.Data, column int, position float64) app.UI {
	heading, detail := data.DescribeColumn(column)
	rows := []app.UI{RenderTooltipRow("bold", heading, data.Unit.Format(data.Total(column)))}
	for _, series := range slices.Backward(data.Series) {
		if value := series.Values[column]; value > 0 && len(data.Series) > 1 {
			rows = append(rows, RenderTooltipRow("swatch "+series.Class, series.Label, data.Unit.Format(value)))
		}
	}
	if detail != "" {
		rows = append(rows, dom.TextEl("div", "name muted", detail))
	}
	return RenderTooltip(position, rows...)
}
