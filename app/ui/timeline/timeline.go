// Package timeline is the view that shows how each agent's time was spent.
package timeline

import (
	"sort"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/view/timeline"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	tabID             = "timeline"
	scrollContainerID = "timeline"
	rulerID           = "timeline-ruler"
)

type view struct {
	runView *viewer.RunView
	links   widget.Links
	actions actions

	// chart is nil until the first frame of a run.
	chart    *chart
	viewport timeline.Viewport
	// isLinear is set if pauses are not compressed.
	isLinear bool
	// selectedRange is the interval that the user dragged over. It is empty if there is none.
	selectedRange             timing.Interval
	scrollTop, viewportHeight float64
	// pointer is nil unless the rows are hovered.
	pointer *pointer
	// selectedAgentID is the selection that was last scrolled into view.
	selectedAgentID string
}

// Install adds the Timeline tab.
func Install(win *window.Window, keys *window.Keymap, workspace *viewer.Workspace, runView *viewer.RunView) {
	v := &view{runView: runView, links: widget.NewLinks(runView), viewport: timeline.Viewport{To: 1}}
	v.actions = v.newActions()
	v.addKeys(keys, func() bool { return workspace.IsTabShown(tabID) && v.chart != nil && v.viewport.Width > 0 })
	win.AddTab(window.Tab{ID: tabID, Title: "Timeline", Render: v.render})
	workspace.OnReplace(func() { v.chart = nil })
}

func (v *view) isChartCurrent() bool { return v.chart != nil && v.chart.run == v.runView.Run() }

// updateChart rebuilds the chart if the run or the axis has changed. The same times stay visible.
func (v *view) updateChart() {
	previous := v.chart
	if v.isChartCurrent() && previous.isLinear == v.isLinear {
		return
	}
	v.chart = newChart(v.runView.Run(), v.runView.Analysis(), v.isLinear)
	axis := v.chart.axis
	switch {
	case previous == nil || previous.run.ID != v.chart.run.ID:
		v.viewport = v.viewport.WithRange(axis, 0, 1)
		v.selectedRange = timing.Interval{}
	case v.viewport.From > 0 || v.viewport.To < 1:
		startTime := previous.axis.Time(v.viewport.From)
		endTime := previous.axis.Time(v.viewport.To)
		v.viewport = v.viewport.WithRange(axis, axis.Position(startTime), axis.Position(endTime))
	}
}

func (v *view) render() app.UI {
	if r := v.runView.Run(); r.Untimed || r.Start == r.End {
		return dom.TextEl("div", "empty", "This log gives no durations to show.")
	}
	v.updateChart()
	dom.AfterRender(v.measureViewport)
	scrollContainer := dom.Div("timeline-scroll",
		dom.Div("timeline-head", v.renderMinimap(), v.renderRuler()),
		v.renderRows(),
	).ID(scrollContainerID).
		Attr(v.actions.scroll.On("scroll", "")).
		Attr(v.actions.wheel.On("wheel", ""))
	return dom.Div("timeline", v.renderToolbar(), widget.WithFocusableGroup(scrollContainer, "Timeline"), v.renderTotals())
}

// renderRows renders the visible rows between a background and a foreground layer.
func (v *view) renderRows() app.UI {
	rows := v.chart.rows
	start := sort.Search(len(rows), func(i int) bool { return rows[i].bottom() > v.scrollTop })
	end := sort.Search(len(rows), func(i int) bool { return rows[i].top > v.scrollTop+v.viewportHeight })
	if v.viewport.Width == 0 {
		end = start
	}
	elements := make([]app.UI, end-start)
	for i, visibleRow := range rows[start:end] {
		elements[i] = v.renderRow(visibleRow)
	}
	key := background{projection: v.projection(), start: start, end: end}
	return dom.Div("timeline-rows",
		dom.Memo(key, key.render),
		dom.Div("slot", elements...),
		v.renderForeground(),
		dom.Div("timeline-layer unclipped", v.renderTooltip()),
	).Style("height", dom.FormatPixels(rows[len(rows)-1].bottom())).
		Attr(v.actions.hover.On("pointermove", "")).
		Attr(v.actions.leave.On("pointerleave", ""))
}

func (v *view) projection() projection { return projection{v.chart, v.viewport} }

// measureViewport reads the viewport from the document, and scrolls a newly selected agent into view.
func (v *view) measureViewport() {
	container := dom.GetElementByID(scrollContainerID)
	if !container.Truthy() {
		return
	}
	width := dom.GetElementByID(rulerID).Get("clientWidth").Float()
	height := container.Get("clientHeight").Float()
	scrollTop := container.Get("scrollTop").Float()
	if agent := v.runView.Agent(); v.isChartCurrent() && v.selectedAgentID != agent.ID {
		v.selectedAgentID = agent.ID
		selectedRow := v.chart.rowsByAgent[agent.Index]
		if selectedRow.top < scrollTop || selectedRow.bottom() > scrollTop+height-headerHeight {
			scrollTop = max(selectedRow.top-height/3, 0)
			container.Set("scrollTop", scrollTop)
		}
	}
	if width != v.viewport.Width || height != v.viewportHeight || scrollTop != v.scrollTop {
		v.viewport.Width = width
		v.viewportHeight = height
		v.scrollTop = scrollTop
		dom.RequestFrame()
	}
}
