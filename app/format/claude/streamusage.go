package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// streamUsage is a session's usage during one stream, summed from its result records.
// The assistant records undercount: they are written before the output tokens are known, and they
// omit nested agents, workflow agents and the last message of a sub-agent.
type streamUsage struct {
	// key identifies the first result record, so it is equal in a copy of the stream.
	key      hashKey
	total    usageByModel
	totalUSD *float64
	// cumulative and cumulativeUSD are the process totals in the last result record.
	cumulative    usageByModel
	cumulativeUSD float64
}

// usageByModel holds one aggregate request per model.
type usageByModel []run.Request

// addResult adds the usage since the previous result. defaultModel applies if result has no per-model usage.
func (u *streamUsage) addResult(result *message, defaultModel string) {
	u.key = cmp.Or(u.key, result.id.uuid, 1)
	cost := result.GetFirst("total_cost_usd", "total_cost", "cost_usd").ParseEmbedded()
	cumulative := readModelUsage(result.timestamp, result.Get("modelUsage"))
	delta := slices.Clone(cumulative)
	deltaUSD := cost.Float()
	switch reportedDelta := result.Get("model_usage_since_last_result"); {
	case reportedDelta.Exists():
		// In these versions, the cumulative total includes the session that was resumed or forked.
		delta = readModelUsage(result.timestamp, reportedDelta)
		deltaUSD = 0
		for _, usage := range reportedDelta.Fields() {
			deltaUSD += usage.Get("costUSD").ParseEmbedded().Float()
		}
	case cumulative == nil && result.Get("usage").Exists():
		delta = usageByModel{readRequest(result.timestamp, defaultModel, result.Get("usage"))}
	case cumulative.isContinuationOf(u.cumulative):
		delta.subtractRequests(u.cumulative)
		deltaUSD -= u.cumulativeUSD
	}
	u.cumulative = cumulative
	u.cumulativeUSD = cost.Float()
	u.total = u.total.addRequests(delta...)
	if cost.Kind() == jsonl.Number {
		totalUSD := max(deltaUSD, 0)
		if u.totalUSD != nil {
			totalUSD += *u.totalUSD
		}
		u.totalUSD = &totalUSD
	}
}

// addRemainderTo appends to root one aggregate request per model for the usage that root's requests do not cover.
func (u *streamUsage) addRemainderTo(root *conversation) {
	remainders := slices.Clone(u.total)
	remainders.subtractRequests(root.Requests)
	// An agent is displayed with the model of its last request, so root's model must be last.
	rootIndex := remainders.findClosestModel(root.Model)
	lastIndex := len(remainders) - 1
	remainders[rootIndex], remainders[lastIndex] = remainders[lastIndex], remainders[rootIndex]
	loggedCount := len(root.Requests)
	if loggedCount > 0 {
		remainders[lastIndex].Model = root.Model
		remainders[lastIndex].Fast = root.Requests[loggedCount-1].Fast
	}
	root.Requests = slices.Clip(root.Requests)
	root.requestKeys = slices.Clip(root.requestKeys)
	for _, remainder := range remainders {
		remainder.IsAggregate = true
		restoresRootModel := len(root.Requests) > loggedCount && remainder.Model == root.Model
		if remainder.Tokens.Total() > 0 || restoresRootModel {
			root.Requests = append(root.Requests, remainder)
			root.requestKeys = append(root.requestKeys, u.key+hashBytes([]byte(root.ID+remainder.Model)))
		}
	}
}

func readModelUsage(timestamp run.Time, modelUsage jsonl.Value) usageByModel {
	var totals usageByModel
	for model, usage := range modelUsage.Fields() {
		cacheWrite := format.ReadCount(usage.Get("cacheCreationInputTokens"))
		totals = totals.addRequests(run.Request{
			Time:        timestamp,
			Model:       format.ReadLine(model),
			WebSearches: readSearchCount(usage.Get("webSearchRequests")),
			Tokens: run.Tokens{
				Input:        format.ReadCount(usage.Get("inputTokens")),
				CacheRead:    format.ReadCount(usage.Get("cacheReadInputTokens")),
				CacheWrite:   cacheWrite,
				CacheWrite1h: min(cacheWrite, format.ReadCount(usage.Get("cacheCreationEphemeral1hInputTokens"))),
				Output:       format.ReadCount(usage.Get("outputTokens")),
			},
		})
	}
	return totals
}

// addRequests adds each request to the total of its model. Like append, it returns the updated slice.
func (u usageByModel) addRequests(requests ...run.Request) usageByModel {
	const maxModelCount = 64
	for _, request := range requests {
		if index := u.findModel(request.Model); index >= 0 {
			request.Tokens = request.Tokens.Plus(u[index].Tokens)
			request.WebSearches += u[index].WebSearches
			u[index] = request
		} else if len(u) < maxModelCount {
			u = append(u, request)
		}
	}
	return u
}

func (u usageByModel) subtractRequests(requests []run.Request) {
	for _, request := range requests {
		total := &u[u.findClosestModel(request.Model)]
		total.Tokens = subtractTokens(total.Tokens, request.Tokens)
		total.WebSearches = max(0, total.WebSearches-request.WebSearches)
	}
}

// isContinuationOf reports whether no count is lower than in previous.
// Counts restart when another process appends to the same file.
func (u usageByModel) isContinuationOf(previous usageByModel) bool {
	for _, previousTotal := range previous {
		index := u.findModel(previousTotal.Model)
		if index < 0 || subtractTokens(previousTotal.Tokens, u[index].Tokens) != (run.Tokens{}) {
			return false
		}
	}
	return len(u) > 0
}

// findModel returns the index of model, or -1.
func (u usageByModel) findModel(model string) int {
	return slices.IndexFunc(u, func(total run.Request) bool { return total.Model == model })
}

// findClosestModel returns the index of model, or 0 if it is absent.
// The name in u may have a provider prefix or a suffix such as "[1m]".
func (u usageByModel) findClosestModel(model string) int {
	if index := u.findModel(model); index >= 0 {
		return index
	}
	return max(0, slices.IndexFunc(u, func(total run.Request) bool { return strings.Contains(total.Model, model) }))
}

// subtractTokens returns total minus part, with each count clamped to 0.
func subtractTokens(total, part run.Tokens) run.Tokens {
	cacheWrite := max(0, total.CacheWrite-part.CacheWrite)
	return run.Tokens{
		Input:        max(0, total.Input-part.Input),
		CacheRead:    max(0, total.CacheRead-part.CacheRead),
		CacheWrite:   cacheWrite,
		CacheWrite1h: min(cacheWrite, max(0, total.CacheWrite1h-part.CacheWrite1h)),
		Output:       max(0, total.Output-part.Output),
	}
}

// ensureMinOutputTokens raises the output count of the last request to tokenCount if it is lower.
func (c *conversation) ensureMinOutputTokens(tokenCount int64) {
	if len(c.Requests) > 0 {
		tokens := &c.Requests[len(c.Requests)-1].Tokens
		tokens.Output = max(tokens.Output, tokenCount)
	}
}
