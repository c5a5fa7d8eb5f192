package timeline

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/timeline"
)

// callY is the offset of the centre of the first line of calls in a row.
const callY = barHeight + callHeight/2 - 1

func getPartClass(part int) string {
	return [timing.CategoryCount]string{"part-model", "part-tools", "part-children", "part-person", "part-idle"}[part]
}

// trackKey determines the graphics of one row.
type trackKey struct {
	projection
	row *row
}

// labelKey determines the label of one row.
type labelKey struct {
	row        *row
	status     run.Status
	hasStarted bool
}

func (v *view) renderRow(r *row) app.UI {
	key := trackKey{v.projection(), r}
	track := dom.Div("lane-track", dom.Memo(key, key.render))
	var element app.HTMLElem
	if r.Agent == nil {
		element = v.renderStageRow(r, track)
	} else {
		element = v.renderAgentRow(r, track)
	}
	return element.Style("top", dom.FormatPixels(r.top)).Style("height", dom.FormatPixels(r.height))
}

func withIndent(label app.HTMLElem, depth int) app.HTMLElem {
	const maxDepth = 5
	return label.Style("padding-left", dom.FormatPixels(12+12*min(depth, maxDepth)))
}

func (v *view) renderStageRow(r *row, track app.HTMLElem) app.HTMLElem {
	label := dom.Memo(labelKey{row: r}, func() app.UI {
		return withIndent(dom.Div("lane-name caption", dom.Span("name", r.Stage.Name())), r.Depth)
	})
	return dom.Div("lane stage", label, track.Attr(v.actions.pressTrack.On("pointerdown", "")))
}

func (v *view) renderAgentRow(r *row, track app.HTMLElem) app.HTMLElem {
	agent := r.Agent
	lane := &v.chart.lanes[agent.Index]
	state := v.runView.Snapshot().State(agent)
	key := labelKey{row: r, status: state.Status, hasStarted: state.Started}
	label := dom.Memo(key, func() app.UI {
		button := widget.Button(dom.ClassIf("lane-name", !key.hasStarted, "not-started"), v.links.SelectAgent, agent.ID,
			widget.StatusIcon(key.status),
			widget.RenderElidedLabel(agent.Label, r.sharedPrefixLength))
		return withIndent(button, r.Depth).Attr("title", describeLane(agent, lane))
	})
	element := dom.Div("lane", label, track.Attr(v.actions.pressTrack.On("pointerdown", agent.ID)))
	return widget.WithAgentAttributes(element, agent, state.Status).Attr("aria-current", agent == v.runView.Agent())
}

func describeLane(agent *run.Agent, lane *timing.Lane) string {
	lines := []string{agent.Label}
	for part, duration := range lane.SumBetween(0, run.Forever) {
		if duration > 0 {
			lines = append(lines, timing.Category(part).String()+": "+textfmt.Duration(duration))
		}
	}
	return strings.Join(lines, "\n")
}

func (k trackKey) render() app.UI {
	if k.row.Agent == nil {
		var stageLine pathBuilder
		stageLine.addInterval(k.projection, k.row.stageInterval, stageRowHeight-9)
		return dom.SVG("svg", "").Body(stageLine.render("stage-span"))
	}
	trackLayout := k.chart.getTrack(k.row).Layout(k.viewport)
	var shapes []app.UI
	for part, bars := range trackLayout.SegmentBars {
		shapes = append(shapes, renderBars(getPartClass(part), bars, barY))
	}
	var criticalPath pathBuilder
	for _, interval := range k.row.criticalIntervals {
		criticalPath.addInterval(k.projection, interval, barY-8)
	}
	shapes = append(shapes,
		criticalPath.render("critical"),
		renderBars("calls", trackLayout.CallBars, callY),
		renderBars("calls failed", trackLayout.FailureBars, callY))
	for _, call := range trackLayout.LabeledCalls {
		shapes = append(shapes, k.renderCallLabel(call))
	}
	return dom.SVG("svg", "").Body(shapes...)
}

// renderCallLabel renders the title of call in a nested viewport, which clips glyphs that are wider than expected.
func (k trackKey) renderCallLabel(call timeline.Call) app.UI {
	const characterWidth, padding = 6.1, 4
	event := &k.row.Agent.Events[call.EventIndex]
	width := call.To - call.From - 2*padding
	label := textfmt.Truncate(event.Tool+" "+textfmt.RelativePath(event.Title, k.chart.run.Cwd), int(width/characterWidth))
	y := strconv.Itoa(callY + int(call.RowIndex)*callHeight + padding)
	return dom.SVG("svg", "", "x", strconv.Itoa(int(call.From)+padding), "width", strconv.Itoa(int(width)+1)).
		Body(dom.SVG("text", dom.ClassIf("call-label", call.IsFailed, "failed"), "y", y).Text(label))
}

func renderBars(class string, bars []timeline.Bar, y int) app.UI {
	var lines pathBuilder
	for _, bar := range bars {
		lines.addHorizontalLine(bar.From, bar.To, y+int(bar.RowIndex)*callHeight)
	}
	return lines.render(class)
}
