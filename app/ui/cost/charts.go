package cost

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/chart"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/view/costview"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// Chart is a section with a chart of the open run. A click on a column shows its event.
type Chart struct {
	runView *viewer.RunView
	class   string
	// buildPlot returns the chart and its caption.
	buildPlot func() (*costview.Plot, string)

	chart *chart.Chart
	// plot and title are built for key.
	key   chartKey
	plot  *costview.Plot
	title string
}

type chartKey struct {
	run           *run.Run
	selectedAgent *run.Agent
}

func newChart(runView *viewer.RunView, class string, buildPlot func() (*costview.Plot, string)) *Chart {
	c := &Chart{runView: runView, class: class, buildPlot: buildPlot}
	c.chart = chart.New(c.showColumn)
	return c
}

// NewContextChart returns the chart of the selected agent's context window. Call it once, when a view is created.
func NewContextChart(runView *viewer.RunView) *Chart {
	return newChart(runView, "context-chart", func() (*costview.Plot, string) {
		r, agent, analysis := runView.Run(), runView.Agent(), runView.Analysis()
		plot := costview.NewContextPlot(r, agent, analysis.Attribution(), analysis.Turns())
		return plot, textfmt.Join(plot.Title, dom.ChooseString(len(r.Agents) > 1, agent.Label, ""))
	})
}

// NewSpendChart returns the chart of the run's cumulative cost. Call it once, when a view is created.
func NewSpendChart(runView *viewer.RunView) *Chart {
	return newChart(runView, "spend-chart", func() (*costview.Plot, string) {
		r, analysis := runView.Run(), runView.Analysis()
		if r.Untimed || analysis.Attribution().Usage.RequestCount == 0 {
			return new(costview.Plot), ""
		}
		axis := analysis.Axis(true)
		plot := costview.NewSpendPlot(r, axis)
		return plot, textfmt.Join(plot.Title, dom.ChooseString(len(axis.Gaps) > 0, "pauses squeezed", ""))
	})
}

func (c *Chart) showColumn(column int) {
	// The indexes of a plot apply only to the build of the run that it was made from.
	if c.key.run == c.runView.Run() {
		c.runView.ShowEvent(c.plot.Columns[column].Target)
	}
}

// Render returns the section, or nil if the log has no data for it.
func (c *Chart) Render() app.UI {
	if key := (chartKey{c.runView.Run(), c.runView.Agent()}); key != c.key {
		c.key = key
		c.plot, c.title = c.buildPlot()
	}
	if len(c.plot.Columns) == 0 {
		return nil
	}
	playhead := chart.NoPlayhead
	if !c.runView.IsAtEnd() {
		playhead = c.plot.FindPosition(c.runView.Playhead())
	}
	return renderSection(c.class, c.title, c.chart.Render(&c.plot.Data, playhead))
}
