package claude

import (
	"cmp"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// requestEntry locates a request in conversation.Requests.
type requestEntry struct {
	index int
	// messageOutputTokens is the output token count of the request's whole API message.
	messageOutputTokens int64
}

// recordUsage stores the requests of the assistant record msg. The last record of an API message takes precedence,
// unless its output count is lower: such a record is a placeholder, or a copy without usage.
func (c *conversation) recordUsage(msg *message) {
	if model := msg.body.Get("model"); !model.EqualsString(c.lastModel) {
		c.lastModel = c.interner.Intern(model)
	}
	c.Model = cmp.Or(c.lastModel, c.Model)
	usage := msg.body.Get("usage")
	if usage.Kind() != jsonl.Object {
		return
	}
	key := msg.apiMessageKey()
	total := readRequest(msg.timestamp, c.lastModel, usage)
	if entry, isKnown := c.requestEntries[key]; isKnown && key != 0 {
		if total.Tokens.Total() == 0 || total.Tokens.Output < entry.messageOutputTokens {
			return
		}
	}
	iterations := usage.Get("iterations")
	firstIteration := iterations.Index(0)
	isSingleIteration := firstIteration.Get("type").EqualsString("message") && !iterations.Index(1).Exists()
	if !firstIteration.Exists() || isSingleIteration {
		c.storeRequest(key, total, total.Tokens.Output)
		return
	}
	for _, request := range splitIterations(total, iterations, c.interner) {
		c.storeRequest(key, request, total.Tokens.Output)
		if key != 0 {
			key = combineKeys(key, 0)
		}
	}
}

func (c *conversation) storeRequest(key hashKey, request run.Request, messageOutputTokens int64) {
	entry, isKnown := c.requestEntries[key]
	if isKnown && key != 0 {
		c.Requests[entry.index] = request
	} else {
		entry.index = len(c.Requests)
		c.AddRequest(request)
		c.requestKeys = append(c.requestKeys, key)
	}
	entry.messageOutputTokens = messageOutputTokens
	c.requestEntries[key] = entry
}

// splitIterations returns the billed requests of a message that the server sampled in several iterations.
// total is the message's top-level usage, which excludes advisor and compaction iterations and declined attempts.
func splitIterations(total run.Request, iterations jsonl.Value, interner format.StringInterner) []run.Request {
	var requests, auxiliaryRequests []run.Request
	var servedTokens run.Tokens
	fallbackModel := ""
	for _, iteration := range iterations.Items() {
		request := readRequest(total.Time, cmp.Or(interner.Intern(iteration.Get("model")), total.Model), iteration)
		iterationType := iteration.Get("type")
		isFallback := iterationType.EqualsString("fallback_message")
		if !isFallback && !iterationType.EqualsString("message") {
			auxiliaryRequests = append(auxiliaryRequests, request)
			requests = append(requests, request)
			continue
		}
		if isFallback && request.Model != fallbackModel {
			// The attempts before a fallback were declined.
			requests = slices.Clone(auxiliaryRequests)
			servedTokens = run.Tokens{}
			fallbackModel = request.Model
		}
		request.Fast = request.Fast || total.Fast
		servedTokens = servedTokens.Plus(request.Tokens)
		requests = append(requests, request)
	}
	coversTotal := servedTokens.Context() == total.Tokens.Context() && servedTokens.Output == total.Tokens.Output
	if len(requests) == len(auxiliaryRequests) || fallbackModel == "" && !coversTotal {
		return append(auxiliaryRequests, total)
	}
	requests[len(requests)-1].WebSearches = total.WebSearches
	return requests
}

func readRequest(timestamp run.Time, model string, usage jsonl.Value) run.Request {
	cacheWrite := format.ReadCount(usage.Get("cache_creation_input_tokens"))
	return run.Request{
		Time:  timestamp,
		Model: model,
		Tokens: run.Tokens{
			Input:        format.ReadCount(usage.Get("input_tokens")),
			CacheRead:    format.ReadCount(usage.Get("cache_read_input_tokens")),
			CacheWrite:   cacheWrite,
			CacheWrite1h: min(cacheWrite, format.ReadCount(usage.Get("cache_creation").Get("ephemeral_1h_input_tokens"))),
			Output:       format.ReadCount(usage.Get("output_tokens")),
		},
		Fast:        usage.Get("speed").EqualsString("fast"),
		WebSearches: readSearchCount(usage.Get("server_tool_use").Get("web_search_requests")),
	}
}

func readSearchCount(count jsonl.Value) int32 {
	const maxSearchCount = 1 << 20
	return int32(min(format.ReadCount(count), maxSearchCount))
}
