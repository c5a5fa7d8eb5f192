// Package attribution estimates which content caused the cost of a run. docs/cost.md describes the method.
//
// The growth of a request's input over the previous request is divided among the events between them by size.
// Each piece of content is then paid for in every later request of its agent, until a compaction.
package attribution

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Attribution is the estimated cost of a run by cause and by event.
type Attribution struct {
	// Usage is the run's total. The shares of ByCause add up to its USD and its tokens.
	Usage   run.Usage
	ByCause [CauseCount]Share
	// CacheMisses is ordered by agent, then by request.
	CacheMisses []CacheMiss

	// agents is indexed by Agent.Index.
	agents []agentAttribution
}

type agentAttribution struct {
	// contents is indexed by event.
	contents []Content
	samples  []ContextSample
}

// Share is the part of a run's usage that has one cause.
type Share struct {
	Cause Cause
	// USD covers the priced requests only.
	USD float64
	// Tokens counts each token once per request that was billed for it.
	Tokens float64
}

// Content is the cost of one event: writing it, if the model did, and sending it in later requests.
type Content struct {
	Event run.EventID
	// Cause is that of the larger of a call's arguments and its result.
	Cause Cause
	// Tokens is the size with which the event entered the context.
	Tokens int64
	// RequestCount is the number of requests whose input contained the event.
	RequestCount int
	// USD covers the priced requests only. It excludes the surcharge of cache misses.
	USD float64
}

// CacheMiss is a request that paid the uncached rate for content that an earlier request had sent.
type CacheMiss struct {
	Agent        *run.Agent
	RequestIndex int
	Tokens       int64
	// USD is the surcharge over reading Tokens from the cache. It is 0 if the request has no price.
	USD float64
}

// FindPause returns the time since the agent's previous request, and whether that can have expired the cache.
func (m CacheMiss) FindPause() (pause time.Duration, mayHaveExpired bool) {
	const minCacheTTL = 5 * time.Minute
	pause = m.Agent.RequestTime(m.RequestIndex).Sub(m.Agent.RequestTime(m.RequestIndex - 1))
	return pause, !m.Agent.Untimed && pause >= minCacheTTL
}

// ContextSample is the composition of one request's input.
type ContextSample struct {
	Time run.Time
	// Tokens is indexed by cause, and adds up to the request's input except for rounding.
	Tokens [CauseCount]float32
	// EventIndex is the largest event that the request added, or else the agent's latest. It is -1 if there is none.
	EventIndex int32
}

// Total returns the size of the request's input in tokens.
func (s *ContextSample) Total() float64 {
	total := 0.0
	for _, tokens := range s.Tokens {
		total += float64(tokens)
	}
	return total
}

// Estimate attributes the cost of r, in time linear in its events and requests. ctx supplies the yield function.
func Estimate(ctx context.Context, r *run.Run) *Attribution {
	result := &Attribution{Usage: r.FinalTotals().Usage, agents: make([]agentAttribution, len(r.Agents))}
	for cause := range CauseCount {
		result.ByCause[cause].Cause = cause
	}
	for i, agent := range r.Agents {
		result.agents[i] = estimateAgent(ctx, agent, result)
	}
	return result
}

// Content returns the cost of the event with id. Its Tokens is 0 if the log does not show the event's size.
func (a *Attribution) Content(id run.EventID) Content {
	if contents := a.agents[id.Agent].contents; int(id.Event) < len(contents) {
		return contents[id.Event]
	}
	return Content{Event: id}
}

// ContextSamples returns one sample for each request of agent that shows the size of its context, in order.
func (a *Attribution) ContextSamples(agent *run.Agent) []ContextSample {
	return a.agents[agent.Index].samples
}

// RankCauses returns the shares that have tokens or a cost, most expensive first.
func (a *Attribution) RankCauses() []Share {
	shares := slices.DeleteFunc(slices.Clone(a.ByCause[:]), func(share Share) bool {
		return share.Tokens < 0.5 && share.USD == 0
	})
	slices.SortStableFunc(shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.USD, a.USD), cmp.Compare(b.Tokens, a.Tokens))
	})
	return shares
}

// RankContent returns at most limit events, most expensive first. Events without a price rank by billed tokens.
// If causes are given, it returns only events with one of them.
func (a *Attribution) RankContent(limit int, causes ...Cause) []Content {
	ranked := make([]Content, 0, limit)
	for _, agent := range a.agents {
		for _, content := range agent.contents {
			if content.Tokens == 0 || len(causes) > 0 && !slices.Contains(causes, content.Cause) {
				continue
			}
			index := len(ranked)
			for index > 0 && content.outranks(ranked[index-1]) {
				index--
			}
			if index < limit {
				ranked = slices.Insert(ranked[:min(len(ranked), limit-1)], index, content)
			}
		}
	}
	return ranked
}

func (c Content) outranks(other Content) bool {
	if c.USD != other.USD {
		return c.USD > other.USD
	}
	return c.Tokens*int64(c.RequestCount) > other.Tokens*int64(other.RequestCount)
}
