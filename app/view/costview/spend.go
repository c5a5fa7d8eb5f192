package costview

import (
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/plot"
)

// NewSpendPlot returns the cumulative cost of r over axis, or its cumulative tokens if no request has a price.
// A column leads to the response of its most expensive request.
func NewSpendPlot(r *run.Run, axis *timing.Axis) *Plot {
	values := make([]float64, maxColumnCount)
	p := &Plot{Data: plot.Data{Title: "Cost over time", Series: []plot.Series{{Values: values}}}}
	getValue := func(usage run.Usage) float64 { return usage.USD }
	if total := r.FinalTotals().Usage; total.HasPrice() && total.UnpricedCount > 0 {
		p.Title = "Cost of priced requests over time"
	} else if !total.HasPrice() {
		p.Title = "Tokens over time"
		p.Unit = plot.Tokens
		getValue = func(usage run.Usage) float64 { return float64(usage.Tokens.Total()) }
	}
	for _, endTime := range axis.BucketEnds(maxColumnCount) {
		p.Columns = append(p.Columns, Column{Time: endTime, Target: findLatestEvent(r.Agents[0], endTime)})
	}
	maxValues := make([]float64, maxColumnCount)
	for _, agent := range r.Agents {
		for i := range agent.Requests {
			column := p.FindColumn(axis.Position(agent.RequestTime(i)))
			value := getValue(agent.RequestUsage(i))
			values[column] += value
			if value > maxValues[column] {
				maxValues[column] = value
				p.Columns[column].Target = findLatestEvent(agent, agent.RequestTime(i))
			}
		}
	}
	for i := 1; i < len(values); i++ {
		values[i] += values[i-1]
	}
	p.DescribeColumn = func(column int) (heading, detail string) {
		return "Up to " + runfmt.Position(r, p.Columns[column].Time), describeTarget(r, p.Columns[column].Target)
	}
	p.setXLabels(func(column int) string {
		if column == 0 {
			return runfmt.Position(r, r.Start)
		}
		return runfmt.Position(r, p.Columns[column].Time)
	})
	return p
}

// findLatestEvent returns the last event of agent up to t, or else its first.
func findLatestEvent(agent *run.Agent, t run.Time) run.EventID {
	return agent.EventID(min(max(agent.EventCountAt(t)-1, 0), len(agent.Events)-1))
}
