package otel

import (
	"bytes"
	"errors"
	"io"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// ErrInvalidRequest is the error for a body that is not an OTLP/JSON trace export request.
var ErrInvalidRequest = errors.New(`the body must be a JSON object with a "resourceSpans" list`)

// EncodeJournalLine converts an export request to one line, or to nil if it has no spans. Of a span that is not
// a GenAI span, it retains only what connects other spans, because its attributes may hold unrelated private data.
func EncodeJournalLine(body []byte) ([]byte, error) {
	request := jsonl.Parse(body)
	resources := findResourceSpans(request)
	if request.Kind() != jsonl.Object || resources.Exists() && resources.Kind() != jsonl.Array {
		return nil, ErrInvalidRequest
	}
	var err error
	line := rewriteRequest(request, func(line []byte, span jsonl.Value) []byte {
		if span.Get("traceId").Text() == "" || span.Get("spanId").Text() == "" {
			err = errNoID
		}
		if classifySpan(new(readAttributes(span))) != spanOther {
			return append(line, span.Raw()...)
		}
		return appendLinkFields(line, span)
	})
	return line, err
}

func appendLinkFields(line []byte, span jsonl.Value) []byte {
	line = append(line, '{')
	for key, value := range span.Fields() {
		switch string(key.Bytes()) {
		case "traceId", "spanId", "parentSpanId", "flags", "name", "startTimeUnixNano", "endTimeUnixNano", "status":
			line = append(line, key.Raw()...)
			line = append(line, ':')
			line = append(line, value.Raw()...)
			line = append(line, ',')
		}
	}
	return append(bytes.TrimSuffix(line, []byte(",")), '}')
}

// extractRun returns the spans of runID in log. A span of awv's own export names its run as the conversation.
func extractRun(log io.Reader, runID string) ([]byte, error) {
	var lines []byte
	appendIfInRun := func(line []byte, span jsonl.Value) []byte {
		if span.Get("traceId").Text() == runID || readAttributes(span)[keyConversationID].Text() == runID {
			return append(line, span.Raw()...)
		}
		return line
	}
	splitter := jsonl.Splitter{
		OnRecord: func(record jsonl.Record) { lines = append(lines, rewriteRequest(record.Value, appendIfInRun)...) },
		OnSkip:   func(int, error) {},
	}
	_, err := io.Copy(&splitter, log)
	splitter.Close()
	return lines, err
}

// rewriteRequest returns request as one line with the spans that appendSpan appends, or nil if it appends none.
func rewriteRequest(request jsonl.Value, appendSpan func([]byte, jsonl.Value) []byte) []byte {
	var items [][]byte
	for _, resource := range findResourceSpans(request).Items() {
		var spans []byte
		for span := range listSpans(resource) {
			if extended := appendSpan(spans, span); len(extended) > len(spans) {
				spans = extended
				spans = append(spans, ',')
			}
		}
		if len(spans) == 0 {
			continue
		}
		item := []byte(`{"resource":{}`)
		if description := resource.Get("resource"); description.Exists() {
			item = append([]byte(`{"resource":`), description.Raw()...)
		}
		item = append(item, `,"scopeSpans":[{"spans":[`...)
		item = append(item, spans[:len(spans)-1]...)
		items = append(items, append(item, "]}]}"...))
	}
	if items == nil {
		return nil
	}
	line := append([]byte(`{"resourceSpans":[`), bytes.Join(items, []byte(","))...)
	return append(bytes.ReplaceAll(line, []byte("\n"), []byte(" ")), "]}\n"...)
}
