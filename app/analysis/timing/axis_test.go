package timing_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestCompressedAxis_CompressesIdleTime(t *testing.T) {
	r := runtest.BuildRun(t, runtest.NewRoot().Answer(100).Resume(tenHours, run.KindPrompt).Answer(tenHours+100))
	axis := timing.NewCompressedAxis(timing.NewActivity(r, timing.BuildLanes(r)))
	gapWidth := axis.Position(runtest.TimeAt(tenHours)) - axis.Position(runtest.TimeAt(100))
	if len(axis.Gaps) != 1 || gapWidth > 0.02 {
		t.Errorf("%d gaps of width %.3f, expected 1 gap of at most 0.02", len(axis.Gaps), gapWidth)
	}
	for _, second := range []int{0, 40, 100, tenHours / 2, tenHours + 1, tenHours + 100} {
		expected := runtest.TimeAt(second)
		if actual := axis.Time(axis.Position(expected)); actual != expected {
			t.Errorf("Time(Position(%d)) = %d", expected, actual)
		}
	}
}
