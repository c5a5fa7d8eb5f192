package findings_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestFind_AgentFailureIsNoteOnceResumed(t *testing.T) {
	input := newInput(t, runtest.NewRoot().WithStatus(1, run.Failed, "Overloaded").
		Resume(3, run.KindPrompt).Answer(4).
		Resume(5, run.KindPrompt).WithStatus(6, run.Failed, "Overloaded"))
	const failure = "failure agent_failed main failed: Overloaded [1 agent failed]"
	const note = "note agent_failed main failed, then went on: Overloaded []"
	assertFindings(t, input, 2, failure)
	assertFindings(t, input, 4, note)
	assertFindings(t, input, 6, failure, note)
}
