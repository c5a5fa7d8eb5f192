package otlpproto

import (
	"encoding/json"
	"errors"
	"math"
	"testing"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

const testMaxSize = 1 << 20

func encodeSpan(t testing.TB, span *tracepb.Span) []byte {
	scope := &tracepb.ScopeSpans{Spans: []*tracepb.Span{span}, SchemaUrl: "skipped"}
	request, err := proto.Marshal(&tracepb.TracesData{
		ResourceSpans: []*tracepb.ResourceSpans{{ScopeSpans: []*tracepb.ScopeSpans{scope}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return request
}

func newList(values ...*commonpb.AnyValue) *commonpb.AnyValue {
	return &commonpb.AnyValue{Value: &commonpb.AnyValue_ArrayValue{ArrayValue: &commonpb.ArrayValue{Values: values}}}
}

func encodeSample(t testing.TB) []byte {
	return encodeSpan(t, &tracepb.Span{
		TraceId: []byte{0xab, 1}, SpanId: []byte{2}, ParentSpanId: []byte{3}, Flags: 0x300, Name: "<a>\n\"é\"",
		Kind: tracepb.Span_SPAN_KIND_CLIENT, StartTimeUnixNano: 1799426500312000001, EndTimeUnixNano: 1799426500313000001,
		Attributes: []*commonpb.KeyValue{{Key: "k", Value: newList(
			&commonpb.AnyValue{Value: &commonpb.AnyValue_IntValue{IntValue: -1}},
			&commonpb.AnyValue{Value: &commonpb.AnyValue_BoolValue{}},
			&commonpb.AnyValue{Value: &commonpb.AnyValue_DoubleValue{DoubleValue: 0.5}},
			&commonpb.AnyValue{Value: &commonpb.AnyValue_DoubleValue{DoubleValue: math.NaN()}},
			&commonpb.AnyValue{Value: &commonpb.AnyValue_BytesValue{BytesValue: []byte("a")}},
			&commonpb.AnyValue{Value: &commonpb.AnyValue_KvlistValue{KvlistValue: &commonpb.KeyValueList{
				Values: []*commonpb.KeyValue{{Key: "inner"}},
			}}},
		)}},
		Events: []*tracepb.Span_Event{{Name: "exception", TimeUnixNano: 7}},
		Status: &tracepb.Status{Code: tracepb.Status_STATUS_CODE_ERROR, Message: "failed"},
	})
}

func TestConvertToJSON_WritesEveryType(t *testing.T) {
	const expected = `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"ab01","spanId":"02","parentSpanId":"03",` +
		`"flags":768,"name":"<a>\n\"é\"","kind":3,"startTimeUnixNano":"1799426500312000001",` +
		`"endTimeUnixNano":"1799426500313000001","attributes":[{"key":"k","value":{"arrayValue":{"values":[` +
		`{"intValue":"-1"},{"boolValue":false},{"doubleValue":0.5},{"doubleValue":"NaN"},{"bytesValue":"YQ=="},` +
		`{"kvlistValue":{"values":[{"key":"inner"}]}}]}}}],"events":[{"timeUnixNano":"7","name":"exception"}],` +
		`"status":{"message":"failed","code":2}}]}]}]}`
	if actual, err := ConvertToJSON(encodeSample(t), testMaxSize); err != nil || string(actual) != expected {
		t.Errorf("JSON = %s (%v), expected %s", actual, err, expected)
	}
}

func TestConvertToJSON_RejectsBadInput(t *testing.T) {
	sample := encodeSample(t)
	if _, err := ConvertToJSON(sample, 100); !errors.Is(err, ErrTooLarge) {
		t.Errorf("error = %v, expected ErrTooLarge", err)
	}
	nested := newList()
	for range maxDepth {
		nested = newList(nested)
	}
	for name, request := range map[string][]byte{
		"truncated":       sample[:len(sample)-1],
		"wrong wire type": {0x08, 1},
		"too deep":        encodeSpan(t, &tracepb.Span{Attributes: []*commonpb.KeyValue{{Value: nested}}}),
	} {
		if _, err := ConvertToJSON(request, testMaxSize); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func FuzzConvertToJSON(f *testing.F) {
	f.Add(encodeSample(f))
	f.Fuzz(func(t *testing.T, request []byte) {
		if converted, err := ConvertToJSON(request, testMaxSize); err == nil && !json.Valid(converted) {
			t.Errorf("invalid JSON: %s", converted)
		}
	})
}
