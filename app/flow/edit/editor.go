// Package edit is the DOM-independent state of the workflow editor:
// edits and undo, the selection, card geometry, automatic layout, templates and storage.
package edit

import (
	"reflect"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

const maxUndoDepth = 200

// Editor holds a workflow and its undo history. Each edit replaces the graph with a copy, so runs can share it.
type Editor struct {
	graph     *flow.Graph
	undoStack []*flow.Graph
	redoStack []*flow.Graph
	// undoGroup is the group of the latest edit. Consecutive edits in one non-empty group are undone together.
	undoGroup string
}

// NewEditor returns an editor for a copy of graph. If no node has a position, it applies the automatic layout.
func NewEditor(graph flow.Graph) *Editor {
	graph = graph.Clone()
	graph.Version = flow.Version
	hasPositions := slices.ContainsFunc(graph.Nodes, func(node flow.Node) bool { return node.X != 0 || node.Y != 0 })
	if len(graph.Nodes) > 1 && !hasPositions {
		applyAutoLayout(&graph)
	}
	return &Editor{graph: &graph}
}

// Graph returns the current graph, which the caller must not modify. The pointer changes with each edit.
func (e *Editor) Graph() *flow.Graph { return e.graph }

// applyEdit calls update on a copy of the graph, and records an undo step unless the copy is unchanged.
func (e *Editor) applyEdit(undoGroup string, update func(*flow.Graph)) {
	updated := e.graph.Clone()
	update(&updated)
	if reflect.DeepEqual(&updated, e.graph) {
		return
	}
	if undoGroup == "" || undoGroup != e.undoGroup {
		evictedCount := max(len(e.undoStack)+1-maxUndoDepth, 0)
		e.undoStack = append(e.undoStack[evictedCount:], e.graph)
	}
	e.graph = &updated
	e.redoStack = nil
	e.undoGroup = undoGroup
}

// EndUndoGroup makes the next edit a separate undo step, even if it changes the same field.
func (e *Editor) EndUndoGroup() { e.undoGroup = "" }

// CanUndo reports whether there is an edit to undo.
func (e *Editor) CanUndo() bool { return len(e.undoStack) > 0 }

// CanRedo reports whether there is an edit to redo.
func (e *Editor) CanRedo() bool { return len(e.redoStack) > 0 }

// Undo reverts the latest edit.
func (e *Editor) Undo() { e.restoreGraph(&e.undoStack, &e.redoStack) }

// Redo reapplies the most recently undone edit.
func (e *Editor) Redo() { e.restoreGraph(&e.redoStack, &e.undoStack) }

// restoreGraph pops a graph from sourceStack and pushes the current one on targetStack. It retains the run input.
func (e *Editor) restoreGraph(sourceStack, targetStack *[]*flow.Graph) {
	lastIndex := len(*sourceStack) - 1
	if lastIndex < 0 {
		return
	}
	restored := (*sourceStack)[lastIndex].WithInput(e.graph.Input())
	*sourceStack = (*sourceStack)[:lastIndex]
	*targetStack = append(*targetStack, e.graph)
	e.graph = &restored
	e.undoGroup = ""
}

// ReplaceGraph replaces the graph with a copy of replacement, as one undo step.
func (e *Editor) ReplaceGraph(replacement flow.Graph) {
	e.applyEdit("", func(graph *flow.Graph) { *graph = replacement.Clone() })
}

// Rename sets the name of the workflow.
func (e *Editor) Rename(name string) {
	e.applyEdit("name", func(graph *flow.Graph) { graph.Name = name })
}

// SetMaxSteps sets the step limit, clamped to [flow.MaxStepLimit]. 0 selects the default limit.
func (e *Editor) SetMaxSteps(maxSteps int) {
	e.applyEdit("steps", func(graph *flow.Graph) { graph.MaxSteps = min(max(maxSteps, 0), flow.MaxStepLimit) })
}

// SetInput sets the run input. It is not undoable, because it is entered in the console.
func (e *Editor) SetInput(text string) { e.graph = new(e.graph.WithInput(text)) }

// Clear replaces all nodes and connections with a single Start node. It retains the run input.
func (e *Editor) Clear() {
	e.applyEdit("", func(graph *flow.Graph) {
		blank := NewBlankGraph().WithInput(graph.Input())
		graph.Nodes = blank.Nodes
		graph.Connections = blank.Connections
	})
}

// AutoLayout arranges the nodes in columns, beginning with Start.
func (e *Editor) AutoLayout() { e.applyEdit("", applyAutoLayout) }
