package flow

import "github.com/agentic-workflow-viewer/awv/app/run"

// maxTokenCount is the exclusive upper bound of a plausible token count. It prevents sums from overflowing.
const maxTokenCount = 1 << 44

// Billing is the usage and cost of one model request.
type Billing struct {
	Time           Time   `json:"timestamp"`
	Model          string `json:"model"`
	Tokens         Tokens `json:"tokens"`
	WebSearchCount int32  `json:"webSearches,omitempty"`
	IsPriority     bool   `json:"priority,omitempty"`
	// CostUSD is nil for a model without a known price.
	CostUSD *float64 `json:"costUsd"`
}

// Tokens has the semantics of [run.Tokens]: Input excludes cache reads and writes, and Output includes reasoning.
type Tokens struct {
	Input      int64 `json:"input"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
	Output     int64 `json:"output"`
}

// ToRequest converts b to the viewer's model. Counts that are out of range become 0.
func (b Billing) ToRequest() run.Request {
	return run.Request{
		Time:        run.Time(b.Time),
		Model:       b.Model,
		WebSearches: max(b.WebSearchCount, 0),
		Priority:    b.IsPriority,
		Tokens: run.Tokens{
			Input:      sanitizeTokenCount(b.Tokens.Input),
			CacheRead:  sanitizeTokenCount(b.Tokens.CacheRead),
			CacheWrite: sanitizeTokenCount(b.Tokens.CacheWrite),
			Output:     sanitizeTokenCount(b.Tokens.Output),
		},
	}
}

func sanitizeTokenCount(count int64) int64 {
	if count < 0 || count >= maxTokenCount {
		return 0
	}
	return count
}

// Usage returns the total usage of the run, at the prices recorded with each request.
func (r *Record) Usage() run.Usage {
	var usage run.Usage
	for i := range r.Steps {
		usage = usage.Plus(r.Steps[i].Usage())
	}
	return usage
}

// Usage returns the total usage of the step's requests, excluding those of its sub-agents.
func (s *Step) Usage() run.Usage {
	var usage run.Usage
	for _, billing := range s.Requests {
		usage = usage.Plus(run.PriceRequest(billing.ToRequest(), func(run.Request) (float64, bool) {
			if billing.CostUSD == nil {
				return 0, false
			}
			return *billing.CostUSD, true
		}))
	}
	return usage
}
