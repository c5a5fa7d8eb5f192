package copilot

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// ledger reconciles the totals at each shutdown with the requests before it. Versions without usage records
// log only the output tokens of a response; the input tokens are known only from those totals.
type ledger struct {
	// previousTotals holds the tokens of each model, and previousRequestCount their requests, at the last shutdown.
	previousTotals       map[string]run.Tokens
	previousRequestCount int64
	// processResponseCount counts the responses since the process started.
	processResponseCount int64
	// The following fields cover the records since the last shutdown.
	hasUsageRecords bool
	partialRequests []requestLocation
}

type requestLocation struct {
	agent        *agent
	requestIndex int
}

func (l requestLocation) request() *run.Request { return &l.agent.Requests[l.requestIndex] }

// readTokens converts counts in which the input includes cache reads and writes.
func readTokens(usage jsonl.Value) run.Tokens {
	tokens := run.Tokens{
		CacheRead:  format.ReadCount(usage.GetFirst("cacheReadTokens", "cachedInput")),
		CacheWrite: format.ReadCount(usage.Get("cacheWriteTokens")),
		Output:     format.ReadCount(usage.GetFirst("outputTokens", "output")),
	}
	tokens.Input = max(format.ReadCount(usage.GetFirst("inputTokens", "input"))-tokens.Context(), 0)
	return tokens
}

// readUsage reads the usage record that precedes a response.
func (r *reader) readUsage(e entry) {
	usage := e.data.Get("usage")
	r.ledger.hasUsageRecords = true
	model := cmp.Or(r.names.Intern(usage.Get("model")), e.agent.Model)
	e.agent.AddRequest(run.Request{Time: e.time, Model: model, Tokens: readTokens(usage)})
	e.agent.isAwaitingResponse = true
}

// addResponseUsage accounts for the response in e.
func (r *reader) addResponseUsage(e entry) {
	if e.data.Get("chunkIndex").Int() == 0 {
		r.ledger.processResponseCount++
	}
	if e.agent.isAwaitingResponse {
		e.agent.isAwaitingResponse = false
		// A request must not precede the events of its response.
		e.agent.Requests[len(e.agent.Requests)-1].Time = e.time
		return
	}
	outputCount := e.data.Get("outputTokens")
	if r.ledger.hasUsageRecords || !outputCount.Exists() {
		return
	}
	location := requestLocation{agent: e.agent, requestIndex: len(e.agent.Requests)}
	r.ledger.partialRequests = append(r.ledger.partialRequests, location)
	tokens := run.Tokens{Output: format.ReadCount(outputCount)}
	e.agent.AddRequest(run.Request{Time: e.time, Model: e.agent.Model, Tokens: tokens, IsAggregate: true})
}

// addUnrecordedUsage adds the tokens in the totals of the shutdown e that no request has yet.
func (r *reader) addUnrecordedUsage(e entry) {
	totals := map[string]run.Tokens{}
	var models []string
	var requestCount int64
	for key, metrics := range e.data.Get("modelMetrics").Fields() {
		model := r.names.Intern(key)
		models = append(models, model)
		totals[model] = readTokens(metrics.Get("usage"))
		requestCount += format.ReadCount(metrics.Get("requests").Get("count"))
	}
	previous := r.ledger
	r.ledger = ledger{previousTotals: totals, previousRequestCount: requestCount}
	if previous.hasUsageRecords || len(models) == 0 {
		return
	}
	// The totals are cumulative in most versions, and restart at each resume in some.
	isCumulative := 2*(requestCount-previous.processResponseCount) >= previous.previousRequestCount
	if !isCumulative {
		previous.previousTotals = nil
	}
	shares := groupByModel(previous.partialRequests, totals, r.names.Intern(e.data.Get("currentModel")))
	for _, model := range models {
		missing := subtractTokens(totals[model], previous.previousTotals[model])
		if len(shares[model]) > 0 {
			distributeTokens(missing, shares[model])
		} else if missing.Total() > 0 {
			r.root.AddRequest(run.Request{Time: e.time, Model: model, Tokens: missing, IsAggregate: true})
		}
	}
}

// share is one agent's partial requests to one model.
type share struct {
	lastRequest requestLocation
	outputCount int64
}

// groupByModel returns the shares of each model in order of their first request.
// It assigns defaultModel to a request whose model is not in totals.
func groupByModel(requests []requestLocation, totals map[string]run.Tokens, defaultModel string) map[string][]*share {
	type shareKey struct {
		model string
		agent *agent
	}
	sharesByKey := map[shareKey]*share{}
	shares := map[string][]*share{}
	for _, location := range requests {
		request := location.request()
		if _, isKnown := totals[request.Model]; !isKnown {
			request.Model = cmp.Or(defaultModel, request.Model)
		}
		key := shareKey{model: request.Model, agent: location.agent}
		if sharesByKey[key] == nil {
			sharesByKey[key] = new(share)
			shares[key.model] = append(shares[key.model], sharesByKey[key])
		}
		sharesByKey[key].lastRequest = location
		sharesByKey[key].outputCount += request.Tokens.Output
	}
	return shares
}

// distributeTokens adds to shares the part of total that they lack. A sub-agent receives the input that its reported
// count implies, with the cache ratio of total, because the log has none per agent. The first share receives the rest.
func distributeTokens(total run.Tokens, shares []*share) {
	for _, current := range slices.Backward(shares[1:]) {
		owner := current.lastRequest.agent
		inputCount := min(max(owner.reportedTokenCount-current.outputCount, 0), total.Context())
		fraction := float64(inputCount) / float64(max(total.Context(), 1))
		part := run.Tokens{
			CacheRead:  int64(fraction * float64(total.CacheRead)),
			CacheWrite: int64(fraction * float64(total.CacheWrite)),
		}
		part.Input = min(max(inputCount-part.Context(), 0), total.Input)
		owner.reportedTokenCount = 0
		current.addTokens(part)
		part.Output = current.outputCount
		total = subtractTokens(total, part)
	}
	shares[0].addTokens(subtractTokens(total, run.Tokens{Output: shares[0].outputCount}))
}

func (s *share) addTokens(tokens run.Tokens) {
	request := s.lastRequest.request()
	request.Tokens = request.Tokens.Plus(tokens)
}

// subtractTokens returns total minus part, with 0 for each count that would be negative.
func subtractTokens(total, part run.Tokens) run.Tokens {
	difference := total.Minus(part)
	return run.Tokens{
		Input:      max(difference.Input, 0),
		CacheRead:  max(difference.CacheRead, 0),
		CacheWrite: max(difference.CacheWrite, 0),
		Output:     max(difference.Output, 0),
	}
}
