package timeline

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// rangeTotals shows the metrics of selectedRange or, if that is empty, of the whole run. It is also the legend.
type rangeTotals struct {
	chart         *chart
	selectedRange timing.Interval
}

func (v *view) renderTotals() app.UI {
	key := rangeTotals{v.chart, v.selectedRange}
	return dom.Memo(key, key.render)
}

func (t rangeTotals) render() app.UI {
	r := t.chart.run
	interval := timing.Interval{Start: r.Start, End: r.End}
	title := "Whole run"
	if t.selectedRange.Length() > 0 {
		interval = t.selectedRange
		title = runfmt.Position(r, interval.Start) + " – " + runfmt.Position(r, interval.End)
	}
	startTotals := r.TotalsAt(interval.Start - 1)
	endTotals := r.TotalsAt(interval.End)
	rangeUsage := endTotals.Usage.Minus(startTotals.Usage)
	metrics := textfmt.Join(
		textfmt.Duration(interval.Length()),
		runfmt.Calls(endTotals.CallCount-startTotals.CallCount, endTotals.ErrorCount-startTotals.ErrorCount),
		runfmt.Tokens(rangeUsage),
		runfmt.Cost(rangeUsage))
	return dom.Div("timeline-totals",
		dom.Div("", dom.TextEl("b", "", title), dom.Span("muted", metrics)),
		renderLegend(t.chart.lanes, interval),
	).Attr("role", "status")
}

func renderLegend(lanes []timing.Lane, interval timing.Interval) app.UI {
	var split timing.Breakdown
	for i := range lanes {
		split = split.Plus(lanes[i].SumBetween(interval.Start, interval.End))
	}
	var entries []app.UI
	for part, duration := range split {
		if duration > 0 {
			entries = append(entries, dom.El("span", "key "+getPartClass(part),
				app.Text(timing.Category(part).String()),
				dom.TextEl("b", "", textfmt.Duration(duration))))
		}
	}
	return dom.Div("", entries...).Attr("title", "Summed over all agents")
}
