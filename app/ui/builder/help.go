package builder

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
)

const guideMarkdown = `### Draw
- Drag a node from the palette. Or click it there, to add it after the selected node.
- Drag from a dot on a node's right to another node to connect them. Several connections from one dot run in parallel.
- Drag a connection to another node to move it, or to empty space to remove it.
- Double-click a node for its settings.

### Write an agent's input
` + "`" + flow.PreviousOutput + "` is the text that reached the agent, and `{{OUTPUT:node_2}}`" +
	` the output of an earlier node, by its id or name.
With Sub-agents on, an agent gets a second dot: it may call the agents connected there as tools.

### Run
Type the input in the console and press Run. Every run is saved, and Replay opens it in the viewer.
A paused run waits for you across reloads. The mock fails on the model ` +
	"`" + flow.MockFailModel + "`" + `, to try an error.

Press **?** for the keys.`

func showHelp(win *window.Window) {
	win.ShowDialog(window.Dialog{
		Title:  "How the builder works",
		Class:  "wide",
		Render: func() app.UI { return dom.Memo(guideMarkdown, renderGuide) },
	})
}

func renderGuide() app.UI {
	startItem := paletteItem{nodeType: flow.Start, description: "Passes on the text that you type in the console"}
	rows := []app.UI{dom.El("h3", "", app.Text("Nodes"))}
	for _, item := range append([]paletteItem{startItem}, listPaletteItems()...) {
		text := dom.Div("", dom.El("b", "", app.Text(item.nodeType.Title())), renderHint(item.description+"."))
		rows = append(rows, dom.Div("flow-kind", renderTypeBadge(item.nodeType), text))
	}
	return dom.Div("flow-guide", dom.Div("", rows...), widget.RenderMarkdown(guideMarkdown, nil))
}
