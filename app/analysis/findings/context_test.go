package findings_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestFind_CacheMissIgnoresAdvisorRequest(t *testing.T) {
	cached := run.Tokens{CacheRead: 100_000}
	root := runtest.NewRoot().WithRequest(1, "small", cached).
		WithRequest(2, "small", cached).WithRequest(2, "large", run.Tokens{Input: 100_000}).
		WithRequest(3, "small", cached).Answer(3)
	r := runtest.BuildRun(t, root)
	if actual := findings.Find(t.Context(), findings.NewInput(t.Context(), r, nil), r.End); len(actual) != 0 {
		t.Errorf("findings = %v, expected none", actual)
	}
}
