package summary_test

import (
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/summary"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

// newTestRun returns a run of two agents. The child's label and one of its commands resemble spreadsheet formulas.
func newTestRun(t *testing.T) *run.Run {
	t.Helper()
	millionTokens := run.Tokens{Input: 100_000, CacheRead: 800_000, Output: 100_000}
	child := runtest.NewChild("=review", "main", 2).WithRequest(3, "small", millionTokens).
		Call(4, 64, run.ActionCommand, "go test").WithStatus(5, run.Waiting, "").WithStatus(55, run.Running, "").
		Call(64, 84, run.ActionCommand, "-rf").FailLastCall("exit 1").
		WithRequest(85, "new", run.Tokens{Input: 3_000_000}).Answer(85)
	child.Phase = "Review"
	root := runtest.NewRoot().WithRequest(1, "large", millionTokens).
		Call(2, 86, run.ActionSpawn, "=review").WithRequest(90, "large", millionTokens).Answer(90)
	return runtest.BuildRun(t, child, root)
}

func TestTables_MatchGolden(t *testing.T) {
	r := newTestRun(t)
	lanes := timing.BuildLanes(r)
	for name, playhead := range map[string]run.Time{"end": r.End, "midway": runtest.TimeAt(70)} {
		var output strings.Builder
		for _, table := range []summary.Table{
			summary.NewAgentCostTable(r, playhead),
			summary.NewModelCostTable(summary.SumUsageByModel(r, playhead)),
			summary.NewPhaseCostTable(r, playhead),
			summary.NewAgentTimeTable(r, lanes, playhead),
			summary.NewToolCallTable(r, lanes, playhead),
			summary.NewSlowestCallTable(r, lanes, playhead, 5),
		} {
			csv := string(table.Sorted(table.DefaultOrder()).EncodeCSV())
			output.WriteString(table.Title + "\n" + strings.TrimPrefix(csv, "\uFEFF") + "\n")
		}
		fixture.AssertGolden(t, name, output.String())
	}
}

func TestRepricing_IncludesUnpricedModels(t *testing.T) {
	r := newTestRun(t)
	if usage := summary.RepriceRequests(r, r.End, "small", runtest.Price); usage.USD != 6 || usage.UnpricedCount != 0 {
		t.Errorf("usage = %+v, expected $6 and no unpriced requests", usage)
	}
}
