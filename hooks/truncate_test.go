package hooks

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

func truncateInChunks(content string, chunkSize int) []byte {
	var stream truncator
	for chunk := range slices.Chunk([]byte(content), chunkSize) {
		stream.writeChunk(chunk)
	}
	return stream.buildResult()
}

func TestTruncator_RetainsMembersAfterLargeValue(t *testing.T) {
	for name, value := range map[string]string{
		"text":        `"` + strings.Repeat("x", 3*maxStringSize) + `"`,
		"escapes":     `"x` + strings.Repeat(`\u00e9\\\"`, maxStringSize/4) + `\\"`,
		"multibyte":   `"x` + strings.Repeat("語", maxStringSize) + `"`,
		"many values": `{"rows":[` + strings.Repeat(`{"a":"],\"","b":[1,2]},`, maxMemberSize/10) + `0],"z":1}`,
	} {
		for _, chunkSize := range []int{7, 32 << 10} {
			result := truncateInChunks(`{"session_id":"s","tool_response":`+value+`,"tool_use_id":"1"}`+"\n", chunkSize)
			if !json.Valid(result) || !utf8.Valid(result) || len(result) > 2*maxMemberSize {
				t.Fatalf("%s, chunk size %d: %d bytes that are invalid or too many", name, chunkSize, len(result))
			}
			payload := jsonl.Parse(result)
			hasIDs := payload.Get("session_id").EqualsString("s") && payload.Get("tool_use_id").EqualsString("1")
			if !hasIDs || !payload.Get("awv_truncated").IsTrue() {
				t.Errorf("%s, chunk size %d: result ends in %s", name, chunkSize, result[len(result)-80:])
			}
		}
	}
}

func TestTruncator_ClosesEveryPrefix(t *testing.T) {
	const start = `{"session_id":"s",`
	const payload = start + `"a":{"b":[1.5,true,"é\u00e9\\",{}],"c\"":null},"d":"end"}`
	for length := len(start); length < len(payload); length++ {
		result := truncateInChunks(payload[:length], 3)
		if !json.Valid(result) || !jsonl.Parse(result).Get("session_id").EqualsString("s") {
			t.Errorf("%s became %s", payload[:length], result)
		}
	}
	if result := truncateInChunks(payload, 3); string(result) != payload {
		t.Errorf("a complete payload became %s", result)
	}
}

func FuzzTruncator(f *testing.F) {
	f.Add(`{"a":["\\\"",{"b":1}],"c":"é"}`)
	f.Add(`]}"x`)
	f.Fuzz(func(t *testing.T, content string) {
		result := truncateInChunks(content, 1)
		if whole := truncateInChunks(content, 1<<20); len(content) < maxStringSize && !bytes.Equal(result, whole) {
			t.Errorf("the result depends on the chunk size: %q and %q", result, whole)
		}
		if json.Valid([]byte(content)) && !json.Valid(result) {
			t.Errorf("valid JSON became %q", result)
		}
	})
}
