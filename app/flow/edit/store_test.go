package edit_test

import (
	"slices"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
)

// The keys are literals because they must match those in users' browsers.
func TestWorkflowStore_PreservesVersion1Data(t *testing.T) {
	settings := flowtest.Settings{
		"builder.workflows":  "B A",
		"builder.workflow.A": string(fixture.Read(t, "builder/awv1/workflow/workflow.json")),
		"builder.workflow.B": `{"awvVersion":2,"nodes":[],"connections":[]}`,
		"builder.run.A":      "1798899112166",
	}
	store := edit.WorkflowStore{Settings: settings}
	graph, err := store.Load("A")
	requireNoError(t, err)
	if nodeCount := len(graph.Nodes); nodeCount != 10 {
		t.Errorf("workflow A has %d nodes, expected 10", nodeCount)
	}
	if runID := store.LastRunID("A"); runID != "1798899112166" {
		t.Errorf("LastRunID = %q, expected 1798899112166", runID)
	}
	if workflowID := store.FindEqual(graph.WithInput("another")); workflowID != "A" {
		t.Errorf("FindEqual = %q, expected A", workflowID)
	}
	if err := store.Save("C", new(edit.NewBlankGraph())); err != nil {
		t.Fatal(err)
	}
	if err := store.Delete("A"); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Load("B"); err == nil {
		t.Error("Load accepted workflow B, which has version 2")
	}
	if !slices.Equal(store.IDs(), []string{"C", "B"}) || settings["builder.workflow.A"] != "" {
		t.Errorf("settings = %q, expected only the workflows C and B", settings)
	}
}
