package playback

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// BuildHistogram divides axis into bucketCount equal buckets and returns the number of events of r in each.
func BuildHistogram(r *run.Run, axis *timing.Axis, bucketCount int) []int {
	bucketEnds := axis.BucketEnds(bucketCount)
	bucketEnds[bucketCount-1] = run.Forever
	eventCounts := make([]int, bucketCount)
	for _, agent := range r.Agents {
		for startIndex := 0; startIndex < len(agent.Events); {
			bucketIndex, _ := slices.BinarySearch(bucketEnds, agent.EventTime(startIndex))
			endIndex := agent.EventCountAt(bucketEnds[bucketIndex])
			eventCounts[bucketIndex] += endIndex - startIndex
			startIndex = endIndex
		}
	}
	return eventCounts
}
