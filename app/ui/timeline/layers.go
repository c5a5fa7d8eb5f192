package timeline

import (
	"sort"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// background is the layer behind the rows from start to end. It shows the
// compressed pauses, and lines where each agent was spawned and where it ended.
type background struct {
	projection
	start, end int
}

func (b background) render() app.UI {
	rows := b.chart.rows[b.start:b.end]
	if len(rows) == 0 {
		return nil
	}
	top := int(rows[0].top)
	bottom := int(rows[len(rows)-1].bottom())

	var spawnLines, returnLines pathBuilder
	for _, r := range rows {
		agent := r.Agent
		if agent == nil || agent.Parent == nil || agent.Untimed {
			continue
		}
		parentY := max(int(b.chart.rowsByAgent[agent.Parent.Index].top)+barY, top)
		childY := int(r.top) + barY
		b.addConnector(&spawnLines, agent.Start, parentY, childY)
		if agent.Status().HasEnded() {
			b.addConnector(&returnLines, agent.End, parentY, childY)
		}
	}
	return dom.SVG("svg", "timeline-layer").
		Body(b.renderGaps(top, bottom), spawnLines.render("spawns"), returnLines.render("returns"))
}

func (b background) addConnector(lines *pathBuilder, t run.Time, parentY, childY int) {
	if x := b.timeToX(t); x >= 0 && x <= b.viewport.Width {
		lines.addCommand('M', int(x), parentY)
		lines.addCommand('V', childY)
	}
}

func (b background) renderGaps(top, bottom int) app.UI {
	gaps := b.chart.axis.Gaps
	startTime := b.chart.axis.Time(b.viewport.From)
	firstIndex := sort.Search(len(gaps), func(i int) bool { return gaps[i].End > startTime })
	var rectangles pathBuilder
	for _, gap := range gaps[firstIndex:] {
		startX := b.timeToX(gap.Start)
		endX := b.timeToX(gap.End)
		// All gaps have the same width, so if one is narrower than a pixel, all are.
		if startX > b.viewport.Width || endX-startX < 1 {
			break
		}
		left := int(max(startX, 0))
		rectangles.addHorizontalLine(left, int(min(endX, b.viewport.Width)), top)
		rectangles.addCommand('V', bottom)
		rectangles.addCommand('H', left)
	}
	return rectangles.render("gaps")
}

// renderForeground shades the selected range and the time after the playhead.
func (v *view) renderForeground() app.UI {
	const borderWidth = 2
	computeX := func(t run.Time) float64 {
		return min(max(v.projection().timeToX(t), -borderWidth), v.viewport.Width+borderWidth)
	}
	var rangeOverlay, futureOverlay app.UI
	if v.selectedRange.Length() > 0 {
		left := computeX(v.selectedRange.Start)
		right := computeX(v.selectedRange.End)
		rangeOverlay = dom.Div("selected-range").
			Style("left", dom.FormatPixels(left)).
			Style("width", dom.FormatPixels(right-left))
	}
	if !v.runView.IsAtEnd() {
		futureOverlay = dom.Div("future").Style("left", dom.FormatPixels(computeX(v.runView.Playhead())))
	}
	return dom.Div("timeline-layer", rangeOverlay, futureOverlay)
}
