package timeline_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
	"github.com/agentic-workflow-viewer/awv/app/view/timeline"
)

func newTestTrack(t testing.TB, agent *runtest.Agent) (*timeline.Track, *timing.Axis) {
	t.Helper()
	r := runtest.BuildRun(t, agent)
	axis := timing.NewLinearAxis(r)
	return timeline.NewTrack(r.Agents[0], &timing.BuildLanes(r)[0], &axis), &axis
}

func TestTrack_StacksParallelCalls(t *testing.T) {
	track, _ := newTestTrack(t, runtest.NewRoot().
		Call(16, 80, run.ActionCommand, "a").
		Call(32, 48, run.ActionRead, "b").FailLastCall("no").
		Call(48, 64, run.ActionRead, "c").Answer(128))
	viewport := timeline.Viewport{To: 1, Width: 128}
	expected := timeline.Drawing{
		SegmentBars: [timing.CategoryCount][]timeline.Bar{
			timing.Model: {{From: 0, To: 16}, {From: 80, To: 128}},
			timing.Tools: {{From: 16, To: 80}},
		},
		CallBars:     []timeline.Bar{{From: 16, To: 79}, {From: 48, To: 63, RowIndex: 1}},
		FailureBars:  []timeline.Bar{{From: 32, To: 48, RowIndex: 1}},
		LabeledCalls: []timeline.Call{{From: 16, To: 80, EventIndex: 1}},
	}
	if diff := cmp.Diff(expected, track.Layout(viewport)); diff != "" {
		t.Errorf("drawing (-expected +actual):\n%s", diff)
	}
	if eventIndex, ok := track.CallAt(viewport, 55, 1); !ok || eventIndex != 3 {
		t.Errorf("call at x = 55 in row 1: event %d, %t; expected event 3", eventIndex, ok)
	}
}

// newLargeAgent returns an agent with 100,000 calls, one of which fails.
func newLargeAgent() *runtest.Agent {
	agent := runtest.NewRoot()
	for i := range 100_000 {
		agent.Call(3*i+1, 3*i+2, run.ActionRead, "a")
		if i == 54_321 {
			agent.FailLastCall("no")
		}
	}
	return agent
}

func TestTrack_LayoutIsBoundedAndRetainsFailures(t *testing.T) {
	const failedCallPosition = 0.54322
	track, axis := newTestTrack(t, newLargeAgent())
	viewport := timeline.Viewport{To: 1, Width: 800}
	for viewport.To-viewport.From > 1e-4 {
		drawing := track.Layout(viewport)
		pixelCount := 0
		for _, bars := range drawing.SegmentBars {
			for _, bar := range bars {
				pixelCount += bar.To - bar.From
			}
		}
		if pixelCount != 800 || len(drawing.CallBars) > 400 || len(drawing.FailureBars) != 1 {
			t.Errorf("%+v: %d pixels, %d call bars and %d failures; expected 800, at most 400, and 1",
				viewport, pixelCount, len(drawing.CallBars), len(drawing.FailureBars))
		}
		viewport = viewport.Zoomed(axis, viewport.X(failedCallPosition), 2)
	}
}

func TestViewport(t *testing.T) {
	_, axis := newTestTrack(t, runtest.NewRoot().Answer(100))
	unzoomed := timeline.Viewport{To: 1, Width: 400}
	zoomed := unzoomed.Zoomed(axis, 100, 4)
	if actual := zoomed.Position(100); math.Abs(actual-0.25) > 1e-9 {
		t.Errorf("position of the zoom anchor = %v, expected 0.25", actual)
	}
	if actual := zoomed.Zoomed(axis, 300, 0.01); actual != unzoomed {
		t.Errorf("viewport after zooming out = %+v, expected %+v", actual, unzoomed)
	}
	if actual := zoomed.Panned(axis, 1e6); actual.To != 1 {
		t.Errorf("viewport after panning past the end = %+v, expected it to end at 1", actual)
	}
	const expectedTicks = "[{0 00:00} {120 00:30} {240 01:00} {360 01:30}]"
	if actual := fmt.Sprint(unzoomed.Ticks(axis, runtest.TimeAt(0))); actual != expectedTicks {
		t.Errorf("ticks = %s, expected %s", actual, expectedTicks)
	}
}

func BenchmarkTrack_Layout(b *testing.B) {
	track, _ := newTestTrack(b, newLargeAgent())
	for b.Loop() {
		track.Layout(timeline.Viewport{To: 1, Width: 800})
	}
}
