package timeline

import (
	"math"
	"sort"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	uichart "github.com/agentic-workflow-viewer/awv/app/ui/chart"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// pointer is the position of the pointer, relative to the left edge of the tracks and the top of the rows.
type pointer struct{ x, y float64 }

func (v *view) handleHover(e dom.Event) {
	x, _, _, _ := e.PointIn(dom.GetElementByID(rulerID))
	_, y, _, _ := e.PointIn(e.Element)
	v.pointer = &pointer{x, y}
}

// findEventAt returns the call at (x, y) in the track of agentRow, or else the last event before x.
// The agent must have events.
func (v *view) findEventAt(agentRow *row, x, y float64) (eventIndex int, isCall bool) {
	callRowIndex := int(math.Floor((y - barHeight) / callHeight))
	if eventIndex, isCall := v.chart.getTrack(agentRow).CallAt(v.viewport, x, callRowIndex); isCall {
		return eventIndex, true
	}
	return max(agentRow.Agent.EventCountAt(v.projection().xToTime(x))-1, 0), false
}

// renderTooltip describes the call or the segment under the pointer, or returns nil if there is none.
func (v *view) renderTooltip() app.UI {
	if v.pointer == nil || v.pointer.x < 0 || v.pointer.x > v.viewport.Width {
		return nil
	}
	rows := v.chart.rows
	rowIndex := sort.Search(len(rows), func(i int) bool { return rows[i].bottom() > v.pointer.y })
	if rowIndex == len(rows) || rows[rowIndex].Agent == nil || len(rows[rowIndex].Agent.Events) == 0 {
		return nil
	}
	hoveredRow := rows[rowIndex]
	eventIndex, isCall := v.findEventAt(hoveredRow, v.pointer.x, v.pointer.y-hoveredRow.top)
	label, interval, ok := v.chart.describeSpan(hoveredRow.Agent, eventIndex, isCall, v.projection().xToTime(v.pointer.x))
	if !ok {
		return nil
	}
	r := v.chart.run
	event := &hoveredRow.Agent.Events[eventIndex]
	tooltip := uichart.RenderTooltip(v.pointer.x/v.viewport.Width,
		uichart.RenderTooltipRow("bold", label, textfmt.Duration(interval.Length())),
		dom.TextEl("div", "muted", runfmt.Position(r, interval.Start)+" – "+runfmt.Position(r, interval.End)),
		dom.TextEl("div", "name", runfmt.Event(r, event)))
	// The tooltip opens towards the side of the row that has more space.
	if v.pointer.y-v.scrollTop > v.viewportHeight/2 {
		return tooltip.Style("top", "auto").Style("bottom", "calc(100% - "+dom.FormatPixels(hoveredRow.top)+")")
	}
	return tooltip.Style("top", dom.FormatPixels(hoveredRow.bottom()))
}

// describeSpan returns the outcome and interval of the call at eventIndex if isCall is set, and otherwise the
// category and interval of the agent's segment at t.
func (c *chart) describeSpan(
	agent *run.Agent, eventIndex int, isCall bool, t run.Time,
) (label string, interval timing.Interval, ok bool) {
	lane := &c.lanes[agent.Index]
	if isCall {
		index := sort.Search(len(lane.Calls), func(i int) bool { return int(lane.Calls[i].EventIndex) >= eventIndex })
		event := &agent.Events[eventIndex]
		return textfmt.Join(event.Tool, event.Outcome.String()), lane.Calls[index].Interval, true
	}
	index := sort.Search(len(lane.Segments), func(i int) bool { return lane.Segments[i].End > t })
	if index == len(lane.Segments) || t < lane.Start {
		return "", timing.Interval{}, false
	}
	return lane.Segments[index].Category.String(), lane.Segments[index].Interval, true
}
