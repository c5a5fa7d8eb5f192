package report_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
)

func readInputs(t *testing.T, pattern string) []findings.Input {
	t.Helper()
	r, logs := fixture.LoadRun(t, pattern)
	return []findings.Input{findings.ReadInput(t.Context(), logs, r)}
}

func TestNew_ReportsUnknownToolErrorsAsNull(t *testing.T) {
	hookRuns := readInputs(t, "codex/0.177.4/tool-edges/hooks.jsonl")
	fromHooks := report.New(hookRuns, nil).Runs[0]
	if fromHooks.Agents[0].ToolErrorCount != nil || len(fromHooks.Notices) != 1 {
		t.Fatalf("report = %+v, expected null tool errors and one notice", fromHooks)
	}

	allRuns := readInputs(t, "codex/0.177.4/tool-edges")
	withTranscript := report.New(allRuns, nil).Runs[0]
	errorCount := withTranscript.Agents[0].ToolErrorCount
	if errorCount == nil || *errorCount != 3 || withTranscript.Notices != nil {
		t.Errorf("report = %+v, expected 3 tool errors and no notice", withTranscript)
	}
}
