package edit_test

import (
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
)

// newEditedStore returns a store whose workflow "A" was edited after run "100", and the record of that run.
func newEditedStore(t *testing.T) (edit.WorkflowStore, *flow.Record) {
	t.Helper()
	editor := edit.NewEditor(flowtest.NewGraph("start > a"))
	editor.Rename("Review")
	record := flow.NewRecord("100", *editor.Graph(), time.Now())
	editor.UpdateData("a", "", func(data *flow.Data) { data.SystemPrompt = "Edited." })
	store := edit.WorkflowStore{Settings: flowtest.Settings{}}
	requireNoError(t, store.Save("A", editor.Graph()))
	return store, record
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertOriginIsEditedWorkflow(t *testing.T, store edit.WorkflowStore, record *flow.Record) {
	t.Helper()
	if id, graph := store.FindOrigin(record); id != "A" || graph.Node("a").Data.SystemPrompt != "Edited." {
		t.Errorf("FindOrigin = %q, %+v; expected the edited workflow A", id, graph)
	}
}

func TestWorkflowStore_FindOrigin_ReturnsEditedWorkflowForEarlierRun(t *testing.T) {
	store, record := newEditedStore(t)
	requireNoError(t, store.AddRun("A", "100"))
	requireNoError(t, store.AddRun("A", "200"))
	// B is an import of the same record.
	requireNoError(t, store.Save("B", &record.Workflow))
	requireNoError(t, store.SetLastRunID("B", "100"))
	assertOriginIsEditedWorkflow(t, store, record)
}

func TestWorkflowStore_FindOrigin_ReadsVersion1Storage(t *testing.T) {
	store, record := newEditedStore(t)
	requireNoError(t, store.SetSetting("builder.run.A", "100"))
	assertOriginIsEditedWorkflow(t, store, record)
}

func TestWorkflowStore_FindOrigin_RenamesSnapshotOfUnknownRun(t *testing.T) {
	store, record := newEditedStore(t)
	id, graph := store.FindOrigin(record)
	if id != "" || graph.Name != "Review (run 100)" || graph.Node("a").Data.SystemPrompt != "" {
		t.Fatalf("FindOrigin = %q, %+v; expected a new, renamed snapshot", id, graph)
	}
	requireNoError(t, store.Save("B", &graph))
	if id, _ := store.FindSnapshot(record); id != "B" {
		t.Errorf("FindSnapshot = %q, expected the stored snapshot B", id)
	}
}

func TestWorkflowStore_Delete_RemovesRunIDs(t *testing.T) {
	store, _ := newEditedStore(t)
	requireNoError(t, store.AddRun("A", "100"))
	requireNoError(t, store.Delete("A"))
	if remaining := store.Settings.(flowtest.Settings); len(remaining) != 0 {
		t.Errorf("settings still contain %q", remaining)
	}
}
