package timing_test

import (
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestActiveTime(t *testing.T) {
	const day = 86_400
	tests := []struct {
		name                       string
		agents                     []*runtest.Agent
		wallSeconds, activeSeconds int
	}{
		{name: "time between turns is idle", agents: []*runtest.Agent{
			runtest.NewRoot().Answer(60).Resume(day, run.KindPrompt).Answer(day + 30),
		}, wallSeconds: day + 30, activeSeconds: 90},
		{name: "a slow command is active", agents: []*runtest.Agent{
			runtest.NewRoot().Call(10, 3000, run.ActionCommand, "make").Answer(3010),
		}, wallSeconds: 3010, activeSeconds: 3010},
		{name: "a question to the user is idle", agents: []*runtest.Agent{
			runtest.NewRoot().Call(10, 610, run.ActionAsk, "Which one?").Answer(620),
		}, wallSeconds: 620, activeSeconds: 20},
		{name: "parallel agents count once", agents: []*runtest.Agent{
			runtest.NewRoot().Call(10, 100, run.ActionSpawn, "a").Call(10, 100, run.ActionSpawn, "b").Answer(110),
			runtest.NewChild("a", "main", 10).Answer(100),
			runtest.NewChild("b", "main", 10).Answer(100),
		}, wallSeconds: 110, activeSeconds: 110},
		{name: "waiting on an agent whose log is missing is active", agents: []*runtest.Agent{
			runtest.NewRoot().Call(10, 500, run.ActionSpawn, "missing").Answer(510),
		}, wallSeconds: 510, activeSeconds: 510},
		{name: "records after the last turn add no time", agents: []*runtest.Agent{
			runtest.NewRoot().Answer(60).Emit(5000, run.KindAgentMessage).Emit(6000, run.KindCompaction).
				WithRequest(6000, "small", run.Tokens{Input: 1}).Emit(7000, run.KindNotice),
		}, wallSeconds: 60, activeSeconds: 60},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := runtest.BuildRun(t, test.agents...)
			if expected := time.Duration(test.wallSeconds) * time.Second; r.Duration() != expected {
				t.Errorf("wall time = %v, expected %v", r.Duration(), expected)
			}
			if elapsed := r.Agents[0].FinalState().Elapsed; elapsed != r.Duration() {
				t.Errorf("root agent's elapsed time = %v, expected the run's %v", elapsed, r.Duration())
			}
			if expected := time.Duration(test.activeSeconds) * time.Second; timing.ComputeActiveTime(r) != expected {
				t.Errorf("active time = %v, expected %v", timing.ComputeActiveTime(r), expected)
			}
		})
	}
}

func TestActivity_ActiveUntil(t *testing.T) {
	r := runtest.BuildRun(t, runtest.NewRoot().Answer(60).Resume(1000, run.KindPrompt).Emit(1030, run.KindThinking))
	activity := timing.NewActivity(r, timing.BuildLanes(r))
	for second, expected := range map[int]int{0: 0, 30: 30, 60: 60, 500: 60, 1010: 70, 1030: 90, 1040: 100} {
		if actual := activity.ActiveUntil(runtest.TimeAt(second)); actual != time.Duration(expected)*time.Second {
			t.Errorf("ActiveUntil(%d s) = %v, expected %d s", second, actual, expected)
		}
	}
}
