package transcript

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// Install adds the transcript as a tab, and as the right pane of the other tabs.
func Install(win *window.Window, keys *window.Keymap, runView *viewer.RunView) {
	pane := NewPane(win, runView, PaneOptions{IsPrimary: true})
	setDetail := dom.NewAction(func(e dom.Event) { runView.SetDetail(transcript.Detail(e.Arg)) })
	renderDetailSwitch := func() app.UI {
		detail := runView.Detail()
		return dom.Memo(detail, func() app.UI { return renderDetailButtons(detail, setDetail) })
	}
	win.AddToSlot(window.SlotRight, func() app.UI {
		agent := runView.Agent()
		rows := pane.renderRows(agent, false)
		return dom.Div("transcript", pane.renderHeading(agent, renderDetailSwitch()), rows)
	})
	win.AddTab(window.Tab{
		ID:             viewer.TabTranscript,
		Title:          "Transcript",
		IsWide:         true,
		RenderControls: renderDetailSwitch,
		Render:         func() app.UI { return dom.Div("reading", pane.renderTab()) },
	})
	keys.Add(
		window.NewKeyPair("g", "G", "Run", "Top or end of the transcript", func(direction int) {
			if direction < 0 {
				pane.ScrollToTop()
			} else {
				pane.FollowEnd()
			}
		}),
		window.Key{
			Names: []string{"c"},
			Group: "Run",
			Help:  "Conversation or everything",
			Do:    func(string) { toggleDetail(runView) },
		},
	)
}

// renderTab renders the selected agent's transcript. A run's only agent has a heading only if it fails or waits.
func (p *Pane) renderTab() app.UI {
	agent := p.runView.Agent()
	isExpanded := p.runView.Detail() == transcript.DetailAll
	if len(p.runView.Run().Agents) > 1 {
		return p.Render(agent, isExpanded)
	}
	rows := p.renderRows(agent, isExpanded)
	state := p.snapshot.State(agent)
	var heading app.UI
	if state.Status == run.Failed || state.Status == run.Waiting {
		heading = dom.Div("agent-head", renderStatusReason(state))
	}
	return dom.Div("transcript", heading, rows)
}

func toggleDetail(runView *viewer.RunView) {
	if runView.Detail() == transcript.DetailAll {
		runView.SetDetail(transcript.DetailConversation)
	} else {
		runView.SetDetail(transcript.DetailAll)
	}
}

func renderDetailButtons(current transcript.Detail, setDetail dom.Action) app.UI {
	renderButton := func(detail transcript.Detail, label, hint string) app.UI {
		return widget.TextButton("pill", setDetail, string(detail), label).
			Attr("title", hint+" (c)").
			Attr("aria-pressed", detail == current)
	}
	return dom.Div("detail-switch",
		renderButton(transcript.DetailConversation, "Conversation", "Fold thinking and routine calls"),
		renderButton(transcript.DetailAll, "Everything", "Show every event"),
	).Attr("role", "group").Attr("aria-label", "Level of detail")
}
