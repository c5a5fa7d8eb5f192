package awvfile_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/awvfile"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func useFieldName(field string) string { return field }

func loadFile(t *testing.T, file string) *loader.Loader {
	t.Helper()
	return fixture.Load(t, source.FromBytes("run.awv", []byte(file)))
}

func writeAndRead(t *testing.T, r *run.Run, body run.Body) *loader.Loader {
	t.Helper()
	var file bytes.Buffer
	err := awvfile.Write(&file, r, func(visit func(run.EventID, run.Body) error) error {
		for _, id := range r.EventsByTime() {
			if err := visit(id, body); err != nil {
				return err
			}
		}
		return nil
	}, func() error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return loadFile(t, file.String())
}

// This test fails if the model gains a field or an enum value that the file does not store.
func TestWrite_RoundTripsEveryField(t *testing.T) {
	var thread run.Thread
	var body run.Body
	exporttest.FillFields(&thread, useFieldName)
	exporttest.FillFields(&body, func(field string) string { return "+" + field + "\t\x1b\"é</script>" })
	template := thread.Events[0]
	thread.Events = nil
	for enumValue := range uint8(32) {
		for _, event := range []run.Event{
			{Kind: run.Kind(enumValue)},
			{Kind: run.KindCall, Action: run.Action(enumValue)},
			{Kind: run.KindCall, Outcome: run.Outcome(enumValue)},
		} {
			if isDefined(event) {
				template.Kind = event.Kind
				template.Action = event.Action
				template.Outcome = event.Outcome
				thread.Events = append(thread.Events, template)
			}
		}
	}
	loaded := writeAndRead(t, run.Reduce(t.Context(), []*run.Thread{&thread}, builtin.NewLoader().Price)[0], body)
	actual := loaded.BuildRuns(t.Context())[0].Threads()[0]

	thread.Format = awvfile.Name
	for i := range min(len(thread.Events), len(actual.Events)) {
		thread.Events[i].ArgumentsHash = 1
		thread.Events[i].InputSize, thread.Events[i].OutputSize = template.ContentSizes()
		thread.Events[i].InputRef = actual.Events[i].InputRef
		thread.Events[i].OutputRef = run.Ref{Size: template.OutputRef.Size}
	}
	if diff := cmp.Diff(&thread, actual); diff != "" {
		t.Errorf("thread (-written +read):\n%s", diff)
	}
	actualBody, err := loaded.ReadBody(&actual.Events[0])
	if diff := cmp.Diff(body, actualBody); err != nil || diff != "" {
		t.Errorf("body (%v; -written +read):\n%s", err, diff)
	}
}

// isDefined reports whether the enum values of event exist. String panics for those that do not.
func isDefined(event run.Event) (ok bool) {
	defer func() { ok = recover() == nil }()
	_ = event.Kind.String() + event.Action.String() + event.Outcome.String()
	return ok
}

func TestWrite_PreservesTimeRangeOfUntimedRunWithTimedAgent(t *testing.T) {
	r := run.Reduce(t.Context(), []*run.Thread{
		{ID: "root", Format: "stream", Untimed: true, Events: []run.Event{{Time: 3}}},
		{ID: "child", ParentID: "root", Format: "transcript", Events: []run.Event{{Time: 1_800_000_000_000}}},
	}, builtin.NewLoader().Price)[0]
	if actual := writeAndRead(t, r, run.Body{}).ListedRuns()[0]; actual.Start != r.Start || actual.End != r.End {
		t.Errorf("the run spans %d to %d, expected %d to %d", actual.Start, actual.End, r.Start, r.End)
	}
}

func formatProblems(loaded *loader.Loader) string {
	var messages []string
	for _, problem := range loaded.Problems() {
		messages = append(messages, problem.String())
	}
	return strings.Join(messages, "\n")
}

func TestRead_ReportsInvalidFiles(t *testing.T) {
	compressed := string(exporttest.NewFile(t, useFieldName))
	text := exporttest.ExtractText(t, []byte(compressed))
	lines := strings.SplitAfter(text, "\n")
	for name, test := range map[string]struct {
		file, expectedProblems string
		expectedRunCount       int
	}{
		"complete":     {file: compressed, expectedRunCount: 1},
		"concatenated": {file: compressed + compressed, expectedRunCount: 1},
		"BOM and CRLF": {file: "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), expectedRunCount: 1},
		"newer version": {
			file: strings.Replace(text, `"version":1`, `"version":2`, 1),
			expectedProblems: "run.awv:1: this .awv file has format version 2, " +
				"and this awv reads up to version 1: open it with a newer awv",
		},
		"truncated at a line": {
			file:             strings.Join(lines[:8], ""),
			expectedProblems: "run.awv: the file is truncated: it has 3 of the run's 20 events",
			expectedRunCount: 1,
		},
		"missing line": {
			file:             strings.Join(lines[:8], "") + strings.Join(lines[9:], ""),
			expectedProblems: "run.awv:25: the file is damaged: it has 19 of the run's 20 events",
			expectedRunCount: 1,
		},
	} {
		loaded := loadFile(t, test.file)
		runCount := len(loaded.ListedRuns())
		if actual := formatProblems(loaded); actual != test.expectedProblems || runCount != test.expectedRunCount {
			t.Errorf("%s: %d runs with problems %q, expected %d with %q",
				name, runCount, actual, test.expectedRunCount, test.expectedProblems)
		}
	}
	for size := 2; size < len(compressed); size += 7 {
		if actual := formatProblems(loadFile(t, compressed[:size])); !strings.Contains(actual, "truncated") {
			t.Fatalf("the first %d of %d bytes have problems %q, expected truncation", size, len(compressed), actual)
		}
	}
}

func TestRead_SkipsOnlyInvalidNotes(t *testing.T) {
	for _, test := range []struct {
		notes      string
		noteCount  int
		hasProblem bool
	}{
		{`[{"id":"a","text":5},{"id":"b","text":"valid"}]`, 1, true},
		{`"text"`, 0, true},
		{`[{"text":"without an id"},{"text":"also without an id"}]`, 2, false},
	} {
		loaded := loadFile(t, `{"type":"awv","version":1}
{"type":"agent","id":"s1","notes":`+test.notes+`}
{"type":"event","agent":0,"kind":"prompt","time":1800000001000}
{"type":"end"}
`)
		runs := loaded.ListedRuns()
		if len(runs) != 1 || len(runs[0].Agents[0].Events) != 1 {
			t.Fatalf("%s: the run is incomplete: %s", test.notes, formatProblems(loaded))
		}
		noteCount := len(run.MergeNotes(runs[0].Agents[0].Notes, nil))
		hasProblem := strings.Contains(formatProblems(loaded), "a note cannot be read")
		if noteCount != test.noteCount || hasProblem != test.hasProblem {
			t.Errorf("%s: %d notes and problems %q", test.notes, noteCount, formatProblems(loaded))
		}
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, []source.File{source.FromBytes("run.awv", exporttest.NewFile(f, useFieldName))})
}
