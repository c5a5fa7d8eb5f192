package jsonl

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// splitWithEnvelope returns "LINE:TEXT" for each record and "LINE!REASON" for each skip.
func splitWithEnvelope(t *testing.T, input string, chunkSize int) string {
	var results []string
	splitter := Splitter{
		Envelopes: []Envelope{{HeaderKey: "info", ListKey: "items"}},
		OnRecord: func(record Record) {
			if !strings.HasPrefix(input[record.Offset:], string(record.Raw())) {
				t.Errorf("record %s is not at its offset %d", record.Raw(), record.Offset)
			}
			results = append(results, fmt.Sprint(record.Line, ":", strings.Join(strings.Fields(string(record.Raw())), "")))
		},
		OnSkip: func(line int, reason error) { results = append(results, fmt.Sprint(line, "!", reason)) },
	}
	for chunk := range slices.Chunk([]byte(input), chunkSize) {
		if _, err := splitter.Write(chunk); err != nil {
			t.Fatal(err)
		}
		splitter.Flush()
	}
	splitter.Close()
	return strings.Join(results, " ")
}

var envelopeCases = []struct{ input, expected string }{
	{`{"info":{"a":1},"items":[{"b":2},{"info":{},"items":[]}]}`, `1:{"a":1} 1:{"b":2} 1:{"info":{},"items":[]}`},
	{"{\r\n \"info\": {},\r\n \"items\": [\r\n  {\r\n  }\r\n ]\r\n}\r\n{\"c\":3}", `2:{} 4:{} 8:{"c":3}`},
	{"{\"info\":{},\"items\":[],\n\"more\":[1]}\n{\"info\":{},\"items\":[]}", `1:{} 3:{}`},
	{`{"items":[{}],"info":{}}`, `1:{"items":[{}],"info":{}}`},
	{`{"info":{},"parts":[{}]}`, `1:{"info":{},"parts":[{}]}`},
	{`{"info":{},"items":[{"b":2},`, `1:{} 1:{"b":2} 1!the record is cut off`},
	{`{"info":{},"items":[{"b":2},{"b":`, `1:{} 1:{"b":2} 1!the record is cut off`},
	{`{"info":{`, `1!the record is cut off`},
	{"{\"info\":{},\"items\":[{x},{}]}\n{\"c\":3}", `1:{} 1!not valid JSON 2:{"c":3}`},
	{
		"{\"info\":{},\"items\":[\n  {\n    \"b\": {\nnoise\n    }\n  },\n  {\"c\":3}\n]}",
		`1:{} 2!not valid JSON 7:{"c":3}`,
	},
}

func TestSplitter_SplitsEnvelopes(t *testing.T) {
	for _, test := range envelopeCases {
		for _, chunkSize := range []int{1, 3, len(test.input)} {
			if actual := splitWithEnvelope(t, test.input, chunkSize); actual != test.expected {
				t.Errorf("%q in chunks of %d:\nactual   %s\nexpected %s", test.input, chunkSize, actual, test.expected)
			}
		}
	}
}

func FuzzSplitter_EnvelopesIgnoreChunking(f *testing.F) {
	for _, test := range envelopeCases {
		f.Add(test.input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		if whole, chunked := splitWithEnvelope(t, input, len(input)+1), splitWithEnvelope(t, input, 1); whole != chunked {
			t.Errorf("whole input: %s\nsingle bytes: %s", whole, chunked)
		}
	})
}
