package builder

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/view/scene"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	fileInputID = "import-workflow"
	// maxDroppedFileSize avoids reading a large dropped file a second time to test whether it is a workflow.
	maxDroppedFileSize = 8 << 20
)

// workflowsConfig holds the dependencies of a workflowsDialog.
type workflowsConfig struct {
	win       *window.Window
	workspace *viewer.Workspace
	host      platform.Host
	store     edit.WorkflowStore
	document  *edit.Document
	navigator *navigator
	notifier  notifier
}

// workflowsDialog lists the templates and the stored workflows, and imports files.
type workflowsDialog struct {
	workflowsConfig
	templates []edit.Template
	summaries []workflowSummary
	// pendingDeleteID is the workflow whose deletion awaits confirmation.
	pendingDeleteID string

	onOpenStored    dom.Action
	onOpenTemplate  dom.Action
	onRequestDelete dom.Action
	onConfirmDelete dom.Action
	onBrowse        dom.Action
	onSelectFile    dom.Action
}

type workflowSummary struct {
	id      string
	name    string
	details string
}

func newWorkflowsDialog(config workflowsConfig) *workflowsDialog {
	d := &workflowsDialog{workflowsConfig: config}
	d.onOpenStored = dom.NewAction(func(event dom.Event) { d.openStoredWorkflow(event.Arg) })
	d.onOpenTemplate = dom.NewAction(func(event dom.Event) {
		d.navigator.openWorkflow("", d.templates[event.IntArg()].Graph)
	})
	d.onRequestDelete = dom.NewAction(func(event dom.Event) { d.pendingDeleteID = event.Arg })
	d.onConfirmDelete = dom.NewAction(func(event dom.Event) {
		if !isRepeatedClick(event) {
			d.deleteWorkflow(event.Arg)
		}
	})
	d.onBrowse = dom.NewSimpleAction(func() { dom.GetElementByID(fileInputID).Call("click") })
	d.onSelectFile = dom.NewAction(func(event dom.Event) {
		d.importFile(event.Element.Get("files").Index(0))
		event.Element.Set("value", "")
	})
	return d
}

func (d *workflowsDialog) openStoredWorkflow(workflowID string) {
	if workflowID == d.document.ID() {
		d.win.CloseDialog()
		return
	}
	graph, err := d.store.Load(workflowID)
	if err != nil {
		d.notifier.reportError(err)
		return
	}
	d.navigator.openWorkflow(workflowID, graph)
}

func (d *workflowsDialog) deleteWorkflow(workflowID string) {
	err := d.store.Delete(workflowID)
	d.notifier.reportError(err)
	if err == nil && workflowID == d.document.ID() {
		d.navigator.openMostRecent()
	}
	d.show()
}

// importFile opens the workflow or record in browserFile, which is a JavaScript File or undefined.
func (d *workflowsDialog) importFile(browserFile app.Value) {
	if !browserFile.Truthy() {
		return
	}
	fileName := browserFile.Get("name").String()
	objectURL := app.Window().Get("URL").Call("createObjectURL", browserFile).String()
	readFile := func() (flow.File, error) {
		sourceFile, err := d.host.Fetch(context.Background(), objectURL)
		if err != nil {
			return flow.File{}, err
		}
		sourceFile.Path = fileName
		return flow.Open(sourceFile, d.host.NewSpool)
	}
	dom.RunInBackground(readFile, func(file flow.File, err error) {
		app.Window().Get("URL").Call("revokeObjectURL", objectURL)
		if err != nil {
			d.win.CloseDialog()
			d.workspace.ShowLoadError(err)
			return
		}
		d.workspace.DismissLoadErrors()
		d.openFile(fileName, file)
	})
}

func (d *workflowsDialog) openFile(filePath string, file flow.File) {
	if file.Record != nil {
		d.navigator.importRecord(file.Record)
		return
	}
	file.Graph.Name = cmp.Or(file.Graph.Name, strings.TrimSuffix(path.Base(filePath), ".json"))
	d.navigator.openWorkflow("", file.Graph)
}

// handleDroppedFile returns a function that opens sourceFile in the builder, or nil if it is not a workflow.
func (d *workflowsDialog) handleDroppedFile(sourceFile source.File) func() {
	if sourceFile.Size > maxDroppedFileSize {
		return nil
	}
	file, err := flow.Open(sourceFile, d.host.NewSpool)
	if err != nil {
		return nil
	}
	return func() { d.openFile(sourceFile.Path, file) }
}

func (d *workflowsDialog) show() {
	d.document.Save()
	blankTemplate := edit.Template{Graph: edit.NewBlankGraph(), Description: "Only a Start."}
	d.templates = append([]edit.Template{blankTemplate}, edit.ListTemplates()...)
	d.pendingDeleteID = ""
	d.summaries = nil
	for _, workflowID := range d.store.IDs() {
		d.summaries = append(d.summaries, d.loadSummary(workflowID))
	}
	d.win.ShowDialog(window.Dialog{Title: "Workflows", Class: "wide", Render: d.render})
}

func (d *workflowsDialog) loadSummary(workflowID string) workflowSummary {
	graph, err := d.store.Load(workflowID)
	summary := workflowSummary{
		id:      workflowID,
		name:    cmp.Or(textfmt.SingleLine(graph.Name), untitledName),
		details: textfmt.Join(textfmt.Count(len(graph.Nodes), "node"), textfmt.SingleLine(graph.Input())),
	}
	if err != nil {
		summary.details = formatError(err)
	}
	return summary
}

func (d *workflowsDialog) render() app.UI {
	var templateButtons, rows []app.UI
	for i, template := range d.templates {
		templateButtons = append(templateButtons, widget.Button("flow-template", d.onOpenTemplate, strconv.Itoa(i),
			renderThumbnail(&template.Graph),
			dom.El("b", "", app.Text(cmp.Or(template.Name, "Blank"))),
			dom.Span("muted", template.Description)))
	}
	for _, summary := range d.summaries {
		rows = append(rows, d.renderRow(summary))
	}
	return dom.Div("flow-dialog",
		dom.El("h3", "caption", app.Text("Start a new one")),
		dom.Div("flow-templates", templateButtons...),
		dom.Div("flow-row",
			dom.El("h3", "caption spacer", app.Text("Saved in this browser")),
			widget.Button("button", d.onBrowse, "", renderIcon("upload"), app.Text("Import a workflow or a record")),
			dom.El("input", "none").ID(fileInputID).Attr("type", "file").Attr(d.onSelectFile.On("change", ""))),
		dom.Div("", rows...))
}

func (d *workflowsDialog) renderRow(summary workflowSummary) app.UI {
	deleteButton := renderIconButton("trash", "Delete "+summary.name, d.onRequestDelete, summary.id)
	if d.pendingDeleteID == summary.id {
		deleteButton = widget.Button("button", d.onConfirmDelete, summary.id, app.Text("Delete for good"))
	}
	return dom.Div("flow-list-item",
		widget.Button("flow-entry", d.onOpenStored, summary.id,
			dom.El("b", "name", app.Text(summary.name)),
			dom.Span("muted name", summary.details)),
		dom.If(summary.id == d.document.ID(), func() app.UI { return dom.Span("pill", "Open now") }),
		deleteButton)
}

// renderThumbnail renders the cards and connections of graph without text.
func renderThumbnail(graph *flow.Graph) app.UI {
	const width, height = 1500, 560
	var shapes []app.UI
	for _, connection := range graph.Connections {
		pathData := buildConnectionPath(graph.Node(connection.Source), connection.Port, graph.Node(connection.Target))
		shapes = append(shapes, dom.SVG("path", "", "d", pathData))
	}
	for i := range graph.Nodes {
		bounds := computeCardBounds(&graph.Nodes[i])
		shapes = append(shapes, dom.SVG("rect", string(graph.Nodes[i].Type),
			"rx", "24",
			"x", scene.FormatNumber(bounds.X),
			"y", scene.FormatNumber(bounds.Y),
			"width", scene.FormatNumber(bounds.W),
			"height", scene.FormatNumber(bounds.H)))
	}
	topLeft, bottomRight := edit.ComputeBounds(graph)
	viewBox := fmt.Sprint((topLeft.X+bottomRight.X-width)/2, (topLeft.Y+bottomRight.Y-height)/2, width, height)
	return dom.SVG("svg", "flow-thumbnail", "aria-hidden", "true", "viewBox", viewBox).Body(shapes...)
}
