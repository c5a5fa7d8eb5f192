package search

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func collectHits(t *testing.T, logs *loader.Loader, r *run.Run, query Query) []Hit {
	t.Helper()
	var allHits []Hit
	appendHits := func(hits []Hit, _ float64) { allHits = append(allHits, hits...) }
	if err := Find(t.Context(), logs, r, query, appendHits); err != nil {
		t.Fatal(err)
	}
	return allHits
}

// loadRunWithOutput loads a run with one call, whose output is a long first line followed by the JSON-escaped text.
func loadRunWithOutput(t *testing.T, escaped string) (*run.Run, *loader.Loader) {
	t.Helper()
	const callRecord = `{"type":"assistant","sessionId":"s","message":{"content":[` +
		`{"type":"tool_use","id":"c","name":"Bash","input":{"command":"x"}}]}}`
	resultRecord := `{"type":"user","sessionId":"s","message":{"content":[` +
		`{"type":"tool_result","tool_use_id":"c","content":"` + strings.Repeat(".", 3000) + `\n` + escaped + `"}]}}`
	logs := fixture.Load(t, source.FromBytes("s.jsonl", []byte(callRecord+"\n"+resultRecord)))
	return logs.ListedRuns()[0], logs
}

func TestFind_MatchesEscapedText(t *testing.T) {
	for _, test := range []struct{ escaped, query, expected string }{
		{escaped: `said \"Hello\" twice`, query: `"hello" T`, expected: `"Hello" t`},
		{escaped: `C:\\Shop\\a.go src\/b.go`, query: `shop\a.go SRC/b`, expected: `Shop\a.go src/b`},
		{escaped: `a \u003cDiv\u003e`, query: `<div>`, expected: `<Div>`},
		{escaped: `x \u003d\u003d y`, query: `==`, expected: `==`},
		{escaped: `\u0045rror`, query: `error`, expected: `Error`},
		{escaped: `CAF\u00c9`, query: `café`, expected: `CAFÉ`},
		{escaped: `ОШИБКА сборки`, query: `ошибка`, expected: `ОШИБКА`},
		{escaped: `ΟΔΌΣ`, query: `οδός`, expected: `ΟΔΌΣ`},
		{escaped: `\u5931\u6557 \ud83d\udca5`, query: `失敗 💥`, expected: `失敗 💥`},
		{escaped: `\u001b[1mt\u001b[0m\u001b[31mimeou\u001b[0mt`, query: `timeout`, expected: `timeout`},
		{escaped: `time\u001b[31mout\u001b[0m`, query: `timeout`, expected: `timeout`},
	} {
		r, logs := loadRunWithOutput(t, test.escaped)
		if hits := collectHits(t, logs, r, Query{Text: test.query}); len(hits) != 1 || hits[0].Match != test.expected {
			t.Errorf("%s in %s: hits = %+v, expected one match %q", test.query, test.escaped, hits, test.expected)
		}
		if hits := collectHits(t, logs, r, Query{Text: "tool_result"}); len(hits) != 0 {
			t.Errorf("hits in the record's JSON structure = %+v, expected none", hits)
		}
	}
}

func TestPrefilter_HasNoFalseNegativesInCaptures(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	selectAll := func(run.EventID) bool { return true }
	for _, name := range fixture.ListCases(t, "*/*/*") {
		logs := fixture.Load(t, fixture.Files(t, name)...)
		for _, r := range logs.ListedRuns() {
			err := logs.ForEachStoredEvent(r, selectAll, func(stored *loader.StoredEvent) error {
				if needle := findFalseNegative(stored, random); needle != "" {
					t.Errorf("%s: the prefilter rejects %q in %s %s", name, needle, stored.Event.Kind, stored.Event.Tool)
				}
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

// findFalseNegative samples substrings of the event's body, and returns one that the prefilter rejects, or "".
func findFalseNegative(stored *loader.StoredEvent, random *rand.Rand) string {
	event := &stored.Event
	summaryText := foldCase(event.Title + "\n" + event.Result)
	var rejected string
	visitTexts(stored.DecodeBody(), func(text string) bool {
		runes := []rune(text)
		for range min(len(runes), 20) {
			start := random.IntN(len(runes))
			needle := foldCase(string(runes[start:min(start+1+random.IntN(24), len(runes))]))
			if strings.Contains(needle, "\n") || strings.Contains(summaryText, needle) {
				continue
			}
			filter := newPrefilter(needle)
			if !filter.mayMatch(stored.Input, event.InputRef) && !filter.mayMatch(stored.Output, event.OutputRef) {
				rejected = needle
				return true
			}
		}
		return false
	})
	return rejected
}

func TestFind_AppliesFilters(t *testing.T) {
	r, logs := fixture.LoadRun(t, "codex/*/team-v2/sessions")
	unfiltered := collectHits(t, logs, r, Query{Text: "COUPON"})
	pricingIndex := slices.IndexFunc(r.Agents, func(agent *run.Agent) bool { return agent.Label == "pricing" })
	for _, query := range []Query{
		{Text: "coupon", AgentID: r.Agents[pricingIndex].ID},
		{Text: "coupon", Tool: "exec_command"},
		{Text: "coupon", ErrorsOnly: true},
	} {
		isExcluded := func(hit Hit) bool { return !query.matchesFilters(r.Event(hit.ID)) }
		expected := slices.DeleteFunc(slices.Clone(unfiltered), isExcluded)
		actual := collectHits(t, logs, r, query)
		if !slices.Equal(actual, expected) || len(actual) == 0 || len(actual) == len(unfiltered) {
			t.Errorf("%+v: %d hits, expected %d of %d", query, len(actual), len(expected), len(unfiltered))
		}
	}
	// The hits are the failed calls and the error event of the failed agent.
	expectedCount := r.FinalTotals().ErrorCount + 1
	if hits := collectHits(t, logs, r, Query{ErrorsOnly: true}); len(hits) != expectedCount {
		t.Errorf("ErrorsOnly without text: %d hits, expected %d", len(hits), expectedCount)
	}
}

func TestFind_StopsWhenCanceled(t *testing.T) {
	r, logs := loadRunWithOutput(t, strings.Repeat("a", 1<<20))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Find(ctx, logs, r, Query{Text: "a"}, func([]Hit, float64) {}); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, expected %v", err, context.Canceled)
	}
}

func FuzzPrefilter(f *testing.F) {
	f.Add("Ünïcode ſ K İ \"x\" 💥 and more than eight bytes", uint8(3), uint8(9), uint64(0b1010))
	f.Fuzz(func(t *testing.T, text string, start, length uint8, escapeMask uint64) {
		runes := []rune(text)
		if !utf8.ValidString(text) || int(start)+int(length) > len(runes) || length == 0 {
			return
		}
		var record []byte
		for i, r := range runes {
			if escapeMask>>(i%64)&1 == 0 {
				quoted, _ := json.Marshal(string(r))
				record = append(record, quoted[1:len(quoted)-1]...)
				continue
			}
			for _, codeUnit := range utf16.AppendRune(nil, r) {
				record = fmt.Appendf(record, `\u%04X`, codeUnit)
			}
		}
		needle := foldCase(string(runes[start:][:length]))
		if matchStart, _ := newMatcher(needle)(text); matchStart < 0 {
			t.Errorf("the matcher does not find %q in %q", needle, text)
		}
		if !newPrefilter(needle).mayMatch(&format.CachedRecord{Bytes: record}, run.Ref{Line: 1}) {
			t.Errorf("the prefilter rejects %q in %s", needle, record)
		}
	})
}
