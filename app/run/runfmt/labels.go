package runfmt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// minSharedPrefixLength is the length in bytes from which eliding a prefix frees space.
const minSharedPrefixLength = 8

// FindSharedPrefixLengths returns, by agent index, the length in bytes of the whole words with which the agent's label
// and a different label both start, or 0. A truncated label must keep the text after them.
func FindSharedPrefixLengths(r *run.Run) []int {
	agents := slices.SortedFunc(
		slices.Values(r.Agents),
		func(a, b *run.Agent) int { return cmp.Compare(a.Label, b.Label) },
	)
	agents = slices.CompactFunc(agents, func(a, b *run.Agent) bool { return a.Label == b.Label })
	lengthByLabel := map[string]int{}
	for i := 1; i < len(agents); i++ {
		previous, current := agents[i-1].Label, agents[i].Label
		length := 0
		for length < min(len(previous), len(current)) && previous[length] == current[length] {
			length++
		}
		length = strings.LastIndexAny(previous[:length], " :_-/") + 1
		if length >= minSharedPrefixLength && length < len(previous) {
			lengthByLabel[previous] = max(lengthByLabel[previous], length)
			lengthByLabel[current] = length
		}
	}
	lengths := make([]int, len(r.Agents))
	for i, agent := range r.Agents {
		lengths[i] = lengthByLabel[agent.Label]
	}
	return lengths
}
