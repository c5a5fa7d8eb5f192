package rawlog_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export/rawlog"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func TestSave_ReopensAsSameRunWithoutOtherRuns(t *testing.T) {
	for _, pattern := range []string{
		"claude-code/2.1.358/workflow-finished/projects",
		"codex/0.177.4/team-v2/sessions",
		"codex/0.177.4/simple/sessions",
	} {
		expectedRun, expectedLoader := fixture.LoadRun(t, pattern)
		unrelatedFiles := fixture.Files(t, "visualizer/1/offline-two-sessions")
		loaded := fixture.Load(t, append(fixture.Files(t, pattern), unrelatedFiles...)...)
		for _, r := range loaded.ListedRuns() {
			if r.ID == expectedRun.ID {
				loaded = fixture.Load(t, saveLogs(t, loaded, r))
			}
		}
		if actual := formattest.Outline(t, loaded); actual != formattest.Outline(t, expectedLoader) {
			t.Errorf("the saved logs of %s have a different outline:\n%.2000s", pattern, actual)
		}
	}
}

func saveLogs(t *testing.T, loaded *loader.Loader, r *run.Run) source.File {
	t.Helper()
	var saved bytes.Buffer
	fileName, err := rawlog.Collect(loaded, r).Save(&saved)
	if err != nil {
		t.Fatal(err)
	}
	if isZip := bytes.HasPrefix(saved.Bytes(), []byte("PK")); isZip != strings.HasSuffix(fileName, ".zip") {
		t.Fatalf("file name %s does not match the content", fileName)
	}
	return source.FromBytes(fileName, saved.Bytes())
}

func TestSave_OmitsOtherRunsOfHookLogs(t *testing.T) {
	loaded := fixture.Load(t, slices.Concat(
		fixture.Files(t, "visualizer/1/offline-two-sessions/*.jsonl"),
		fixture.Files(t, "visualizer/1/live-nested-failure/*.jsonl"),
		fixture.Files(t, "claude-code/2.1.358/interactive/hooks.jsonl"),
	)...)
	if runCount := len(loaded.ListedRuns()); runCount != 5 {
		t.Fatalf("run count = %d, expected 5", runCount)
	}
	for _, expected := range loaded.ListedRuns() {
		savedRuns := fixture.Load(t, saveLogs(t, loaded, expected)).ListedRuns()
		if len(savedRuns) != 1 {
			t.Fatalf("the download of %s holds %d runs, expected 1", expected.ID, len(savedRuns))
		}
		actual := savedRuns[0]
		hasSameEventCount := len(actual.EventsByTime()) == len(expected.EventsByTime())
		if actual.ID != expected.ID || actual.FinalTotals() != expected.FinalTotals() || !hasSameEventCount {
			t.Errorf("saved run %s has totals %+v, expected %s with %+v",
				actual.ID, actual.FinalTotals(), expected.ID, expected.FinalTotals())
		}
	}
}
