package openai

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

func newHTTPError(response *http.Response, body []byte) error {
	message := fmt.Sprintf("the model's API answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	if cause := extractErrorMessage(jsonl.Parse(body)); cause != "" {
		message += ": " + cause
	}
	if retryAfter := response.Header.Get("Retry-After"); retryAfter != "" {
		message += " (Retry-After: " + retryAfter + ")"
	}
	return errors.New(message)
}

func extractErrorMessage(body jsonl.Value) string {
	return cmp.Or(body.Get("error").Get("message").Text(), body.GetFirst("error", "message", "detail").Text())
}

// parseReply decodes a 200 response. An incomplete reply is an error, because later nodes would treat it as complete.
func parseReply(data []byte, requestedModel string) (flow.Reply, error) {
	body := jsonl.Parse(data)
	var reply flow.Reply
	var messages []outputMessage
	var refusal strings.Builder
	var searchCount int32
	for _, item := range body.Get("output").Items() {
		reply.Items = append(reply.Items, slices.Clone(item.Raw()))
		switch item.Get("type").Text() {
		case "message":
			message := parseMessage(item)
			messages = append(messages, message)
			refusal.WriteString(message.refusal)
		case "function_call":
			arguments := item.Get("arguments")
			reply.Calls = append(reply.Calls, flow.ToolCall{
				ID:       item.Get("call_id").Text(),
				ToolName: item.Get("name").Text(),
				Input:    cmp.Or(arguments.ParseEmbedded().Get("input").Text(), arguments.Text()),
			})
		case "web_search_call":
			// The other actions, such as opening a page, are not billed as searches.
			if action := item.Get("action").Get("type"); !action.Exists() || action.EqualsString("search") {
				searchCount++
			}
		}
	}
	reply.Text = extractFinalAnswer(messages)
	if usage := body.Get("usage"); usage.Kind() == jsonl.Object {
		reply.Billing = &flow.Billing{
			Model:          cmp.Or(format.ReadLine(body.Get("model")), requestedModel),
			Tokens:         parseTokens(usage),
			WebSearchCount: searchCount,
			IsPriority:     body.Get("service_tier").EqualsString("priority"),
		}
	}

	switch status := body.Get("status").Text(); {
	case body.Get("error").Exists():
		return reply, errors.New("the model failed: " + cmp.Or(extractErrorMessage(body), "it gave no reason"))
	case status != "" && status != "completed":
		reason := cmp.Or(body.Get("incomplete_details").Get("reason").Text(), "no reason given")
		message := fmt.Sprintf("the model's reply is %s (%s)\n\n%s", status, reason, reply.Text)
		return reply, errors.New(strings.TrimSpace(message))
	case body.Get("output").Kind() != jsonl.Array:
		return reply, errors.New("the answer is not one of the Responses API: check " + baseURLVariable)
	case refusal.Len() > 0:
		return reply, errors.New("the model refused: " + refusal.String())
	}
	return reply, nil
}

// outputMessage is a "message" item of a response. Older models omit phase.
type outputMessage struct {
	phase   string
	text    string
	refusal string
}

func parseMessage(item jsonl.Value) outputMessage {
	var text, refusal strings.Builder
	for _, part := range item.Get("content").Items() {
		if part.Get("type").EqualsString("output_text") {
			text.WriteString(part.Get("text").Text())
		}
		refusal.WriteString(part.Get("refusal").Text())
	}
	return outputMessage{phase: item.Get("phase").Text(), text: text.String(), refusal: refusal.String()}
}

// extractFinalAnswer joins the final_answer messages or, if there are none, the messages that are not commentary.
func extractFinalAnswer(messages []outputMessage) string {
	var finalTexts, unlabeledTexts []string
	for _, message := range messages {
		switch message.phase {
		case "final_answer":
			finalTexts = append(finalTexts, message.text)
		case "commentary":
		default:
			unlabeledTexts = append(unlabeledTexts, message.text)
		}
	}
	if len(finalTexts) > 0 {
		return strings.Join(finalTexts, "\n")
	}
	return strings.Join(unlabeledTexts, "\n")
}

// parseTokens subtracts the cached tokens from the input count, because the API includes them in it.
func parseTokens(usage jsonl.Value) flow.Tokens {
	details := usage.Get("input_tokens_details")
	cacheReadCount := format.ReadCount(details.Get("cached_tokens"))
	cacheWriteCount := format.ReadCount(details.Get("cache_write_tokens"))
	return flow.Tokens{
		Input:      max(format.ReadCount(usage.Get("input_tokens"))-cacheReadCount-cacheWriteCount, 0),
		CacheRead:  cacheReadCount,
		CacheWrite: cacheWriteCount,
		Output:     format.ReadCount(usage.Get("output_tokens")),
	}
}
