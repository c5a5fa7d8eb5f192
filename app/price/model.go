package price

import (
	"errors"
	"fmt"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Model is the price history of one model. The embedded RateCard is the latest.
type Model struct {
	RateCard
	// Earlier holds the expired rate cards, oldest first.
	Earlier []Period `json:"earlier,omitempty"`
}

// Period is a rate card that applied before a date.
type Period struct {
	Before Date `json:"before"`
	RateCard
}

// RateCard holds the standard rates and those of each variant. A nil variant has no known price.
type RateCard struct {
	Rates
	Priority  *Rates `json:"priority,omitempty"`
	Flex      *Rates `json:"flex,omitempty"`
	Ultrafast *Rates `json:"ultrafast,omitempty"`
	Fast      *Rates `json:"fast,omitempty"`
}

// findRateCardAt returns the rate card in force at timestamp, or the latest if timestamp is 0.
func (m *Model) findRateCardAt(timestamp run.Time) *RateCard {
	for i := range m.Earlier {
		if period := &m.Earlier[i]; timestamp != 0 && timestamp < run.Time(period.Before) {
			return &period.RateCard
		}
	}
	return &m.RateCard
}

// selectVariant returns the rates for the speed and service tier of request, or nil.
func (c *RateCard) selectVariant(request run.Request) *Rates {
	switch {
	case request.Fast:
		return c.Fast
	case request.Priority:
		return c.Priority
	case request.Flex:
		return c.Flex
	case request.Ultrafast:
		return c.Ultrafast
	}
	return &c.Rates
}

func (c *RateCard) priceRequest(request run.Request) (usd float64, ok bool) {
	rates := c.selectVariant(request)
	if rates == nil {
		return 0, false
	}
	usd, ok = rates.computeCost(request)
	isLongContext := c.selectTier(request) != &c.Rates
	if ok && rates == c.Priority && rates.LongContext == nil && isLongContext {
		// The combination has no listed rate; it costs at least as much as either surcharge alone.
		longContextUSD, isKnown := c.computeCost(request)
		if !isKnown {
			return 0, false
		}
		return max(usd, longContextUSD), true
	}
	return usd, ok
}

func (m *Model) validate(requireTokenRates bool) error {
	for i := range m.Earlier {
		period := &m.Earlier[i]
		if period.Before == 0 {
			return errors.New(`each entry of "earlier" requires a date in "before"`)
		}
		if err := period.validate(requireTokenRates); err != nil {
			return err
		}
	}
	return m.RateCard.validate(requireTokenRates)
}

func (c *RateCard) validate(requireTokenRates bool) error {
	for _, rates := range []*Rates{&c.Rates, c.Priority, c.Flex, c.Ultrafast, c.Fast} {
		if rates == nil {
			continue
		}
		if err := rates.validate(requireTokenRates); err != nil {
			return err
		}
	}
	return nil
}

// Date is midnight UTC of a calendar day. Its text form is "2026-10-15".
type Date run.Time

func (d Date) String() string { return run.Time(d).UTC().Format(time.DateOnly) }

// MarshalText implements [encoding.TextMarshaler].
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Date) UnmarshalText(text []byte) error {
	midnight, err := time.Parse(time.DateOnly, string(text))
	if err != nil {
		return fmt.Errorf("%q is not a date such as 2026-10-15", text)
	}
	*d = Date(midnight.UnixMilli())
	return nil
}
