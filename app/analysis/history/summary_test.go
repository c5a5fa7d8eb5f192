package history_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/codec"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// fillFields gives every field of value a distinct value that is not zero.
func fillFields(t *testing.T, value reflect.Value, counter *int) {
	*counter++
	switch value.Kind() {
	case reflect.Struct:
		for _, field := range value.Fields() {
			fillFields(t, field, counter)
		}
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		for i := range value.Len() {
			fillFields(t, value.Index(i), counter)
		}
	case reflect.String:
		value.SetString(textfmt.Number(*counter))
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Int, reflect.Int32, reflect.Int64, reflect.Uint8, reflect.Float64:
		value.Set(reflect.ValueOf(*counter).Convert(value.Type()))
	default:
		t.Fatalf("type %s is not supported", value.Type())
	}
}

func TestCodeSummary_CoversEveryField(t *testing.T) {
	expected := new(history.Summary)
	fillFields(t, reflect.ValueOf(expected).Elem(), new(int))
	data := codec.Encode(func(c *codec.Codec) { history.CodeSummary(c, &expected) })
	var actual *history.Summary
	if err := codec.Decode(data, func(c *codec.Codec) { history.CodeSummary(c, &actual) }); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("summary differs (-expected +actual):\n%s", diff)
	}
}

func TestWithPrices_PassesEveryFieldOfEachRequest(t *testing.T) {
	root := runtest.NewRoot().WithRequest(1, "small", run.Tokens{Input: 1})
	var filled run.Request
	fillFields(t, reflect.ValueOf(&filled).Elem(), new(int))
	filled.Tokens.CacheWrite += filled.Tokens.CacheWrite1h
	root.Requests = append(root.Requests, filled, filled, run.Request{})
	var actual []run.Request
	summarizeAgents(t, root).WithPrices(func(request run.Request) (float64, bool) {
		actual = append(actual, request)
		return 0, false
	})
	if diff := cmp.Diff(root.Requests, actual); diff != "" {
		t.Errorf("requests differ (-expected +actual):\n%s", diff)
	}
}

func summarizeAgents(t *testing.T, agents ...*runtest.Agent) *history.Summary {
	t.Helper()
	return history.SummarizeTotals([]*run.Run{runtest.BuildRun(t, agents...)})[0]
}

func TestSummarize_DescribesWaitOfSubagent(t *testing.T) {
	root := runtest.NewRoot().Call(1, 0, run.ActionSpawn, "deploy").ClearLastResult()
	child := runtest.NewChild("deploy", "main", 1).Call(2, 0, run.ActionCommand, "kubectl apply").ClearLastResult()
	s := summarizeAgents(t, root, child.WithStatus(3, run.Waiting, "Permission for Bash"))
	actual := []any{s.Status, s.StatusReason, s.StatusTime, s.CurrentCall, s.AgentCount}
	expected := []any{run.Waiting, "Permission for Bash", runtest.TimeAt(3), "command kubectl apply", 2}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("fields differ (-expected +actual):\n%s", diff)
	}
}

func summarizeLog(t *testing.T, log string) *history.Summary {
	t.Helper()
	logs := fixture.Load(t, source.FromBytes("log.jsonl", []byte(log)))
	return history.Summarize(t.Context(), logs, logs.ListedRuns())[0]
}

func formatCall(id, tool, input, result string) string {
	return `{"type":"assistant","sessionId":"s","message":{"content":[{"type":"tool_use","id":"` + id + `","name":"` +
		tool + `","input":` + input + `}]}}` + "\n" +
		`{"type":"user","sessionId":"s","message":{"content":[{"type":"tool_result","tool_use_id":"` + id + `",` +
		result + `}]}}` + "\n"
}

func TestSummarize_DescribesCurrentPlanStep(t *testing.T) {
	const todos = `{"todos":[{"content":"Read","status":"completed"},{"content":"Write","status":"in_progress"},` +
		`{"content":"Test","status":"pending"}]}`
	progress := summarizeLog(t, formatCall("a", "TodoWrite", todos, `"content":"ok"`)).Progress
	if progress != "Step 2 of 3: Write" {
		t.Errorf("progress = %q, expected the second step", progress)
	}
}

func TestFindRecurringFailures_CountsCallsAndRuns(t *testing.T) {
	const missingProgram = `"is_error":true,"content":"Exit code 127\nbash: pnpm: command not found"`
	install := formatCall("a", "Bash", `{"command":"pnpm install"}`, missingProgram)
	build := formatCall("b", "Bash", `{"command":"pnpm exec vite"}`, missingProgram)
	push := formatCall("c", "Bash", `{"command":"git push"}`, `"is_error":true,"content":"Exit code 1\nerror: rejected"`)
	probe := formatCall("d", "Bash", `{"command":"grep x y"}`, `"is_error":true,"content":"Exit code 1"`)
	failures := history.FindRecurringFailures([]*history.Summary{
		summarizeLog(t, install+build+probe), summarizeLog(t, install+push+probe),
	})
	if len(failures) != 1 || failures[0].Describe() != "3 calls in 2 runs" {
		t.Errorf("failures = %+v, expected only the missing program, with 3 calls in 2 runs", failures)
	}
}

func TestSummary_WaitStaysLive(t *testing.T) {
	lastWrite := runtest.TimeAt(0)
	for _, test := range []struct {
		summary  history.Summary
		age      time.Duration
		expected bool
	}{
		{history.Summary{Status: run.Running}, 4 * time.Minute, true},
		{history.Summary{Status: run.Running}, 5 * time.Minute, false},
		{history.Summary{Status: run.Waiting}, 48 * time.Hour, true},
		{history.Summary{Status: run.Waiting}, 30 * 24 * time.Hour, false},
		{history.Summary{Status: run.Waiting, HasExited: true}, 0, false},
		{history.Summary{Status: run.Complete}, 0, false},
	} {
		test.summary.LastWrite = lastWrite
		now := lastWrite.Add(test.age)
		if isLive := test.summary.IsLiveAt(now); isLive != test.expected {
			t.Errorf("%s after %s: live = %t, expected %t", test.summary.Status, test.age, isLive, test.expected)
		}
		if matches := test.summary.MatchesText(textfmt.ParseQuery("live"), now); matches != test.expected {
			t.Errorf(`%s after %s: matches "live" = %t, expected %t`, test.summary.Status, test.age, matches, test.expected)
		}
	}
}

func listIDs(summaries []*history.Summary) []string {
	var ids []string
	for _, s := range summaries {
		ids = append(ids, s.ID)
	}
	return ids
}

func TestRankByAttention_OrdersByUrgency(t *testing.T) {
	now := runtest.TimeAt(0)
	summaries := []*history.Summary{
		{ID: "working", Status: run.Running, LastWrite: now},
		{ID: "finished", Status: run.Complete, LastWrite: now},
		{ID: "seen", Status: run.Complete, LastWrite: now},
		{ID: "exited", Status: run.Complete, LastWrite: now, HasExited: true},
		{ID: "yesterday", Status: run.Failed, LastWrite: now.Add(-24 * time.Hour)},
		{ID: "failed", Status: run.Failed, LastWrite: now},
		{ID: "waiting", Status: run.Waiting, LastWrite: now.Add(-time.Hour)},
	}
	seenTimes := map[string]run.Time{"seen": now, "waiting": now}
	var actual []string
	for _, ranked := range history.RankByAttention(summaries, now, func(id string) run.Time { return seenTimes[id] }) {
		actual = append(actual, ranked.ID)
	}
	if expected := []string{"waiting", "failed", "finished", "working"}; !slices.Equal(actual, expected) {
		t.Errorf("order = %q, expected %q", actual, expected)
	}
}

func TestSort_PutsUnknownValuesLast(t *testing.T) {
	summaries := []*history.Summary{
		{ID: "unpriced", Usage: run.Usage{RequestCount: 1, UnpricedCount: 1}},
		{ID: "cheap", Usage: run.Usage{RequestCount: 1, USD: 1}},
		{ID: "costly", Usage: run.Usage{RequestCount: 1, USD: 2}},
	}
	for isAscending, expected := range map[bool][]string{
		false: {"costly", "cheap", "unpriced"},
		true:  {"cheap", "costly", "unpriced"},
	} {
		history.Sort(summaries, history.SortByCost, isAscending)
		if actual := listIDs(summaries); !slices.Equal(actual, expected) {
			t.Errorf("ascending %t: order = %q, expected %q", isAscending, actual, expected)
		}
	}
}

func TestLabelProjects_KeepsTheDistinguishingPart(t *testing.T) {
	expected := map[string]string{
		"/home/ana/shop/api": "shop/api", "/home/ana/billing/api": "billing/api", "/api": "/api",
		"/home/ana/web": "web", `C:\work\infra`: "infra", "": "",
	}
	var summaries []*history.Summary
	for directory := range expected {
		summaries = append(summaries, &history.Summary{Cwd: directory}, &history.Summary{Cwd: directory})
	}
	if diff := cmp.Diff(expected, history.LabelProjects(summaries)); diff != "" {
		t.Errorf("labels differ (-expected +actual):\n%s", diff)
	}
}

func TestFindRun_AcceptsUniquePrefixesAndAbbreviations(t *testing.T) {
	summaries := []*history.Summary{
		{ID: "01a2d686-5853-7ed3-b25f-b900a02856df", LastWrite: 1},
		{ID: "01a2d686-c0c5-7112-a6f4-7adb5ecd291c", LastWrite: 3},
		{ID: "01a2", LastWrite: 2},
		{ID: "warm-up", LastWrite: 4, IsInternal: true},
	}
	expectedIDs := map[string]string{"": summaries[1].ID, "01a2": "01a2", "01a2d": "", "warm": ""}
	for id, abbreviation := range history.AbbreviateIDs(summaries[:3]) {
		expectedIDs[abbreviation] = id
	}
	if expectedIDs["01a2d686-5"] == "" {
		t.Errorf("abbreviations = %q, expected 01a2d686-5 among them", expectedIDs)
	}
	for prefix, expectedID := range expectedIDs {
		found, err := history.FindRun(summaries, prefix)
		if expectedID == "" && err == nil || expectedID != "" && (err != nil || found.ID != expectedID) {
			t.Errorf("FindRun(%q) = %+v, %v, expected %q", prefix, found, err, expectedID)
		}
	}
}
