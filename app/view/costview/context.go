package costview

import (
	"slices"
	"sort"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/plot"
)

// NewContextPlot returns the composition of the context of agent, with one column per request. If there are too many
// requests, a column shows the largest of several, and leads to the largest event that they added.
func NewContextPlot(r *run.Run, agent *run.Agent, estimate *attribution.Attribution, runTurns []turns.Turn) *Plot {
	samples := estimate.ContextSamples(agent)
	columnCount := min(len(samples), maxColumnCount)
	p := &Plot{Data: plot.Data{Title: "Context window", Unit: plot.Tokens}, Columns: make([]Column, columnCount)}
	if columnCount == 0 {
		return p
	}
	peaks := make([]attribution.ContextSample, columnCount)
	for i := range columnCount {
		group := samples[i*len(samples)/columnCount : (i+1)*len(samples)/columnCount]
		peaks[i] = findPeak(group)
		p.Columns[i] = Column{Time: group[0].Time, Target: findLargestEvent(agent, group, estimate)}
	}
	p.Series = buildCauseSeries(peaks)
	for _, compaction := range attribution.FindCompactions(agent) {
		compactionTime := agent.EventTime(compaction.EventIndex)
		column := sort.Search(columnCount, func(i int) bool { return p.Columns[i].Time > compactionTime })
		p.MarkerColumns = append(p.MarkerColumns, column)
	}
	p.MarkerColumns = slices.Compact(p.MarkerColumns)

	formatTime := func(column int) string { return runfmt.Position(r, p.Columns[column].Time) }
	formatTurn := func(int) string { return "" }
	if agent.Index == 0 && len(runTurns) > 1 {
		formatTurn = func(column int) string {
			return "turn " + strconv.Itoa(turns.FindByTime(runTurns, p.Columns[column].Time)+1)
		}
		p.setXLabels(formatTurn)
	} else {
		p.setXLabels(formatTime)
	}
	p.DescribeColumn = func(column int) (heading, detail string) {
		target := p.Columns[column].Target
		detail = describeTarget(r, target)
		if target.Event >= 0 && estimate.Content(target).Tokens > 0 {
			detail = "+" + textfmt.CompactNumber(estimate.Content(target).Tokens) + " " + detail
		}
		return textfmt.Join(formatTime(column), formatTurn(column)), detail
	}
	return p
}

func findPeak(samples []attribution.ContextSample) attribution.ContextSample {
	peak := samples[0]
	for _, sample := range samples[1:] {
		if sample.Total() > peak.Total() {
			peak = sample
		}
	}
	return peak
}

func findLargestEvent(
	agent *run.Agent, samples []attribution.ContextSample, estimate *attribution.Attribution,
) run.EventID {
	largest := attribution.Content{Event: agent.EventID(min(len(agent.Events)-1, 0)), Tokens: -1}
	for _, sample := range samples {
		if sample.EventIndex < 0 {
			continue
		}
		if content := estimate.Content(agent.EventID(int(sample.EventIndex))); content.Tokens > largest.Tokens {
			largest = content
		}
	}
	return largest.Event
}

// buildCauseSeries returns one series for each cause that occurs in samples.
func buildCauseSeries(samples []attribution.ContextSample) []plot.Series {
	var allSeries []plot.Series
	for cause := range attribution.CauseCount {
		series := plot.Series{Label: cause.Label(), Class: CauseClass(cause), Values: make([]float64, len(samples))}
		for i := range samples {
			series.Values[i] = float64(samples[i].Tokens[cause])
		}
		if slices.Max(series.Values) > 0 {
			allSeries = append(allSeries, series)
		}
	}
	return allSeries
}
