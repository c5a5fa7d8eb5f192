package builder

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

// Element IDs of the form.
const (
	formID           = "flow-form"
	nameFieldID      = "flow-name"
	systemFieldID    = "flow-system"
	inputFieldID     = "flow-input"
	modelFieldID     = "flow-model"
	effortFieldID    = "flow-effort"
	questionFieldID  = "flow-question"
	portFieldID      = "flow-from"
	targetFieldID    = "flow-to"
	stepLimitFieldID = "flow-steps"
)

const (
	// customModelOption is the option that displays a text field for the model name.
	customModelOption = "other"

	webSearchTool = "search"
	subAgentsTool = "agents"
)

// selectionCommands are the board's commands that also have buttons outside the board.
type selectionCommands interface {
	duplicateSelection()
	deleteSelection()
}

// nodeForm edits the settings of the selected node. It overlays the card and is not scaled by the zoom.
type nodeForm struct {
	document  *edit.Document
	selection *edit.Selection
	notifier  notifier

	// isCustomModel is true while the model is entered in the text field.
	isCustomModel bool
	// modelText is the text in the model field, which can be blank while the node's model is not.
	modelText string

	onSetText           dom.Action
	onSelectModel       dom.Action
	onInputModel        dom.Action
	onToggleTool        dom.Action
	onInsertPlaceholder dom.Action
	onSetStepLimit      dom.Action
	onSetOperator       dom.Action
	onSetOperand        dom.Action
	onAddRule           dom.Action
	onRemoveRule        dom.Action
	onConnect           dom.Action
	onDisconnect        dom.Action
	onClose             dom.Action
	onKeyDown           dom.Action
	onDuplicate         dom.Action
	onDelete            dom.Action
}

func newNodeForm(
	document *edit.Document, selection *edit.Selection, commands selectionCommands, notifier notifier,
) *nodeForm {
	f := &nodeForm{document: document, selection: selection, notifier: notifier}
	f.onSetText = dom.NewAction(func(event dom.Event) {
		f.updateData(event.Arg, func(data *flow.Data) { *findTextSetting(data, event.Arg) = event.FieldValue() })
	})
	f.onSelectModel = dom.NewAction(f.handleModelSelection)
	f.onInputModel = dom.NewAction(func(event dom.Event) {
		f.modelText = event.FieldValue()
		document.Editor().SetModelText(selection.NodeID(), f.modelText)
	})
	f.onToggleTool = dom.NewAction(f.handleToolToggle)
	f.onInsertPlaceholder = dom.NewAction(func(event dom.Event) { f.insertPlaceholder(event.Arg) })
	f.onSetStepLimit = dom.NewAction(func(event dom.Event) {
		document.Editor().SetMaxSteps(dom.Event{Arg: event.FieldValue()}.IntArg())
	})
	f.onSetOperator = dom.NewAction(func(event dom.Event) {
		f.updateRule(event.IntArg(), "", func(rule *flow.Rule) { rule.Operator = flow.Operator(event.FieldValue()) })
	})
	f.onSetOperand = dom.NewAction(func(event dom.Event) {
		f.updateRule(
			event.IntArg(),
			"rule"+event.Arg,
			func(rule *flow.Rule) { rule.Value = flow.Operand(event.FieldValue()) },
		)
	})
	f.onAddRule = dom.NewSimpleAction(func() { notifier.reportError(document.Editor().AddRule(selection.NodeID())) })
	f.onRemoveRule = dom.NewAction(
		func(event dom.Event) { document.Editor().RemoveRule(selection.NodeID(), event.IntArg()) },
	)
	f.onConnect = dom.NewSimpleAction(f.addConnection)
	f.onDisconnect = dom.NewAction(func(event dom.Event) { f.removeConnection(event.IntArg()) })
	f.onClose = dom.NewSimpleAction(f.close)
	f.onDuplicate = dom.NewSimpleAction(commands.duplicateSelection)
	f.onDelete = dom.NewSimpleAction(commands.deleteSelection)
	f.onKeyDown = dom.NewAction(func(event dom.Event) {
		if dom.KeyName(event) == "Escape" {
			event.PreventDefault()
			f.close()
		}
	})
	return f
}

// findTextSetting returns the setting in data that the element fieldID edits.
func findTextSetting(data *flow.Data, fieldID string) *string {
	return map[string]*string{
		nameFieldID:     &data.AgentName,
		systemFieldID:   &data.SystemPrompt,
		inputFieldID:    &data.UserPrompt,
		effortFieldID:   &data.Effort,
		questionFieldID: &data.Question,
	}[fieldID]
}

func (f *nodeForm) updateData(undoGroup string, update func(*flow.Data)) {
	f.document.Editor().UpdateData(f.selection.NodeID(), undoGroup, update)
}

func (f *nodeForm) updateRule(ruleIndex int, undoGroup string, update func(*flow.Rule)) {
	f.updateData(undoGroup, func(data *flow.Data) {
		if ruleIndex < len(data.Rules) {
			update(&data.Rules[ruleIndex])
		}
	})
}

func (f *nodeForm) handleModelSelection(event dom.Event) {
	f.isCustomModel = event.FieldValue() == customModelOption
	if f.isCustomModel {
		dom.Focus(modelFieldID)
		return
	}
	f.document.Editor().SelectModel(f.selection.NodeID(), event.FieldValue())
}

func (f *nodeForm) handleToolToggle(event dom.Event) {
	isChecked := event.Element.Get("checked").Bool()
	f.updateData("", func(data *flow.Data) {
		switch event.Arg {
		case webSearchTool:
			data.Tools.WebSearch = isChecked
		case subAgentsTool:
			data.Tools.SubAgents = isChecked
		}
	})
}

func (f *nodeForm) insertPlaceholder(placeholder string) {
	field := dom.GetElementByID(inputFieldID)
	field.Call("setRangeText", placeholder, field.Get("selectionStart"), field.Get("selectionEnd"), "end")
	field.Call("focus")
	f.updateData("", func(data *flow.Data) { data.UserPrompt = readFieldValue(inputFieldID) })
}

func (f *nodeForm) addConnection() {
	f.notifier.reportError(f.document.Editor().Connect(flow.Connection{
		Source: f.selection.NodeID(),
		Port:   flow.Port(readFieldValue(portFieldID)),
		Target: readFieldValue(targetFieldID),
	}))
}

func (f *nodeForm) removeConnection(index int) {
	if outgoing := f.document.Validated().Outgoing(f.selection.NodeID()); index < len(outgoing) {
		f.document.Editor().Disconnect(outgoing[index])
	}
}

// open displays the form of the selected node and focuses its first field.
func (f *nodeForm) open() {
	f.selection.OpenForm()
	f.modelText = f.selection.Node().Data.ModelName()
	f.isCustomModel = !flow.IsModelChoice(f.modelText)
	focusAfterRender(formID, "input,textarea,select")
}

// close hides the form and returns the focus to the card.
func (f *nodeForm) close() {
	f.selection.CloseForm()
	focusAfterRender(canvasID, ".flow-card.selected")
}

// focusAfterRender focuses the first match of selector in the element containerID, without scrolling.
func focusAfterRender(containerID, selector string) {
	dom.AfterRender(func() {
		container := dom.GetElementByID(containerID)
		if !container.Truthy() {
			return
		}
		if element := container.Call("querySelector", selector); element.Truthy() {
			element.Call("focus", map[string]any{"preventScroll": true})
		}
	})
}

// render positions the form over the selected card. canvasOffset and zoom are the canvas's transform.
func (f *nodeForm) render(canvasOffset edit.Point, zoom float64) app.UI {
	if !f.selection.IsFormOpen() {
		return nil
	}
	node := f.selection.Node()
	left := canvasOffset.X + (node.X-6)*zoom
	top := canvasOffset.Y + (node.Y-4)*zoom
	// The spacer shrinks if the form would overflow the bottom of the board.
	spacer := dom.Div("").Style("height", dom.FormatPixels(max(top-8, 0)))
	body := dom.Div("flow-fields",
		f.renderProblems(node),
		dom.Div("slot", f.renderFields(node)...),
		f.renderConnectionEditor(node))
	dialog := dom.Div("flow-form", f.renderHeader(node), body).
		ID(formID).
		Attr("role", "dialog").
		Attr("aria-label", "Settings of "+node.Name()).
		Attr(f.onKeyDown.On("keydown", ""))
	anchor := dom.Div("flow-anchor", spacer, dialog).
		Style("left", "max(8px, min("+dom.FormatPixels(left)+", 100% - 348px))")
	return dom.Keyed(node.ID, anchor)
}

func (f *nodeForm) renderHeader(node *flow.Node) app.UI {
	isStart := node.Type == flow.Start
	return dom.Div("flow-head",
		renderTypeBadge(node.Type),
		dom.Span("name", node.Name()),
		dom.Span("mono muted", node.ID),
		dom.If(!isStart, func() app.UI { return renderIconButton("copy", "Duplicate (Ctrl+D)", f.onDuplicate, "") }),
		dom.If(!isStart, func() app.UI { return renderIconButton("trash", "Delete", f.onDelete, "") }),
		renderIconButton("close", "Close (Esc)", f.onClose, ""))
}

func (f *nodeForm) renderProblems(node *flow.Node) app.UI {
	var rows []app.UI
	for _, problem := range f.document.Validated().Problems {
		if problem.NodeID == node.ID {
			rows = append(rows, dom.Div("flow-problem", widget.Icon("warning"), dom.Span("", problem.Message)))
		}
	}
	return dom.Div("slot", rows...)
}
