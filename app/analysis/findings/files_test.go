package findings_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestSharedFile_RequiresOverlap(t *testing.T) {
	newEditor := func(id string, startSecond, endSecond int) *runtest.Agent {
		return runtest.NewChild(id, "main", startSecond).
			Call(startSecond+1, startSecond+1, run.ActionEdit, "a.go").Answer(endSecond)
	}
	newRoot := func() *runtest.Agent {
		return runtest.NewRoot().Call(1, 1, run.ActionEdit, "a.go").Call(40, 40, run.ActionEdit, "a.go").Answer(50)
	}
	sequential := newInput(t, newRoot(), newEditor("a", 10, 20), newEditor("b", 20, 30))
	assertFindings(t, sequential, 50)

	resumedLater := newEditor("a", 10, 15).Resume(35, run.KindAgentMessage).Answer(36)
	assertFindings(t, newInput(t, newRoot(), resumedLater, newEditor("b", 20, 30)), 50)

	parallel := newInput(t, newRoot(), newEditor("a", 10, 20), newEditor("b", 15, 30))
	assertFindings(t, parallel, 50, "note shared_file 2 agents edited a.go concurrently: a, b []")
	assertFindings(t, parallel, 15)
}
