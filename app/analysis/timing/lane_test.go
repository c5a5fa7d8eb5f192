package timing_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

// tenHours is in seconds, like all times that package runtest takes.
const tenHours = 10 * 3600

func TestLanes_ClassifiesTime(t *testing.T) {
	categoryNames := [timing.CategoryCount]string{"model", "tools", "children", "person", "idle"}
	for name, test := range map[string]struct {
		agent      *runtest.Agent
		otherAgent *runtest.Agent
		expected   string // The category and end second of each segment of agent.
	}{
		"parallel calls count once": {
			agent:    runtest.NewRoot().Call(2, 7, run.ActionCommand, "a").Call(3, 9, run.ActionRead, "b").Answer(10),
			expected: "model 2, tools 9, model 10",
		},
		"long gap between turns": {
			agent:    runtest.NewRoot().Answer(5).Resume(tenHours, run.KindPrompt).Answer(tenHours + 5),
			expected: "model 5, person 36000, model 36005",
		},
		"permission prompt during a call": {
			agent: runtest.NewRoot().Call(2, 300, run.ActionCommand, "a").
				WithStatus(3, run.Waiting, "").WithStatus(290, run.Running, "").Answer(301),
			expected: "model 2, tools 3, person 290, tools 300, model 301",
		},
		"slow edit implies a permission prompt": {
			agent:    runtest.NewRoot().Call(2, 300, run.ActionEdit, "a").Answer(301),
			expected: "model 2, person 300, model 301",
		},
		"edit queued behind a slow command": {
			agent:    runtest.NewRoot().Call(2, 299, run.ActionCommand, "a").Call(2, 300, run.ActionEdit, "a").Answer(301),
			expected: "model 2, tools 300, model 301",
		},
		"question to the user": {
			agent:    runtest.NewRoot().Call(2, 12, run.ActionAsk, "a").Answer(13),
			expected: "model 2, person 12, model 13",
		},
		"killed during a call and resumed": {
			agent: runtest.NewRoot().Call(2, 0, run.ActionCommand, "a").ClearLastResult().
				Emit(tenHours, run.KindPrompt).Answer(tenHours + 5),
			expected: "model 2, person 36000, model 36005",
		},
		"result after an interruption": {
			agent: runtest.NewRoot().Call(2, tenHours, run.ActionCommand, "a").
				WithStatus(9, run.Interrupted, "").Resume(tenHours, run.KindPrompt).Answer(tenHours + 5),
			expected: "model 2, tools 9, person 36000, model 36005",
		},
		"implausibly long call": {
			agent:    runtest.NewRoot().Call(2, tenHours, run.ActionCommand, "a").Answer(tenHours + 5),
			expected: "model 2, idle 36000, model 36005",
		},
		"background command during a model request": {
			agent:    runtest.NewRoot().Call(2, 90, run.ActionCommand, "a").Emit(12, run.KindThinking).Answer(99),
			expected: "model 2, tools 12, model 99",
		},
		"notice after the end": {
			agent:    runtest.NewRoot().Answer(5).Emit(tenHours, run.KindNotice),
			expected: "model 5",
		},
		"system suspended during a request": {
			agent:    runtest.NewRoot().Call(2, 3, run.ActionRead, "a").Answer(tenHours),
			expected: "model 2, tools 3, idle 36000",
		},
		"foreground child": {
			agent:      runtest.NewRoot().Call(2, 20, run.ActionSpawn, "a").Answer(22),
			otherAgent: runtest.NewChild("a", "main", 3).Answer(19),
			expected:   "model 2, children 20, model 22",
		},
		"background child": {
			agent: runtest.NewRoot().Call(2, 2, run.ActionSpawn, "a").
				Emit(4, run.KindAnswer).Emit(50, run.KindAgentMessage).Answer(55),
			otherAgent: runtest.NewChild("a", "main", 2).Answer(50),
			expected:   "model 4, children 50, model 55",
		},
		"child between tasks": {
			agent:      runtest.NewChild("a", "main", 2).Answer(10).Resume(30, run.KindTask).Answer(35),
			otherAgent: runtest.NewRoot().Answer(60),
			expected:   "model 10, idle 30, model 35",
		},
		"pending call": {
			agent:      runtest.NewChild("a", "main", 2).Call(5, 0, run.ActionCommand, "a").ClearLastResult(),
			otherAgent: runtest.NewRoot().Answer(60),
			expected:   "model 5, tools 60",
		},
	} {
		t.Run(name, func(t *testing.T) {
			agents := []*runtest.Agent{test.agent}
			if test.otherAgent != nil {
				agents = append(agents, test.otherAgent)
			}
			r := runtest.BuildRun(t, agents...)
			var segments []string
			for _, segment := range timing.BuildLanes(r)[r.Agent(test.agent.ID).Index].Segments {
				segments = append(segments, fmt.Sprint(categoryNames[segment.Category], " ", runtest.SecondOf(segment.End)))
			}
			if actual := strings.Join(segments, ", "); actual != test.expected {
				t.Errorf("segments = %q, expected %q", actual, test.expected)
			}
		})
	}
}

func TestLanes_SegmentsCoverEachLane(t *testing.T) {
	for seed := range uint64(500) {
		r := runtest.BuildRun(t, runtest.NewRandomAgents(seed, 6, 12)...)
		for i, lane := range timing.BuildLanes(r) {
			previousEnd := r.Agents[i].Start
			for _, segment := range lane.Segments {
				if segment.Start != previousEnd || segment.End <= previousEnd {
					t.Fatalf("seed %d: agent %d has a gap or an empty segment at %d", seed, i, previousEnd)
				}
				previousEnd = segment.End
			}
			midpoint := (lane.Start + lane.End) / 2
			total := lane.SumBetween(0, midpoint).Plus(lane.SumBetween(midpoint, run.Forever)).Total()
			if elapsed := r.Agents[i].FinalState().Elapsed; total != lane.Length() || total < elapsed {
				t.Fatalf("seed %d, agent %d: total = %v, expected %v and at least %v", seed, i, total, lane.Length(), elapsed)
			}
		}
	}
}
