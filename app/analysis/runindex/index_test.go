package runindex_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

var baseTime = time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)

func newIndex() *runindex.Index {
	return runindex.New(runindex.Config{NewLoaderConfig: builtin.LoaderConfig, Price: price.Embedded().Price})
}

// listFixtures returns the files that match pattern, with a modification time so that they can be cached.
func listFixtures(t *testing.T, pattern string) []source.File {
	t.Helper()
	files := fixture.Files(t, pattern)
	for i := range files {
		files[i].Modified = baseTime
	}
	return files
}

func newFile(path string, lines ...string) source.File {
	file := source.FromBytes(path, []byte(strings.Join(lines, "\n")+"\n"))
	file.Modified = baseTime
	file.InDirectory = true
	return file
}

func readContent(t *testing.T, file source.File) []byte {
	t.Helper()
	content, err := file.Open()
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(content)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// countOpens returns copies of files that increment openCount when they are opened.
func countOpens(files []source.File, openCount *atomic.Int64) []source.File {
	files = slices.Clone(files)
	for i, file := range files {
		files[i].Open = func() (source.Content, error) {
			openCount.Add(1)
			return file.Open()
		}
	}
	return files
}

func syncIndex(t *testing.T, index *runindex.Index, files []source.File, cache []byte) *runindex.Index {
	t.Helper()
	if err := index.Sync(t.Context(), files, runindex.Options{WorkerCount: 2, Cache: cache}); err != nil {
		t.Fatal(err)
	}
	return index
}

func mapByID(summaries []*history.Summary) map[string]history.Summary {
	summariesByID := map[string]history.Summary{}
	for _, summary := range summaries {
		normalized := *summary
		if normalized.Start == 0 {
			normalized.LastWrite = 0 // The index uses the file's modification time.
		}
		if len(normalized.Requests) == 0 {
			normalized.Requests = nil
		}
		summariesByID[summary.ID] = normalized
	}
	return summariesByID
}

// assertEqualsFullLoad compares index with one loader that holds all files.
func assertEqualsFullLoad(t *testing.T, index *runindex.Index, files []source.File) {
	t.Helper()
	logs := fixture.Load(t, files...)
	expected := history.Summarize(t.Context(), logs, logs.BuildRuns(t.Context()))
	for i, summary := range expected {
		expected[i] = summary.WithPrices(price.Embedded().Price)
	}
	if diff := cmp.Diff(mapByID(expected), mapByID(index.Summaries())); diff != "" {
		t.Fatalf("summaries differ (-full load +index):\n%s", diff)
	}
	if diff := cmp.Diff(logs.Problems(), index.Problems()); diff != "" {
		t.Fatalf("problems differ (-full load +index):\n%s", diff)
	}
}

func TestIndex_EqualsFullLoad(t *testing.T) {
	for _, pattern := range append(fixture.ListCases(t, "*/*/*"), "*") {
		t.Run(pattern, func(t *testing.T) {
			files := listFixtures(t, pattern)
			assertEqualsFullLoad(t, syncIndex(t, newIndex(), files, nil), files)
		})
	}
}

func TestIndex_EqualsFullLoadAfterEachChange(t *testing.T) {
	for _, pattern := range fixture.ListCases(t, "*/*/*") {
		t.Run(pattern, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			completeFiles := listFixtures(t, pattern)
			index := newIndex()
			var cache []byte
			for range 4 {
				var files []source.File
				for _, file := range completeFiles {
					switch lines := bytes.SplitAfter(readContent(t, file), []byte("\n")); random.IntN(4) {
					case 0:
					case 1:
						files = append(files, newFile(file.Path, string(bytes.Join(lines[:random.IntN(len(lines))], nil))))
					default:
						files = append(files, file)
					}
				}
				assertEqualsFullLoad(t, syncIndex(t, index, files, nil), files)
				restored := syncIndex(t, newIndex(), files, cache)
				assertEqualsFullLoad(t, restored, files)
				if updated := restored.EncodeCache(); updated != nil {
					cache = updated
				}
			}
		})
	}
}

func TestIndex_ListFilesRebuildsEachRun(t *testing.T) {
	index := syncIndex(t, newIndex(), listFixtures(t, "*"), nil)
	for _, summary := range index.Summaries() {
		runs := fixture.Load(t, index.ListFiles(summary.ID)...).BuildRuns(t.Context())
		position := slices.IndexFunc(runs, func(r *run.Run) bool { return r.ID == summary.ID })
		if position < 0 {
			t.Fatalf("the files of %s do not hold it", summary.ID)
		}
		totals := runs[position].FinalTotals()
		if totals.CallCount != summary.CallCount || totals.AgentCount != summary.AgentCount {
			t.Errorf("totals of %s = %+v, expected those of %+v", summary.ID, totals, summary)
		}
	}
}

func TestIndex_WarmCacheOpensNoFile(t *testing.T) {
	files := slices.Concat(listFixtures(t, "claude-code/*/*/projects"), listFixtures(t, "codex/*/*/sessions"))
	cache := syncIndex(t, newIndex(), files, nil).EncodeCache()
	var openCount atomic.Int64
	index := syncIndex(t, newIndex(), countOpens(files, &openCount), cache)
	if openCount.Load() != 0 {
		t.Errorf("open count = %d, expected 0", openCount.Load())
	}
	if index.EncodeCache() != nil {
		t.Error("EncodeCache returned data although the cache is current")
	}
	assertEqualsFullLoad(t, index, files)
}

func TestIndex_IgnoresDamagedCache(t *testing.T) {
	files := listFixtures(t, "claude-code/*/resume-fork-compact")
	cache := syncIndex(t, newIndex(), files, nil).EncodeCache()
	for offset := 0; offset < len(cache); offset += len(cache) / 7 {
		modified := slices.Clone(cache)
		modified[offset] ^= 1
		assertEqualsFullLoad(t, syncIndex(t, newIndex(), files, modified), files)
		assertEqualsFullLoad(t, syncIndex(t, newIndex(), files, cache[:offset]), files)
	}
}

func TestIndex_SetPricesOpensNoFile(t *testing.T) {
	var openCount atomic.Int64
	files := listFixtures(t, "codex/*/fork-resume/sessions")
	index := syncIndex(t, newIndex(), countOpens(files, &openCount), nil)
	openCount.Store(0)
	// The price of a request is not linear in its tokens, so sums of tokens could not reproduce it.
	pricer := func(request run.Request) (float64, bool) { return float64(request.Tokens.Context() % 7), true }
	index.SetPrices(pricer)
	for _, r := range fixture.Load(t, files...).ListedRuns() {
		var expectedUSD float64
		for _, agent := range r.Agents {
			for _, request := range agent.Requests {
				expectedUSD += run.PriceRequest(request, pricer).USD
			}
		}
		if usd := index.Summary(r.ID).Usage.USD; usd != expectedUSD {
			t.Errorf("cost of %s = %v, expected %v", r.ID, usd, expectedUSD)
		}
	}
	if openCount.Load() != 0 {
		t.Errorf("open count = %d, expected 0", openCount.Load())
	}
}

func formatPrompt(sessionID, uuid string, second int, text string) string {
	return fmt.Sprintf(
		`{"type":"user","sessionId":%q,"uuid":%q,"parentUuid":null,"timestamp":%q,"message":{"role":"user","content":%q}}`,
		sessionID, uuid, formatTime(second), text)
}

func formatAnswer(sessionID, uuid string, second int) string {
	return fmt.Sprintf(`{"type":"assistant","sessionId":%q,"uuid":%q,"parentUuid":null,"timestamp":%q,"message":`+
		`{"id":"msg_%s","role":"assistant","model":"claude-sonnet-4-5","stop_reason":"end_turn",`+
		`"content":[{"type":"text","text":"Done."}],"usage":{"input_tokens":10,"output_tokens":5}}}`,
		sessionID, uuid, formatTime(second), uuid)
}

func formatHook(sessionID, name string, second int) string {
	return fmt.Sprintf(`{"session_id":%q,"hook_event_name":%q,"timestamp":%q,"prompt":"Start","tool_name":"Bash"}`,
		sessionID, name, formatTime(second))
}

func formatTime(second int) string {
	return baseTime.Add(time.Duration(second) * time.Second).Format(time.RFC3339)
}

func TestIndex_CountsCopyFromMiddleOfSessionOnce(t *testing.T) {
	original := newFile("a/original.jsonl",
		formatPrompt("original", "u1", 0, "First"), formatAnswer("original", "u2", 1),
		formatPrompt("original", "u3", 2, "Second"), formatAnswer("original", "u4", 3))
	fork := newFile("b/fork.jsonl",
		formatPrompt("fork", "u3", 2, "Second"), formatAnswer("fork", "u4", 3),
		formatPrompt("fork", "u5", 4, "Third"), formatAnswer("fork", "u6", 5))
	for _, files := range [][]source.File{{original, fork}, {fork, original}} {
		index := syncIndex(t, syncIndex(t, newIndex(), files[:1], nil), files, nil)
		if count := index.Summary("fork").Usage.RequestCount; count != 1 {
			t.Errorf("request count of the fork = %d, expected 1", count)
		}
		syncIndex(t, index, []source.File{fork}, nil)
		if count := index.Summary("fork").Usage.RequestCount; count != 2 || index.Summary("original") != nil {
			t.Errorf("without the original, request count = %d, expected 2 and one run", count)
		}
	}
}

func TestIndex_JournalChangeReadsOnlyAffectedSession(t *testing.T) {
	var openCount atomic.Int64
	unaffected := countOpens([]source.File{newFile("one.jsonl", formatPrompt("one", "u1", 0, "Start"))}, &openCount)[0]
	affected := newFile("two.jsonl", formatPrompt("two", "u2", 0, "Start"))
	hooks := []string{formatHook("one", "UserPromptSubmit", 0), formatHook("two", "UserPromptSubmit", 0)}
	index := syncIndex(t, newIndex(), []source.File{unaffected, affected, newFile("hooks.jsonl", hooks...)}, nil)
	openCount.Store(0)
	_, revision := index.ListChanges(0)

	hooks = append(hooks, formatHook("two", "PermissionRequest", 1))
	syncIndex(t, index, []source.File{unaffected, affected, newFile("hooks.jsonl", hooks...)}, nil)
	changes, _ := index.ListChanges(revision)
	if len(changes) != 1 || changes[0].ID != "two" || changes[0].Status != run.Waiting {
		t.Errorf("changes = %+v, expected only the waiting run two", changes)
	}
	if openCount.Load() != 0 {
		t.Errorf("open count of the unaffected transcript = %d, expected 0", openCount.Load())
	}
}

func TestIndex_JoinsSessionAcrossJournals(t *testing.T) {
	for _, pattern := range fixture.ListCases(t, "*/*/*/hooks.jsonl") {
		lines := strings.Split(strings.TrimSpace(string(fixture.Read(t, pattern))), "\n")
		for _, splitIndex := range []int{1, len(lines) / 2, len(lines) - 1} {
			files := []source.File{newFile("1.jsonl", lines[:splitIndex]...), newFile("2.jsonl", lines[splitIndex:]...)}
			t.Run(fmt.Sprint(pattern, splitIndex), func(t *testing.T) {
				assertEqualsFullLoad(t, syncIndex(t, newIndex(), files, nil), files)
			})
		}
	}
}

func TestIndex_NumbersEventLogsWithoutSessionID(t *testing.T) {
	const event = `{"event_type":"subagent_spawn","agent_id":"tester","timestamp":%q}`
	files := []source.File{
		newFile("1.jsonl", fmt.Sprintf(event, formatTime(0))),
		newFile("2.jsonl", fmt.Sprintf(event, formatTime(1))),
	}
	index := syncIndex(t, newIndex(), files, nil)
	if runCount := len(index.Summaries()); runCount != 2 {
		t.Errorf("run count = %d, expected 2", runCount)
	}
	assertEqualsFullLoad(t, index, files)
	assertEqualsFullLoad(t, syncIndex(t, index, files[1:], nil), files[1:])
}

func TestIndex_ReportsDeletedRunOnce(t *testing.T) {
	index := syncIndex(t, newIndex(), []source.File{newFile("one.jsonl", formatPrompt("one", "u1", 0, "Start"))}, nil)
	_, revision := index.ListChanges(0)
	changes, _ := syncIndex(t, index, nil, nil).ListChanges(revision)
	if diff := cmp.Diff([]*history.Summary{{ID: "one", IsDeleted: true}}, changes); diff != "" {
		t.Errorf("changes differ (-expected +actual):\n%s", diff)
	}
	if summaries := index.Summaries(); len(summaries) != 0 {
		t.Errorf("summaries = %+v, expected none", summaries)
	}
}

func TestIndex_DoesNotCacheReadErrors(t *testing.T) {
	readable := newFile("one.jsonl", formatPrompt("one", "u1", 0, "Start"))
	unreadable := readable
	unreadable.Open = func() (source.Content, error) { return nil, errors.New("too many open files") }
	other := newFile("two.jsonl", formatPrompt("two", "u2", 0, "Start"))
	index := syncIndex(t, newIndex(), []source.File{unreadable, other}, nil)
	if problems := index.Problems(); len(problems) != 1 || problems[0].File != "one.jsonl" {
		t.Errorf("problems = %v, expected one for one.jsonl", problems)
	}
	files := []source.File{readable, other}
	assertEqualsFullLoad(t, syncIndex(t, newIndex(), files, index.EncodeCache()), files)
}
