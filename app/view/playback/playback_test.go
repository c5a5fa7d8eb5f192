package playback

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const resumeTime = 36_000_000

// newPausedRun returns a run that works for ten seconds, is idle until resumeTime, and works for ten more seconds.
func newPausedRun(t *testing.T) *run.Run {
	t.Helper()
	failedCall := run.Event{Kind: run.KindCall, Outcome: run.OutcomeFailed, Time: 5000, End: 11_000}
	return run.Reduce(t.Context(), []*run.Thread{
		{ID: "root", Events: []run.Event{
			{Time: 1000}, failedCall, failedCall, {Time: 11_000},
			{Time: resumeTime}, {Time: resumeTime + 10_000, Kind: run.KindError},
		}},
		{ID: "child", ParentID: "root", Events: []run.Event{{Time: 3000}}},
	}, nil)[0]
}

func TestStepping_VisitsEventsOfAllAgents(t *testing.T) {
	r := newPausedRun(t)
	var visited []run.Time
	for playhead := r.Start; playhead < r.End; playhead = FindNextEventTime(r, playhead) {
		visited = append(visited, playhead)
		if actual := FindPreviousEventTime(r, FindNextEventTime(r, playhead)); actual != playhead {
			t.Errorf("a step forward and back from %d ends at %d", playhead, actual)
		}
	}
	if expected := []run.Time{1000, 3000, 5000, 11_000, resumeTime}; !slices.Equal(visited, expected) {
		t.Errorf("visited times = %v, expected %v", visited, expected)
	}
}

func TestPlayer_Advance(t *testing.T) {
	r := newPausedRun(t)
	fastPlayer := Player{Speed: 8}
	if actual := fastPlayer.Advance(r, 11_000, time.Second); actual != 19_000 {
		t.Errorf("playhead after 1 s at speed 8 = %d, expected 19000", actual)
	}
	skippingPlayer := Player{Speed: 1, SkipIdle: true}
	if actual := skippingPlayer.Advance(r, 11_000, 2*time.Second); actual < resumeTime || actual > resumeTime+1000 {
		t.Errorf("playhead after skipping idle time = %d, expected within 1 s after %d", actual, resumeTime)
	}
}

func TestStepFailure_VisitsSimultaneousFailuresInOrder(t *testing.T) {
	r := newPausedRun(t)
	failures := ListFailures(r)
	current := Failure{r.End, run.EventID{Agent: -1}}
	var eventIndexes []int32
	for _, direction := range []int{1, 1, 1, 1, -1, -1} {
		current = FindAdjacentFailure(failures, current.Time, current.Event, direction)
		eventIndexes = append(eventIndexes, current.Event.Event)
	}
	if expected := []int32{1, 2, 5, 1, 5, 2}; !slices.Equal(eventIndexes, expected) {
		t.Errorf("event indexes = %v, expected %v", eventIndexes, expected)
	}
}

func TestHistogram_UsesCompressedAxis(t *testing.T) {
	r := newPausedRun(t)
	axis := new(timing.NewCompressedAxis(timing.NewActivity(r, timing.BuildLanes(r))))
	if actual, expected := axis.Position(11_000), 10/20.4; math.Abs(actual-expected) > 1e-9 {
		t.Errorf("position after the first 10 s = %v, expected %v", actual, expected)
	}
	for _, timestamp := range []run.Time{r.Start, 7777, resumeTime / 2, resumeTime + 1, r.End} {
		if actual := axis.Time(axis.Position(timestamp)); actual != timestamp {
			t.Errorf("Time(Position(%d)) = %d", timestamp, actual)
		}
	}
	if actual, expected := BuildHistogram(r, axis, 4), []int{4, 1, 1, 1}; !slices.Equal(actual, expected) {
		t.Errorf("histogram = %v, expected %v", actual, expected)
	}
}
