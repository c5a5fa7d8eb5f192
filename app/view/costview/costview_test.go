package costview_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
	"github.com/agentic-workflow-viewer/awv/app/view/costview"
	"github.com/agentic-workflow-viewer/awv/app/view/plot"
)

// newLongRun returns a run of 1,000 commands that add 100 tokens each. Event 501 adds 50,000, and a compaction
// follows the 800th request.
func newLongRun(t *testing.T, model string) *run.Run {
	t.Helper()
	root := runtest.NewRoot()
	contextSize := int64(1000)
	for i := range 1000 {
		second := 2*i + 1
		resultTokens := int32(100)
		if i == 500 {
			resultTokens = 50_000
		}
		root.Call(second, second, run.ActionCommand, "make").WithRequest(second, model, run.Tokens{Input: contextSize})
		root.Events[len(root.Events)-1].OutputSize = 4 * resultTokens
		contextSize += int64(resultTokens)
		if i == 799 {
			root.Emit(second+1, run.KindCompaction)
			contextSize = 2000
		}
	}
	return runtest.BuildRun(t, root)
}

func TestNewContextPlot_PreservesPeakAndLargestEvent(t *testing.T) {
	r := newLongRun(t, "small")
	p := costview.NewContextPlot(r, r.Agents[0], attribution.Estimate(t.Context(), r), turns.Build(r))
	if len(p.Columns) != 140 || !slices.Equal(p.MarkerColumns, []int{112}) {
		t.Fatalf("%d columns with markers at %v, expected 140 and one at 112", len(p.Columns), p.MarkerColumns)
	}
	if peak := plot.Tokens.Format(p.Total(111)); peak != "131k" {
		t.Errorf("size before the compaction = %s, expected 131k", peak)
	}
	if _, detail := p.DescribeColumn(70); p.Columns[70].Target.Event != 501 || detail != "+50k command make" {
		t.Errorf("column 70 leads to %+v, %q; expected event 501", p.Columns[70].Target, detail)
	}
	if position := p.FindPosition(runtest.TimeAt(1000)); position != 0.5 {
		t.Errorf("position of the middle of the run = %v, expected 0.5", position)
	}
}

func TestNewSpendPlot_EndsAtTheTotal(t *testing.T) {
	for model, expectedUnit := range map[string]plot.Unit{"small": plot.Dollars, "new": plot.Tokens} {
		r := newLongRun(t, model)
		p := costview.NewSpendPlot(r, new(timing.NewLinearAxis(r)))
		usage := r.FinalTotals().Usage
		expected := map[plot.Unit]float64{plot.Dollars: usage.USD, plot.Tokens: float64(usage.Tokens.Total())}[p.Unit]
		if actual := p.Total(139); p.Unit != expectedUnit || p.Unit.Format(actual) != p.Unit.Format(expected) {
			t.Errorf("%s: last value = %v in unit %d, expected %v in unit %d", model, actual, p.Unit, expected, expectedUnit)
		}
		if target := p.Columns[0].Target; target.Event != 7 && target.Event != 8 {
			t.Errorf("%s: the first column leads to %+v, expected its last and most expensive call", model, target)
		}
	}
}

func TestListCauses_RoundsToTheTotal(t *testing.T) {
	estimate := &attribution.Attribution{Usage: run.Usage{RequestCount: 1, USD: 1}}
	for cause := range attribution.FileReads {
		estimate.ByCause[cause] = attribution.Share{Cause: cause, USD: 1.0 / 3}
	}
	var actual []string
	for _, row := range costview.ListCauses(estimate) {
		actual = append(actual, row.Percent+" "+row.Amount)
	}
	if diff := cmp.Diff([]string{"34% $0.34", "33% $0.33", "33% $0.33"}, actual); diff != "" {
		t.Errorf("rows (-expected +actual):\n%s", diff)
	}
}

func TestListCacheMisses_NamesTheReason(t *testing.T) {
	written := run.Tokens{CacheWrite: 50_000}
	r := runtest.BuildRun(t, runtest.NewRoot().WithRequest(1, "small", written).WithRequest(2, "small", written).
		WithRequest(602, "small", written).WithRequest(603, "large", written).Answer(603))
	var reasons []string
	for _, row := range costview.ListCacheMisses(r, attribution.Estimate(t.Context(), r), 8) {
		reasons = append(reasons, row.Kind+": "+row.Size)
	}
	slices.Sort(reasons)
	expected := []string{"After a pause of 10m 00s: 50k", "No reason logged: 50k", "Switch to large: 50k"}
	if diff := cmp.Diff(expected, reasons); diff != "" {
		t.Errorf("reasons (-expected +actual):\n%s", diff)
	}
}
