package timing

import (
	"sort"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	// gapFraction is the length of one compressed gap relative to the run's active time.
	gapFraction = 0.02
	// maxTotalGapFraction caps the sum of gapFraction over all gaps.
	maxTotalGapFraction = 0.2
)

// Axis is a piecewise linear mapping from a run's timestamps to positions between 0 and 1.
type Axis struct {
	// Gaps are the compressed idle intervals, in chronological order.
	Gaps []Interval
	// times[i] maps to positions[i]. The mapping is linear between these breakpoints.
	times     []run.Time
	positions []float64
	length    time.Duration
}

// NewLinearAxis returns an axis without compressed gaps.
func NewLinearAxis(r *run.Run) Axis { return newAxis(r, nil, 0) }

// NewCompressedAxis returns an axis on which idle intervals are compressed.
func NewCompressedAxis(activity *Activity) Axis {
	r := activity.run
	activeMillis := float64(activity.ActiveUntil(r.End).Milliseconds())
	fraction := min(gapFraction, maxTotalGapFraction/float64(max(len(activity.Idle), 1)))
	gapMillis := max(activeMillis*fraction, 1)
	var gaps []Interval
	for _, idle := range activity.Idle {
		if float64(idle.End-idle.Start) > 2*gapMillis {
			gaps = append(gaps, idle)
		}
	}
	return newAxis(r, gaps, gapMillis)
}

// newAxis returns an axis on which each of the sorted gaps is as long as gapMillis milliseconds of other time.
func newAxis(r *run.Run, gaps []Interval, gapMillis float64) Axis {
	axis := Axis{Gaps: gaps, times: []run.Time{r.Start}, positions: []float64{0}}
	for _, gap := range gaps {
		axis.addLinearBreakpoint(gap.Start)
		axis.addBreakpoint(gap.End, gapMillis)
	}
	axis.addLinearBreakpoint(max(r.End, r.Start+1))
	totalMillis := axis.positions[len(axis.positions)-1]
	axis.length = time.Duration(totalMillis * float64(time.Millisecond))
	for i := range axis.positions {
		axis.positions[i] /= totalMillis
	}
	return axis
}

func (a *Axis) addBreakpoint(t run.Time, distance float64) {
	if lastIndex := len(a.times) - 1; t > a.times[lastIndex] {
		a.times = append(a.times, t)
		a.positions = append(a.positions, a.positions[lastIndex]+distance)
	}
}

func (a *Axis) addLinearBreakpoint(t run.Time) {
	a.addBreakpoint(t, float64(t-a.times[len(a.times)-1]))
}

// Length is the duration that the whole axis would represent at the scale of its uncompressed intervals.
func (a *Axis) Length() time.Duration { return a.length }

// Position maps t to a position. A time outside the run is clamped to 0 or 1.
func (a *Axis) Position(t run.Time) float64 {
	index := 0
	if len(a.times) > 2 {
		index = sort.Search(len(a.times)-2, func(i int) bool { return a.times[i+1] > t })
	}
	fraction := min(max(float64(t-a.times[index])/float64(a.times[index+1]-a.times[index]), 0), 1)
	return a.positions[index] + fraction*(a.positions[index+1]-a.positions[index])
}

// Time is the inverse of [Axis.Position].
func (a *Axis) Time(position float64) run.Time {
	index := sort.Search(len(a.times)-2, func(i int) bool { return a.positions[i+1] > position })
	fraction := min(max((position-a.positions[index])/(a.positions[index+1]-a.positions[index]), 0), 1)
	return a.times[index] + run.Time(fraction*float64(a.times[index+1]-a.times[index])+0.5)
}

// BucketEnds divides the axis into bucketCount buckets of equal width and returns the end time of each.
func (a *Axis) BucketEnds(bucketCount int) []run.Time {
	ends := make([]run.Time, bucketCount)
	for i := range ends {
		ends[i] = a.Time(float64(i+1) / float64(bucketCount))
	}
	return ends
}
