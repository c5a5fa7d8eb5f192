package hooklog_test

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

//go:embed testdata/rules/*.jsonl
var ruleLogs embed.FS

func readRuleFiles(t testing.TB, pattern string) []source.File {
	t.Helper()
	names, _ := fs.Glob(ruleLogs, "testdata/rules/"+pattern+".jsonl")
	var files []source.File
	for _, name := range names {
		files = append(files, source.FromBytes(path.Base(name), readRuleLog(t, path.Base(name))))
	}
	return files
}

func readRuleLog(t testing.TB, name string) []byte {
	t.Helper()
	content, err := ruleLogs.ReadFile("testdata/rules/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestRuleLogs_MatchGolden(t *testing.T) {
	for _, file := range readRuleFiles(t, "*") {
		name := strings.TrimSuffix(file.Path, ".jsonl")
		t.Run(name, func(t *testing.T) { formattest.Check(t, "rules/"+name, []source.File{file}) })
	}
}

func TestLoad_ArrayAndDuplicateLogsGiveSameRun(t *testing.T) {
	log := readRuleLog(t, "calls.jsonl")
	lines := slices.Collect(bytes.Lines(log))
	expected := formattest.Outline(t, fixture.Load(t, source.FromBytes("log", log)))
	for name, contents := range map[string][][]byte{
		"JSON array":         {fmt.Appendf(nil, "[%s]", bytes.ReplaceAll(bytes.TrimSpace(log), []byte("\n"), []byte(",")))},
		"duplicated":         {log, log},
		"with an older copy": {bytes.Join(lines[:3], nil), log},
	} {
		var files []source.File
		for i, content := range contents {
			files = append(files, source.FromBytes(fmt.Sprint("log", i), content))
		}
		if diff := cmp.Diff(expected, formattest.Outline(t, fixture.Load(t, files...))); diff != "" {
			t.Errorf("%s (-expected +actual):\n%s", name, diff)
		}
	}
}

func TestLink_CreatesOneRunPerFileWithoutSession(t *testing.T) {
	files := slices.Concat(readRuleFiles(t, "calls"), readRuleFiles(t, "statuses"))
	if runs := fixture.Load(t, files...).ListedRuns(); len(runs) != 2 {
		t.Errorf("got %d runs, expected 2", len(runs))
	}
}

// A consumer that reads only the eight event types must find the same agents in a journal's events.
func TestHookLine_EventsGiveSameAgentsAsPayloads(t *testing.T) {
	lines := encodeJournalLines(t, fixture.Read(t, "claude-code/2.1.358/fork-agent/hooks.jsonl"))
	var events []byte
	for _, line := range lines {
		event := jsonl.Parse(line).Get("event").Raw()
		if _, err := hooklog.EncodeEvent(event, hooklog.Stamp{}, hooklog.SourceEvent); err != nil {
			t.Fatalf("%v in %s", err, event)
		}
		events = append(events, event...)
		events = append(events, '\n')
	}
	expected := describeAgents(fixture.Load(t, source.FromBytes("journal", bytes.Join(lines, nil))).ListedRuns()...)
	actual := describeAgents(fixture.Load(t, source.FromBytes("events", events)).ListedRuns()...)
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("(-payloads +events):\n%s", diff)
	}
}

func TestLink_ProcessesOnlyNewEntries(t *testing.T) {
	logs := builtin.NewLoader()
	log := logs.AddGrowingSource("log")
	callCount := 0
	appendCall := func() {
		callCount++
		_, _ = fmt.Fprintf(log, `{"event_type":"tool_call","data":{"tool":"t%d"}}`+"\n", callCount)
	}
	for range 5000 {
		appendCall()
	}
	logs.ListedRuns()
	allocationCount := testing.AllocsPerRun(10, func() {
		appendCall()
		logs.ListedRuns()
	})
	if allocationCount > 200 {
		t.Errorf("got %.0f allocations per appended event, expected at most 200", allocationCount)
	}
}

// Every body that is accepted must be encoded as one line and read back as one event.
func FuzzEncodedLines(f *testing.F) {
	for _, name := range []string{"calls.jsonl", "sessions.jsonl", "waits.jsonl"} {
		for line := range bytes.Lines(readRuleLog(f, name)) {
			f.Add("", line)
		}
	}
	f.Fuzz(func(t *testing.T, name string, body []byte) {
		hookLine, _ := hooklog.EncodeHook(name, body, hooklog.Stamp{Time: testStartTime}, false)
		eventLine, _ := hooklog.EncodeEvent(body, hooklog.Stamp{Time: testStartTime}, hooklog.SourceEvent)
		for _, line := range [][]byte{hookLine, eventLine} {
			if len(line) == 0 {
				continue
			}
			eventCount := 0
			_, _ = new(hooklog.Summarizer).NewSplitter(func(hooklog.Summary) { eventCount++ }).Write(line)
			if eventCount != 1 || bytes.IndexByte(line, '\n') != len(line)-1 {
				t.Errorf("got %d events in %q, expected one event on one line", eventCount, line)
			}
		}
	})
}
