// Package shell renders what surrounds the views: header, panes, tabs, notices and dialogs.
package shell

import (
	"cmp"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

type shell struct {
	win       *window.Window
	workspace *viewer.Workspace
	runView   *viewer.RunView

	history *viewer.History
	header  *header
	notices *notices
	dialog  *dialogView
	icon    tabIcon

	playheadTotals dom.Cached[run.Snapshot, run.Totals]
	finalTotals    dom.Cached[*run.Run, run.Totals]
}

// Install adds the shell and returns the function that renders the whole page. settings stores the pane widths.
func Install(
	win *window.Window, keys *window.Keymap, workspace *viewer.Workspace, runView *viewer.RunView,
	settings widget.Settings,
) func() app.UI {
	s := &shell{
		win:       win,
		workspace: workspace,
		runView:   runView,
		history:   connectHistory(win, workspace),
		header:    newHeader(win, keys, workspace, runView),
		notices:   newNotices(win, workspace, runView),
		dialog:    newDialogView(win),
	}
	installRunScreen(s.header, keys, settings)
	installKeys(win, keys)
	// The state changes synchronously, so that no observer attributes the previous "ready" to the new load.
	workspace.OnLoadStart(func() { setDocumentState("loading") })
	workspace.OnRunsLoaded(dom.SplitFrame)
	return s.render
}

func (s *shell) render() app.UI {
	s.workspace.Update()
	s.win.BeginFrame()
	s.history.Save()

	var totals run.Totals
	if s.runView.Run() != nil {
		snapshot := s.runView.Snapshot()
		totals = s.playheadTotals.Get(snapshot, snapshot.Totals)
	}
	screen := s.win.RenderScreen(s.workspace.Screen())
	page := dom.Div("app", s.header.render(totals), s.notices.render(), screen, s.dialog.render(), s.renderToast())
	setDocumentData("screen", string(s.workspace.Screen()))
	dom.AfterRender(func() {
		s.updateRunMetadata(totals)
		s.updateLoadState()
	})
	return page
}

func (s *shell) renderToast() app.UI {
	message := s.win.Toast()
	return dom.Div("toast", dom.If(message != "", func() app.UI { return dom.Span("", message) })).Attr("role", "status")
}

// updateRunMetadata sets the document's title and its data-tool-calls attribute, which external checks read.
func (s *shell) updateRunMetadata(totals run.Totals) {
	attention := s.workspace.Attention()
	s.icon.setCount(attention.Count())
	var countPrefix string
	if attention.Count() > 0 {
		countPrefix = "(" + textfmt.Number(attention.Count()) + ") "
	}
	if !s.workspace.IsRunShown() {
		setDocumentTitle(countPrefix + "awv")
		setDocumentData("tool-calls", "")
		return
	}
	r := s.runView.Run()
	title := textfmt.Truncate(cmp.Or(r.Title, r.ID), 60) + " · awv"
	callCount := totals.CallCount
	if !s.runView.IsAtEnd() {
		callCount = s.finalTotals.Get(r, r.FinalTotals).CallCount
	} else if totals.Status == run.Waiting {
		title = "Waiting for you · " + title
		countPrefix = dom.ChooseString(attention.CountOthers() > 0, countPrefix, "")
	}
	setDocumentTitle(countPrefix + title)
	setDocumentData("tool-calls", strconv.Itoa(callCount))
}

func (s *shell) updateLoadState() {
	isFullyRendered := !s.runView.IsFetchingBodies() && !s.runView.IsReadingCommands() && dom.IsIdle()
	isHomeShown := s.workspace.Screen() == viewer.ScreenRuns
	switch {
	case s.workspace.IsLoading(), s.workspace.Comparison().IsBusy():
		setDocumentState("loading")
	case s.workspace.LoadErrors() != nil:
		setDocumentState("error")
	case isHomeShown && s.workspace.Home().IsReading():
		setDocumentState("loading")
	case isHomeShown && !s.workspace.Home().HasRuns(), !isHomeShown && !s.workspace.HasOpenedLogs():
		setDocumentState("empty")
	case isFullyRendered || s.runView.IsLive():
		setDocumentState("ready")
	}
}
