package otel

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

type spanKind uint8

const (
	// spanOther is for a span that only connects others.
	spanOther spanKind = iota
	spanAgent
	spanWorkflow
	// spanStep wraps one request of an agent and its calls.
	spanStep
	spanRequest
	spanTool
)

// span is immutable once it has been read.
type span struct {
	id, parentID string
	kind         spanKind
	// hasRemoteParent is set if another process owns the parent, which may never be exported here.
	hasRemoteParent bool
	// start and end are in Unix nanoseconds.
	start, end int64
	ref        run.Ref
	// name is that of the agent, if the span has one, and otherwise of a span of the kind spanOther.
	name, serviceName, model, conversationID string
	// failure is the cause of an error, or "".
	failure string

	tokens  run.Tokens
	costUSD float64
	// prompt is set if the span's input ends with a message from the user.
	prompt *content
	// contents holds the output of a request or an agent, or the call of a tool span.
	contents []content
	exported *exportedFields
}

// content is an event, with a checksum that matches a sub-agent's task to the call that passed it.
type content struct {
	run.Event
	textHash uint32
}

// exportedFields are the attributes of an agent or workflow in awv's own export.
type exportedFields struct {
	agentID, title, project, phase string
	status                         run.Status
	isUntimed                      bool
}

func (s *span) startTime() run.Time { return format.TimeFromMillis(s.start / 1e6) }
func (s *span) endTime() run.Time   { return format.TimeFromMillis(s.end / 1e6) }

func classifySpan(values *attributes) spanKind {
	switch operation := values[keyOperation].Bytes(); string(operation) {
	case "invoke_agent", "ai.generateText", "ai.streamText", "ai.generateObject", "ai.streamObject":
		return spanAgent
	case "invoke_workflow":
		return spanWorkflow
	case "agent_step":
		return spanStep
	case "chat", "text_completion", "generate_content":
		return spanRequest
	case "execute_tool", "ai.toolCall":
		return spanTool
	case "":
		// Instrumentations that predate the operation name.
		if values[keyRequestModel].Exists() && values[keyOutputTokens].Exists() {
			return spanRequest
		}
	default:
		if bytes.HasSuffix(operation, []byte(".doGenerate")) || bytes.HasSuffix(operation, []byte(".doStream")) {
			return spanRequest
		}
	}
	return spanOther
}

func (r *reader) readSpan(record format.Record) *span {
	const remoteParentFlag = 0x200
	values := readAttributes(record.Value)
	s := &span{
		id:              format.ReadLine(record.Get("spanId")),
		parentID:        r.names.Intern(record.Get("parentSpanId")),
		kind:            classifySpan(&values),
		hasRemoteParent: readInteger(record.Get("flags"))&remoteParentFlag != 0,
		start:           readInteger(record.Get("startTimeUnixNano")),
		ref:             record.Ref,
		name:            r.names.Intern(values[keyAgentName]),
		model:           cmp.Or(r.names.Intern(values[keyResponseModel]), r.names.Intern(values[keyRequestModel])),
		conversationID:  r.names.Intern(values[keyConversationID]),
		failure:         readFailure(record.Value, &values),
		tokens:          readTokens(&values),
		costUSD:         format.ReadUSD(values[keyCost]),
	}
	s.end = max(s.start, readInteger(record.Get("endTimeUnixNano")))
	if strings.Trim(s.parentID, "0") == "" {
		s.parentID = ""
	}
	switch s.kind {
	case spanOther:
		s.name = r.names.Intern(record.Get("name"))
	case spanAgent, spanRequest:
		s.prompt = r.readPrompt(s, values[keyInputMessages])
		s.contents = r.readOutput(s, &values)
	case spanTool:
		s.contents = []content{r.readCall(s, record.Value, &values)}
	default:
	}
	if status := run.Status(values[keyStatus].Text()); status != "" {
		s.exported = &exportedFields{
			agentID:   format.ReadLine(values[keyAgentID]),
			title:     format.ReadLine(values[keyTitle]),
			project:   format.ReadLine(values[keyProject]),
			phase:     format.ReadLine(values[keyPhase]),
			status:    status,
			isUntimed: values[keyUntimed].IsTrue(),
		}
	}
	return s
}

// readInteger reads a 64-bit integer, which OTLP encodes as a string or a number. It returns 0 for any other value.
func readInteger(value jsonl.Value) int64 {
	if !value.Exists() {
		return 0
	}
	number, err := strconv.ParseInt(string(bytes.Trim(value.Raw(), `"`)), 10, 64)
	if err != nil {
		return value.Int()
	}
	return number
}

func readTokens(values *attributes) run.Tokens {
	readCount := func(key attributeKey) int64 { return format.LimitCount(readInteger(values[key])) }
	tokens := run.Tokens{
		Input:      readCount(keyInputTokens),
		CacheRead:  readCount(keyCacheReadTokens),
		CacheWrite: readCount(keyCacheWriteTokens),
		Output:     readCount(keyOutputTokens),
	}
	// The conventions include cached tokens in the input. A smaller input comes from a producer that does not.
	if cachedCount := tokens.CacheRead + tokens.CacheWrite; tokens.Input >= cachedCount {
		tokens.Input -= cachedCount
	}
	return tokens
}

// findFailure returns the message of a span's error, and whether the span has failed.
func findFailure(span jsonl.Value, values *attributes) (message jsonl.Value, hasFailed bool) {
	const errorCode = 2
	status := span.Get("status")
	if code := status.Get("code"); readInteger(code) != errorCode && !code.EqualsString("STATUS_CODE_ERROR") {
		return jsonl.Value{}, false
	}
	if message = status.GetFirst("message"); message.Exists() {
		return message, true
	}
	for _, event := range span.Get("events").Items() {
		if message = readAttributes(event)[keyExceptionMessage]; message.Exists() {
			return message, true
		}
	}
	return values[keyErrorType], true
}

func readFailure(span jsonl.Value, values *attributes) string {
	message, hasFailed := findFailure(span, values)
	if !hasFailed {
		return ""
	}
	return cmp.Or(format.ReadLine(message), "The span has an error status")
}
