package timeline

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/timeline"
)

func (v *view) renderToolbar() app.UI {
	c := v.chart
	return dom.Memo(c, func() app.UI {
		var axisButton app.UI
		if hasPauses := len(v.runView.Analysis().Axis(true).Gaps) > 0; hasPauses {
			axisButton = widget.TextButton("button", v.actions.toggleAxis, "", "Squeeze pauses").
				Attr("aria-pressed", !c.isLinear)
		}
		return dom.Div("toolbar",
			dom.Div("critical-path", v.renderCriticalAgents(c)...),
			axisButton,
			dom.Div("joined",
				widget.IconButton("minus", "Zoom out (s)", v.actions.pressKey, "s"),
				widget.IconButton("plus", "Zoom in (w)", v.actions.pressKey, "w"),
				widget.IconButton("fit", "Fit the range, or the run (f)", v.actions.pressKey, "f")))
	})
}

// sumCriticalTime returns the model and tool time of each agent on the critical path.
func (c *chart) sumCriticalTime() map[*run.Agent]time.Duration {
	durations := map[*run.Agent]time.Duration{}
	for _, r := range c.rowsByAgent {
		for _, interval := range r.criticalIntervals {
			split := c.lanes[r.Agent.Index].SumBetween(interval.Start, interval.End)
			durations[r.Agent] += split[timing.Model] + split[timing.Tools]
		}
	}
	return durations
}

// renderCriticalAgents links to the agents with the most time on the critical path.
func (v *view) renderCriticalAgents(c *chart) []app.UI {
	const maxAgentCount = 3
	durations := c.sumCriticalTime()
	if len(durations) == 0 {
		return []app.UI{dom.Span("muted", "Wheel to zoom, drag for totals")}
	}
	agents := slices.SortedFunc(maps.Keys(durations), func(a, b *run.Agent) int {
		return cmp.Or(cmp.Compare(durations[b], durations[a]), a.Index-b.Index)
	})
	elements := []app.UI{
		dom.Span("key critical", "Critical path").
			Attr("title", "The chain of agents that set the run's length, and how long each worked on it"),
	}
	for _, agent := range agents[:min(len(agents), maxAgentCount)] {
		elements = append(elements, widget.Button("", v.links.SelectAgent, agent.ID,
			widget.RenderElidedLabel(agent.Label, c.rowsByAgent[agent.Index].sharedPrefixLength),
			dom.Span("muted", textfmt.Duration(durations[agent]))).Attr("title", agent.Label))
	}
	return elements
}

func (v *view) renderMinimap() app.UI {
	visibleRange := dom.Div("visible-range").
		Style("left", dom.FormatPercent(v.viewport.From)).
		Style("width", dom.FormatPercent(v.viewport.To-v.viewport.From))
	return dom.Div("minimap", dom.Memo(v.chart, v.chart.renderActivity), visibleRange).
		Attr("title", "Agents at work over the whole run. Drag to pan.").
		Attr(v.actions.pressMinimap.On("pointerdown", ""))
}

func (c *chart) renderActivity() app.UI {
	const width, height = 200, 20
	var area pathBuilder
	area.addCommand('M', 0, height)
	for i, fraction := range timeline.ComputeActivity(c.lanes, c.axis, width) {
		area.addCommand('V', int(height-(height-2)*fraction))
		area.addCommand('H', i+1)
	}
	area.addCommand('V', height)
	return dom.SVG("svg", "", "viewBox", "0 0 200 20", "preserveAspectRatio", "none", "aria-hidden", "true").
		Body(area.render(""))
}

func (v *view) renderRuler() app.UI {
	key := v.projection()
	return dom.Div("ruler", dom.Memo(key, key.renderTicks)).ID(rulerID).
		Attr("title", "Move the playhead").
		Attr(v.actions.pressRuler.On("pointerdown", ""))
}

func (p projection) renderTicks() app.UI {
	var ticks []app.UI
	if p.viewport.Width > 0 {
		for _, tick := range p.viewport.Ticks(p.chart.axis, p.chart.run.Start) {
			ticks = append(ticks, dom.Span("", tick.Label).Style("left", dom.FormatPixels(tick.X)))
		}
	}
	return dom.Div("slot", ticks...)
}
