package run

// Tokens counts a request's tokens, or a sum of them.
type Tokens struct {
	// Input excludes cache reads and cache writes.
	Input      int64
	CacheRead  int64
	CacheWrite int64
	// CacheWrite1h is the part of CacheWrite that is cached for one hour.
	CacheWrite1h int64
	// Output includes reasoning.
	Output int64
}

// Context is the size of the whole input, cached or not.
func (t Tokens) Context() int64 { return t.Input + t.CacheRead + t.CacheWrite }

// Total is the sum of input and output.
func (t Tokens) Total() int64 { return t.Context() + t.Output }

// Plus returns the sum of both counts.
func (t Tokens) Plus(other Tokens) Tokens {
	return Tokens{
		Input:        t.Input + other.Input,
		CacheRead:    t.CacheRead + other.CacheRead,
		CacheWrite:   t.CacheWrite + other.CacheWrite,
		CacheWrite1h: t.CacheWrite1h + other.CacheWrite1h,
		Output:       t.Output + other.Output,
	}
}

// Minus returns the difference between t and other.
func (t Tokens) Minus(other Tokens) Tokens {
	return Tokens{
		Input:        t.Input - other.Input,
		CacheRead:    t.CacheRead - other.CacheRead,
		CacheWrite:   t.CacheWrite - other.CacheWrite,
		CacheWrite1h: t.CacheWrite1h - other.CacheWrite1h,
		Output:       t.Output - other.Output,
	}
}

// Request is one billed call to a model.
type Request struct {
	Time Time
	// Model is "" if the log does not record it.
	Model  string
	Tokens Tokens
	// Priority is set for OpenAI's priority service tier.
	Priority bool
	// Flex and Ultrafast are set for OpenAI's service tiers of those names.
	Flex, Ultrafast bool
	// Fast is set for Anthropic's fast mode.
	Fast        bool
	WebSearches int32
	// IsAggregate is set for a total over several requests, which does not indicate the context size.
	IsAggregate bool
	// ReportedUSD is the cost that the log records, or 0. It replaces the list price, so code that prices
	// a modified copy of the request must clear it.
	ReportedUSD float64
}

// Pricer returns a request's list price, or false if its model has none.
type Pricer func(Request) (usd float64, ok bool)

// Usage sums requests. With no requests, tokens and cost are unknown, not zero.
type Usage struct {
	RequestCount int
	Tokens       Tokens
	// USD covers the priced requests only: if UnpricedCount is above 0, it is a lower bound.
	USD           float64
	UnpricedCount int
}

// PriceRequest returns the usage and cost of one request.
func PriceRequest(request Request, price Pricer) Usage {
	usage := Usage{RequestCount: 1, Tokens: request.Tokens}
	if usd, ok := price(request); ok {
		usage.USD = usd
	} else {
		usage.UnpricedCount = 1
	}
	return usage
}

// Plus returns the sum of both usages.
func (u Usage) Plus(other Usage) Usage {
	return Usage{
		RequestCount:  u.RequestCount + other.RequestCount,
		Tokens:        u.Tokens.Plus(other.Tokens),
		USD:           u.USD + other.USD,
		UnpricedCount: u.UnpricedCount + other.UnpricedCount,
	}
}

// Minus returns the difference between u and earlier.
func (u Usage) Minus(earlier Usage) Usage {
	return Usage{
		RequestCount:  u.RequestCount - earlier.RequestCount,
		Tokens:        u.Tokens.Minus(earlier.Tokens),
		USD:           u.USD - earlier.USD,
		UnpricedCount: u.UnpricedCount - earlier.UnpricedCount,
	}
}

// HasPrice reports whether any of the cost is known.
func (u Usage) HasPrice() bool { return u.RequestCount > u.UnpricedCount }
