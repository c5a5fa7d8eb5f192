package export_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
)

func TestCopy_PreservesPricedModelThatMatchesTerm(t *testing.T) {
	r, logs := fixture.LoadRun(t, "codex/*/team-v1/sessions")
	request := r.Agents[0].Requests[0]
	if _, isPriced := logs.Price(request); !isPriced {
		t.Fatalf("model %q has no price", request.Model)
	}
	draft := export.NewDraft(logs, r)
	draft.AddTerm(request.Model)
	redacted, err := draft.BuildCopy(export.Options{}, func(float64) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	if actual := redacted.Run.Agents[0].Requests[0].Model; actual != request.Model {
		t.Errorf("model = %q, expected %q", actual, request.Model)
	}
}
