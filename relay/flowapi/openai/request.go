package openai

import (
	"encoding/json"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

type requestBody struct {
	Model        string            `json:"model"`
	Instructions string            `json:"instructions"`
	Input        []json.RawMessage `json:"input"`
	Tools        []toolDefinition  `json:"tools"`
	Stream       bool              `json:"stream"`
	Reasoning    reasoningOptions  `json:"reasoning,omitzero"`
	// Store is always false: the API's default retains prompts and replies in the account.
	Store   bool     `json:"store"`
	Include []string `json:"include,omitempty"`
}

type reasoningOptions struct {
	Effort string `json:"effort"`
}

type toolDefinition struct {
	Type              string          `json:"type"`
	SearchContextSize string          `json:"search_context_size,omitempty"`
	Name              string          `json:"name,omitempty"`
	Description       string          `json:"description,omitempty"`
	Strict            bool            `json:"strict,omitempty"`
	Parameters        json.RawMessage `json:"parameters,omitempty"`
}

type messageItem struct {
	Content string `json:"content"`
	Role    string `json:"role"`
}

type toolOutputItem struct {
	CallID string `json:"call_id"`
	Output string `json:"output"`
	Type   string `json:"type"`
}

const subAgentParameterSchema = `{"type":"object","properties":{"input":{"type":"string",` +
	`"description":"The task, with all that the sub-agent needs to know."}},` +
	`"required":["input"],"additionalProperties":false}`

func newRequestBody(request flow.Request) requestBody {
	body := requestBody{
		Model:        request.Model,
		Instructions: request.SystemPrompt,
		Input:        []json.RawMessage{encodeItem(messageItem{Role: "user", Content: request.Input})},
		Tools:        []toolDefinition{},
		Reasoning:    reasoningOptions{Effort: request.Effort},
	}
	if request.WebSearch {
		body.Tools = append(body.Tools, toolDefinition{Type: "web_search", SearchContextSize: "medium"})
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, toolDefinition{
			Type:        "function",
			Name:        tool.Name,
			Description: tool.Description,
			Strict:      true,
			Parameters:  json.RawMessage(subAgentParameterSchema),
		})
	}
	// Without stored responses, the next turn needs the reasoning in encrypted form.
	if len(request.Tools) > 0 && request.Effort != "" {
		body.Include = []string{"reasoning.encrypted_content"}
	}
	// The API rejects a function call without its preceding reasoning item, so all output items are sent again.
	for _, turn := range request.Turns {
		body.Input = append(body.Input, turn.Reply.Items...)
		for i, call := range turn.Reply.Calls {
			output := toolOutputItem{Type: "function_call_output", CallID: call.ID, Output: turn.Outputs[i]}
			body.Input = append(body.Input, encodeItem(output))
		}
	}
	return body
}

func encodeItem[T messageItem | toolOutputItem](item T) json.RawMessage {
	data, _ := json.Marshal(item) // Strings cannot fail to encode.
	return data
}
