package attribution

import (
	"context"
	"math"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// minMissedTokens is the smallest cache miss. Providers cache whole blocks, so a few tokens always miss.
const minMissedTokens = 1024

// estimator replays the requests of one agent.
type estimator struct {
	agent  *run.Agent
	result *Attribution
	agentAttribution

	// usesCache is set if any request of the agent reads or writes the cache. Without a cache there is no miss.
	usesCache bool
	pools     [CauseCount]pool
	// pending is the content since the previous request.
	pending additions
	// nextEventIndex is the first event that no request has consumed.
	nextEventIndex int
	// baseTokens is the size of the system prompt in the first request.
	baseTokens float64
}

func estimateAgent(ctx context.Context, agent *run.Agent, result *Attribution) agentAttribution {
	if len(agent.Requests) == 0 {
		return agentAttribution{}
	}
	e := newEstimator(agent, result)
	roles := classifyRequests(agent)
	compactions := findCompactions(agent, roles)
	for i, role := range roles {
		const yieldInterval = 256
		if i%yieldInterval == 0 {
			timeslice.Yield(ctx)
		}
		summaryIndex := noEvent
		for len(compactions) > 0 && compactions[0].requestIndex == i {
			summaryIndex = compactions[0].EventIndex
			compactions = compactions[1:]
		}
		e.addRequest(i, role, summaryIndex)
	}
	e.finish()
	return e.agentAttribution
}

func newEstimator(agent *run.Agent, result *Attribution) *estimator {
	tokens := agent.FinalState().Usage.Tokens
	e := &estimator{agent: agent, result: result, usesCache: tokens.CacheRead+tokens.CacheWrite > 0}
	e.samples = make([]ContextSample, 0, len(agent.Requests))
	e.contents = make([]Content, len(agent.Events))
	for i := range e.contents {
		e.contents[i].Event = agent.EventID(i)
	}
	for cause := range e.pools {
		e.pools[cause].scale = 1
	}
	return e
}

// addRequest attributes one request. summaryIndex is the compaction that precedes it, or noEvent.
func (e *estimator) addRequest(requestIndex int, role requestRole, summaryIndex int) {
	tokens := e.agent.Requests[requestIndex].Tokens
	itemized := itemizeRequest(e.agent, requestIndex)
	e.addShare(OtherTools, itemized.feeUSD, 0)
	switch role {
	case roleTool:
		e.addShare(OtherTools, itemized.inputUSD+itemized.outputUSD, float64(tokens.Total()))
		return
	case roleOpaque:
		e.addShare(Unattributed, itemized.inputUSD, float64(tokens.Context()))
		e.addShare(ModelOutput, itemized.outputUSD, float64(tokens.Output))
		return
	case roleConversation:
	}

	responseStart, responseEnd := e.findResponse(requestIndex)
	for i := e.nextEventIndex; i < responseStart; i++ {
		e.pending = e.pending.appendInput(&e.agent.Events[i], i).appendResult(&e.agent.Events[i], i)
	}
	e.nextEventIndex = responseEnd
	e.resizeContext(float64(tokens.Context()), summaryIndex)
	e.chargeInput(requestIndex, itemized, summaryIndex != noEvent)
	e.chargeOutput(responseStart, responseEnd, tokens.Output, itemized.outputUSD)
	for i := responseStart; i < responseEnd; i++ {
		e.pending = e.pending.appendResult(&e.agent.Events[i], i)
	}
}

// findResponse returns the range of events that a request generated: the last sequence of the model's events up to
// its time. The unconsumed events before that range are its input.
func (e *estimator) findResponse(requestIndex int) (start, end int) {
	events := e.agent.Events
	inputEnd := max(e.agent.EventCountAt(e.agent.RequestTime(requestIndex)), e.nextEventIndex)
	end = inputEnd
	for end > e.nextEventIndex && !isModelEvent(&events[end-1]) {
		end--
	}
	if end == e.nextEventIndex {
		return inputEnd, e.skipLateCalls(inputEnd, requestIndex)
	}
	start = end
	for start > e.nextEventIndex && (isModelEvent(&events[start-1]) || isPlainNotice(&events[start-1])) {
		start--
	}
	return start, e.skipLateCalls(end, requestIndex)
}

// skipLateCalls returns the end of the calls from eventIndex on that a request issued but that started after it.
func (e *estimator) skipLateCalls(eventIndex, requestIndex int) int {
	nextRequestTime := run.Forever
	if requestIndex+1 < len(e.agent.Requests) {
		nextRequestTime = e.agent.RequestTime(requestIndex + 1)
	}
	events := e.agent.Events
	isLateCall := func(i int) bool { return events[i].MayFollowRequest && e.agent.EventTime(i) < nextRequestTime }
	for eventIndex < len(events) && isLateCall(eventIndex) {
		eventIndex++
	}
	return eventIndex
}

func isPlainNotice(event *run.Event) bool {
	_, outputSize := event.ContentSizes()
	return event.Kind == run.KindNotice && outputSize == 0
}

func (e *estimator) sumRetainedTokens() float64 {
	total := 0.0
	for cause := range e.pools {
		total += e.pools[cause].tokens
	}
	return total
}

// resizeContext adjusts the pools and the pending content so that together they have contextSize tokens.
func (e *estimator) resizeContext(contextSize float64, summaryIndex int) {
	growth := contextSize - e.sumRetainedTokens()
	switch {
	case len(e.samples) == 0:
		e.pending = e.pending.fillTo(contextSize, addition{eventIndex: noEvent, cause: SystemPrompt})
		e.baseTokens = e.pending.sumTokens(func(item addition) bool { return item.cause == SystemPrompt })
	case summaryIndex != noEvent:
		e.replaceWithSummary(contextSize, summaryIndex)
	case growth >= 0:
		e.pending = e.pending.fitTo(growth)
	default:
		e.pending = e.pending.fitTo(min(e.pending.totalTokens(), max(contextSize-e.baseTokens, 0)))
		e.evictTokens(e.pending.totalTokens() - growth)
	}
}

// replaceWithSummary removes all content but the system prompt and the events after the compaction at summaryIndex.
func (e *estimator) replaceWithSummary(contextSize float64, summaryIndex int) {
	e.pending = slices.DeleteFunc(e.pending, func(item addition) bool { return item.eventIndex < summaryIndex })
	for cause := range e.pools {
		e.pools[cause].tokens = 0
		e.pools[cause].flushEntries()
	}
	e.baseTokens = min(e.baseTokens, max(contextSize-e.pending.totalTokens(), 0))
	e.pools[SystemPrompt].tokens = e.baseTokens
	e.pending = e.pending.fillTo(contextSize-e.baseTokens, addition{eventIndex: summaryIndex, cause: ModelOutput})
}

// evictTokens removes content without a compaction. The log does not say which: a new prompt usually drops earlier
// thinking, and otherwise the CLI has cleared old tool results.
func (e *estimator) evictTokens(tokens float64) {
	toolCauses := []Cause{FileReads, CommandOutput, OtherTools}
	groups := [][]Cause{toolCauses, {ModelOutput, Prompts}, {SystemPrompt}}
	if slices.ContainsFunc(e.pending, func(item addition) bool { return item.cause == Prompts }) {
		groups = [][]Cause{append(toolCauses, ModelOutput), {Prompts}, {SystemPrompt}}
	}
	for _, group := range groups {
		groupTokens := 0.0
		for _, cause := range group {
			groupTokens += e.pools[cause].tokens
		}
		if groupTokens == 0 {
			continue
		}
		fraction := min(tokens/groupTokens, 1)
		for _, cause := range group {
			tokens -= e.pools[cause].shrink(fraction * e.pools[cause].tokens)
		}
	}
}

// chargeInput divides the input cost of a request among the retained content, the pending content and a cache miss.
func (e *estimator) chargeInput(requestIndex int, itemized bill, isAfterCompaction bool) {
	tokens := e.agent.Requests[requestIndex].Tokens
	retainedTokens := e.sumRetainedTokens()
	// The cache holds a prefix of the input, so it covers the retained content first.
	missedTokens := max(retainedTokens-float64(tokens.CacheRead), 0)
	surchargeUSD := missedTokens * max(itemized.uncachedRate-itemized.cachedRate, 0)
	retainedRate := itemized.cachedRate
	if e.usesCache && !isAfterCompaction && missedTokens >= minMissedTokens {
		e.addCacheMiss(requestIndex, missedTokens, surchargeUSD)
	} else if retainedTokens > 0 {
		retainedRate += surchargeUSD / retainedTokens
	}
	for cause := range CauseCount {
		e.pools[cause].charge(retainedRate)
		e.addShare(cause, e.pools[cause].tokens*retainedRate, e.pools[cause].tokens)
	}
	pendingUSD := max(itemized.inputUSD-retainedTokens*itemized.cachedRate-surchargeUSD, 0)
	e.commitPending(requestIndex, pendingUSD)
}

func (e *estimator) addCacheMiss(requestIndex int, tokens, usd float64) {
	miss := CacheMiss{Agent: e.agent, RequestIndex: requestIndex, Tokens: int64(math.Round(tokens)), USD: usd}
	e.result.CacheMisses = append(e.result.CacheMisses, miss)
	e.addShare(CacheMisses, usd, 0)
}

// commitPending moves the pending content, which cost usd, into the pools, and records the sample of the request.
func (e *estimator) commitPending(requestIndex int, usd float64) {
	rate := 0.0
	if pendingTokens := e.pending.totalTokens(); pendingTokens > 0 {
		rate = usd / pendingTokens
	}
	largest := addition{eventIndex: e.nextEventIndex - 1}
	for _, item := range e.pending {
		if item.tokens == 0 {
			continue
		}
		content := e.addToContent(item)
		if content != nil {
			content.USD += item.tokens * rate
			if item.tokens > largest.tokens {
				largest = item
			}
		}
		e.pools[item.cause].add(content, item.tokens)
		e.addShare(item.cause, item.tokens*rate, item.tokens)
	}
	e.pending = e.pending[:0]

	sample := ContextSample{Time: e.agent.RequestTime(requestIndex), EventIndex: int32(largest.eventIndex)}
	for cause := range e.pools {
		sample.Tokens[cause] = float32(e.pools[cause].tokens)
	}
	e.samples = append(e.samples, sample)
}

// addToContent adds the tokens of item to the content of its event and returns that, or nil if it has no event.
func (e *estimator) addToContent(item addition) *Content {
	if item.eventIndex == noEvent {
		return nil
	}
	content := &e.contents[item.eventIndex]
	tokens := int64(math.Round(item.tokens))
	if tokens >= content.Tokens {
		content.Cause = item.cause
	}
	content.Tokens += tokens
	return content
}

// chargeOutput divides usd among the model's events in the range from start to end, and makes them pending.
func (e *estimator) chargeOutput(start, end int, outputTokens int64, usd float64) {
	e.addShare(ModelOutput, usd, float64(outputTokens))
	e.pending = e.pending.appendResponse(e.agent, start, end, float64(outputTokens))
	totalTokens := e.pending.totalTokens()
	for _, item := range e.pending {
		if item.eventIndex != noEvent && totalTokens > 0 {
			e.contents[item.eventIndex].USD += usd * item.tokens / totalTokens
		}
	}
}

// finish completes the contents after the last request.
func (e *estimator) finish() {
	for cause := range e.pools {
		e.pools[cause].flushEntries()
	}
	// The last response was generated but never sent.
	for _, item := range e.pending {
		if item.cause == ModelOutput {
			e.addToContent(item)
		}
	}
}

func (e *estimator) addShare(cause Cause, usd, tokens float64) {
	e.result.ByCause[cause].USD += usd
	e.result.ByCause[cause].Tokens += tokens
}
