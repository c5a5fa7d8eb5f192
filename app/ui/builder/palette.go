package builder

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

// paletteItem is a node type that the user can add.
type paletteItem struct {
	nodeType    flow.NodeType
	shortcut    string
	description string
}

func listPaletteItems() []paletteItem {
	return []paletteItem{
		{nodeType: flow.Agent, shortcut: "a", description: "Asks a model, and passes its reply on"},
		{nodeType: flow.If, shortcut: "i", description: "Takes the branch of the first rule that the text meets"},
		{nodeType: flow.Approval, shortcut: "p", description: "Pauses the run until you approve or reject"},
		{
			nodeType:    flow.Join,
			shortcut:    "j",
			description: "Waits for the branches that lead to it, and puts their texts together",
		},
		{nodeType: flow.End, shortcut: "e", description: "Marks the end of a path"},
	}
}

func (b *board) renderPalette() app.UI {
	var buttons []app.UI
	for _, item := range listPaletteItems() {
		typeName := string(item.nodeType)
		label := dom.Span("", item.nodeType.Title())
		button := widget.Button("flow-tool", b.onClickPaletteItem, typeName, renderTypeBadge(item.nodeType), label).
			Attr(b.onPressPaletteItem.On("pointerdown", typeName)).
			Attr("title", item.description+" ("+item.shortcut+")")
		buttons = append(buttons, button)
	}
	return dom.Div("flow-palette", buttons...).Attr("role", "toolbar").Attr("aria-label", "Add a node")
}
