package history

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/awvfile"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// requestRef locates one request of an agent.
type requestRef struct {
	agent *run.Agent
	index int
}

// requestKey identifies a request across files. Exports have no request IDs.
type requestKey struct {
	time   run.Time
	model  string
	tokens run.Tokens
}

// findDuplicateRequests returns the exported requests that a log or another exported run also contains.
// A fork that is exported without its parent includes the history that it inherited.
// Requests of logs are never duplicates, nor are equal requests within one run.
func findDuplicateRequests(runs []*run.Run) map[requestRef]bool {
	exports := slices.DeleteFunc(slices.Clone(runs), func(r *run.Run) bool {
		return !slices.ContainsFunc(r.Agents, isExported)
	})
	if len(exports) == 0 {
		return nil
	}
	// The run that ends first is most likely the parent, which should own the shared requests.
	slices.SortFunc(exports, func(a, b *run.Run) int {
		return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.ID, b.ID))
	})

	totalCounts := map[requestKey]int{}
	for _, r := range runs {
		forEachTimedRequest(r, func(ref requestRef, key requestKey) {
			if !isExported(ref.agent) {
				totalCounts[key]++
			}
		})
	}
	duplicates := map[requestRef]bool{}
	for _, r := range exports {
		runCounts := map[requestKey]int{}
		forEachTimedRequest(r, func(ref requestRef, key requestKey) {
			if !isExported(ref.agent) {
				return
			}
			runCounts[key]++
			if runCounts[key] <= totalCounts[key] {
				duplicates[ref] = true
			} else {
				totalCounts[key]++
			}
		})
	}
	return duplicates
}

// SumUsage returns the total usage of runs, in which a request that several exports contain counts once.
func SumUsage(runs []*run.Run) run.Usage {
	duplicates := findDuplicateRequests(runs)
	var total run.Usage
	for _, r := range runs {
		for _, agent := range r.Agents {
			for i := range agent.Requests {
				if !duplicates[requestRef{agent, i}] {
					total = total.Plus(agent.RequestUsage(i))
				}
			}
		}
	}
	return total
}

// HashRequests returns the hashes of the requests of r, and of those with which an exported copy of a history starts.
// Runs that may have duplicate requests have a hash in common, which one of them lists among the latter.
func HashRequests(r *run.Run) (hashes, firstExportedHashes []uint64) {
	var lastAgent *run.Agent
	forEachTimedRequest(r, func(ref requestRef, key requestKey) {
		hash := format.CombineHashes(uint64(key.time), uint64(key.tokens.Total()))
		hashes = append(hashes, hash)
		if ref.agent != lastAgent && isExported(ref.agent) {
			firstExportedHashes = append(firstExportedHashes, hash)
		}
		lastAgent = ref.agent
	})
	return hashes, firstExportedHashes
}

func isExported(agent *run.Agent) bool { return agent.Format == awvfile.Name }

// forEachTimedRequest skips requests without a timestamp, because model and tokens alone can coincide.
func forEachTimedRequest(r *run.Run, visit func(requestRef, requestKey)) {
	for _, agent := range r.Agents {
		for index, request := range agent.Requests {
			if !agent.Untimed && request.Time != 0 {
				visit(requestRef{agent, index}, requestKey{time: request.Time, model: request.Model, tokens: request.Tokens})
			}
		}
	}
}
