package timing

import (
	"cmp"
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Interval is a time range of a run.
type Interval struct{ Start, End run.Time }

// Length is the duration from Start to End.
func (i Interval) Length() time.Duration { return i.End.Sub(i.Start) }

// mergeIntervals sorts intervals in place and merges those that overlap or are adjacent.
func mergeIntervals(intervals []Interval) []Interval {
	slices.SortFunc(intervals, func(a, b Interval) int { return cmp.Compare(a.Start, b.Start) })
	merged := intervals[:0]
	for _, interval := range intervals {
		if lastIndex := len(merged) - 1; lastIndex >= 0 && interval.Start <= merged[lastIndex].End {
			merged[lastIndex].End = max(merged[lastIndex].End, interval.End)
		} else {
			merged = append(merged, interval)
		}
	}
	return merged
}
