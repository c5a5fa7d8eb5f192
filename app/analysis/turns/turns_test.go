package turns_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

var millionTokens = run.Tokens{Input: 1_000_000}

func assertTurns(t *testing.T, r *run.Run, expected ...string) {
	t.Helper()
	var actual []string
	for _, turn := range turns.Build(r) {
		line := fmt.Sprintf("prompt %d, %d-%ds, %s, %d calls, %d errors, $%g", turn.PromptIndex,
			runtest.SecondOf(turn.Start), runtest.SecondOf(turn.End), turn.Status,
			turn.CallCount, turn.ErrorCount, turn.Usage.USD)
		if turn.IsContinued {
			line += ", continued"
		}
		for _, compaction := range turn.Compactions {
			line += fmt.Sprintf(", compacted %d to %d", compaction.TokensBefore, compaction.TokensAfter)
		}
		actual = append(actual, line)
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("turns (-expected +actual):\n%s", diff)
	}
}

func TestBuild_ResolvesEachOutcome(t *testing.T) {
	root := runtest.NewRoot().
		Call(1, 2, run.ActionCommand, "test").FailLastCall("exit 1").WithRequest(1, "small", run.Tokens{Input: 2_000_000}).
		Answer(3).Emit(50, run.KindCompaction).
		Resume(100, run.KindPrompt).Call(101, 102, run.ActionRead, "a").WithRequest(101, "small", millionTokens).
		Emit(103, run.KindPrompt).Emit(104, run.KindThinking).WithStatus(105, run.Interrupted, "").
		Resume(200, run.KindPrompt).Emit(201, run.KindError).WithStatus(201, run.Failed, "overloaded").
		Resume(300, run.KindPrompt).Call(301, 0, run.ActionCommand, "build").ClearLastResult()
	assertTurns(t, runtest.BuildRun(t, root),
		"prompt 0, 0-3s, complete, 1 calls, 1 errors, $2, compacted 2000000 to 1000000",
		"prompt 4, 100-101s, complete, 1 calls, 0 errors, $1, continued",
		"prompt 6, 103-105s, interrupted, 0 calls, 0 errors, $0",
		"prompt 8, 200-201s, failed, 0 calls, 0 errors, $0",
		"prompt 10, 300-301s, running, 1 calls, 0 errors, $0",
	)
}

func TestBuild_ChargesSubagentsToTheTurnThatStartedOrResumedThem(t *testing.T) {
	root := runtest.NewRoot().Call(1, 2, run.ActionSpawn, "child").Answer(3).
		Resume(10, run.KindPrompt).Answer(11).
		Resume(30, run.KindPrompt).Call(31, 31, run.ActionMessage, "child").Answer(40)
	child := runtest.NewChild("child", "main", 1).
		Call(15, 18, run.ActionSpawn, "grandchild").WithRequest(15, "small", millionTokens).Answer(20).
		Resume(32, run.KindAgentMessage).WithRequest(33, "large", millionTokens).Answer(33)
	grandchild := runtest.NewChild("grandchild", "child", 15).WithRequest(17, "small", millionTokens).Answer(17)
	assertTurns(t, runtest.BuildRun(t, root, child, grandchild),
		"prompt 0, 0-3s, complete, 2 calls, 0 errors, $2",
		"prompt 3, 10-11s, complete, 0 calls, 0 errors, $0",
		"prompt 5, 30-40s, complete, 1 calls, 0 errors, $10",
	)
}

func TestBuild_SeparatesOnlyWorkBeforeTheFirstPrompt(t *testing.T) {
	newRun := func(firstKind run.Kind) *run.Run {
		root := runtest.NewRoot()
		root.Events[0].Kind = firstKind
		return runtest.BuildRun(t, root.WithStatus(0, run.Complete, "").Resume(5, run.KindPrompt).Answer(6))
	}
	assertTurns(t, newRun(run.KindNotice), "prompt 1, 5-6s, complete, 0 calls, 0 errors, $0")
	assertTurns(t, newRun(run.KindAnswer),
		"prompt -1, 0-0s, complete, 0 calls, 0 errors, $0",
		"prompt 1, 5-6s, complete, 0 calls, 0 errors, $0",
	)
}

func TestBuild_AddsUpOnRandomRuns(t *testing.T) {
	for seed := range uint64(300) {
		r := runtest.BuildRun(t, runtest.NewRandomAgents(seed, 1+int(seed%6), 60)...)
		expected := r.FinalTotals()
		actual := run.Totals{Status: expected.Status, AgentCount: expected.AgentCount}
		nextEventIndex := 0
		for _, turn := range turns.Build(r) {
			if turn.FirstEventIndex != nextEventIndex || turn.End < turn.Start {
				t.Fatalf("seed %d: turn %+v does not start at event %d, or ends before it starts", seed, turn, nextEventIndex)
			}
			nextEventIndex = turn.EndEventIndex
			actual.CallCount += turn.CallCount
			actual.ErrorCount += turn.ErrorCount
			actual.Usage = actual.Usage.Plus(turn.Usage)
		}
		if diff := cmp.Diff(expected, actual, cmp.Comparer(isNear)); diff != "" {
			t.Fatalf("seed %d: totals (-run +turns):\n%s", seed, diff)
		}
	}
}

func isNear(a, b float64) bool { return math.Abs(a-b) < 1e-9 }
