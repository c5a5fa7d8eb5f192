package follow_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
)

// testSession is a run that writes its log from start to end, in seconds. It then completes, unless isKilled is set.
type testSession struct {
	id, cwd     string
	start, end  float64
	isKilled    bool
	workflowEnd float64
	// promptTime and exitTime are 0 if the session has no second prompt, or does not exit.
	promptTime, exitTime float64
	isWaiting            bool
}

func (s testSession) buildSummary(second float64) *history.Summary {
	summary := &history.Summary{
		ID:        s.id,
		Cwd:       s.cwd,
		Status:    run.Running,
		Start:     toTimestamp(s.start),
		LastWrite: toTimestamp(min(second, s.end)),
	}
	if second >= s.end && !s.isKilled {
		summary.Status = run.Complete
	}
	if s.isWaiting {
		summary.Status = run.Waiting
	}
	return summary
}

func (s testSession) buildRun(second float64) *run.Run {
	root := new(run.Agent)
	built := &run.Run{Roots: []*run.Agent{root}}
	if s.promptTime != 0 && second >= s.promptTime {
		root.AddEvent(run.Event{Kind: run.KindPrompt, Time: toTimestamp(s.promptTime)})
	}
	if s.exitTime != 0 && second >= s.exitTime {
		root.ExitTime = toTimestamp(s.exitTime)
	}
	switch {
	case s.workflowEnd == 0:
	case second < s.workflowEnd:
		built.Workflows = []run.Workflow{{Status: run.Running}}
	default:
		built.Workflows = []run.Workflow{{Status: run.Complete}}
	}
	return built
}

// findFirstSwitch returns the time and target of the first switch away from sessions[0], or "" if there is none.
func findFirstSwitch(switcher follow.RunSwitcher, sessions []testSession) string {
	current := sessions[0]
	for second := 0.0; second < 1000; second++ {
		var summaries []*history.Summary
		for _, session := range sessions {
			if session.start <= second {
				summaries = append(summaries, session.buildSummary(second))
			}
		}
		slices.SortFunc(summaries, history.CompareByLastWrite)
		runID := switcher.NextRunID(summaries, current.buildSummary(second), current.buildRun(second), toTimestamp(second))
		if runID != "" {
			return fmt.Sprintf("%gs %s", second, runID)
		}
	}
	return ""
}

func TestRunSwitcher_NextRunID(t *testing.T) {
	newSession := func(cwd, id string, start, end float64) testSession {
		return testSession{id: id, cwd: cwd, start: start, end: end}
	}
	workflow := testSession{id: "current", cwd: "shop", start: -5, end: 11, workflowEnd: 10}
	killed := testSession{id: "current", cwd: "shop", start: -5, end: 10, isKilled: true}
	for name, test := range map[string]struct {
		isPinned bool
		sessions []testSession
		expected string
	}{
		"switches to the newest run 3 s after a workflow": {
			sessions: []testSession{workflow, newSession("shop", "older", 1, 99), newSession("shop", "newer", 2, 99)},
			expected: "13s newer",
		},
		"waits for a live run": {
			sessions: []testSession{workflow, newSession("shop", "later", 500, 599)},
			expected: "500s later",
		},
		"stays on a run that gets a prompt after its workflow": {
			sessions: []testSession{
				{id: "current", cwd: "shop", start: -5, end: 100, workflowEnd: 10, promptTime: 20},
				newSession("shop", "later", 50, 599),
			},
		},
		"switches 3 s after the session exits": {
			sessions: []testSession{
				{id: "current", cwd: "shop", start: -5, end: 10, exitTime: 20}, newSession("shop", "other", -9, 99),
			},
			expected: "23s other",
		},
		"stays on a session that is resumed after its exit": {
			sessions: []testSession{
				{id: "current", cwd: "shop", start: -5, end: 99, exitTime: 20, promptTime: 30},
				newSession("shop", "later", 50, 599),
			},
		},
		"replaces a finished demo with a run of any project": {
			sessions: []testSession{newSession("demo", "demo-20270102-130000.000", -5, 10), newSession("blog", "real", 1, 99)},
			expected: "13s real",
		},
		"stays on a run that waits beyond the idle timeout": {
			sessions: []testSession{
				{id: "current", cwd: "shop", start: -5, end: 10, isWaiting: true}, newSession("shop", "other", 1, 999),
			},
		},
		"ignores other projects": {
			sessions: []testSession{workflow, newSession("blog", "other", 1, 99)},
		},
		"ignores idle runs": {
			sessions: []testSession{workflow, {id: "idle", cwd: "shop", start: -900, end: -300, isKilled: true}},
		},
		"does not switch at the end of a turn": {
			sessions: []testSession{newSession("shop", "current", -5, 10), newSession("shop", "other", 1, 999)},
		},
		"switches after the idle timeout": {
			sessions: []testSession{killed, newSession("shop", "other", 1, 999)},
			expected: "310s other",
		},
		"replaces an old run with one of any project": {
			sessions: []testSession{newSession("shop", "current", -99, -50), newSession("blog", "new", 7, 99)},
			expected: "7s new",
		},
		"does not replace a pinned old run": {
			isPinned: true,
			sessions: []testSession{newSession("shop", "current", -99, -50), newSession("shop", "new", 7, 99)},
		},
		"does not replace a pinned workflow": {
			isPinned: true,
			sessions: []testSession{workflow, newSession("shop", "other", 1, 99)},
		},
	} {
		if actual := findFirstSwitch(follow.RunSwitcher{IsPinned: test.isPinned}, test.sessions); actual != test.expected {
			t.Errorf("%s: first switch = %q, expected %q", name, actual, test.expected)
		}
	}
}
