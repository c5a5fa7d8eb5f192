package follow_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
)

// toTimestamp converts seconds since the start of a test to a timestamp.
func toTimestamp(seconds float64) run.Time { return run.Time(1e12 + seconds*1000) }

// newThread returns a thread that completes at endSecond. Every thread but "main" is a child of "main".
func newThread(id string, startSecond, endSecond float64) *run.Thread {
	thread := &run.Thread{ID: id, Events: []run.Event{{Time: toTimestamp(startSecond)}}}
	if id != "main" {
		thread.ParentID = "main"
	}
	thread.SetStatus(toTimestamp(endSecond), run.Complete, "")
	return thread
}

func buildRun(t *testing.T, threads ...*run.Thread) *run.Run {
	t.Helper()
	return run.Reduce(t.Context(), threads, nil)[0]
}

// userActions maps a second to the user's action at that time.
type userActions map[float64]func(*follow.Follower)

// traceSelections polls a follower twice per second and returns each change of the selected agent.
func traceSelections(r *run.Run, actions userActions) string {
	var follower follow.Follower
	var selections []string
	selectedID := ""
	for second := 0.0; second <= 60; second += 0.5 {
		if action := actions[second]; action != nil {
			action(&follower)
		}
		now := toTimestamp(second)
		if agent := follower.NextAgent(r, now, now); agent != nil && agent.ID != selectedID {
			selectedID = agent.ID
			selections = append(selections, fmt.Sprintf("%gs %s", second, agent.ID))
		}
	}
	return strings.Join(selections, ", ")
}

func TestFollower_NextAgent(t *testing.T) {
	suspend := (*follow.Follower).Suspend
	resume := func(follower *follow.Follower) { follower.Resume("a") }
	parallelRun := buildRun(t, newThread("main", 0, 50), newThread("a", 2, 10), newThread("b", 3, 20))
	for name, test := range map[string]struct {
		run      *run.Run
		actions  userActions
		expected string
	}{
		"selects the oldest working agent until its grace period ends": {
			run:      parallelRun,
			expected: "0s main, 2s a, 13s b, 23s main",
		},
		"a new agent ends the grace period": {
			run:      buildRun(t, newThread("main", 0, 50), newThread("a", 2, 10), newThread("b", 11, 20)),
			expected: "0s main, 2s a, 11s b, 23s main",
		},
		"retains the selection after the run ends": {
			run:      buildRun(t, newThread("main", 0, 11), newThread("a", 2, 10)),
			expected: "0s main, 2s a",
		},
		"Suspend stops selection": {
			run:      parallelRun,
			actions:  userActions{5: suspend},
			expected: "0s main, 2s a",
		},
		"Resume skips the grace period": {
			run:      parallelRun,
			actions:  userActions{5: suspend, 11: resume},
			expected: "0s main, 2s a, 11s b, 23s main",
		},
	} {
		if actual := traceSelections(test.run, test.actions); actual != test.expected {
			t.Errorf("%s: selections = %q, expected %q", name, actual, test.expected)
		}
	}
}

func TestTileAgents(t *testing.T) {
	threads := []*run.Thread{newThread("main", 0, 50), newThread("early", 1, 2)}
	for i := range 7 {
		threads = append(threads, newThread(strconv.Itoa(i+1), float64(10+i), 30))
	}
	r := buildRun(t, threads...)
	for _, test := range []struct {
		second               float64
		selectedID, expected string
	}{
		{second: 0, expected: "main"},
		{second: 11, expected: "2 1 main"},
		{second: 11, selectedID: "early", expected: "2 1 early main"},
		{second: 20, expected: "7 6 5 4 3 2"},
		{second: 20, selectedID: "early", expected: "7 6 5 4 3 early"},
		{second: 55, expected: "7"},
		{second: 55, selectedID: "main", expected: "7 main"},
	} {
		var agentIDs []string
		selected := r.Agent(test.selectedID)
		for _, agent := range follow.SelectTileAgents(r, toTimestamp(test.second), selected, follow.MaxTiles) {
			agentIDs = append(agentIDs, agent.ID)
		}
		if actual := strings.Join(agentIDs, " "); actual != test.expected {
			t.Errorf("at %gs with %q selected: tiles = %q, expected %q", test.second, test.selectedID, actual, test.expected)
		}
	}
}
