package findings

import (
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// minMissedTokens is the smallest cache miss that is reported.
const minMissedTokens = 30_000

func newCompactionFinder(_ context.Context, input *Input) finder {
	var compactions []run.EventID
	for _, agent := range input.Run.Agents {
		for i := range agent.Events {
			if agent.Events[i].Kind == run.KindCompaction {
				compactions = append(compactions, agent.EventID(i))
			}
		}
	}
	return func(at playhead) []Finding {
		return findCompactions(input.Run, filterUntil(input.Run, compactions, at.time))
	}
}

func findCompactions(r *run.Run, occurrences []run.EventID) []Finding {
	if len(occurrences) == 0 {
		return nil
	}
	finding := newFinding(r, Compaction, Note, occurrences)
	finding.Headline = "Context compacted" + finding.formatCountSuffix()
	finding.Detail = "Earlier turns were replaced by a summary in " + finding.formatAgentList()
	finding.IsMinor = true
	return []Finding{finding}
}

func newCacheMissFinder(_ context.Context, input *Input) finder {
	return func(at playhead) []Finding { return findCacheMisses(input.Run, input.Attribution.CacheMisses, at) }
}

func countCacheableTokens(miss attribution.CacheMiss) int64 {
	requests := miss.Agent.Requests
	return min(requests[max(miss.RequestIndex-1, 0)].Tokens.Context(), requests[miss.RequestIndex].Tokens.Context())
}

// findCacheMisses reports the requests that were billed again for most of a previously cached context.
// Its totals include the smaller misses, so that they equal those of the cost by cause.
func findCacheMisses(r *run.Run, misses []attribution.CacheMiss, at playhead) []Finding {
	var occurrences []run.EventID
	var totalTokens int64
	var totalUSD float64
	expiredCount := 0
	for _, miss := range misses {
		agent := miss.Agent
		requestTime := agent.RequestTime(miss.RequestIndex)
		if requestTime > at.time {
			continue
		}
		totalTokens += miss.Tokens
		totalUSD += miss.USD
		isLarge := miss.Tokens >= minMissedTokens && 2*miss.Tokens >= countCacheableTokens(miss)
		if !isLarge || isSideRequest(agent.Requests, miss.RequestIndex) {
			continue
		}
		occurrences = append(occurrences, findLastEvent(agent, requestTime))
		if _, mayHaveExpired := miss.FindPause(); mayHaveExpired {
			expiredCount++
		}
	}
	if len(occurrences) == 0 {
		return nil
	}
	finding := newFinding(r, CacheMiss, Note, occurrences)
	finding.Headline = "Cache missed" + finding.formatCountSuffix()
	finding.IsMinor = totalUSD < minNotableUSD
	if totalUSD > 0 {
		finding.Headline = "Cache misses cost " + textfmt.USD(totalUSD)
	}
	finding.Detail = textfmt.CompactNumber(totalTokens) + " tokens were paid for again"
	if expiredCount == 1 {
		finding.Detail += " after a pause"
	} else if expiredCount > 1 {
		finding.Detail += " after " + textfmt.Count(expiredCount, "pause")
	}
	finding.Detail = textfmt.Join(finding.Detail, finding.formatAgentsOf(r))
	return []Finding{finding}
}

// isSideRequest reports whether requests[index] shares its message with a request to another
// model, as with an advisor or a fallback. The models have separate caches.
func isSideRequest(requests []run.Request, index int) bool {
	request := requests[index]
	neighbors := requests[max(index-1, 0):min(index+2, len(requests))]
	return slices.ContainsFunc(neighbors, func(other run.Request) bool {
		return other.Time == request.Time && other.Model != request.Model
	})
}
