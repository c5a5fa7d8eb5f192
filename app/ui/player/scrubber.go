package player

import (
	"math"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/chart"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/view/playback"
	"github.com/agentic-workflow-viewer/awv/app/view/scene"
)

// trackWidth is the width of the track's view box, whose height is 40.
const trackWidth = 1000

type trackKey struct {
	axis     *timing.Axis
	barCount int
}

// track is the part of the scrubber that is independent of the playhead.
type track struct {
	axis                       *timing.Axis
	histogramPath, failurePath string
	// eventCounts holds the value of each bar.
	eventCounts []int
}

func (v *view) track() *track {
	key := trackKey{axis: v.player.Axis(), barCount: 120}
	if window.IsNarrow() {
		key.barCount = 50
	}
	return v.trackCache.Get(key, func() *track {
		eventCounts := playback.BuildHistogram(v.runView.Run(), key.axis, key.barCount)
		return &track{
			eventCounts:   eventCounts,
			axis:          key.axis,
			histogramPath: buildHistogramPath(eventCounts),
			failurePath:   buildFailurePath(v.runView.Analysis().Failures(), key.axis),
		}
	})
}

func buildHistogramPath(eventCounts []int) string {
	barSpacing := trackWidth / float64(len(eventCounts))
	barWidth := scene.FormatNumber(barSpacing * 0.7)
	maxCount := float64(max(slices.Max(eventCounts), 1))
	var pathData strings.Builder
	for i, eventCount := range eventCounts {
		x := scene.FormatNumber(barSpacing * (float64(i) + 0.15))
		// The square root keeps small counts visible beside a large one.
		height := scene.FormatNumber(1 + 29*math.Sqrt(float64(eventCount)/maxCount))
		pathData.WriteString("M" + x + " 40h" + barWidth + "v-" + height + "h-" + barWidth + "z")
	}
	return pathData.String()
}

func buildFailurePath(failures []playback.Failure, axis *timing.Axis) string {
	const minSpacing = 3
	var pathData strings.Builder
	previousX := math.Inf(-1)
	for _, failure := range failures {
		if x := math.Round(trackWidth * axis.Position(failure.Time)); x-previousX >= minSpacing {
			pathData.WriteString("M" + scene.FormatNumber(x) + " 3h.01")
			previousX = x
		}
	}
	return pathData.String()
}

func (t *track) render() app.UI {
	return dom.SVG("svg", "", "viewBox", "0 0 1000 40", "preserveAspectRatio", "none", "aria-hidden", "true").
		Body(dom.SVG("path", "bars", "d", t.histogramPath), dom.SVG("path", "dots", "d", t.failurePath))
}

func (v *view) startScrubbing(downEvent dom.Event) {
	dom.TrackPointer(downEvent, func(e dom.Event) {
		x, _, width, _ := e.PointIn(downEvent.Element)
		if v.runView.Run() != nil && width > 0 {
			v.player.Seek(v.player.Axis().Time(x / width))
		}
	})
}

func (v *view) trackHover(e dom.Event) {
	x, _, width, _ := e.PointIn(e.Element)
	v.isHovered = width > 0
	v.hoverPosition = min(max(x/max(width, 1), 0), 1)
}

// renderTooltip shows the time, the number of events and the turn under the pointer.
func (v *view) renderTooltip(t *track) app.UI {
	hoverTime := t.axis.Time(v.hoverPosition)
	eventCount := t.eventCounts[min(int(v.hoverPosition*float64(len(t.eventCounts))), len(t.eventCounts)-1)]
	allTurns := v.runView.Analysis().Turns()
	turnIndex := turns.FindByTime(allTurns, hoverTime)
	return chart.RenderTooltip(v.hoverPosition,
		chart.RenderTooltipRow("bold", runfmt.Position(v.runView.Run(), hoverTime), textfmt.Count(eventCount, "event")),
		dom.TextEl("div", "name muted", textfmt.Join("Turn "+textfmt.Number(turnIndex+1), allTurns[turnIndex].Prompt)))
}

func (v *view) renderScrubber() app.UI {
	r := v.runView.Run()
	position := v.runView.Position()
	currentTrack := v.track()
	return dom.Div("scrubber",
		dom.Memo(currentTrack, currentTrack.render),
		v.win.RenderSlot(window.SlotScrubber),
		dom.Div("playhead").Style("left", dom.FormatPercent(currentTrack.axis.Position(position))),
		dom.If(v.isHovered, func() app.UI { return v.renderTooltip(currentTrack) }),
	).ID("scrubber").TabIndex(0).
		Attr("role", "slider").
		Attr("aria-label", "Playhead").
		Attr("aria-valuemin", 0).
		Attr("aria-valuemax", int(r.End-r.Start)).
		Attr("aria-valuenow", int(position-r.Start)).
		Attr("aria-valuetext", runfmt.Position(r, position)).
		Attr(v.hover.On("pointermove", "")).
		Attr(v.leave.On("pointerleave", "")).
		Attr(v.scrub.On("pointerdown", ""))
}
