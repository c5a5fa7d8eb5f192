package runindex_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func searchIndex(t *testing.T, index *runindex.Index, query search.Query) runindex.SearchReport {
	t.Helper()
	var total runindex.SearchReport
	runs := history.SelectAll().Select(index.Summaries())
	addReport := func(report runindex.SearchReport) error {
		total.Runs = append(total.Runs, report.Runs...)
		total.Problems = append(total.Problems, report.Problems...)
		return nil
	}
	if err := index.Search(t.Context(), query, runs, runindex.SearchOptions{WorkerCount: 2}, addReport); err != nil {
		t.Fatal(err)
	}
	return total
}

func TestSearch_AgreesWithSearchInEachRun(t *testing.T) {
	files := listFixtures(t, "*")
	index := syncIndex(t, newIndex(), files, nil)
	logs := fixture.Load(t, files...)
	runs := logs.ListedRuns()
	var events []run.Event
	for _, r := range runs {
		for _, agent := range r.Agents {
			events = append(events, agent.Events...)
		}
	}
	rapid.Check(t, func(rt *rapid.T) {
		event := events[rapid.IntRange(0, len(events)-1).Draw(rt, "eventIndex")]
		body, _ := logs.ReadBody(&event) // An event without a record has no body.
		texts := []string{event.Title, event.Result, event.Tool, body.Text, body.Command, body.Input, body.Output}
		texts = append(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "absent")
		text := []rune(rapid.SampledFrom(texts).Draw(rt, "text"))
		start := rapid.IntRange(0, len(text)-1).Draw(rt, "start")
		end := min(start+rapid.IntRange(6, 24).Draw(rt, "length"), len(text))
		query := search.Query{Text: strings.ToUpper(string(text[start:end]))}
		switch operator := rapid.IntRange(0, 9).Draw(rt, "operator"); {
		case len(event.Files) > 0 && operator < 5:
			query = search.Query{File: event.Files[0]}
		case operator == 5:
			query.Tool = strings.ToLower(event.Tool)
		case operator == 6:
			query.ErrorsOnly = true
		}

		expected := map[string]runindex.RunHits{}
		for _, r := range runs {
			hits, err := runindex.SearchRun(t.Context(), logs, r, query, 0)
			if err != nil {
				rt.Fatal(err)
			}
			if hits.HitCount > 0 {
				expected[r.ID] = hits
			}
		}
		actual := map[string]runindex.RunHits{}
		for _, hits := range searchIndex(t, index, query).Runs {
			actual[hits.RunID] = hits
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			rt.Fatalf("hits of %+v differ (-each run +index):\n%s", query, diff)
		}
	})
}

func TestSearch_FindsEscapedText(t *testing.T) {
	padding := strings.Repeat("x", 128<<10-200)
	for name, test := range map[string]struct{ encodedText, query string }{
		"unicode escape":     {`Caf\u00C9 cr\u00e8me`, "café"},
		"escaped ASCII":      {`\u006eeedle`, "NEEDLE"},
		"surrogate pair":     {`ship\ud83d\ude80it`, "ship🚀it"},
		"short escapes":      {`a \"quoted\" src\/cart.js`, `"quoted" src/cart`},
		"non-ASCII case":     {`ПРИВЕТ`, "привет"},
		"end of first block": {padding + strings.Repeat("-", 40) + strings.Repeat("ab", 60), strings.Repeat("ab", 60)},
	} {
		t.Run(name, func(t *testing.T) {
			line := strings.Replace(formatPrompt("one", "u1", 0, "TEXT"), "TEXT", test.encodedText, 1)
			index := syncIndex(t, newIndex(), []source.File{newFile("one.jsonl", line)}, nil)
			if runs := searchIndex(t, index, search.Query{Text: test.query}).Runs; len(runs) != 1 {
				t.Errorf("runs with hits = %+v, expected 1", runs)
			}
		})
	}
}

func TestSearch_ReportsNewestRunFirstAndLoadsOnlyCandidates(t *testing.T) {
	var files []source.File
	for i, text := range []string{"needle", "hay", "Needle", "hay", "NEEDLE"} {
		id := fmt.Sprint("run", i)
		files = append(files, newFile(id+".jsonl", formatPrompt(id, id, i, text)))
	}
	var openCount atomic.Int64
	index := syncIndex(t, newIndex(), countOpens(files, &openCount), nil)
	openCount.Store(0)
	var runIDs []string
	for _, hits := range searchIndex(t, index, search.Query{Text: "needle"}).Runs {
		runIDs = append(runIDs, hits.RunID)
	}
	if expected := []string{"run4", "run2", "run0"}; !slices.Equal(runIDs, expected) {
		t.Errorf("run IDs = %v, expected %v", runIDs, expected)
	}
	if openCount.Load() != 5+3 {
		t.Errorf("open count = %d, expected one scan of 5 files and one load of 3", openCount.Load())
	}
}

func TestSearch_ListsUnreadableFileAndContinues(t *testing.T) {
	var isUnreadable atomic.Bool
	readable := newFile("one.jsonl", formatPrompt("one", "u1", 0, "needle"))
	failing := readable
	failing.Open = func() (source.Content, error) {
		if isUnreadable.Load() {
			return nil, errors.New("permission denied")
		}
		return readable.Open()
	}
	other := newFile("two.jsonl", formatPrompt("two", "u2", 0, "needle"))
	index := syncIndex(t, newIndex(), []source.File{failing, other}, nil)
	isUnreadable.Store(true)
	report := searchIndex(t, index, search.Query{Text: "needle"})
	if len(report.Runs) != 1 || fmt.Sprint(report.Problems) != "[one.jsonl: permission denied]" {
		t.Errorf("report = %+v, expected the hit in two and the problem of one.jsonl", report)
	}
}
