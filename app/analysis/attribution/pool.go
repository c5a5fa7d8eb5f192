package attribution

// minScale is the factor below which the entries of a pool count as removed from the context.
const minScale = 1e-3

// pool is the content of one cause in an agent's context. Charging or shrinking it takes constant time:
// an entry stores the pool's running totals when it is added, and is settled from their growth when it is removed.
type pool struct {
	// tokens includes content that has no entry.
	tokens float64
	// scale is the product of the factors by which the pool has shrunk.
	scale float64
	// usdPerUnit is the cumulative cost of a content whose size is 1 token at scale 1.
	usdPerUnit   float64
	requestCount int
	entries      []poolEntry
}

type poolEntry struct {
	content *Content
	// units is the entry's size in tokens at scale 1.
	units             float64
	initialUSDPerUnit float64
	// initialRequestCount excludes the request that added the entry.
	initialRequestCount int
}

// add adds tokens that the current request has already been charged for. content may be nil.
func (p *pool) add(content *Content, tokens float64) {
	p.tokens += tokens
	if content != nil {
		p.entries = append(p.entries, poolEntry{
			content:             content,
			units:               tokens / p.scale,
			initialUSDPerUnit:   p.usdPerUnit,
			initialRequestCount: p.requestCount - 1,
		})
	}
}

// charge bills the pool for one request at rate, in US dollars per token.
func (p *pool) charge(rate float64) {
	p.usdPerUnit += rate * p.scale
	p.requestCount++
}

// shrink removes up to tokens, from all entries in proportion, and returns the number removed.
func (p *pool) shrink(tokens float64) float64 {
	removed := min(tokens, p.tokens)
	if removed <= 0 {
		return 0
	}
	p.scale *= 1 - removed/p.tokens
	p.tokens -= removed
	if p.scale < minScale {
		p.flushEntries()
	}
	return removed
}

// flushEntries adds the cost of each entry to its content, and removes the entries.
func (p *pool) flushEntries() {
	for _, entry := range p.entries {
		entry.content.USD += entry.units * (p.usdPerUnit - entry.initialUSDPerUnit)
		entry.content.RequestCount = max(entry.content.RequestCount, p.requestCount-entry.initialRequestCount)
	}
	*p = pool{tokens: p.tokens, scale: 1, entries: p.entries[:0]}
}
