// Package summary is the view of a run's cost, tokens and time.
package summary

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/summary"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/cost"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/table"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	tabID               = "summary"
	maxSlowestCallCount = 50
)

// tableBuilder computes the data of a table for r up to the time t.
type tableBuilder func(r *run.Run, t run.Time) summary.Table

type section struct {
	table     *table.Table
	buildData tableBuilder
}

type view struct {
	runView *viewer.RunView
	prices  *viewer.Prices

	spendChart, contextChart *cost.Chart
	breakdown                *cost.Breakdown
	pricePanel               *pricePanel
	sections                 []section
	modelUsageCache          dom.Cached[run.Snapshot, []summary.ModelUsage]
	// renderedSectionCount grows by one per frame, so that the tab opens without delay.
	renderedSectionCount int
}

// Install adds the Summary tab.
func Install(win *window.Window, workspace *viewer.Workspace, runView *viewer.RunView, downloader platform.Downloader) {
	prices := workspace.Prices()
	v := &view{
		runView:      runView,
		prices:       prices,
		spendChart:   cost.NewSpendChart(runView),
		contextChart: cost.NewContextChart(runView),
		breakdown:    cost.NewBreakdown(runView),
		pricePanel:   newPricePanel(prices),
	}
	for _, buildData := range v.listTableBuilders() {
		v.sections = append(v.sections, section{table.New(runView, downloader), buildData})
	}
	win.AddTab(window.Tab{ID: tabID, Title: "Summary", Render: v.render})
	win.BeforeFrame(func() {
		if !workspace.IsTabShown(tabID) {
			v.renderedSectionCount = 0
		}
	})
}

func (v *view) listTableBuilders() []tableBuilder {
	getLanes := func() []timing.Lane { return v.runView.Analysis().Lanes() }
	return []tableBuilder{
		summary.NewAgentCostTable,
		func(r *run.Run, t run.Time) summary.Table { return summary.NewAgentTimeTable(r, getLanes(), t) },
		func(r *run.Run, t run.Time) summary.Table {
			return summary.NewSlowestCallTable(r, getLanes(), t, maxSlowestCallCount)
		},
		func(*run.Run, run.Time) summary.Table { return summary.NewModelCostTable(v.modelUsage()) },
		summary.NewPhaseCostTable,
		func(r *run.Run, t run.Time) summary.Table { return summary.NewToolCallTable(r, getLanes(), t) },
	}
}

// snapshot is limited to the end of the run, because the time since a live run's last event changes no metric.
func (v *view) snapshot() run.Snapshot {
	snapshot := v.runView.Snapshot()
	snapshot.Time = min(snapshot.Time, snapshot.Run.End)
	return snapshot
}

func (v *view) modelUsage() []summary.ModelUsage {
	snapshot := v.snapshot()
	return v.modelUsageCache.Get(snapshot, func() []summary.ModelUsage {
		return summary.SumUsageByModel(snapshot.Run, snapshot.Time)
	})
}

func (v *view) render() app.UI {
	snapshot := v.snapshot()
	elements := []app.UI{v.renderHeadline(snapshot), v.pricePanel.render(snapshot, v.modelUsage()), v.renderCharts()}
	for _, s := range v.sections[:v.renderedSectionCount] {
		elements = append(elements, s.render(snapshot))
	}
	if v.renderedSectionCount < len(v.sections) {
		v.renderedSectionCount++
		dom.AfterRender(dom.RequestFrame)
	}
	return widget.WithFocusableGroup(dom.Div("summary", elements...), "Summary")
}

func (v *view) renderCharts() app.UI {
	if v.runView.Analysis().Attribution().Usage.RequestCount == 0 {
		return nil
	}
	return dom.Div("charts",
		v.spendChart.Render(), v.contextChart.Render(), v.breakdown.RenderCauses(), v.breakdown.RenderContent())
}

func (s section) render(snapshot run.Snapshot) app.UI {
	type memoKey struct {
		snapshot   run.Snapshot
		tableState table.State
	}
	return dom.Memo(memoKey{snapshot, s.table.State()}, func() app.UI {
		return s.table.Render(s.buildData(snapshot.Run, snapshot.Time))
	})
}
