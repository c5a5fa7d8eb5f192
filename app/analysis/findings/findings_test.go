package findings_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

// newRepeatingRoot returns a root agent that calls addEvents once per second, repeatCount times, and then answers.
func newRepeatingRoot(repeatCount int, addEvents func(agent *runtest.Agent, second int)) *runtest.Agent {
	root := runtest.NewRoot()
	for i := range repeatCount {
		addEvents(root, 2+i)
	}
	return root.Answer(30)
}

func TestFind(t *testing.T) {
	addFailingCommand := func(agent *runtest.Agent, second int) {
		agent.Call(second, second, run.ActionCommand, "go test").FailLastCall("exit 1")
	}
	workflowOwner := runtest.NewRoot().Answer(9)
	workflowOwner.Workflows = []run.Workflow{{ID: "wf", Name: "review", Status: run.Failed, Error: "x is not defined"}}
	cacheMiss := run.Tokens{CacheWrite: 100_000}
	cacheHit := run.Tokens{CacheRead: 99_000, CacheWrite: 1000}
	for name, test := range map[string]struct {
		agents    []*runtest.Agent
		nowSecond int
		expected  []string // Severity, kind, count, first occurrence and message.
	}{
		"single failed call": {agents: []*runtest.Agent{newRepeatingRoot(1, addFailingCommand)}},
		"failed children omit their spawn calls": {
			agents: []*runtest.Agent{
				runtest.NewRoot().
					Call(1, 5, run.ActionSpawn, "a").FailLastCall("died").
					Call(1, 5, run.ActionSpawn, "b").FailLastCall("died").Answer(9),
				runtest.NewChild("a", "main", 1).Emit(4, run.KindError).WithStatus(4, run.Failed, "Overloaded"),
				runtest.NewChild("b", "main", 2).Emit(5, run.KindError).WithStatus(5, run.Failed, "Overloaded"),
			},
			expected: []string{"failure agent_failed 2 a#1 2 agents failed: Overloaded · a, b"},
		},
		"sorted by severity": {
			agents: []*runtest.Agent{
				runtest.NewRoot().Emit(1, run.KindCompaction).WithStatus(2, run.Interrupted, "Esc").
					Resume(3, run.KindPrompt).WithStatus(4, run.Failed, ""),
				runtest.NewChild("a", "main", 1).WithStatus(2, run.Interrupted, "Stopped"),
			},
			expected: []string{
				"failure agent_failed 1 main#2 main failed: The log gives no reason",
				"warning agent_interrupted 1 a#0 a was interrupted: Stopped",
				"note agent_interrupted 1 main#1 main was interrupted, then went on: Esc",
				"note compaction 1 main#1 Context compacted: Earlier turns were replaced by a summary in main",
			},
		},
		"interruption by the user is a note": {
			agents:   []*runtest.Agent{runtest.NewRoot().WithStatus(2, run.Interrupted, "interrupted by the user")},
			expected: []string{"note agent_interrupted 1 main#0 main was interrupted: interrupted by the user"},
		},
		"failed workflow": {
			agents:   []*runtest.Agent{workflowOwner},
			expected: []string{"failure workflow_failed 1 main#0 Workflow review failed: x is not defined"},
		},
		"pending call in a live run": {
			agents:    []*runtest.Agent{runtest.NewRoot().Call(2, 0, run.ActionCommand, "make").ClearLastResult()},
			nowSecond: 60,
		},
		"pending call in an idle run": {
			agents:    []*runtest.Agent{runtest.NewRoot().Call(2, 0, run.ActionCommand, "make").ClearLastResult()},
			nowSecond: 600,
			expected:  []string{"note agent_unfinished 1 main#1 main never finished: Its log stops during command make"},
		},
		"orphaned child": {
			agents:   []*runtest.Agent{runtest.NewRoot().Answer(900), runtest.NewChild("a", "main", 1)},
			expected: []string{"warning agent_unfinished 1 a#0 a never finished: Its log stops with no ending"},
		},
		"missing files are probes": {
			agents: []*runtest.Agent{
				runtest.NewRoot().Call(1, 1, run.ActionRead, "a").FailLastCall("No such file: /shop/a.go").Answer(9),
				runtest.NewChild("a", "main", 2).Call(3, 3, run.ActionRead, "b").FailLastCall("No such file: /shop/b.go").Answer(4),
			},
			expected: []string{"note failed_calls 2 main#1 2 failed calls were routine: 2 probes"},
		},
		"same exit status from different programs": {
			agents: []*runtest.Agent{newRepeatingRoot(3, func(agent *runtest.Agent, second int) {
				agent.Call(second, second, run.ActionCommand, fmt.Sprint("tool", second)).FailLastCall("exit 1")
			})},
			expected: []string{
				"note failed_calls 3 main#1 3 failed calls had no successful retry: 3 like “exit 1”",
			},
		},
		"repeated failing command": {
			agents:   []*runtest.Agent{newRepeatingRoot(5, addFailingCommand)},
			expected: []string{"warning repeated_call 5 main#1 Same command failed 5 times: main · command go test · exit 1"},
		},
		"edits between retries are progress": {
			agents: []*runtest.Agent{newRepeatingRoot(6, func(agent *runtest.Agent, second int) {
				agent.Call(second, second, run.ActionCommand, "go test").Call(second, second, run.ActionEdit, "a.go")
			})},
		},
		"repeated successful call": {
			agents: []*runtest.Agent{newRepeatingRoot(5, func(agent *runtest.Agent, second int) {
				agent.Call(second, second, run.ActionRead, "/shop/a.go")
			})},
			expected: []string{"warning repeated_call 5 main#1 Same call made 5 times with one result: main · read a.go"},
		},
		"shared files resolve paths and ignore failed edits": {
			agents: []*runtest.Agent{
				runtest.NewRoot().Call(3, 3, run.ActionEdit, "/shop/a.go").Call(4, 4, run.ActionEdit, "b.go").Answer(9),
				runtest.NewChild("a", "main", 2).Call(3, 3, run.ActionEdit, "./a.go").
					Call(4, 4, run.ActionEdit, "b.go").FailLastCall("no match").Answer(5),
			},
			expected: []string{"note shared_file 2 a#1 2 agents edited a.go concurrently: a, main"},
		},
		"expired cache": {
			agents: []*runtest.Agent{
				runtest.NewRoot().WithRequest(1, "small", cacheMiss).WithRequest(2, "small", cacheHit).
					WithRequest(900, "small", cacheMiss).Answer(900),
			},
			expected: []string{"note cache_miss 1 main#1 Cache missed: 100k tokens were paid for again after a pause"},
		},
		"compaction is not a cache miss": {
			agents: []*runtest.Agent{
				runtest.NewRoot().WithRequest(1, "small", cacheMiss).Emit(2, run.KindCompaction).
					WithRequest(3, "small", cacheMiss).Answer(3),
			},
			expected: []string{"note compaction 1 main#1 Context compacted: Earlier turns were replaced by a summary in main"},
		},
		"question and waiting status count once": {
			agents: []*runtest.Agent{
				runtest.NewRoot().Call(1, 601, run.ActionAsk, "Which?").
					WithStatus(1, run.Waiting, "Which?").WithStatus(601, run.Running, "").Answer(602),
			},
			expected: []string{"note long_wait 1 main#1 Waited 10m 00s for a person: main · Which?"},
		},
		"short wait and long gap between turns": {
			agents: []*runtest.Agent{
				runtest.NewRoot().Call(1, 20, run.ActionAsk, "Which?").Answer(21).Resume(36000, run.KindPrompt).Answer(36001),
			},
		},
		"waiting agent is not unfinished": {
			agents: []*runtest.Agent{
				runtest.NewRoot(),
				runtest.NewChild("a", "main", 1).WithStatus(2, run.Waiting, "Permission for Bash"),
			},
			nowSecond: 900,
			expected:  []string{"warning long_wait 1 a#0 Still waiting for a person: a · Permission for Bash"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := runtest.BuildRun(t, test.agents...)
			var actual []string
			input := findings.NewInput(t.Context(), r, nil)
			for _, finding := range findings.Find(t.Context(), input, runtest.TimeAt(test.nowSecond)) {
				first := finding.Occurrences[0]
				actual = append(actual, fmt.Sprintf("%s %s %d %s#%d %s",
					finding.Severity, finding.Kind, finding.Count(), r.Agents[first.Agent].ID, first.Event, finding.Message()))
			}
			if diff := cmp.Diff(test.expected, actual); diff != "" {
				t.Errorf("findings (-expected +actual):\n%s", diff)
			}
		})
	}
}

func TestFind_ListsAgentOfEveryOccurrence(t *testing.T) {
	for seed := range uint64(200) {
		r := runtest.BuildRun(t, runtest.NewRandomAgents(seed, 5, 20)...)
		for _, finding := range findings.Find(t.Context(), findings.NewInput(t.Context(), r, nil), run.Forever/1e6) {
			for _, id := range finding.Occurrences {
				if agent, _ := r.Event(id); !slices.Contains(finding.Agents, agent) {
					t.Fatalf("seed %d: finding %q does not list agent %s", seed, finding.Message(), agent.ID)
				}
			}
		}
	}
}
