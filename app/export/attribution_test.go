package export_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
)

func TestCopy_PreservesAttributionWithoutOutputsAndThinking(t *testing.T) {
	for _, pattern := range []string{"codex/*/team-v2/sessions", "claude-code/*/subagents/projects"} {
		r, logs := fixture.LoadRun(t, pattern)
		options := export.Options{NoOutputs: true, NoThinking: true}
		_, copied := openExport(t, exportFile(t, export.AWV, export.NewDraft(logs, r), options))
		expected := attribution.Estimate(t.Context(), r)
		actual := attribution.Estimate(t.Context(), copied)
		diff := cmp.Diff(expected.ByCause, actual.ByCause) + cmp.Diff(expected.RankContent(10), actual.RankContent(10))
		if diff != "" {
			t.Errorf("%s (-original +copy):\n%s", pattern, diff)
		}
	}
}
