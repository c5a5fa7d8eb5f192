package hooklog

import (
	"cmp"
	"errors"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// recordKind classifies a record. The kinds up to lastEventKind correspond to event types; the rest come from hooks.
type recordKind uint8

const (
	// kindIgnored is for hooks whose information other hooks also provide.
	kindIgnored recordKind = iota
	kindSessionStart
	kindPrompt
	kindCall
	kindResult
	kindSpawn
	kindComplete
	kindAnswer
	kindError

	// kindInterimAnswer is assistant text that does not end the turn.
	kindInterimAnswer
	kindPermission
	// kindWaitNotification reports a wait for the user, which a kindPermission may already have reported.
	kindWaitNotification
	kindWaitEnd
	kindRequest
	kindCompaction
	kindInterrupt
	kindSessionEnd
	kindNotice

	firstEventKind = kindSessionStart
	lastEventKind  = kindError
)

// eventTypes holds the event_type value of each kind that has one.
var eventTypes = [...]string{
	kindSessionStart: "session_start",
	kindPrompt:       "user_input",
	kindCall:         "tool_call",
	kindResult:       "tool_output",
	kindSpawn:        "subagent_spawn",
	kindComplete:     "subagent_complete",
	kindAnswer:       "agent_output",
	kindError:        "agent_error",
}

// parseEventType returns the kind for eventType, or kindIgnored if it is not one of eventTypes.
func parseEventType(eventType jsonl.Value) recordKind {
	for kind := firstEventKind; kind <= lastEventKind; kind++ {
		if eventType.EqualsString(eventTypes[kind]) {
			return kind
		}
	}
	return kindIgnored
}

// message is the common form of a hook payload and an event. Its values point into the record.
type message struct {
	kind recordKind
	// hookName is missing for an event.
	hookName jsonl.Value
	// fields is the hook's payload or the event's data.
	fields jsonl.Value
	// eventData is the data of the record's event, even if the record also has a payload.
	eventData jsonl.Value

	sessionID, agentID, parentID jsonl.Value
	label, role                  jsonl.Value
	// text is a prompt, task, answer, error or notice.
	text                        jsonl.Value
	tool, callID, input, output jsonl.Value
	// status is "" unless the record has one. In a result, it is the status of the call.
	status run.Status
}

func (m *message) isHook() bool { return m.hookName.Exists() }

// eventType returns the message's event_type. Hooks without an event type of their own map
// to agent_output, because tool_call would inflate call counts.
func (m *message) eventType() string {
	if m.kind < firstEventKind || m.kind > lastEventKind {
		return eventTypes[kindAnswer]
	}
	return eventTypes[m.kind]
}

var errNoEvent = errors.New("the record holds no event")

func isHeader(record jsonl.Value) bool {
	return record.Get("kind").EqualsString("meta") && record.Get("version").Exists() && record.Get("created_at").Exists()
}

func parseMessage(record jsonl.Value) (message, error) {
	if hookName := record.Get("hook_event_name"); hookName.Kind() == jsonl.String {
		return parsePayload(hookName, record), nil
	}
	event := unwrapEvent(record)
	// The payload takes precedence, because the Visualizer's events attribute a sub-agent's prompt to the root.
	payload := record.Get("payload")
	hookName := resolveHookName(record.Get("hook_name"), payload)
	if hookName.Kind() == jsonl.String && payload.Kind() == jsonl.Object {
		msg := parsePayload(hookName, payload)
		msg.eventData = event.Get("data")
		return msg, nil
	}
	eventType := event.Get("event_type")
	if kind := parseEventType(eventType); kind != kindIgnored {
		return parseEvent(kind, event), nil
	}
	if eventType.Exists() {
		return message{}, format.UnknownTypeError(format.ReadLine(eventType))
	}
	return message{}, errNoEvent
}

// unwrapEvent returns the event inside an envelope. It returns any other record unchanged.
func unwrapEvent(record jsonl.Value) jsonl.Value {
	if event := record.Get("event"); event.Kind() == jsonl.Object && !record.Get("event_type").Exists() {
		return event
	}
	return record
}

// resolveHookName returns envelopeName, or the name in payload if envelopeName is missing or [UnknownHook].
func resolveHookName(envelopeName, payload jsonl.Value) jsonl.Value {
	payloadName := payload.Get("hook_event_name")
	if payloadName.Exists() && (!envelopeName.Exists() || envelopeName.EqualsString(UnknownHook)) {
		return payloadName
	}
	return envelopeName
}

func findSessionID(event jsonl.Value) jsonl.Value {
	return cmp.Or(event.Get("data").GetFirst("session_id"), event.GetFirst("session_id"))
}

func parseEvent(kind recordKind, event jsonl.Value) message {
	data := event.Get("data")
	msg := message{
		kind:      kind,
		fields:    data,
		eventData: data,
		sessionID: findSessionID(event),
		agentID:   event.Get("agent_id"),
		parentID:  event.Get("parent_id"),
		label:     data.GetFirst("label", "name"),
		role:      data.GetFirst("role", "agent_type"),
		status:    parseStatus(data.Get("status")),
	}
	switch kind {
	case kindSessionStart:
		msg.text = data.Get("source")
	case kindPrompt:
		msg.text = data.GetFirst("prompt", "input", "summary")
	case kindCall, kindResult:
		msg.tool = data.GetFirst("tool_name", "tool")
		msg.callID = data.GetFirst("tool_use_id", "call_id", "id")
		msg.input = data.GetFirst("args", "input", "tool_input")
		msg.output = data.GetFirst("output", "result", "tool_response", "error")
		hasError := data.GetFirst("error").Kind() > jsonl.Bool || data.Get("is_error").IsTrue()
		if hasError || data.Get("exit_code").ParseEmbedded().Int() != 0 {
			msg.status = run.Failed
		}
	case kindSpawn:
		msg.text = data.GetFirst("prompt", "purpose", "summary")
	case kindComplete:
		msg.text = data.GetFirst("result_summary", "result", "output", "error", "summary")
	case kindAnswer:
		msg.text = data.GetFirst("output", "message", "summary")
	default:
		msg.text = data.GetFirst("error", "message", "summary")
		msg.status = run.Failed
	}
	return msg
}

func parseStatus(name jsonl.Value) run.Status {
	switch string(name.Bytes()) {
	case "":
		return ""
	case "running", "pending", "in_progress":
		return run.Running
	case "waiting":
		return run.Waiting
	case "failed", "error":
		return run.Failed
	case "cancelled", "canceled", "aborted", "interrupted":
		return run.Interrupted
	}
	return run.Complete
}
