package genai

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/price"
)

// hasTokenPrices is false for embedding and speech models, which coding agents do not call.
func (m model) hasTokenPrices() bool {
	return slices.ContainsFunc(m.Prices, func(p conditionalPrice) bool {
		return p.Prices.Input != nil && p.Prices.Output != nil
	})
}

// convertPrices returns one rate card for each interval between the start dates of the model's prices and variants.
func (m model) convertPrices() price.Model {
	startDates := []price.Date{0}
	for _, conditional := range slices.Concat(m.Prices, m.Variants) {
		if conditional.Constraint.StartTime != "" {
			return price.Model{} // Time-of-day prices cannot be represented, so the cost is unknown.
		}
		startDates = append(startDates, conditional.Constraint.StartDate)
	}
	slices.Sort(startDates)
	converted := price.Model{RateCard: m.rateCardOn(0)}
	for _, date := range startDates {
		if card := m.rateCardOn(date); !reflect.DeepEqual(card, converted.RateCard) {
			converted.Earlier = append(converted.Earlier, price.Period{Before: date, RateCard: converted.RateCard})
			converted.RateCard = card
		}
	}
	return converted
}

func (m model) rateCardOn(date price.Date) price.RateCard {
	return price.RateCard{
		Rates: m.Prices[m.priceIndexOn(date)].Prices.convertRates(0),
		// OpenAI accepts "fast" as another name of the priority tier.
		Priority:  cmp.Or(m.variantRatesOn(date, "service_tier", "priority"), m.variantRatesOn(date, "service_tier", "fast")),
		Flex:      m.variantRatesOn(date, "service_tier", "flex"),
		Ultrafast: m.variantRatesOn(date, "service_tier", "ultrafast"),
		Fast:      m.variantRatesOn(date, "speed", "fast"),
	}
}

// priceIndexOn returns the index of the last price that has started on date, or 0 if none has.
func (m model) priceIndexOn(date price.Date) int {
	for index, conditional := range slices.Backward(m.Prices) {
		if conditional.Constraint.StartDate <= date {
			return index
		}
	}
	return 0
}

// variantRatesOn returns the rates on date for requests whose parameter has value, or nil if none are listed.
func (m model) variantRatesOn(date price.Date, parameter, value string) *price.Rates {
	variants := slices.DeleteFunc(slices.Clone(m.Variants), func(v conditionalPrice) bool {
		return len(v.When) != 1 || v.When[parameter] != value
	})
	if len(variants) == 0 {
		return nil
	}
	priceIndex := m.priceIndexOn(date)
	firstDate := slices.MinFunc(variants, func(a, b conditionalPrice) int {
		return cmp.Compare(a.Constraint.StartDate, b.Constraint.StartDate)
	}).Constraint.StartDate
	// Upstream gave all tiers that already existed the date on which it began to list them.
	// The first rates therefore also cover earlier days with the same standard price.
	if date < firstDate && priceIndex != m.priceIndexOn(firstDate) {
		return nil
	}
	var prices priceSet
	for _, variant := range variants {
		if variant.Constraint.StartDate <= max(date, firstDate) {
			prices = prices.withDefaults(variant.Prices)
		}
	}
	return new(prices.withDefaults(m.Prices[priceIndex].Prices).convertRates(0))
}

// withDefaults fills the prices that s lacks from defaults.
func (s priceSet) withDefaults(defaults priceSet) priceSet {
	return priceSet{
		Input:        cmp.Or(s.Input, defaults.Input),
		CacheRead:    cmp.Or(s.CacheRead, defaults.CacheRead),
		CacheWrite:   cmp.Or(s.CacheWrite5m, s.CacheWrite, defaults.CacheWrite5m, defaults.CacheWrite),
		CacheWrite1h: cmp.Or(s.CacheWrite1h, defaults.CacheWrite1h),
		Output:       cmp.Or(s.Output, defaults.Output),
		Reasoning:    cmp.Or(s.Reasoning, defaults.Reasoning),
		WebSearches:  cmp.Or(s.WebSearches, defaults.WebSearches),
		Requests:     cmp.Or(s.Requests, defaults.Requests),
	}
}

// convertRates returns the rates for an input of more than threshold tokens, with all higher tiers nested.
func (s priceSet) convertRates(threshold int64) price.Rates {
	if s.Requests != nil || s.Reasoning != nil && !reflect.DeepEqual(s.Reasoning, s.Output) {
		return price.Rates{} // Per-request fees and separate reasoning rates cannot be represented.
	}
	cacheWrite := cmp.Or(s.CacheWrite5m, s.CacheWrite)
	rates := price.Rates{
		Input:        s.Input.rateAbove(threshold),
		CacheRead:    s.CacheRead.rateAbove(threshold),
		CacheWrite:   cacheWrite.rateAbove(threshold),
		CacheWrite1h: s.CacheWrite1h.rateAbove(threshold),
		Output:       s.Output.rateAbove(threshold),
	}
	if perThousand := s.WebSearches.rateAbove(threshold); perThousand != nil {
		rates.WebSearch = new(*perThousand / 1000)
	}
	if next, found := findNextThreshold(threshold, s.Input, s.CacheRead, cacheWrite, s.CacheWrite1h, s.Output); found {
		rates.LongContext = &price.Tier{Threshold: next, Rates: s.convertRates(next)}
	}
	return rates
}

// findNextThreshold returns the lowest tier start of prices that is greater than threshold.
func findNextThreshold(threshold int64, prices ...*tieredPrice) (next int64, found bool) {
	for _, tiered := range prices {
		if tiered == nil {
			continue
		}
		for _, candidate := range tiered.Tiers {
			if candidate.Start > threshold && (!found || candidate.Start < next) {
				next = candidate.Start
				found = true
			}
		}
	}
	return next, found
}

// rateAbove returns the rate for an input of just over threshold tokens. It returns nil if p is nil.
func (p *tieredPrice) rateAbove(threshold int64) *float64 {
	if p == nil {
		return nil
	}
	active := tier{Price: p.Base}
	for _, candidate := range p.Tiers {
		if active.Start <= candidate.Start && candidate.Start <= threshold {
			active = candidate
		}
	}
	return active.Price
}
