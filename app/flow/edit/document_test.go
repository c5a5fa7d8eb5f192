package edit_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
)

// openTestDocument opens "start > a" as workflow "A" in an empty store.
func openTestDocument() (*edit.Document, edit.WorkflowStore) {
	store := edit.WorkflowStore{Settings: flowtest.Settings{}}
	document := edit.NewDocument(store)
	document.Open("A", flowtest.NewGraph("start > a"))
	return document, store
}

func assertStoredName(t *testing.T, store edit.WorkflowStore, workflowID, expected string) {
	t.Helper()
	if graph, err := store.Load(workflowID); err != nil || graph.Name != expected {
		t.Errorf("Load(%q): name %q, error %v; expected name %q", workflowID, graph.Name, err, expected)
	}
}

func TestDocument_Open_SavesPreviousWorkflow(t *testing.T) {
	document, store := openTestDocument()
	document.Editor().Rename("Edited")
	document.Open("", edit.NewBlankGraph())
	assertStoredName(t, store, "A", "Edited")
	if id := document.ID(); id == "" || id == "A" {
		t.Errorf("ID = %q, expected a new ID", id)
	}
}

func TestDocument_Save_WritesOnlyAfterEdit(t *testing.T) {
	document, store := openTestDocument()
	document.Save()
	externalGraph := edit.NewBlankGraph()
	externalGraph.Name = "Other tab"
	requireNoError(t, store.Save("A", &externalGraph))
	document.Save()
	assertStoredName(t, store, "A", "Other tab")

	document.Reload()
	if name := document.Graph().Name; name != "Other tab" || !document.Editor().CanUndo() {
		t.Errorf("name after Reload = %q, expected an undoable change to %q", name, "Other tab")
	}
}

func TestDocument_Save_ReportsStorageError(t *testing.T) {
	document := edit.NewDocument(edit.WorkflowStore{Settings: flowtest.FullSettings{}})
	document.Open("A", edit.NewBlankGraph())
	document.Save()
	if document.SaveError() == nil {
		t.Error("SaveError = nil, expected the quota error")
	}
}

func TestDocument_Validated_IsCachedUntilEdit(t *testing.T) {
	document, _ := openTestDocument()
	initial := document.Validated()
	if document.Validated() != initial || len(initial.Problems) != 0 {
		t.Errorf("Validated is not cached, or has the problems %v", initial.Problems)
	}
	requireNoError(t, document.Editor().RemoveNode("a"))
	if problems := document.Validated().Problems; len(problems) != 1 {
		t.Errorf("problems = %v, expected one for the unconnected Start", problems)
	}
}

func TestSelection_ClosesFormWhenSelectionChanges(t *testing.T) {
	document, _ := openTestDocument()
	selection := edit.NewSelection(document)
	selection.SelectNode("a")
	selection.OpenForm()
	selection.SelectNode("a")
	if !selection.IsFormOpen() {
		t.Error("selecting the same node closed the form")
	}
	connection := document.Graph().Connections[0]
	selection.SelectConnection(connection)
	if selection.IsFormOpen() || selection.Node() != nil || selection.Connection() != connection {
		t.Errorf("selection = %+v, expected only the connection %v", selection, connection)
	}
	selection.SelectNode("a")
	if selection.IsFormOpen() || selection.Connection() != (flow.Connection{}) {
		t.Errorf("selection = %+v, expected only the node a", selection)
	}
}
