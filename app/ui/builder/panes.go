package builder

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
)

const (
	canvasTabTitle  = "Canvas"
	consoleTabTitle = "Console"
)

// paneLayout arranges the canvas and the console: side by side, or as tabs in a narrow window.
type paneLayout struct {
	splitter          *widget.Splitter
	isConsoleSelected bool
	onSelectTab       dom.Action
}

func newPaneLayout(host platform.Host) *paneLayout {
	p := &paneLayout{
		splitter: widget.NewSplitter("builder.console", "Width of the console", 0.27, widget.PaneAfter, host),
	}
	p.onSelectTab = dom.NewAction(func(event dom.Event) { p.isConsoleSelected = event.Arg == consoleTabTitle })
	return p
}

func (p *paneLayout) selectCanvas() { p.isConsoleSelected = false }

func (p *paneLayout) selectConsole() { p.isConsoleSelected = true }

func (p *paneLayout) renderTabs() app.UI {
	renderTab := func(title string, isSelected bool) app.UI {
		return widget.Button("tab", p.onSelectTab, title, app.Text(title)).
			Attr("role", "tab").
			Attr("aria-selected", isSelected)
	}
	return dom.Div("tabs",
		renderTab(canvasTabTitle, !p.isConsoleSelected),
		renderTab(consoleTabTitle, p.isConsoleSelected),
	).Attr("role", "tablist")
}

func (p *paneLayout) render(isNarrow bool, renderBoard, renderConsole func() app.UI) app.UI {
	return dom.Div("panes",
		dom.If(!isNarrow || !p.isConsoleSelected, func() app.UI { return dom.El("main", "pane middle", renderBoard()) }),
		dom.If(!isNarrow, func() app.UI { return p.splitter.RenderPane(renderConsole()) }),
		dom.If(isNarrow && p.isConsoleSelected, renderConsole))
}
