package edit_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
)

func TestTemplates_UseCurrentModels(t *testing.T) {
	nodes := []flow.Node{edit.NewNode(flow.Agent, edit.Point{})}
	for _, template := range edit.ListTemplates() {
		nodes = append(nodes, template.Nodes...)
	}
	for _, node := range nodes {
		if node.Type == flow.Agent && !flow.IsModelChoice(node.Data.Model) {
			t.Errorf("agent %s uses %q, which is not a current model", node.Name(), node.Data.Model)
		}
	}
}

func TestEditor_SetsModelAndEffort(t *testing.T) {
	editor := edit.NewEditor(flowtest.NewGraph("start > a"))
	assertSettings := func(model, effort string) {
		t.Helper()
		if data := editor.Graph().Node("a").Data; data.Model != model || data.Effort != effort {
			t.Errorf("model %q with effort %q, expected %q with %q", data.Model, data.Effort, model, effort)
		}
	}
	editor.UpdateData("a", "", func(data *flow.Data) { data.Effort = "minimal" })
	editor.SelectModel("a", flow.LowCostModel)
	assertSettings(flow.LowCostModel, flow.DefaultEffort)

	editor.UpdateData("a", "", func(data *flow.Data) { data.Effort = "max" })
	editor.SetModelText("a", "")
	assertSettings(flow.DefaultModel, "max")
	editor.SetModelText("a", "gpt-5")
	editor.SetModelText("a", "gpt-5.6-sol ")
	assertSettings("gpt-5.6-sol", "max")
}
