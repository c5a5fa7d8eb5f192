package history

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/codec"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// PackedRequests holds the requests of a run in about 15 bytes each. A price can depend on a request's
// date, size and tier, so only the individual requests give exact totals under every price table.
type PackedRequests []byte

// SpendBucket is the usage of one model in one quarter of an hour, which lies within one day in every time zone.
type SpendBucket struct {
	// Time is that of the last request, or 0 in a run without timestamps.
	Time  run.Time
	Model string
	Usage run.Usage
}

// timedRequest is a request with the time at which its spend counts.
type timedRequest struct {
	run.Request
	spendTime run.Time
}

// codeAfter codes r relative to the previous request.
func (r *timedRequest) codeAfter(c *codec.Codec, previous *timedRequest) {
	hasNewModel := r.Model != previous.Model
	hasReportedCost := r.ReportedUSD > 0
	codec.Flags(c, &hasNewModel, &r.Priority, &r.Flex, &r.Ultrafast, &r.Fast, &r.IsAggregate, &hasReportedCost)
	if hasReportedCost {
		codec.Float(c, &r.ReportedUSD)
	}
	if hasNewModel {
		codec.String(c, &r.Model)
	} else {
		r.Model = previous.Model
	}
	timeDelta := r.Time - previous.Time
	spendDelay := r.spendTime - r.Time
	codec.Int(c, &timeDelta)
	codec.Int(c, &spendDelay)
	r.Time = previous.Time + timeDelta
	r.spendTime = r.Time + spendDelay
	codeTokens(c, &r.Tokens)
	codec.Int(c, &r.WebSearches)
}

func packRequests(r *run.Run, duplicates map[requestRef]bool) PackedRequests {
	return slices.Clone(codec.Encode(func(c *codec.Codec) {
		var previous timedRequest
		for _, agent := range r.Agents {
			for i, request := range agent.Requests {
				if duplicates[requestRef{agent, i}] {
					continue
				}
				current := timedRequest{Request: request}
				if agent.Untimed {
					current.Time = 0
				}
				if !r.Untimed {
					current.spendTime = max(agent.RequestTime(i), current.Time)
				}
				current.codeAfter(c, &previous)
				previous = current
			}
		}
	}))
}

// WithPrices returns a copy of s whose Usage and Spend are its Requests at the prices of pricer.
func (s *Summary) WithPrices(pricer run.Pricer) *Summary {
	priced := *s
	priced.Usage = run.Usage{}
	priced.Spend = nil
	var previous timedRequest
	// packRequests wrote the data, so it is well-formed.
	_ = codec.Decode(s.Requests, func(c *codec.Codec) {
		for c.HasData() {
			var current timedRequest
			current.codeAfter(c, &previous)
			priced.addSpend(&current, run.PriceRequest(current.Request, pricer))
			previous = current
		}
	})
	return &priced
}

func (s *Summary) addSpend(request *timedRequest, usage run.Usage) {
	// Parallel agents and models alternate within a quarter. A missed match only costs another bucket.
	const maxLookback = 4
	s.Usage = s.Usage.Plus(usage)
	for i := len(s.Spend) - 1; i >= max(len(s.Spend)-maxLookback, 0); i-- {
		bucket := &s.Spend[i]
		if bucket.Time/quarterHour == request.spendTime/quarterHour && bucket.Model == request.Model {
			bucket.Time = max(bucket.Time, request.spendTime)
			bucket.Usage = bucket.Usage.Plus(usage)
			return
		}
	}
	s.Spend = append(s.Spend, SpendBucket{Time: request.spendTime, Model: request.Model, Usage: usage})
}
