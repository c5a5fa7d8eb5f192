package timing_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestCriticalPath(t *testing.T) {
	newWorkflowRoot := func() *runtest.Agent {
		return runtest.NewRoot().Emit(2, run.KindAnswer).Emit(41, run.KindAgentMessage).Answer(45)
	}
	newChild := func(id string, startSecond, endSecond int) *runtest.Agent {
		return runtest.NewChild(id, "main", startSecond).Answer(endSecond)
	}
	mergeAgent := newChild("merge", 21, 40)
	mergeAgent.InputAgentIDs = []string{"quick", "input"}
	for name, test := range map[string]struct {
		agents   []*runtest.Agent
		expected string
	}{
		"single agent": {[]*runtest.Agent{runtest.NewRoot().Answer(5)}, ""},
		"slower of two children": {
			[]*runtest.Agent{
				runtest.NewRoot().Call(2, 10, run.ActionSpawn, "quick").Call(2, 30, run.ActionSpawn, "slow").Answer(33),
				newChild("quick", 2, 10),
				newChild("slow", 2, 30),
			},
			"main 0-2, slow 2-30, main 30-33",
		},
		"grandchild": {
			[]*runtest.Agent{
				runtest.NewRoot().Call(2, 30, run.ActionSpawn, "a").Answer(33),
				runtest.NewChild("a", "main", 2).Call(5, 25, run.ActionSpawn, "b").Answer(30),
				runtest.NewChild("b", "a", 5).Answer(25),
			},
			"main 0-2, a 2-5, b 5-25, a 25-30, main 30-33",
		},
		"child that is not awaited": {
			[]*runtest.Agent{
				runtest.NewRoot().Call(2, 2, run.ActionSpawn, "a").Call(3, 40, run.ActionCommand, "x").Answer(42),
				newChild("a", 2, 30),
			},
			"main 0-42",
		},
		"child that ends after its parent": {
			[]*runtest.Agent{runtest.NewRoot().Call(2, 2, run.ActionSpawn, "a").Answer(4), newChild("a", 2, 30)},
			"main 0-2, a 2-30",
		},
		"workflow phases": {
			[]*runtest.Agent{
				newWorkflowRoot(),
				newChild("quick", 2, 8), newChild("slow", 2, 20),
				newChild("check", 20, 40), newChild("other", 20, 25),
			},
			"main 0-2, slow 2-20, check 20-40, main 41-45",
		},
		"explicit input agents": {
			[]*runtest.Agent{
				newWorkflowRoot(),
				newChild("quick", 2, 8), newChild("input", 2, 19), newChild("unrelated", 2, 20),
				mergeAgent,
			},
			"main 0-2, input 2-19, merge 21-40, main 41-45",
		},
		"missing root agent": {
			[]*runtest.Agent{newChild("a", 0, 9), newChild("b", 0, 5), newChild("c", 10, 15)},
			"a 0-9, c 10-15",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := runtest.BuildRun(t, test.agents...)
			var steps []string
			for _, step := range timing.FindCriticalPath(r, timing.BuildLanes(r)) {
				startSecond := runtest.SecondOf(step.Start)
				steps = append(steps, fmt.Sprintf("%s %d-%d", step.Agent.ID, startSecond, runtest.SecondOf(step.End)))
			}
			if actual := strings.Join(steps, ", "); actual != test.expected {
				t.Errorf("path = %q, expected %q", actual, test.expected)
			}
		})
	}
}

func TestCriticalPath_StepsAreOrderedAndWithinLanes(t *testing.T) {
	for seed := range uint64(500) {
		r := runtest.BuildRun(t, runtest.NewRandomAgents(seed, 6, 12)...)
		lanes := timing.BuildLanes(r)
		previousEnd := r.Start
		for _, step := range timing.FindCriticalPath(r, lanes) {
			lane := lanes[step.Agent.Index]
			if step.Start < max(previousEnd, lane.Start) || step.End <= step.Start || step.End > lane.End {
				t.Fatalf("seed %d: step %v is out of order or outside its lane %v", seed, step.Interval, lane.Interval)
			}
			previousEnd = step.End
		}
	}
}
