package otlp

import (
	"encoding/json"
	"io"
	"iter"
	"math"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// These types implement OTLP's JSON encoding, which avoids a protobuf dependency in the wasm binary.

type span struct {
	TraceID      string      `json:"traceId"`
	SpanID       string      `json:"spanId"`
	ParentSpanID string      `json:"parentSpanId,omitempty"`
	Name         string      `json:"name"`
	Kind         int         `json:"kind"`
	Start        string      `json:"startTimeUnixNano"`
	End          string      `json:"endTimeUnixNano"`
	Attributes   []attribute `json:"attributes"`
	Status       status      `json:"status,omitzero"`
}

type status struct {
	Code    int    `json:"code"`
	Message string `json:"message,omitempty"`
}

const (
	kindInternal = 1
	kindClient   = 3
	statusError  = 2
)

type attribute struct {
	Key   string         `json:"key"`
	Value attributeValue `json:"value"`
}

type attributeValue struct {
	String string   `json:"stringValue,omitempty"`
	Int    string   `json:"intValue,omitempty"`
	Double *float64 `json:"doubleValue,omitempty"`
	Bool   bool     `json:"boolValue,omitempty"`
}

// formatUnixNanos clamps t to the range of Unix nanoseconds, so that the result cannot overflow or be negative.
func formatUnixNanos(t run.Time) string {
	const nanosPerMillisecond = 1_000_000
	milliseconds := min(max(int64(t), 0), math.MaxInt64/nanosPerMillisecond)
	return strconv.FormatInt(milliseconds*nanosPerMillisecond, 10)
}

// setAttribute adds an attribute unless value is empty.
func (s *span) setAttribute(key string, value attributeValue) {
	if value != (attributeValue{}) {
		s.Attributes = append(s.Attributes, attribute{Key: key, Value: value})
	}
}

func (s *span) setString(key, text string) { s.setAttribute(key, attributeValue{String: text}) }

func (s *span) setInt(key string, number int64) {
	s.setAttribute(key, attributeValue{Int: strconv.FormatInt(number, 10)})
}

func (s *span) setError(errorType, message string) {
	s.setString("error.type", errorType)
	s.Status = status{Code: statusError, Message: message}
}

// writeRequest writes spans as one ExportTraceServiceRequest, on one line.
func writeRequest(w io.Writer, spans iter.Seq[*span]) error {
	const header = `{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"awv"}}]},` +
		`"scopeSpans":[{"scope":{"name":"awv"},"spans":[`
	prefix := header
	for s := range spans {
		data, err := json.Marshal(s)
		if err != nil {
			return err
		}
		if _, err := w.Write(append([]byte(prefix), data...)); err != nil {
			return err
		}
		prefix = ","
	}
	_, err := io.WriteString(w, "]}]}]}\n")
	return err
}
