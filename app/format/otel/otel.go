// Package otel reads OpenTelemetry traces in OTLP's JSON encoding, by the GenAI semantic conventions and
// the older attributes of the Vercel AI SDK. Each trace with GenAI spans is one run.
//
// A span is exported when it ends, so children precede their parents, and the ancestors of the latest spans
// are missing while a program runs. The reader therefore only stores spans, and the linker builds the tree.
package otel

import (
	"cmp"
	"errors"
	"fmt"
	"iter"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

const formatID = "otel"

// Format reads OTLP/JSON export requests.
var Format = &format.Format{
	Name:           "OpenTelemetry traces",
	DisplayNames:   map[string]format.DisplayName{formatID: {Default: "OpenTelemetry"}},
	Open:           openReader,
	NewLinker:      func() format.Linker { return new(linker) },
	Decode:         decodeBody,
	DocumentMarker: `"resourceSpans"`,
	ExtractRun:     extractRun,
}

var (
	errNoSpans = errors.New(`the record has no "resourceSpans" list`)
	errNoID    = errors.New(`a span has no "traceId" or "spanId"`)
)

func findResourceSpans(request jsonl.Value) jsonl.Value { return request.Get("resourceSpans") }

// listSpans yields the spans of one item of resourceSpans.
func listSpans(resourceSpans jsonl.Value) iter.Seq[jsonl.Value] {
	return func(yield func(jsonl.Value) bool) {
		for _, scope := range resourceSpans.GetFirst("scopeSpans", "instrumentationLibrarySpans").Items() {
			for _, span := range scope.Get("spans").Items() {
				if !yield(span) {
					return
				}
			}
		}
	}
}

func openReader(_ string, record jsonl.Value) format.Reader {
	if findResourceSpans(record).Kind() != jsonl.Array {
		return nil
	}
	return &reader{tracesByID: map[string]*traceFragment{}, names: format.StringInterner{}}
}

type reader struct {
	traces     []*traceFragment
	tracesByID map[string]*traceFragment
	names      format.StringInterner
	embedded   embeddedParser
}

// traceFragment holds the spans of one trace in one source, in the order of their arrival.
type traceFragment struct {
	id    string
	spans []*span
}

func (r *reader) Read(record format.Record) (err error) {
	resources := findResourceSpans(record.Value)
	if resources.Kind() != jsonl.Array {
		// The Collector's file exporter writes all signals to one file.
		if record.GetFirst("resourceMetrics", "resourceLogs").Exists() {
			return nil
		}
		return errNoSpans
	}
	for _, resource := range resources.Items() {
		serviceName := r.names.Intern(readAttributes(resource.Get("resource"))[keyServiceName])
		for value := range listSpans(resource) {
			err = cmp.Or(err, r.addSpan(record.Nested(value), serviceName))
		}
	}
	return err
}

// ListRelations names each trace, because the spans that connect its agents may be in a file without any agent.
func (r *reader) ListRelations() []format.Relation {
	relations := make([]format.Relation, len(r.traces))
	for i, trace := range r.traces {
		last := trace.spans[len(trace.spans)-1]
		relations[i] = format.Relation{IDs: []string{trace.id}, Version: fmt.Sprint(last.id, last.ref.Offset, last.ref.Size)}
	}
	return relations
}

func (r *reader) addSpan(record format.Record, serviceName string) error {
	traceID := r.names.Intern(record.Get("traceId"))
	added := r.readSpan(record)
	if traceID == "" || added.id == "" {
		return errNoID
	}
	added.serviceName = serviceName
	fragment := r.tracesByID[traceID]
	if fragment == nil {
		fragment = &traceFragment{id: traceID}
		r.tracesByID[traceID] = fragment
		r.traces = append(r.traces, fragment)
	}
	fragment.spans = append(fragment.spans, added)
	return nil
}
