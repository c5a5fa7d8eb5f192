package run_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

var testRef = run.Ref{Source: 1, Size: 2, Line: 1}

func chargeOneDollar(request run.Request) (float64, bool) { return 1, request.Model != "unpriced" }

func newTestThread(id, parentID string, start run.Time) *run.Thread {
	return &run.Thread{
		ID:       id,
		ParentID: parentID,
		Format:   "test",
		Priority: run.PriorityTranscript,
		Events:   []run.Event{{Time: start, InputRef: testRef, Title: id + "'s task"}},
	}
}

func newTestCall(start, end run.Time, outcome run.Outcome) run.Event {
	return run.Event{Kind: run.KindCall, Time: start, End: end, Outcome: outcome, InputRef: testRef}
}

func reduceAndValidate(t *testing.T, threads ...*run.Thread) []*run.Run {
	t.Helper()
	runs := run.Reduce(t.Context(), threads, chargeOneDollar)
	for _, r := range runs {
		if err := r.Validate(); err != nil {
			t.Fatal(err)
		}
	}
	return runs
}

// formatTrees lists the agent IDs of each run, prefixed with one dot per level of depth.
func formatTrees(runs []*run.Run) string {
	var parts []string
	for _, r := range runs {
		parts = append(parts, r.ID+":")
		for _, agent := range r.Agents {
			parts = append(parts, strings.Repeat(".", agent.Depth)+agent.ID)
		}
	}
	return strings.Join(parts, " ")
}

func TestReduce_BuildsTrees(t *testing.T) {
	grandchild := newTestThread("grandchild", "missing", 2)
	grandchild.SessionID = "root"
	for expected, threads := range map[string][]*run.Thread{
		"root: root .a ..c .b": {
			newTestThread("c", "a", 4),
			newTestThread("b", "root", 3),
			newTestThread("a", "root", 2),
			newTestThread("root", "", 1),
		},
		"new: new old: old":      {newTestThread("old", "", 1), newTestThread("new", "", 2)},
		"missing: a b":           {newTestThread("a", "missing", 1), newTestThread("b", "missing", 2)},
		"root: root .grandchild": {newTestThread("root", "", 1), grandchild},
		"a: b .a":                {newTestThread("a", "b", 1), newTestThread("b", "a", 2)},
		"own parent: own parent": {newTestThread("own parent", "own parent", 1)},
	} {
		if actual := formatTrees(reduceAndValidate(t, threads...)); actual != expected {
			t.Errorf("trees = %q, expected %q", actual, expected)
		}
	}
}

func TestReduce_IsIndependentOfThreadOrder(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		threads := make([]*run.Thread, 12)
		for i := range threads {
			// Some parents do not exist, and some form cycles.
			parentID := strings.TrimPrefix(fmt.Sprint(random.IntN(16)), "15")
			threads[i] = newTestThread(fmt.Sprint(i), parentID, run.Time(random.IntN(5)))
		}
		expected := formatTrees(reduceAndValidate(t, threads...))
		random.Shuffle(len(threads), func(i, j int) { threads[i], threads[j] = threads[j], threads[i] })
		if actual := formatTrees(reduceAndValidate(t, append(threads, threads[0])...)); actual != expected {
			t.Fatalf("seed %d: trees = %s, expected %s", seed, actual, expected)
		}
	}
}

func TestReduce_KeepsDistinctAgentsWithEqualIDs(t *testing.T) {
	scopedThread := newTestThread("a", "", 1)
	scopedThread.HasSessionScopedID = true
	hookThread := newTestThread("a", "", 2)
	hookThread.Priority = run.PriorityHooks
	if agents := reduceAndValidate(t, scopedThread, hookThread)[0].Agents; len(agents) != 2 {
		t.Errorf("agent count = %d, expected 2", len(agents))
	}
}

func TestReduce_FlattensChainBeyondMaxDepth(t *testing.T) {
	threads := []*run.Thread{newTestThread("0", "", 1)}
	for i := 1; i < 20_000; i++ {
		threads = append(threads, newTestThread(fmt.Sprint(i), fmt.Sprint(i-1), 1))
	}
	runs := reduceAndValidate(t, threads...)
	if len(runs) != 1 || len(runs[0].Agents) != len(threads) {
		t.Fatalf("%d runs, the first with %d agents; expected 1 with %d", len(runs), len(runs[0].Agents), len(threads))
	}
	if last := runs[0].Agent("19999"); last.Depth != run.MaxDepth || last.ParentID != "19998" {
		t.Errorf("last agent has depth %d and parent %s, expected %d and 19998", last.Depth, last.ParentID, run.MaxDepth)
	}
}

func TestAgent_StateAt(t *testing.T) {
	root := newTestThread("root", "", 1000)
	// The second call's timestamp is out of order, and the third call has none.
	root.AddEvent(newTestCall(2000, 5000, run.OutcomeFailed))
	root.AddEvent(newTestCall(1500, 3000, run.OutcomeOK))
	root.AddEvent(newTestCall(0, 0, run.OutcomePending))
	root.AddRequest(run.Request{Time: 2000, Model: "first", Tokens: run.Tokens{Output: 7}})
	root.AddRequest(run.Request{Time: 6000, Model: "unpriced", Tokens: run.Tokens{Input: 1}})
	root.SetStatus(7000, run.Failed, "overloaded")
	agent := reduceAndValidate(t, root)[0].Agents[0]

	firstUsage := run.Usage{RequestCount: 1, Tokens: run.Tokens{Output: 7}, USD: 1}
	totalUsage := run.Usage{RequestCount: 2, Tokens: run.Tokens{Input: 1, Output: 7}, USD: 1, UnpricedCount: 1}
	for playhead, expected := range map[run.Time]run.State{
		999:  {Status: run.Running, Model: "first"},
		1999: {Started: true, Status: run.Running, EventCount: 1, Model: "first", Elapsed: 999 * time.Millisecond},
		2000: {
			Started: true, Status: run.Running, EventCount: 4, CallCount: 3,
			Usage: firstUsage, Model: "first", Elapsed: time.Second,
		},
		5000: {
			Started: true, Status: run.Running, EventCount: 4, CallCount: 3, ErrorCount: 1,
			Usage: firstUsage, Model: "first", Elapsed: 4 * time.Second,
		},
		99000: {
			Started: true, Status: run.Failed, Reason: "overloaded", EventCount: 4, CallCount: 3, ErrorCount: 1,
			Usage: totalUsage, Model: "unpriced", Elapsed: 6 * time.Second,
		},
	} {
		if actual := agent.StateAt(playhead); actual != expected {
			t.Errorf("StateAt(%d) = %+v\nexpected %+v", playhead, actual, expected)
		}
	}
}

func TestReduce_MergesOnlyWaitsOfHooksIntoTranscript(t *testing.T) {
	transcript := newTestThread("root", "", 1000)
	transcript.SetStatus(9000, run.Complete, "")
	hooks := newTestThread("root", "", 900)
	hooks.Priority = run.PriorityHooks
	hooks.AddEvent(newTestCall(2000, 0, run.OutcomePending))
	hooks.SetStatus(2000, run.Waiting, "Bash")
	hooks.SetStatus(4000, run.Running, "")
	hooks.SetStatus(8000, run.Failed, "")

	agent := reduceAndValidate(t, hooks, transcript)[0].Agents[0]
	expected := []run.StatusChange{
		{Time: 2000, Status: run.Waiting, Reason: "Bash"},
		{Time: 4000, Status: run.Running},
		{Time: 9000, Status: run.Complete},
	}
	if !slices.Equal(agent.Statuses, expected) || len(agent.Events) != 1 {
		t.Errorf("statuses = %v with %d events, expected %v with 1", agent.Statuses, len(agent.Events), expected)
	}
}

func TestReduce_LinksSpawnsAndCountsMissingChildren(t *testing.T) {
	root := newTestThread("root", "", 1)
	for i, outcome := range []run.Outcome{run.OutcomeOK, run.OutcomeOK, run.OutcomeFailed} {
		spawn := newTestCall(2, 3, outcome)
		spawn.Action = run.ActionSpawn
		spawn.CallID = fmt.Sprint(i)
		root.AddEvent(spawn)
	}
	child := newTestThread("child", "root", 2)
	child.SpawnCallID = "1"
	r := reduceAndValidate(t, root, child)[0]
	peer := r.Peer(r.Agents[0].EventID(2))
	if peer == nil || peer.SpawnEventIndex != 2 || r.MissingAgentCount != 1 {
		t.Errorf("peer = %v with %d missing agents, expected the child of event 2 with 1", peer, r.MissingAgentCount)
	}
}
