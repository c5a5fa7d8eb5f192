// Package cost is the panel that explains a run's cost: its causes, the context window and the most expensive content.
package cost

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// Install adds the cost panel beside the transcript.
func Install(win *window.Window, runView *viewer.RunView) {
	breakdown := NewBreakdown(runView)
	contextChart := NewContextChart(runView)
	win.AddToSlot(window.SlotCost, func() app.UI {
		return dom.Div("slot", breakdown.RenderCauses(), contextChart.Render(), breakdown.RenderContent())
	})
}

func renderSection(class, title string, content ...app.UI) app.HTMLElem {
	children := append([]app.UI{dom.TextEl("h2", "caption name", title)}, content...)
	return dom.El("section", "side-section "+class, children...)
}
