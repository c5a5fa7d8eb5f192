// Package timeline computes the geometry of an agent's timeline row for a viewport.
//
// Segments and calls are mapped to axis positions once. Each frame then scans the visible ones and
// merges those that are narrower than a pixel, so the output size is bounded by the viewport's width.
package timeline

import (
	"fmt"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// minVisibleDuration is the duration that fills the viewport at maximum zoom.
const minVisibleDuration = 50 * time.Millisecond

// Viewport is the visible range of an axis.
type Viewport struct {
	// From and To are axis positions.
	From, To float64
	// Width is in pixels.
	Width float64
}

// X converts an axis position to a pixel coordinate.
func (v Viewport) X(position float64) float64 { return (position - v.From) / (v.To - v.From) * v.Width }

// Position is the inverse of [Viewport.X].
func (v Viewport) Position(x float64) float64 { return v.From + x/v.Width*(v.To-v.From) }

// WithRange returns the viewport from start to end, clamped to the axis and to the maximum zoom.
func (v Viewport) WithRange(axis *timing.Axis, start, end float64) Viewport {
	length := min(max(end-start, minVisibleDuration.Seconds()/axis.Length().Seconds()), 1)
	v.From = min(max((start+end-length)/2, 0), 1-length)
	v.To = v.From + length
	return v
}

// Zoomed returns the viewport magnified by factor around the pixel coordinate x.
func (v Viewport) Zoomed(axis *timing.Axis, x, factor float64) Viewport {
	zoomed := v.WithRange(axis, 0, (v.To-v.From)/factor)
	length := zoomed.To - zoomed.From
	start := v.Position(x) - x/v.Width*length
	return v.WithRange(axis, start, start+length)
}

// Panned returns the viewport moved to the right by deltaX pixels.
func (v Viewport) Panned(axis *timing.Axis, deltaX float64) Viewport {
	return v.WithRange(axis, v.Position(deltaX), v.Position(v.Width+deltaX))
}

// Tick is a labelled mark on the time axis.
type Tick struct {
	X     float64
	Label string
}

// Ticks returns ticks at round offsets from origin, spaced so that their labels do not overlap.
func (v Viewport) Ticks(axis *timing.Axis, origin run.Time) []Tick {
	const minSpacing, labelWidth = 70, 36
	visibleMillis := float64(axis.Length().Milliseconds()) * (v.To - v.From)
	interval := roundTickInterval(run.Time(visibleMillis * minSpacing / v.Width))
	var ticks []Tick
	previousOffset := run.Time(-1)
	for x := 0.0; x < v.Width; x += minSpacing - 1 {
		roundedOffset := (axis.Time(v.Position(x)) - origin + interval - 1) / interval * interval
		offset := max(roundedOffset, previousOffset+1)
		if origin+offset > axis.Time(1) {
			break
		}
		label := textfmt.Clock(offset.Sub(0))
		if interval < 1000 {
			label += fmt.Sprintf(".%03d", offset%1000)
		}
		x = v.X(axis.Position(origin + offset))
		previousOffset = offset
		if x >= -1 && x < v.Width-labelWidth {
			ticks = append(ticks, Tick{x, label})
		}
	}
	return ticks
}

// roundTickInterval rounds minInterval, in milliseconds, up to a conventional tick interval.
func roundTickInterval(minInterval run.Time) run.Time {
	const second, minute, hour = 1000, 60_000, 3_600_000
	for _, interval := range [...]run.Time{
		10, 20, 50, 100, 200, 500, second, 2 * second, 5 * second, 10 * second, 15 * second, 30 * second,
		minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
	} {
		if interval >= minInterval {
			return interval
		}
	}
	return (minInterval/hour + 1) * hour
}
