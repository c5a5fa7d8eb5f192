package attribution

import "github.com/agentic-workflow-viewer/awv/app/run"

// requestRole is the relation of a request to its agent's conversation.
type requestRole uint8

const (
	// roleConversation is a request whose input is the conversation so far.
	roleConversation requestRole = iota
	// roleTool is a request to another model on behalf of a response, such as to an advisor.
	roleTool
	// roleOpaque is a request whose input does not show the size of the conversation.
	roleOpaque
)

// Compaction is a replacement of an agent's context by a summary.
type Compaction struct {
	EventIndex int
	// TokensBefore and TokensAfter are the inputs of the adjacent requests, or 0 if there is no such request.
	TokensBefore, TokensAfter int64

	// requestIndex is the first request with the summary, or -1.
	requestIndex int
}

// FindCompactions returns the compactions of agent in order.
func FindCompactions(agent *run.Agent) []Compaction {
	return findCompactions(agent, classifyRequests(agent))
}

func classifyRequests(agent *run.Agent) []requestRole {
	requests := agent.Requests
	roles := make([]requestRole, len(requests))
	// responseModel is the model of the last request with the current timestamp, which wrote the response.
	responseModel := ""
	for i := len(requests) - 1; i >= 0; i-- {
		request := &requests[i]
		sharesResponse := i+1 < len(requests) && request.Time != 0 && request.Time == requests[i+1].Time
		if !sharesResponse {
			responseModel = request.Model
		}
		if request.IsAggregate || request.Tokens.Context() == 0 {
			roles[i] = roleOpaque
		} else if request.Model != responseModel {
			roles[i] = roleTool
		}
	}
	return roles
}

func findCompactions(agent *run.Agent, roles []requestRole) []Compaction {
	var requestIndexes []int
	for i, role := range roles {
		if role == roleConversation {
			requestIndexes = append(requestIndexes, i)
		}
	}
	getContextSize := func(position int) int64 {
		if position < 0 || position >= len(requestIndexes) {
			return 0
		}
		return agent.Requests[requestIndexes[position]].Tokens.Context()
	}
	var compactions []Compaction
	position := 0
	for i := range agent.Events {
		if agent.Events[i].Kind != run.KindCompaction {
			continue
		}
		for position < len(requestIndexes) && agent.RequestTime(requestIndexes[position]) <= agent.EventTime(i) {
			position++
		}
		// The usage of the request that wrote the summary may be logged after the compaction.
		after := position
		hasNotShrunk := position > 0 && getContextSize(position) >= getContextSize(position-1)
		if hasNotShrunk && position+1 < len(requestIndexes) && getContextSize(position+1) < getContextSize(position) {
			after++
		}
		compaction := Compaction{
			EventIndex:   i,
			TokensBefore: getContextSize(after - 1),
			TokensAfter:  getContextSize(after),
			requestIndex: -1,
		}
		if after < len(requestIndexes) {
			compaction.requestIndex = requestIndexes[after]
		}
		compactions = append(compactions, compaction)
	}
	return compactions
}

// bill is the cost of one request by kind of token.
type bill struct {
	inputUSD, outputUSD, feeUSD float64
	// cachedRate and uncachedRate are in US dollars per token. uncachedRate covers plain input and cache writes.
	cachedRate, uncachedRate float64
}

// itemizeRequest splits the cost of a request by pricing variants of it with the same input size, and so the same
// tier. The parts add up to the request's cost, also if the log reports that.
func itemizeRequest(agent *run.Agent, requestIndex int) bill {
	totalUSD := agent.RequestUsage(requestIndex).USD
	if totalUSD == 0 {
		return bill{}
	}
	request := agent.Requests[requestIndex]
	priceVariant := func(variant run.Request) float64 { return agent.PriceRequest(variant).USD }
	listUSD := totalUSD
	if request.ReportedUSD > 0 {
		request.ReportedUSD = 0
		listUSD = priceVariant(request)
	}
	if listUSD == 0 {
		priceVariant = weighTokens
		listUSD = weighTokens(request)
	}
	if listUSD == 0 {
		return bill{feeUSD: totalUSD}
	}
	priceTokens := func(tokens run.Tokens) float64 {
		variant := request
		variant.Tokens = tokens
		variant.WebSearches = 0
		return totalUSD * min(priceVariant(variant)/listUSD, 1)
	}
	tokens := request.Tokens
	tokenUSD := totalUSD
	if request.WebSearches > 0 {
		tokenUSD = priceTokens(tokens)
	}
	inputTokens := tokens
	inputTokens.Output = 0
	itemized := bill{inputUSD: min(priceTokens(inputTokens), tokenUSD), feeUSD: totalUSD - tokenUSD}
	itemized.outputUSD = tokenUSD - itemized.inputUSD

	contextSize := float64(max(tokens.Context(), 1))
	averageRate := itemized.inputUSD / contextSize
	itemized.cachedRate = min(priceTokens(run.Tokens{CacheRead: tokens.Context()})/contextSize, averageRate)
	if uncachedTokens := tokens.Context() - tokens.CacheRead; uncachedTokens > 0 {
		uncachedUSD := itemized.inputUSD - float64(tokens.CacheRead)*itemized.cachedRate
		itemized.uncachedRate = uncachedUSD / float64(uncachedTokens)
	}
	return itemized
}

// weighTokens returns the relative cost of a request whose model has no rates, from the ratios that are common.
func weighTokens(request run.Request) float64 {
	tokens := request.Tokens
	return float64(tokens.Input) + 0.1*float64(tokens.CacheRead) + 1.25*float64(tokens.CacheWrite) +
		5*float64(tokens.Output)
}
