package hooklog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// UnknownHook is the name that is stored for a hook without a name.
const UnknownHook = "Unknown"

// The values of an envelope's "source" field.
const (
	SourceEvent = "event"
	SourceDemo  = "demo"
)

// Stamp is the id and the arrival time of a stored event. Lines with the same ID are duplicates.
type Stamp struct {
	ID   string
	Time time.Time
}

// journalHeader is the first line of a journal.
type journalHeader struct {
	Kind      string `json:"kind"`
	Version   int    `json:"version"`
	Reason    string `json:"reason"`
	CreatedAt string `json:"created_at"`
	// Continues is the scope name of the journal that this one continues, if any.
	Continues string `json:"continues,omitempty"`
}

// EncodeHeader returns the first line of a journal. continuedScope is the [ReadScopeName] of the previous journal, or
// "".
func EncodeHeader(reason string, createdAt time.Time, continuedScope string) []byte {
	header := journalHeader{
		Kind:      "meta",
		Version:   1,
		Reason:    reason,
		CreatedAt: FormatRecordTime(createdAt),
		Continues: continuedScope,
	}
	line, _ := marshalLine(header) // Encoding strings and integers cannot fail.
	return line
}

// FormatLogName returns the file name, without an extension, of a journal that was created at createdAt.
func FormatLogName(createdAt time.Time) string {
	return "workflow-" + strings.Replace(createdAt.UTC().Format("20060102-150405.000000"), ".", "-", 1)
}

// ReadScopeName returns the name of the log that starts with header. It is the run id of the log's events without a
// session.
func ReadScopeName(header jsonl.Value) string {
	if continuedScope := format.ReadLine(header.Get("continues")); continuedScope != "" {
		return continuedScope
	}
	createdAt, err := time.Parse(time.RFC3339Nano, header.Get("created_at").Text())
	if err != nil {
		return ""
	}
	return FormatLogName(createdAt)
}

// FormatRecordTime formats timestamp for envelopes and for the relay's state response.
func FormatRecordTime(timestamp time.Time) string {
	return timestamp.UTC().Format("2006-01-02T15:04:05.000000+00:00")
}

func formatEventTime(timestamp time.Time) string {
	return timestamp.UTC().Format("2006-01-02T15:04:05.000000Z")
}

type envelope[E any] struct {
	Kind       string          `json:"kind"`
	ID         string          `json:"awv_id,omitempty"`
	NoSession  bool            `json:"awv_no_session,omitempty"`
	HookName   string          `json:"hook_name,omitempty"`
	Source     string          `json:"source,omitempty"`
	RecordedAt string          `json:"recorded_at"`
	Buffered   bool            `json:"buffered,omitempty"`
	Payload    json.RawMessage `json:"payload,omitempty"`
	Event      E               `json:"event"`
}

// EncodeHook returns the journal line for a hook's payload and the event derived from it.
// If hookName is "", the name in payload is used. isBuffered marks a line of an offline capture.
func EncodeHook(hookName string, payload []byte, stamp Stamp, isBuffered bool) ([]byte, error) {
	fields, err := ParseBody(payload)
	if err != nil {
		return nil, err
	}
	hookName = cmp.Or(hookName, fields.Get("hook_event_name").Text(), UnknownHook)
	msg := parsePayload(jsonl.Parse(encodeString(hookName)), fields)
	return marshalLine(envelope[hookEvent]{
		Kind:       "hook_event",
		ID:         stamp.ID,
		NoSession:  !msg.sessionID.Exists(),
		HookName:   hookName,
		RecordedAt: FormatRecordTime(stamp.Time),
		Buffered:   isBuffered,
		Payload:    fields.Raw(),
		Event:      msg.toHookEvent(stamp.Time),
	})
}

// EncodeEvent validates event, adds default values and returns its journal line.
// It returns a [FieldError] if a field is invalid.
func EncodeEvent(event []byte, stamp Stamp, source string) ([]byte, error) {
	fields, err := ParseBody(event)
	if err != nil {
		return nil, err
	}
	if err := validateEvent(fields); err != nil {
		return nil, err
	}
	return marshalLine(envelope[json.RawMessage]{
		Kind:       "workflow_event",
		ID:         stamp.ID,
		NoSession:  !findSessionID(fields).Exists(),
		Source:     source,
		RecordedAt: FormatRecordTime(stamp.Time),
		Event:      encodeWithDefaults(fields, stamp.Time),
	})
}

// encodeWithDefaults returns event with all standard fields, followed by its other fields in their original order.
func encodeWithDefaults(event jsonl.Value, arrivalTime time.Time) json.RawMessage {
	encoded := fmt.Appendf(nil, `{"event_type":%s`, event.Get("event_type").Raw())
	for _, field := range [...]struct{ key, defaultJSON string }{
		{"agent_id", `"` + RootAgentID + `"`},
		{"parent_id", "null"},
		{"timestamp", `"` + formatEventTime(arrivalTime) + `"`},
		{"data", "{}"},
	} {
		value := event.GetFirst(field.key).Raw()
		if value == nil {
			value = []byte(field.defaultJSON)
		}
		encoded = fmt.Appendf(encoded, ",%q:%s", field.key, value)
	}
	for key, value := range event.Fields() {
		switch string(key.Bytes()) {
		case "event_type", "agent_id", "parent_id", "timestamp", "data":
		default:
			encoded = fmt.Appendf(encoded, ",%s:%s", key.Raw(), value.Raw())
		}
	}
	return append(encoded, '}')
}

// FieldError reports an invalid field of an event or a request.
type FieldError struct {
	Field string
	// Expected describes the valid values.
	Expected string
}

func (e FieldError) Error() string { return e.Field + " must be " + e.Expected }

func validateEvent(event jsonl.Value) error {
	if parseEventType(event.Get("event_type")) == kindIgnored {
		return FieldError{Field: "event_type", Expected: "one of " + strings.Join(eventTypes[firstEventKind:], ", ")}
	}
	for _, field := range [...]string{"agent_id", "parent_id"} {
		if id := event.Get(field); id.Exists() && (id.Kind() != jsonl.String || len(id.Bytes()) > textfmt.MaxLineSize) {
			return FieldError{Field: field, Expected: fmt.Sprintf("a string of at most %d bytes", textfmt.MaxLineSize)}
		}
	}
	if timestamp := event.GetFirst("timestamp"); timestamp.Exists() && format.ReadTimestamp(timestamp) == 0 {
		return FieldError{Field: "timestamp", Expected: "an ISO 8601 time such as 2026-06-09T09:14:09Z"}
	}
	if data := event.Get("data"); data.Exists() && data.Kind() != jsonl.Object {
		return FieldError{Field: "data", Expected: "an object"}
	}
	return nil
}

// ParseBody parses a request body that must be a JSON object. It nests body two levels deep, as an
// envelope does, so that a stored line cannot exceed the parser's depth limit.
func ParseBody(body []byte) (jsonl.Value, error) {
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	nested := jsonl.Parse(bytes.Join([][]byte{[]byte("[["), body, []byte("]]")}, nil))
	object := nested.Index(0).Index(0)
	switch {
	case !json.Valid(body):
		return object, fmt.Errorf("the body is not valid JSON: %w", json.Unmarshal(body, new(json.RawMessage)))
	case !nested.Exists():
		return object, errors.New("the body is over the limit of 1,000 levels or 8 million values")
	case object.Kind() != jsonl.Object:
		return object, errors.New("the body must be a JSON object")
	}
	return object, nil
}

func marshalLine[T any](value T) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return line.Bytes(), err
}

func encodeString(text string) json.RawMessage {
	line, _ := marshalLine(text) // Encoding a string cannot fail.
	return bytes.TrimSpace(line)
}
