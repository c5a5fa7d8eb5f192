package home

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/chart"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/view/overview"
	"github.com/agentic-workflow-viewer/awv/app/view/plot"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// maxLabeledBinCount is the number of bins up to which each has a label on the axis.
const maxLabeledBinCount = 8

// spendChart shows the spend over time. Selecting a column restricts the filter to its days.
type spendChart struct {
	chart     *chart.Chart
	dataCache dom.Cached[*viewer.Report, *plot.Data]
	bins      []overview.SpendBin
}

func newSpendChart(home *viewer.Home) *spendChart {
	c := new(spendChart)
	c.chart = chart.New(func(column int) {
		filter := home.Options().Filter
		filter.Since = c.bins[column].FirstDate
		filter.Until = c.bins[column].LastDate
		home.SetFilter(filter)
	})
	return c
}

func (c *spendChart) render(report *viewer.Report) app.UI {
	c.bins = report.SpendBins
	if len(c.bins) == 0 || !report.Spend.Total.HasPrice() {
		return nil
	}
	data := c.dataCache.Get(report, func() *plot.Data { return buildChartData(c.bins) })
	class := dom.ClassIf("spend-chart", len(c.bins) <= maxLabeledBinCount, "labeled")
	return dom.Div(class, c.chart.Render(data, chart.NoPlayhead))
}

func buildChartData(bins []overview.SpendBin) *plot.Data {
	values := make([]float64, len(bins))
	labels := make([]string, len(bins))
	for i, bin := range bins {
		values[i] = bin.Usage.USD
		labels[i] = bin.Label
	}
	if len(bins) > maxLabeledBinCount {
		labels = []string{labels[0], labels[len(labels)/2], labels[len(labels)-1]}
	}
	describeColumn := func(column int) (heading, detail string) {
		usage := bins[column].Usage
		var unpricedNote string
		if usage.UnpricedCount > 0 {
			unpricedNote = textfmt.Count(usage.UnpricedCount, "request") + " without a price"
		}
		return bins[column].Title, textfmt.Join(runfmt.Tokens(usage), unpricedNote)
	}
	return &plot.Data{
		Title:          "Spend over time",
		Series:         []plot.Series{{Label: "Spend", Values: values}},
		HasGaps:        true,
		Unit:           plot.Dollars,
		XLabels:        labels,
		DescribeColumn: describeColumn,
	}
}
