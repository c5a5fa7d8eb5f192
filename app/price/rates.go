package price

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	// maxRate is far above every real price and keeps sums finite.
	maxRate = 1e6
	// defaultWebSearchUSD is the fee of Anthropic and OpenAI. It applies to models that list none.
	defaultWebSearchUSD = 0.01
)

// Rates are in US dollars per million tokens. A nil rate is unknown, not 0.
type Rates struct {
	Input     *float64 `json:"input,omitempty"`
	CacheRead *float64 `json:"cache_read,omitempty"`
	// CacheWrite is nil for a model that bills cache writes as input.
	CacheWrite   *float64 `json:"cache_write,omitempty"`
	CacheWrite1h *float64 `json:"cache_write_1h,omitempty"`
	Output       *float64 `json:"output,omitempty"`
	// WebSearch is in US dollars per search.
	WebSearch   *float64 `json:"web_search,omitempty"`
	LongContext *Tier    `json:"long_context,omitempty"`
}

// Tier holds the rates for all tokens of a request whose input, cached tokens included, exceeds Threshold.
type Tier struct {
	Threshold int64 `json:"over"`
	Rates
}

// selectTier returns the rates for the input size of request.
func (r *Rates) selectTier(request run.Request) *Rates {
	tier := r.LongContext
	if tier == nil || request.IsAggregate || request.Tokens.Context() <= tier.Threshold {
		return r
	}
	return tier.selectTier(request)
}

// computeCost returns false if request has tokens of a kind that has no rate.
func (r *Rates) computeCost(request run.Request) (usd float64, ok bool) {
	rates, tokens := r.selectTier(request), request.Tokens
	for _, item := range [...]struct {
		tokenCount int64
		rate       *float64
	}{
		{tokens.Input, rates.Input},
		{tokens.CacheRead, rates.CacheRead},
		{tokens.CacheWrite - tokens.CacheWrite1h, cmp.Or(rates.CacheWrite, rates.Input)},
		{tokens.CacheWrite1h, rates.CacheWrite1h},
		{tokens.Output, rates.Output},
	} {
		if item.rate != nil {
			usd += float64(item.tokenCount) * *item.rate
		} else if item.tokenCount > 0 {
			return 0, false
		}
	}
	webSearchUSD := defaultWebSearchUSD
	if fee := cmp.Or(rates.WebSearch, r.WebSearch); fee != nil {
		webSearchUSD = *fee
	}
	return usd/1e6 + float64(request.WebSearches)*webSearchUSD, true
}

// validate checks the rates and their tiers. If requireTokenRates is set, Input and Output must not be nil.
func (r *Rates) validate(requireTokenRates bool) error {
	if requireTokenRates && (r.Input == nil || r.Output == nil) {
		return errors.New(`"input" and "output" are both required`)
	}
	for _, rate := range []*float64{r.Input, r.CacheRead, r.CacheWrite, r.CacheWrite1h, r.Output, r.WebSearch} {
		if rate != nil && !(0 <= *rate && *rate <= maxRate) {
			return fmt.Errorf("rate %v is not between 0 and %d", *rate, int(maxRate))
		}
	}
	if r.LongContext == nil {
		return nil
	}
	if r.LongContext.Threshold <= 0 {
		return errors.New(`"long_context" requires a positive token count in "over"`)
	}
	return r.LongContext.validate(requireTokenRates)
}
