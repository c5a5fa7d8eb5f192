package edit

import (
	"cmp"
	"crypto/rand"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

// ValidatedGraph is an indexed graph with the result of [flow.Validate].
type ValidatedGraph struct {
	*flow.IndexedGraph
	Problems []flow.Problem
}

// Document is the workflow that is open in the builder, with its storage state.
// Editor, Graph and Validated require a prior call to Open.
type Document struct {
	store  WorkflowStore
	id     string
	editor *Editor

	// savedGraph is the graph of the latest save attempt, and saveError is the result of that attempt.
	savedGraph *flow.Graph
	saveError  error

	validated *ValidatedGraph
}

// NewDocument returns a document that saves to store and has no workflow open.
func NewDocument(store WorkflowStore) *Document { return &Document{store: store} }

// Open saves the current workflow and replaces it with graph. An empty workflowID creates a new workflow.
func (d *Document) Open(workflowID string, graph flow.Graph) {
	d.Save()
	d.id = cmp.Or(workflowID, rand.Text())
	d.editor = NewEditor(graph)
	d.savedGraph = nil
}

// IsOpen reports whether a workflow is open.
func (d *Document) IsOpen() bool { return d.editor != nil }

// ID returns the ID under which the workflow is stored.
func (d *Document) ID() string { return d.id }

// Editor returns the editor of the open workflow. Open replaces it, so callers must not retain it.
func (d *Document) Editor() *Editor { return d.editor }

// Graph returns the current graph, which the caller must not modify.
func (d *Document) Graph() *flow.Graph { return d.editor.Graph() }

// Validated returns the current graph with its problems. The pointer changes only when the graph does.
func (d *Document) Validated() *ValidatedGraph {
	graph := d.Graph()
	if d.validated == nil || d.validated.Graph != graph {
		d.validated = &ValidatedGraph{IndexedGraph: flow.NewIndexedGraph(graph), Problems: flow.Validate(graph)}
	}
	return d.validated
}

// Save stores the graph if it has changed since the latest attempt. [Document.SaveError] returns the result.
func (d *Document) Save() {
	if !d.IsOpen() || d.savedGraph == d.Graph() {
		return
	}
	d.savedGraph = d.Graph()
	d.saveError = d.store.Save(d.id, d.savedGraph)
}

// SaveError returns the error of the latest save attempt.
func (d *Document) SaveError() error { return d.saveError }

// Reload replaces the graph with the stored one, as an undoable edit.
// It prevents the next save from overwriting the changes of another tab.
func (d *Document) Reload() {
	graph, err := d.store.Load(d.id)
	if err != nil {
		return
	}
	d.editor.ReplaceGraph(graph)
	d.savedGraph = d.Graph()
}
