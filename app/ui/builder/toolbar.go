package builder

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

const untitledName = "Untitled workflow"

// toolbarCommands are the board's commands that have toolbar buttons.
type toolbarCommands interface {
	selectionCommands
	applyAutoLayout()
	clearCanvas()
}

// toolbarConfig holds the dependencies of a toolbar.
type toolbarConfig struct {
	document        *edit.Document
	selection       *edit.Selection
	board           toolbarCommands
	downloader      jsonDownloader
	onShowWorkflows func()
	onShowHistory   func()
	onShowHelp      func()
}

type toolbar struct {
	document  *edit.Document
	selection *edit.Selection

	onRename        dom.Action
	onShowWorkflows dom.Action
	onShowHistory   dom.Action
	onShowHelp      dom.Action
	onUndo          dom.Action
	onRedo          dom.Action
	onDuplicate     dom.Action
	onDelete        dom.Action
	onAutoLayout    dom.Action
	onClear         dom.Action
	onExport        dom.Action
}

// buttonStates is the memoization key of the toolbar's buttons.
type buttonStates struct {
	canUndo      bool
	canRedo      bool
	canDuplicate bool
	canDelete    bool
}

func newToolbar(config toolbarConfig) *toolbar {
	document := config.document
	return &toolbar{
		document:        document,
		selection:       config.selection,
		onRename:        dom.NewAction(func(event dom.Event) { document.Editor().Rename(event.FieldValue()) }),
		onShowWorkflows: dom.NewSimpleAction(config.onShowWorkflows),
		onShowHistory:   dom.NewSimpleAction(config.onShowHistory),
		onShowHelp:      dom.NewSimpleAction(config.onShowHelp),
		onUndo:          dom.NewSimpleAction(func() { document.Editor().Undo() }),
		onRedo:          dom.NewSimpleAction(func() { document.Editor().Redo() }),
		onDuplicate:     dom.NewSimpleAction(config.board.duplicateSelection),
		onDelete:        dom.NewSimpleAction(config.board.deleteSelection),
		onAutoLayout:    dom.NewSimpleAction(config.board.applyAutoLayout),
		onClear:         dom.NewSimpleAction(config.board.clearCanvas),
		onExport: dom.NewSimpleAction(func() {
			graph := document.Graph()
			config.downloader.download(buildExportFileName(graph.Name), func() ([]byte, error) { return flow.Encode(graph) })
		}),
	}
}

func buildExportFileName(workflowName string) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(workflowName), isSeparator)
	return cmp.Or(strings.Join(words, "-"), "workflow") + ".json"
}

func (t *toolbar) render() app.UI {
	isNodeSelected := t.selection.Node() != nil
	states := buttonStates{
		canUndo:      t.document.Editor().CanUndo(),
		canRedo:      t.document.Editor().CanRedo(),
		canDuplicate: isNodeSelected,
		canDelete:    isNodeSelected || t.selection.Connection() != flow.Connection{},
	}
	return dom.Div("toolbar flow-toolbar",
		widget.Input("flow-title", "Name of the workflow", t.document.Graph().Name, t.onRename).
			Attr("placeholder", untitledName),
		dom.Memo(states, func() app.UI { return t.renderButtons(states) }))
}

func (t *toolbar) renderButtons(states buttonStates) app.UI {
	return dom.Div("slot",
		renderLabeledButton("down", "Workflows", "Saved workflows, templates and import (w)", t.onShowWorkflows),
		dom.Div("spacer"),
		dom.Div("joined",
			renderIconButton("undo", "Undo (Ctrl+Z)", t.onUndo, "").Attr("disabled", !states.canUndo),
			renderIconButton("redo", "Redo (Ctrl+Shift+Z)", t.onRedo, "").Attr("disabled", !states.canRedo)),
		dom.Div("joined",
			renderIconButton("copy", "Duplicate (Ctrl+D)", t.onDuplicate, "").Attr("disabled", !states.canDuplicate),
			renderIconButton("trash", "Delete the selection", t.onDelete, "").Attr("disabled", !states.canDelete)),
		renderLabeledButton("workflow", "Tidy", "Lay the nodes out (l)", t.onAutoLayout),
		renderLabeledButton("close", "Clear", "Remove all but Start", t.onClear),
		dom.Div("spacer"),
		renderLabeledButton("download", "Export", "Download the workflow as JSON", t.onExport),
		renderLabeledButton("history", "History", "Earlier runs (h)", t.onShowHistory),
		renderLabeledButton("help", "Guide", "How the builder works", t.onShowHelp))
}

func renderLabeledButton(iconName, label, tooltip string, action dom.Action) app.UI {
	return widget.Button("button", action, "", renderIcon(iconName), dom.Span("hide-on-phone", label)).
		Attr("title", tooltip).
		Attr("aria-label", label)
}
