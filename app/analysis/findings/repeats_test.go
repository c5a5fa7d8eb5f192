package findings_test

import (
	"slices"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestFind_RepeatedCallRequiresEqualArguments(t *testing.T) {
	for hashes, expected := range map[[3]uint32]bool{{7, 7, 7}: true, {7, 8, 9}: false} {
		root := runtest.NewRoot()
		for i, hash := range hashes {
			root.Call(i+1, i+1, run.ActionEdit, "cart.js").FailLastCall("String to replace not found")
			root.Events[len(root.Events)-1].ArgumentsHash = hash
		}
		r := runtest.BuildRun(t, root.Answer(9))
		isRepeat := func(finding findings.Finding) bool { return finding.Kind == findings.RepeatedCall }
		if actual := slices.ContainsFunc(
			findings.Find(t.Context(), findings.NewInput(t.Context(), r, nil), r.End),
			isRepeat,
		); actual != expected {
			t.Errorf("argument hashes %v: repeated_call reported = %t, expected %t", hashes, actual, expected)
		}
	}
}

func TestFind_RepeatedCallOfEarlierTurn(t *testing.T) {
	for cause, expectedSeverity := range map[string]string{"connection reset": "note", "permission denied": "warning"} {
		root := runtest.NewRoot()
		for second := 1; second <= 3; second++ {
			root.Call(second, second, run.ActionCommand, "./sync").FailLastCall(cause)
		}
		input := newInput(t, root.Answer(4).Resume(6, run.KindPrompt).Answer(7))
		message := " repeated_call Same command failed 3 times: main · command ./sync · " + cause + " [repeated call]"
		assertFindings(t, input, 5, "warning"+message)
		assertFindings(t, input, 7, expectedSeverity+message)
	}
}
