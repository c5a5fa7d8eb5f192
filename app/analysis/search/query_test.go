package search

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

func TestParseQuery_SeparatesOperatorsFromText(t *testing.T) {
	for input, expected := range map[string]Query{
		` two  words `:                         {Text: " two  words "},
		`is:failed connection refused`:         {Text: "connection refused", ErrorsOnly: true},
		`connection TOOL:Bash refused`:         {Text: "connection refused", Tool: "Bash"},
		`file:"My Files/a.txt" total`:          {Text: "total", File: "My Files/a.txt"},
		`"is:open" issues`:                     {Text: "is:open issues"},
		`"type": "user"`:                       {Text: `"type": "user"`},
		`open file:///tmp/a.html Dockerfile:3`: {Text: "open file:///tmp/a.html Dockerfile:3"},
	} {
		if actual, err := ParseQuery(input); err != nil || actual != expected {
			t.Errorf("ParseQuery(%q) = %+v, %v, expected %+v", input, actual, err, expected)
		}
	}
	for _, input := range []string{"is:open", "file:", "tool: Bash", "file:a file:b"} {
		if _, err := ParseQuery(input); err == nil || !strings.Contains(err.Error(), "file:SUFFIX, tool:NAME and is:failed") {
			t.Errorf("error for %q = %v, expected the accepted forms", input, err)
		}
	}
}

func TestFind_MatchesEditsOfFile(t *testing.T) {
	formatCall := func(id, tool, input, isError string) string {
		return `{"type":"assistant","sessionId":"s","cwd":"/shop","message":{"content":[{"type":"tool_use","id":"` + id +
			`","name":"` + tool + `","input":` + input + `}]}}` + "\n" + `{"type":"user","sessionId":"s","message":` +
			`{"content":[{"type":"tool_result","tool_use_id":"` + id + `","is_error":` + isError + `,"content":"x"}]}}` + "\n"
	}
	logs := fixture.Load(t, source.FromBytes("s.jsonl", []byte(
		formatCall("a", "Write", `{"file_path":"/shop/src/Cart.js","content":"a"}`, "false")+
			formatCall("b", "Bash", `{"command":"echo b > src/cart.js"}`, "false")+
			formatCall("c", "Write", `{"file_path":"/shop/src/cart.js","content":"c"}`, "true")+
			formatCall("d", "Read", `{"file_path":"/shop/src/cart.js"}`, "false")+
			formatCall("e", "Write", `{"file_path":"/shop/minicart.js","content":"e"}`, "false")+
			formatCall("f", "Write", `{"file_path":"/shop/cart_test.go","content":"f"}`, "false"),
	)))
	for query, expected := range map[Query][]int32{
		{File: "cart.js"}:                   {0, 1},
		{File: "/shop/src/cart.js"}:         {0, 1},
		{File: "_test.go"}:                  {5},
		{File: ".js"}:                       {0, 1, 4},
		{File: "cart.js", Tool: "bash"}:     {1},
		{File: "cart.js", ErrorsOnly: true}: {2},
	} {
		var actual []int32
		for _, hit := range collectHits(t, logs, logs.ListedRuns()[0], query) {
			actual = append(actual, hit.ID.Event)
		}
		if !slices.Equal(actual, expected) {
			t.Errorf("%+v: events = %v, expected %v", query, actual, expected)
		}
	}
}

func TestFindCandidate_SkipsNoMatchAndNoEscape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		needle := newPattern(rapid.StringMatching(`[ab]{1,20}`).Draw(t, "needle"))
		data := []byte(rapid.StringMatching(`(x{0,40}[abAB\\u]{0,22}){0,4}`).Draw(t, "data"))
		offset := rapid.IntRange(0, len(data)).Draw(t, "offset")
		candidate := needle.findCandidate(data, offset)
		for i := offset; i < len(data) && i != candidate; i++ {
			if needle.mayMatchPrefix(data[i:], len(needle.text)) || bytes.HasPrefix(data[i:], []byte(`\u`)) {
				t.Fatalf("candidate = %d, expected at most %d", candidate, i)
			}
		}
	})
}

func TestWord_RejectsColoredTextThatOnlyStartsLikeIt(t *testing.T) {
	word, _ := NewFileFilter(Query{Text: "deadlock"}).ChooseWord("")
	for text, expected := range map[string]bool{
		`passed\u001b[0m\nnext`:              false,
		`passed\u001b]8;;\u001b\\ next`:      false,
		`dead\u001b[0m\u001b[1;31mlock`:      true,
		`dead\u001b[1A\u001b[?1l\u000f end`:  false,
		`dead\u001b[K\u006cock`:              true,
		`dead\\u001b[0mlock`:                 true,
		`dead\u001b]8;;http://a\u001b\\lock`: true,
	} {
		if actual, err := word.MayOccurIn(strings.NewReader(text)); err != nil || actual != expected {
			t.Errorf("MayOccurIn(%s) = %t, %v, expected %t", text, actual, err, expected)
		}
	}
}
