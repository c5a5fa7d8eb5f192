package history_test

import (
	"slices"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/format/awvfile"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func TestSumUsage_CountsSharedRequestsOnce(t *testing.T) {
	newThread := func(id, format string, timestamps ...run.Time) *run.Thread {
		thread := &run.Thread{ID: id, Format: format}
		for _, timestamp := range timestamps {
			thread.AddRequest(run.Request{Time: timestamp, Model: "o3", Tokens: run.Tokens{Input: 10, Output: 5}})
		}
		return thread
	}
	const export, log = awvfile.Name, "codex"
	untimed := []*run.Thread{newThread("a", export, 1), newThread("b", export, 1)}
	for _, thread := range untimed {
		thread.Untimed = true
	}
	otherModel := newThread("b", export, 1)
	otherModel.Requests[0].Model = "gpt-5"

	for name, test := range map[string]struct {
		threads       []*run.Thread
		expectedCount int
	}{
		"two exports":    {[]*run.Thread{newThread("a", export, 1, 2), newThread("b", export, 1, 2, 3)}, 3},
		"export and log": {[]*run.Thread{newThread("a", log, 1, 2), newThread("b", export, 1, 3)}, 3},
		"two logs":       {[]*run.Thread{newThread("a", log, 1, 2), newThread("b", log, 1, 2)}, 4},
		"two logs and export": {
			[]*run.Thread{newThread("a", log, 1), newThread("b", log, 1), newThread("c", export, 1)}, 2,
		},
		"repeat within one run": {[]*run.Thread{newThread("a", export, 1), newThread("b", export, 1, 1)}, 2},
		"different timestamps":  {[]*run.Thread{newThread("a", export, 1), newThread("b", export, 2)}, 2},
		"different models":      {[]*run.Thread{newThread("a", export, 1), otherModel}, 2},
		"no timestamps":         {untimed, 2},
	} {
		runs := run.Reduce(t.Context(), test.threads, price.Embedded().Price)
		for range 2 {
			count := history.SumUsage(runs).RequestCount
			if count != test.expectedCount {
				t.Errorf("%s: %d requests, expected %d", name, count, test.expectedCount)
			}
			slices.Reverse(runs)
		}
	}
}
