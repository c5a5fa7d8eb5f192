package tiles

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
)

// footer shows whether the selection follows the working agents, and how many of those have no tile.
type footer struct {
	isPinned         bool
	hiddenAgentCount int
	pressKey         dom.Action
}

func (v *view) renderFooter(visibleAgents []*run.Agent) app.UI {
	hiddenAgentCount := follow.CountHiddenAgents(v.runView.Run(), v.runView.Position(), visibleAgents)
	key := footer{isPinned: v.runView.IsPinned(), hiddenAgentCount: hiddenAgentCount, pressKey: v.pressKey}
	return dom.Memo(key, key.render)
}

func (f footer) render() app.UI {
	followStatus := dom.Span("", "Following the work")
	if f.isPinned {
		followStatus = widget.TextButton("link", f.pressKey, "G", "Follow again (G)")
	}
	return dom.Div("tiles-foot muted",
		followStatus,
		dom.If(f.hiddenAgentCount > 0, func() app.UI {
			return dom.Span("", textfmt.Number(f.hiddenAgentCount)+" more at work")
		}),
		dom.Div("spacer"),
		renderKeyHint("← →", "select"),
		renderKeyHint("↑ ↓", "scroll"),
		renderKeyHint("Enter", "zoom"),
		dom.Div("joined narrow-only",
			widget.IconButton("left", "Newer agent", f.pressKey, "ArrowLeft"),
			widget.IconButton("right", "Older agent", f.pressKey, "ArrowRight")),
	).Attr("data-following", !f.isPinned)
}

func renderKeyHint(keyName, description string) app.UI {
	return dom.El("span", "hide-on-phone", dom.TextEl("kbd", "", keyName), app.Text(" "+description))
}
