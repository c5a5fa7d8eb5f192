package shell

import (
	"cmp"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

type header struct {
	win       *window.Window
	workspace *viewer.Workspace
	runView   *viewer.RunView

	menu *menu

	showScreen, pressKey, copyID dom.Action
}

func newHeader(win *window.Window, keys *window.Keymap, workspace *viewer.Workspace, runView *viewer.RunView) *header {
	h := &header{
		win:        win,
		workspace:  workspace,
		runView:    runView,
		showScreen: dom.NewAction(func(e dom.Event) { workspace.ChooseScreen(viewer.Screen(e.Arg)) }),
		pressKey:   dom.NewAction(func(e dom.Event) { keys.Press(e.Arg) }),
		menu:       newMenu(win),
	}
	h.copyID = dom.NewSimpleAction(h.copySessionID)
	win.AddMenuItem(window.MenuItem{Label: "Copy the session id", IsVisible: workspace.IsRunShown, Do: h.copySessionID})
	return h
}

func (h *header) copySessionID() {
	h.win.CopyText("Session id", h.runView.Run().ID)
}

func (h *header) render(totals run.Totals) app.UI {
	isRunShown := h.workspace.IsRunShown()
	return dom.El("header", "header",
		h.renderLogo(),
		dom.If(isRunShown, h.renderRunName),
		dom.If(!isRunShown, h.renderBackButton),
		h.win.RenderSlot(window.SlotStatus),
		dom.If(!isRunShown, func() app.UI { return dom.Div("spacer") }),
		dom.If(isRunShown, func() app.UI { return h.renderTotals(totals) }),
		h.win.RenderSlot(window.SlotActions),
		h.menu.render(),
		h.win.RenderSlot(window.SlotEnd))
}

// renderOverflow renders the parts of the header for which a narrow window has no room.
func (h *header) renderOverflow() app.UI {
	return dom.Div("outline-facts", h.renderRunFacts(h.runView.Run()), h.renderTotals(h.runView.Snapshot().Totals()))
}

// renderLogo links to the start page or, on a relay, first to Home.
func (h *header) renderLogo() app.UI {
	screen, label := viewer.ScreenHome, "Start page"
	if h.workspace.Live() != nil && h.workspace.Screen() != viewer.ScreenRuns {
		screen, label = viewer.ScreenRuns, "Home (h)"
	}
	return widget.TextButton("logo", h.showScreen, string(screen), "awv").Attr("title", label)
}

func (h *header) renderRunName() app.UI {
	r := h.runView.Run()
	return dom.Memo(r, func() app.UI {
		title := cmp.Or(r.Title, r.ID)
		return dom.Div("run-name",
			widget.Button("breadcrumb", h.showScreen, string(viewer.ScreenRuns),
				widget.Icon("left"),
				dom.Span("name hide-on-phone", strings.TrimSuffix("Runs / "+r.Project()+" /", "  /")),
			).Attr("title", textfmt.Join("Home (h)", r.Cwd)),
			dom.Div("run-title", dom.TextEl("h1", "name", title).Attr("title", title), h.renderRunFacts(r)))
	})
}

// renderRunFacts renders the agent CLI, branch, start time and session id of r.
func (h *header) renderRunFacts(r *run.Run) app.UI {
	const shortIDLength = 8
	var startTime string
	if !r.Untimed {
		startTime = platform.FormatLocalTime(r.Start)
	}
	facts := textfmt.Join(builtin.FormatName(r), textfmt.Truncate(r.Branch, 32), startTime)
	id := []rune(r.ID)
	return dom.Div("pill run-facts",
		dom.Span("name", facts).Attr("title", textfmt.Join(builtin.FormatName(r), r.Branch, startTime)),
		widget.TextButton("session-id", h.copyID, "", string(id[:min(len(id), shortIDLength)])).
			Attr("title", "Copy the session id "+r.ID))
}

// renderBackButton links to the open run, or else to Home. It returns nil if there is neither.
func (h *header) renderBackButton() app.UI {
	renderButton := func(screen viewer.Screen, label string) app.UI {
		return widget.Button("title muted", h.showScreen, string(screen), widget.Icon("left"), dom.Span("", label))
	}
	if r := h.runView.Run(); r != nil {
		return renderButton(viewer.ScreenRun, cmp.Or(r.Title, r.ID))
	}
	if !h.workspace.Home().HasRuns() || h.workspace.Screen() == viewer.ScreenRuns {
		return nil
	}
	return renderButton(viewer.ScreenRuns, "Runs")
}

func (h *header) renderTotals(totals run.Totals) app.UI {
	var agentCount, tokens string
	if len(h.runView.Run().Agents) > 1 {
		agentCount = textfmt.Number(totals.AgentCount)
	}
	if totals.Usage.RequestCount > 0 && !totals.Usage.HasPrice() {
		tokens = textfmt.CompactNumber(totals.Usage.Tokens.Total())
	}
	costHint := textfmt.Join("An estimate at API list prices", runfmt.Tokens(totals.Usage))
	return dom.Div("totals",
		h.renderElapsedTime(totals.Status),
		renderMetric(agentCount, textfmt.Plural(totals.AgentCount, "agent")),
		renderMetric(textfmt.Number(totals.CallCount), textfmt.Plural(totals.CallCount, "tool")),
		renderMetric(tokens, "tokens"),
		renderMetric(runfmt.Cost(totals.Usage), "").Attr("title", costHint))
}

// renderElapsedTime renders the active time up to the playhead, and the wall time if that differs.
func (h *header) renderElapsedTime(status run.Status) app.UI {
	r := h.runView.Run()
	if r.Untimed {
		return renderMetric("", "")
	}
	end := h.runView.Snapshot().Time
	if status.HasEnded() {
		end = min(end, r.End)
	}
	activeTime := textfmt.Duration(h.runView.Analysis().Activity().ActiveUntil(end))
	if wallTime := textfmt.Duration(end.Sub(r.Start)); wallTime != activeTime {
		return renderMetric(activeTime, "active of "+wallTime)
	}
	return renderMetric(activeTime, "")
}

func renderMetric(value, unit string) app.HTMLElem {
	if value == "" {
		return dom.El("span", "none")
	}
	return dom.El("span", "", dom.TextEl("b", "", value), app.Text(" "+unit))
}
