package flow_test

import (
	"context"
	"slices"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

func TestModelChoices_AreCurrent(t *testing.T) {
	for _, model := range []string{flow.DefaultModel, flow.LowCostModel} {
		if !flow.IsModelChoice(model) {
			t.Errorf("%s is not among the current models %v", model, flow.ListModelChoices())
		}
	}
	for _, choice := range flow.ListModelChoices() {
		if choice.ID == "gpt-5" || !slices.Contains(choice.Efforts, "max") {
			t.Errorf("choice %+v is retired or lacks the effort max", choice)
		}
	}
}

func TestEngine_SendsStoredModelAndEffort(t *testing.T) {
	echoSettings := modelFunc(func(_ context.Context, request flow.Request) (flow.Reply, error) {
		return flow.Reply{Text: request.Model + "/" + request.Effort}, nil
	})
	for data, expected := range map[string]string{
		`{}`:                      "gpt-5/low",
		`{"model":"gpt-5-mini"}`:  "gpt-5-mini/low",
		`{"model":"gpt-6.2-sol"}`: "gpt-6.2-sol/",
		`{"model":"ft:local","reasoningEffort":"max"}`: "ft:local/max",
	} {
		file, err := flow.Parse([]byte(`{"awvVersion":1,"connections":[{"source":"s","target":"a"}],
			"nodes":[{"id":"s","type":"start"},{"id":"a","type":"agent","data":` + data + `}]}`))
		if err != nil {
			t.Fatal(err)
		}
		if actual := flow.NewTrace(runGraph(t, echoSettings, file.Graph)).Output(2); actual != expected {
			t.Errorf("data %s: request %q, expected %q", data, actual, expected)
		}
	}
}
