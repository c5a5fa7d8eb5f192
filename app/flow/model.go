package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Model generates the replies of agents. Respond must be safe for concurrent use and return promptly when ctx
// is cancelled. If a failed request was billed, it returns the Billing together with the error.
type Model interface {
	Respond(ctx context.Context, request Request) (Reply, error)
}

// Request is the model request for one turn of an agent.
type Request struct {
	Model, Effort       string
	SystemPrompt, Input string
	WebSearch           bool
	// Tools are the agent's sub-agents. Each has one string parameter.
	Tools []Tool
	// Turns are the previous turns of the conversation, all of which contain tool calls.
	Turns []Turn
	// OnRetry, if not nil, is called before each retry's delay, and never after Respond has returned.
	OnRetry func(Retry)
}

// Retry describes a failed attempt that the model's client is about to repeat.
type Retry struct {
	// Number counts from 1 to Limit.
	Number, Limit int
	Delay         time.Duration
	Reason        string
}

// Tool is the function definition of a sub-agent.
type Tool struct {
	Name, Description string
}

// Turn is a reply together with the output of each of its calls.
type Turn struct {
	Reply   Reply
	Outputs []string
}

// Reply is a model response. If it has Calls, Text is ignored.
type Reply struct {
	Text  string
	Calls []ToolCall
	// Billing is nil if the model reported no usage. The engine adds the time and the cost.
	Billing *Billing
	// Items are the raw output items, such as reasoning, that must be sent again in the next turn.
	Items []json.RawMessage
}

// ToolCall is a model's request to invoke a sub-agent.
type ToolCall struct {
	ID, ToolName, Input string
}

// MockFailModel is the model name for which [Mock] returns an error.
const MockFailModel = "mock-fail"

// Mock is an offline [Model]. It calls each sub-agent once and then echoes its input.
type Mock struct {
	// Delay is the latency of each reply, which makes the progress of a run visible.
	Delay time.Duration
}

// Respond implements [Model].
func (m Mock) Respond(ctx context.Context, request Request) (Reply, error) {
	if m.Delay > 0 {
		select {
		case <-time.After(m.Delay):
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
	if request.Model == MockFailModel {
		return Reply{}, errors.New("mock model failure")
	}
	var reply Reply
	if len(request.Tools) > 0 && len(request.Turns) == 0 {
		for _, tool := range request.Tools {
			reply.Calls = append(reply.Calls, ToolCall{ToolName: tool.Name, Input: request.Input})
		}
		return reply, nil
	}
	suffix := ""
	if request.WebSearch {
		suffix = " (web search enabled)"
	}
	input := cmp.Or(request.Input, "empty prompt")
	reply.Text = fmt.Sprintf(`Mock response for "%s" using %s%s.`, input, request.Model, suffix)
	return reply, nil
}
