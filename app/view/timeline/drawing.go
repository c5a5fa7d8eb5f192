package timeline

import (
	"math"
	"slices"
	"sort"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
)

// Widths in pixels.
const (
	minCallWidth       = 2
	minFailedCallWidth = 3
	minLabelWidth      = 48
)

// Bar is a horizontal range of whole pixels.
type Bar struct {
	From, To int
	RowIndex uint8
}

// Drawing is the geometry of a track in a viewport. Its size depends on the viewport's width, not on the event count.
type Drawing struct {
	// SegmentBars holds the bars of each category. A pixel belongs to the category that covers most of it.
	SegmentBars [timing.CategoryCount][]Bar
	CallBars    []Bar
	// FailureBars holds the bars of failed calls. They are rendered over Calls, so that they are visible at any zoom.
	FailureBars []Bar
	// LabeledCalls holds the calls that are wide enough for a label.
	LabeledCalls []Call
}

// Layout returns the geometry of the track's visible range.
func (t *Track) Layout(viewport Viewport) Drawing {
	var drawing Drawing
	t.addSegmentBars(&drawing, viewport)
	for _, calls := range t.rows {
		drawing.addCallBars(calls, viewport)
	}
	return drawing
}

// addCallBars adds the visible calls of one row.
func (d *Drawing) addCallBars(calls []Call, viewport Viewport) {
	scale := viewport.Width / (viewport.To - viewport.From)
	for _, call := range calls {
		if call.From > viewport.To {
			break
		}
		if call.To < viewport.From {
			continue
		}
		call.From = (call.From - viewport.From) * scale
		call.To = (call.To - viewport.From) * scale
		if call.From < 0 {
			call.From = 0
		}
		if call.To > viewport.Width {
			call.To = viewport.Width
		}
		bar := Bar{From: int(call.From), RowIndex: call.RowIndex}
		if call.IsFailed {
			bar.To = max(int(call.To), bar.From+minFailedCallWidth)
			d.FailureBars = appendBar(d.FailureBars, bar)
		} else {
			bar.To = max(int(call.To)-1, bar.From+minCallWidth)
			d.CallBars = appendBar(d.CallBars, bar)
		}
		if call.To-call.From >= minLabelWidth && !d.overlapsLastLabel(call) {
			d.LabeledCalls = append(d.LabeledCalls, call)
		}
	}
}

func (d *Drawing) overlapsLastLabel(call Call) bool {
	if len(d.LabeledCalls) == 0 {
		return false
	}
	lastCall := d.LabeledCalls[len(d.LabeledCalls)-1]
	return lastCall.RowIndex == call.RowIndex && lastCall.To > call.From
}

// appendBar appends bar, or merges it into the last bar if they overlap or are adjacent.
func appendBar(bars []Bar, bar Bar) []Bar {
	lastIndex := len(bars) - 1
	if lastIndex >= 0 && bars[lastIndex].RowIndex == bar.RowIndex && bar.From <= bars[lastIndex].To {
		bars[lastIndex].To = max(bars[lastIndex].To, bar.To)
		return bars
	}
	return append(bars, bar)
}

// addSegmentBars rasterizes the visible segments into drawing.
func (t *Track) addSegmentBars(drawing *Drawing, viewport Viewport) {
	scale := viewport.Width / (viewport.To - viewport.From)
	firstIndex := max(sort.SearchFloat64s(t.boundaries, viewport.From)-1, 0)
	x := math.Max(viewport.X(t.boundaries[firstIndex]), 0)
	pixel := int(x)
	// coverage is the fraction of the current pixel that each category covers.
	var coverage [timing.CategoryCount]float64
	flushPixel := func() {
		if maxCoverage := slices.Max(coverage[:]); maxCoverage > 0 {
			category := slices.Index(coverage[:], maxCoverage)
			drawing.SegmentBars[category] = appendBar(drawing.SegmentBars[category], Bar{From: pixel, To: pixel + 1})
			clear(coverage[:])
		}
	}
	for i := firstIndex; i < len(t.categories) && x < viewport.Width; i++ {
		category := t.categories[i]
		endX := (t.boundaries[i+1] - viewport.From) * scale
		if endX > viewport.Width {
			endX = viewport.Width
		}
		if pixelEnd := float64(pixel + 1); endX >= pixelEnd {
			coverage[category] += pixelEnd - x
			flushPixel()
			if int(endX) > pixel+1 {
				drawing.SegmentBars[category] = appendBar(drawing.SegmentBars[category], Bar{From: pixel + 1, To: int(endX)})
			}
			pixel = int(endX)
			x = float64(pixel)
		}
		coverage[category] += endX - x
		x = endX
	}
	flushPixel()
}
