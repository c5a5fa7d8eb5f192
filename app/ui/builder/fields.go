package builder

import (
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

// maxPlaceholderChips limits the placeholders that are offered, not counting that of Start.
const maxPlaceholderChips = 8

func (f *nodeForm) renderFields(node *flow.Node) []app.UI {
	switch node.Type {
	case flow.Start:
		return f.renderStartFields()
	case flow.Agent:
		return f.renderAgentFields(node)
	case flow.If:
		return f.renderRuleFields(node)
	case flow.Approval:
		return []app.UI{renderLabeledField("Question", f.renderTextField(node, questionFieldID, flow.DefaultQuestion, 2))}
	}
	for _, item := range listPaletteItems() {
		if item.nodeType == node.Type {
			return []app.UI{renderHint(item.description + ".")}
		}
	}
	return nil
}

func (f *nodeForm) renderTextField(node *flow.Node, fieldID, placeholder string, rowCount int) app.HTMLElem {
	dom.SyncValue(fieldID, *findTextSetting(&node.Data, fieldID))
	control := dom.El("input", "field")
	if rowCount > 1 {
		control = dom.El("textarea", "field").Attr("rows", rowCount)
	}
	return control.ID(fieldID).
		Attr("placeholder", placeholder).
		Attr("autocomplete", "off").
		Attr(f.onSetText.On("input", fieldID))
}

func (f *nodeForm) renderStartFields() []app.UI {
	graph := f.document.Graph()
	limitText := ""
	if graph.MaxSteps != 0 {
		limitText = strconv.Itoa(graph.MaxSteps)
	}
	limitField := widget.Input(stepLimitFieldID, "Step limit", limitText, f.onSetStepLimit).
		Attr("inputmode", "numeric").
		Attr("placeholder", graph.StepLimit())
	return []app.UI{
		renderHint("A run begins here, with the text in the console."),
		renderLabeledField("Step limit", limitField),
	}
}

func (f *nodeForm) renderAgentFields(node *flow.Node) []app.UI {
	model := node.Data.ModelName()
	if f.isCustomModel || !flow.IsModelChoice(model) {
		model = customModelOption
	}
	modelSelect := selectField{
		id:       "flow-models",
		label:    "Model",
		options:  listModelOptions(),
		value:    model,
		onChange: f.onSelectModel,
	}
	effortSelect := selectField{
		id:       effortFieldID,
		label:    "Effort",
		options:  listEffortOptions(&node.Data),
		value:    node.Data.Effort,
		onChange: f.onSetText,
		argument: effortFieldID,
	}
	return []app.UI{
		renderLabeledField("Name", f.renderTextField(node, nameFieldID, "Agent", 1)),
		renderLabeledField("System prompt", f.renderTextField(node, systemFieldID, flow.DefaultSystemPrompt, 3)),
		f.renderInputField(node),
		dom.Div("flow-pair",
			renderLabeledField("Model", modelSelect.render()),
			renderLabeledField("Effort", effortSelect.render())),
		dom.If(model == customModelOption, func() app.UI {
			return renderLabeledField("Name of the model", f.renderModelField(node))
		}),
		dom.Div("flow-pair",
			f.renderToolCheckbox(webSearchTool, "Web search", node.Data.Tools.WebSearch),
			f.renderToolCheckbox(subAgentsTool, "Sub-agents", node.Data.Tools.SubAgents)),
	}
}

func listModelOptions() []widget.Option {
	var options []widget.Option
	for _, model := range flow.ListModelChoices() {
		options = append(options, widget.Option{Value: model.ID, Label: model.ID})
	}
	return append(options, widget.Option{Value: customModelOption, Label: "Another…"})
}

// listEffortOptions returns the efforts of the model in data, plus the stored effort if it is not among them.
func listEffortOptions(data *flow.Data) []widget.Option {
	efforts := flow.ListEfforts(data.ModelName())
	if data.Effort != "" && !slices.Contains(efforts, data.Effort) {
		efforts = append(efforts, data.Effort)
	}
	options := []widget.Option{{Value: "", Label: "default"}}
	for _, effort := range efforts {
		options = append(options, widget.Option{Value: effort, Label: effort})
	}
	return options
}

func (f *nodeForm) renderToolCheckbox(tool, label string, isChecked bool) app.UI {
	elementID := "flow-tool-" + tool
	dom.AfterRender(func() {
		if element := dom.GetElementByID(elementID); element.Truthy() {
			element.Set("checked", isChecked)
		}
	})
	checkbox := dom.El("input", "").ID(elementID).Attr("type", "checkbox").Attr(f.onToggleTool.On("change", tool))
	return dom.El("label", "flow-check", checkbox, app.Text(label))
}

func (f *nodeForm) renderInputField(node *flow.Node) app.UI {
	if f.document.Validated().IsSubAgent(node.ID) {
		return renderHint("As a sub-agent, it gets its input from the agent that calls it.")
	}
	textField := f.renderTextField(node, inputFieldID, flow.PreviousOutput, 3).Class("mono")
	return dom.Div("flow-field", renderLabeledField("Input", textField), f.renderPlaceholderChips(node))
}

func (f *nodeForm) renderModelField(node *flow.Node) app.UI {
	// An undo or a selection can change the model without an input event.
	text := node.Data.ModelName()
	if edit.ParseModelName(f.modelText) == text {
		text = f.modelText
	}
	return widget.Input(modelFieldID, "Name of the model", text, f.onInputModel).Attr("placeholder", flow.DefaultModel)
}

// renderPlaceholderChips offers the previous output, Start's output and those of the newest upstream nodes.
func (f *nodeForm) renderPlaceholderChips(node *flow.Node) app.UI {
	renderChip := func(label, placeholder string) app.UI {
		return widget.Button("flow-chip", f.onInsertPlaceholder, placeholder, app.Text(textfmt.Truncate(label, 24))).
			Attr("title", "Insert "+placeholder)
	}
	chips := []app.UI{dom.Span("muted", "Insert"), renderChip("previous output", flow.PreviousOutput)}
	graph := f.document.Validated()
	upstream := graph.Upstream(node.ID)
	for _, candidate := range slices.Backward(graph.Nodes) {
		producesText := candidate.Type == flow.Agent || candidate.Type == flow.Join
		isOffered := candidate.Type == flow.Start || producesText && len(chips) <= maxPlaceholderChips
		if upstream[candidate.ID] && isOffered {
			chips = append(chips, renderChip(candidate.Name(), flow.OutputPlaceholder(candidate.ID)))
		}
	}
	return dom.Div("flow-chips", chips...)
}

func (f *nodeForm) renderRuleFields(node *flow.Node) []app.UI {
	rows := []app.UI{dom.Span("caption", "Rules, tried in order")}
	for i, rule := range node.Data.Rules {
		rows = append(rows, f.renderRule(i, rule))
	}
	return []app.UI{
		dom.Div("flow-field", rows...),
		widget.Button("button", f.onAddRule, "", widget.Icon("plus"), app.Text("Add a rule")),
		renderHint("Text rules ignore case. Number rules test the first number in the text."),
	}
}

func (f *nodeForm) renderRule(ruleIndex int, rule flow.Rule) app.UI {
	var options []widget.Option
	for _, operator := range flow.ListOperators() {
		options = append(options, widget.Option{Value: string(operator), Label: operator.Title()})
	}
	if !slices.Contains(flow.ListOperators(), rule.Operator) {
		rule.Operator = flow.Equal
	}
	indexText := strconv.Itoa(ruleIndex)
	ruleName := "rule " + strconv.Itoa(ruleIndex+1)
	operatorSelect := selectField{
		id:       "flow-operator-" + indexText,
		label:    "Test of " + ruleName,
		options:  options,
		value:    string(rule.Operator),
		onChange: f.onSetOperator,
		argument: indexText,
	}
	return dom.Div("flow-row",
		operatorSelect.render(),
		widget.Input("flow-operand-"+indexText, "Value of "+ruleName, string(rule.Value), f.onSetOperand).
			Attr(f.onSetOperand.On("input", indexText)),
		renderIconButton("close", "Remove "+ruleName, f.onRemoveRule, indexText))
}

// renderConnectionEditor is the keyboard-accessible alternative to dragging from a port.
func (f *nodeForm) renderConnectionEditor(node *flow.Node) app.UI {
	if len(node.Ports()) == 0 {
		return nil
	}
	graph := f.document.Validated()
	var rows, portOptions, targetOptions []app.UI
	for i, connection := range graph.Outgoing(node.ID) {
		title := console.FormatPortTitle(node, connection.Port) + " → " + graph.NodeName(connection.Target)
		removeButton := renderIconButton("close", "Remove "+title, f.onDisconnect, strconv.Itoa(i))
		rows = append(rows, dom.Div("flow-row", dom.Span("name spacer", title), removeButton))
	}
	renderOption := func(value, label string) app.UI { return dom.El("option", "", app.Text(label)).Attr("value", value) }
	for _, port := range node.Ports() {
		portOptions = append(portOptions, renderOption(string(port), console.FormatPortTitle(node, port)))
	}
	for _, target := range graph.Nodes {
		if target.ID != node.ID && target.Type != flow.Start {
			targetOptions = append(targetOptions, renderOption(target.ID, target.Name()+" ("+target.ID+")"))
		}
	}
	return dom.El("details", "flow-links",
		dom.El("summary", "caption", app.Text("Leads to "+textfmt.Count(len(rows), "node"))),
		dom.Div("slot", rows...),
		dom.Div("flow-row",
			dom.El("select", "field", portOptions...).ID(portFieldID).Attr("aria-label", "Port"),
			dom.El("select", "field", targetOptions...).ID(targetFieldID).Attr("aria-label", "Node"),
			renderIconButton("plus", "Connect", f.onConnect, "")))
}
