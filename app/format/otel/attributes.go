package otel

import (
	"bytes"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// attributeKey identifies the meaning of an attribute, which producers name differently.
type attributeKey uint8

const (
	keyIgnored attributeKey = iota
	keyServiceName
	keyOperation
	keyConversationID
	keyAgentName
	keyAgentID
	keyRequestModel
	keyResponseModel
	keyInputMessages
	keyOutputMessages
	keyResponseText
	keyResponseReasoning
	keyResponseCalls
	keyInputTokens
	keyCacheReadTokens
	keyCacheWriteTokens
	keyOutputTokens
	keyToolName
	keyCallID
	keyArguments
	keyResult
	keyExitCode
	keyErrorType
	keyExceptionMessage
	// awv's own export has the following attributes.
	keyTitle
	keyProject
	keyStatus
	keyPhase
	keyAction
	keyOutcome
	keyCost
	keyUntimed
	keyCount
)

// attributes holds the values of a span's attributes, without their OTLP type wrappers.
type attributes [keyCount]jsonl.Value

func readAttributes(owner jsonl.Value) (values attributes) {
	for _, attribute := range owner.Get("attributes").Items() {
		if key := classifyKey(attribute.Get("key").Bytes()); key != keyIgnored {
			values[key] = unwrapValue(attribute.Get("value"))
		}
	}
	return values
}

// unwrapValue returns the content of a scalar AnyValue, and any other AnyValue unchanged.
func unwrapValue(anyValue jsonl.Value) jsonl.Value {
	for _, content := range anyValue.Fields() {
		if content.Kind() == jsonl.Object {
			return anyValue
		}
		return content
	}
	return jsonl.Value{}
}

func classifyKey(name []byte) attributeKey {
	switch string(name) {
	case "service.name":
		return keyServiceName
	case "gen_ai.operation.name", "ai.operationId":
		return keyOperation
	case "gen_ai.conversation.id":
		return keyConversationID
	case "gen_ai.agent.name", "gen_ai.workflow.name", "ai.telemetry.functionId":
		return keyAgentName
	case "gen_ai.agent.id":
		return keyAgentID
	case "gen_ai.request.model", "ai.model.id":
		return keyRequestModel
	case "gen_ai.response.model", "ai.response.model":
		return keyResponseModel
	case "gen_ai.input.messages", "ai.prompt", "ai.prompt.messages":
		return keyInputMessages
	case "gen_ai.output.messages":
		return keyOutputMessages
	case "ai.response.text", "ai.response.object":
		return keyResponseText
	case "ai.response.reasoning":
		return keyResponseReasoning
	case "ai.response.toolCalls":
		return keyResponseCalls
	case "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "ai.usage.inputTokens":
		return keyInputTokens
	case "gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens",
		"ai.usage.inputTokenDetails.cacheReadTokens", "ai.usage.cachedInputTokens":
		return keyCacheReadTokens
	case "gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_creation_input_tokens",
		"gen_ai.usage.cache_write.input_tokens", "ai.usage.inputTokenDetails.cacheWriteTokens":
		return keyCacheWriteTokens
	case "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "ai.usage.outputTokens":
		return keyOutputTokens
	case "gen_ai.tool.name", "ai.toolCall.name":
		return keyToolName
	case "gen_ai.tool.call.id", "ai.toolCall.id":
		return keyCallID
	case "gen_ai.tool.call.arguments", "ai.toolCall.args":
		return keyArguments
	case "gen_ai.tool.call.result", "ai.toolCall.result":
		return keyResult
	case "process.exit.code":
		return keyExitCode
	case "error.type":
		return keyErrorType
	case "exception.message":
		return keyExceptionMessage
	case "awv.title":
		return keyTitle
	case "awv.project":
		return keyProject
	case "awv.status":
		return keyStatus
	case "awv.phase":
		return keyPhase
	case "awv.action":
		return keyAction
	case "awv.outcome":
		return keyOutcome
	case "awv.cost_usd":
		return keyCost
	case "awv.untimed":
		return keyUntimed
	}
	return keyIgnored
}

// embeddedParser parses attributes that hold JSON. Each result is valid until the next call.
type embeddedParser struct {
	parser jsonl.Parser
	buffer []byte
}

// parse returns the JSON in a string or a structured AnyValue. It returns any other value unchanged.
func (p *embeddedParser) parse(value jsonl.Value) jsonl.Value {
	switch value.Kind() {
	case jsonl.String:
		p.buffer = value.HeadInto(p.buffer[:cap(p.buffer)], len(value.Raw()))
	case jsonl.Object:
		p.buffer = appendPlainJSON(p.buffer[:0], value)
	default:
		return value
	}
	if parsed := p.parser.Parse(p.buffer); parsed.Exists() {
		return parsed
	}
	return value
}

// appendPlainJSON converts an AnyValue.
func appendPlainJSON(buffer []byte, anyValue jsonl.Value) []byte {
	brackets := "{}"
	list := anyValue.Get("kvlistValue")
	if !list.Exists() {
		brackets = "[]"
		list = anyValue.Get("arrayValue")
	}
	if !list.Exists() {
		scalar := unwrapValue(anyValue)
		switch {
		case anyValue.Get("intValue").Exists():
			return append(buffer, bytes.Trim(scalar.Raw(), `"`)...)
		case scalar.Exists():
			return append(buffer, scalar.Raw()...)
		}
		return append(buffer, "null"...)
	}
	buffer = append(buffer, brackets[0])
	for i, item := range list.Get("values").Items() {
		if i > 0 {
			buffer = append(buffer, ',')
		}
		if brackets == "{}" {
			buffer = append(append(buffer, item.Get("key").Raw()...), ':')
			item = item.Get("value")
		}
		buffer = appendPlainJSON(buffer, item)
	}
	return append(buffer, brackets[1])
}
