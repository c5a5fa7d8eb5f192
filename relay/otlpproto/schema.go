package otlpproto

import "google.golang.org/protobuf/encoding/protowire"

type fieldType uint8

const (
	typeString fieldType = iota
	typeBytes
	typeID
	typeTime
	typeInt
	typeEnum
	typeFlags
	typeBool
	typeDouble
	typeRequest
	typeResourceSpans
	typeResource
	typeScopeSpans
	typeSpan
	typeEvent
	typeStatus
	typeKeyValue
	typeAnyValue
	typeArrayValue
	typeKeyValueList
)

func (t fieldType) wireType() protowire.Type {
	switch t {
	case typeInt, typeEnum, typeBool:
		return protowire.VarintType
	case typeTime, typeDouble:
		return protowire.Fixed64Type
	case typeFlags:
		return protowire.Fixed32Type
	default:
		return protowire.BytesType
	}
}

type field struct {
	number    protowire.Number
	name      string
	valueType fieldType
	isList    bool
}

// schema lists the fields of opentelemetry/proto/trace/v1 that awv stores. It skips all others.
var schema = [...][]field{
	typeRequest:       {{1, "resourceSpans", typeResourceSpans, true}},
	typeResourceSpans: {{1, "resource", typeResource, false}, {2, "scopeSpans", typeScopeSpans, true}},
	typeResource:      {{1, "attributes", typeKeyValue, true}},
	typeScopeSpans:    {{2, "spans", typeSpan, true}},
	typeSpan: {
		{1, "traceId", typeID, false},
		{2, "spanId", typeID, false},
		{4, "parentSpanId", typeID, false},
		{16, "flags", typeFlags, false},
		{5, "name", typeString, false},
		{6, "kind", typeEnum, false},
		{7, "startTimeUnixNano", typeTime, false},
		{8, "endTimeUnixNano", typeTime, false},
		{9, "attributes", typeKeyValue, true},
		{11, "events", typeEvent, true},
		{15, "status", typeStatus, false},
	},
	typeEvent: {
		{1, "timeUnixNano", typeTime, false},
		{2, "name", typeString, false},
		{3, "attributes", typeKeyValue, true},
	},
	typeStatus:   {{2, "message", typeString, false}, {3, "code", typeEnum, false}},
	typeKeyValue: {{1, "key", typeString, false}, {2, "value", typeAnyValue, false}},
	typeAnyValue: {
		{1, "stringValue", typeString, false},
		{2, "boolValue", typeBool, false},
		{3, "intValue", typeInt, false},
		{4, "doubleValue", typeDouble, false},
		{5, "arrayValue", typeArrayValue, false},
		{6, "kvlistValue", typeKeyValueList, false},
		{7, "bytesValue", typeBytes, false},
	},
	typeArrayValue:   {{1, "values", typeAnyValue, true}},
	typeKeyValueList: {{1, "values", typeKeyValue, true}},
}
