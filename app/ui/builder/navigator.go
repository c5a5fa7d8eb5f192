package builder

import (
	"io"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowrecord"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// navigator opens workflows and records in the builder.
type navigator struct {
	win       *window.Window
	workspace *viewer.Workspace
	store     edit.WorkflowStore
	document  *edit.Document
	session   *console.Session
	board     interface{ resetView() }
	panes     *paneLayout
	notifier  notifier
}

// openWorkflow opens graph with its last run. An empty workflowID creates a new workflow.
func (n *navigator) openWorkflow(workflowID string, graph flow.Graph) {
	n.document.Open(workflowID, graph)
	n.board.resetView()
	n.session.ShowLastRun()
	n.panes.selectCanvas()
	n.showScreen()
}

func (n *navigator) showScreen() {
	n.win.CloseDialog()
	n.workspace.ShowScreen(Screen)
}

// openMostRecent opens the most recently used workflow that can be loaded, or else the first template.
func (n *navigator) openMostRecent() {
	for _, workflowID := range n.store.IDs() {
		if graph, err := n.store.Load(workflowID); err == nil {
			n.openWorkflow(workflowID, graph)
			return
		}
	}
	n.openWorkflow("", edit.ListTemplates()[0].Graph)
}

// openRecord opens the workflow that record was started from, with the user's later edits.
func (n *navigator) openRecord(record *flow.Record) { n.openWithRun(record, n.store.FindOrigin) }

// importRecord opens the workflow as it is in record.
func (n *navigator) importRecord(record *flow.Record) { n.openWithRun(record, n.store.FindSnapshot) }

// openWithRun opens the workflow that findWorkflow returns, and displays the run if it is in the history.
func (n *navigator) openWithRun(record *flow.Record, findWorkflow func(*flow.Record) (string, flow.Graph)) {
	n.document.Save()
	workflowID, graph := findWorkflow(record)
	if workflowID != "" && workflowID == n.document.ID() {
		// Reopening would discard the undo history, and any edits that could not be stored.
		n.showScreen()
	} else {
		n.openWorkflow(workflowID, graph)
	}
	n.session.ShowRun(record.RunID)
}

// openViewedRun opens the workflow of the run in runView.
func (n *navigator) openViewedRun(runView *viewer.RunView) {
	runID := runView.Run().ID
	reader := openRunSource(runView)
	findRecord := func() (*flow.Record, error) { return flowrecord.FindRecord(reader, runID) }
	dom.RunInBackground(findRecord, func(record *flow.Record, err error) {
		n.notifier.reportError(err)
		if err == nil {
			n.openRecord(record)
		}
	})
}

// openRunSource returns the source of the run's first event, or an empty reader if it is unavailable.
func openRunSource(runView *viewer.RunView) io.Reader {
	if eventRefs := runView.Run().EventsByTime(); len(eventRefs) > 0 {
		_, event := runView.Run().Event(eventRefs[0])
		if source := runView.Loader().Source(event.InputRef.Source); source != nil {
			return source.Bytes()
		}
	}
	return strings.NewReader("")
}
