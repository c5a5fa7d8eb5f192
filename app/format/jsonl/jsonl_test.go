package jsonl

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

// splitInChunks returns the records and errors that a Splitter reports for input in writes of chunkSize bytes.
func splitInChunks(t *testing.T, input string, chunkSize int) []string {
	t.Helper()
	var actual []string
	splitter := Splitter{
		OnRecord: func(r Record) {
			if !strings.HasPrefix(input[r.Offset:], string(r.Raw())) {
				t.Errorf("offset %d is not the start of record %s", r.Offset, r.Raw())
			}
			actual = append(actual, fmt.Sprintf("%d: n=%d", r.Line, r.Get("n").Int()))
		},
		OnSkip: func(line int, reason error) { actual = append(actual, fmt.Sprintf("%d: %v", line, reason)) },
	}
	for remaining := input; remaining != ""; remaining = remaining[min(chunkSize, len(remaining)):] {
		_, _ = splitter.Write([]byte(remaining[:min(chunkSize, len(remaining))]))
		if chunkSize%2 == 1 {
			splitter.Flush()
		}
	}
	splitter.Close()
	return actual
}

var splitCases = map[string]struct {
	input    string
	expected []string
}{
	"lines":          {"{\"n\":1}\n\n{\"n\":2}", []string{"1: n=1", "3: n=2"}},
	"BOM and CRLF":   {"\uFEFF{\"n\":1}\r\n{\"n\":2}\r\n", []string{"1: n=1", "2: n=2"}},
	"pretty":         {"{\n  \"a\": [\n    {}\n  ],\n  \"n\": 1\n}\n{\"n\":2}\n", []string{"1: n=1", "7: n=2"}},
	"array":          {"[\n {\"n\":1},\n {\"n\":2}\n]\n", []string{"2: n=1", "3: n=2"}},
	"other output":   {"[info] hi\n{\"n\":1}\n", []string{"1: not valid JSON", "2: n=1"}},
	"torn in string": {"{\"a\":\"x\n{\"n\":1}\n", []string{"1: not valid JSON", "2: n=1"}},
	"torn at value":  {"{\"a\":\n{\"n\":1}\n{\"n\":2}\n", []string{"1: not valid JSON", "2: n=1", "3: n=2"}},
	"torn last line": {"{\"n\":1}\n{\"n\":", []string{"1: n=1", "2: the record is cut off"}},
	"broken pretty":  {"{\n  \"a\": oops [\n    {\"n\":9}\n  ]\n}\n{\"n\":1}", []string{"1: not valid JSON", "6: n=1"}},
	"escaped quotes": {`{"a":"x\\\"y\\","n":1}`, []string{"1: n=1"}},
	"too deep": {
		`{"a":` + strings.Repeat("[", MaxDepth) + "\n{\"n\":1}",
		[]string{"1: " + ErrTooDeep.Error(), "2: n=1"},
	},
}

func TestSplitter_IsIndependentOfChunkSize(t *testing.T) {
	for name, test := range splitCases {
		for _, chunkSize := range []int{1, 2, 7, 1 << 20} {
			if diff := cmp.Diff(test.expected, splitInChunks(t, test.input, chunkSize)); diff != "" {
				t.Errorf("%s with chunk size %d (-expected +actual):\n%s", name, chunkSize, diff)
			}
		}
	}
}

func TestSplitter_FlushReportsRecordWithoutLineBreak(t *testing.T) {
	recordCount := 0
	splitter := Splitter{OnRecord: func(Record) { recordCount++ }}
	_, _ = splitter.Write([]byte(`{"finished":tru`))
	_, _ = splitter.Write([]byte(`e}`))
	splitter.Flush()
	if recordCount != 1 {
		t.Errorf("record count = %d, expected 1", recordCount)
	}
}

func TestValue_HeadTruncatesAtCharacterBoundary(t *testing.T) {
	v := Parse([]byte(`"a\u00e9\ud83d\ude00\udc90z"`))
	for maxSize, expected := range map[int]string{0: "", 2: "a", 3: "aé", 6: "aé", 7: "aé😀", 99: "aé😀\uFFFDz"} {
		if actual := v.Head(maxSize); actual != expected {
			t.Errorf("Head(%d) = %q, expected %q", maxSize, actual, expected)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, test := range splitCases {
		f.Add(test.input, uint8(3))
	}
	f.Fuzz(func(t *testing.T, input string, chunkSize uint8) {
		expected := splitInChunks(t, input, len(input)+1)
		if diff := cmp.Diff(expected, splitInChunks(t, input, int(chunkSize)+1)); diff != "" {
			t.Errorf("chunked output differs from that of a single write:\n%s", diff)
		}
	})
}

// FuzzParse compares the parser with encoding/json on every input that encoding/json accepts.
func FuzzParse(f *testing.F) {
	f.Add(`{"a":[1,-2.5e3,true,null,{"b":"x\n\u00e9\ud83d\ude00\udc90 a string longer than a block \" #"}],"c":{}}`)
	f.Add(` [ "\\" , [ ] ] `)
	f.Fuzz(func(t *testing.T, input string) {
		actual := toUntyped(Parse([]byte(input)))
		var expected any
		if !utf8.ValidString(input) || len(input) > MaxDepth || json.Unmarshal([]byte(input), &expected) != nil {
			return
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("%s (-encoding/json +jsonl):\n%s", input, diff)
		}
	})
}

// toUntyped converts v to the representation that json.Unmarshal uses for an interface value.
func toUntyped(v Value) any {
	switch v.Kind() {
	case Object:
		fields := map[string]any{}
		for key, field := range v.Fields() {
			name := key.Text()
			// Get finds only the first occurrence of a key, and only if it has no escapes.
			if _, isDuplicate := fields[name]; !isDuplicate && key.EqualsString(name) {
				field = v.Get(name)
			}
			fields[name] = toUntyped(field)
		}
		return fields
	case Array:
		items := []any{}
		for _, item := range v.Items() {
			items = append(items, toUntyped(item))
		}
		return items
	case String:
		return v.Text()
	case Number:
		return v.Float()
	case Bool:
		return v.IsTrue()
	case Null:
		return nil
	default:
		return Missing
	}
}
