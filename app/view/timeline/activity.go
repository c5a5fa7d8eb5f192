package timeline

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
)

// ComputeActivity divides axis into bucketCount equal buckets and returns the model and tool time
// of lanes in each, as a fraction of the largest bucket.
func ComputeActivity(lanes []timing.Lane, axis *timing.Axis, bucketCount int) []float64 {
	bucketEnds := axis.BucketEnds(bucketCount)
	activity := make([]float64, bucketCount)
	for i := range lanes {
		lane := &lanes[i]
		bucketIndex, _ := slices.BinarySearch(bucketEnds, lane.Start)
		for start := lane.Start; bucketIndex < bucketCount && start < lane.End; bucketIndex++ {
			breakdown := lane.SumBetween(start, bucketEnds[bucketIndex])
			activity[bucketIndex] += float64(breakdown[timing.Model] + breakdown[timing.Tools])
			start = bucketEnds[bucketIndex]
		}
	}
	maxActivity := max(slices.Max(activity), 1)
	for i := range activity {
		activity[i] /= maxActivity
	}
	return activity
}
