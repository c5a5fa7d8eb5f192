// Package builder is the screen on which workflows are edited and run.
// Its DOM-independent state is in packages edit and console.
package builder

import (
	"net/url"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowrecord"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// Screen is the name of the builder's screen, as in `#screen=builder`.
const Screen = "builder"

// screen composes the builder's components. No component refers back to it.
type screen struct {
	document  *edit.Document
	session   *console.Session
	navigator *navigator
	records   *recordActions

	panes     *paneLayout
	board     *board
	console   *consolePane
	toolbar   *toolbar
	workflows *workflowsDialog
	history   *historyDialog
}

// Install registers the screen, its shortcuts, its header buttons and its URL parameter.
func Install(
	win *window.Window, keys *window.Keymap, workspace *viewer.Workspace, runView *viewer.RunView, host platform.Host,
) {
	s := newScreen(win, workspace, host)
	win.AddScreen(Screen, s.render)
	s.bindKeys(keys, workspace)
	installHeader(win, workspace, runView, s.navigator)

	dom.Listen(app.Window(), "storage", s.handleStorageEvent)
	// Each frame saves the document, but the page can unload before the frame of the last edit.
	dom.Listen(app.Window(), "pagehide", func(dom.Event) { s.document.Save() })
	workspace.AddFileHandler(s.workflows.handleDroppedFile)
	workspace.OnNavigate(func(parameters url.Values) {
		runID := parameters.Get("record")
		if flow.IsValidRunID(runID) && !parameters.Has("screen") && workspace.FindRun(runID) == nil {
			s.records.replayRun(runID)
		}
	})
}

func newScreen(win *window.Window, workspace *viewer.Workspace, host platform.Host) *screen {
	store := edit.WorkflowStore{Settings: host}
	backend := newBackend(workspace, host)
	hasRelay := workspace.RelayClient() != nil
	notifier := notifier{win: win}
	downloader := jsonDownloader{downloader: platform.NewDownloader(host, win.ShowToast), notifier: notifier}

	s := &screen{document: edit.NewDocument(store), panes: newPaneLayout(host)}
	selection := edit.NewSelection(s.document)
	s.session = console.NewSession(console.SessionConfig{
		Backend:        backend,
		Document:       s.document,
		Store:          store,
		Post:           dom.Post,
		OnStorageError: notifier.reportError,
		PollsKey:       hasRelay,
	})
	s.board = newBoard(s.document, selection, s.session, notifier)
	s.records = &recordActions{win: win, workspace: workspace, backend: backend, downloader: downloader}
	s.navigator = &navigator{
		win:       win,
		workspace: workspace,
		store:     store,
		document:  s.document,
		session:   s.session,
		board:     s.board,
		panes:     s.panes,
		notifier:  notifier,
	}
	s.console = newConsolePane(consoleConfig{
		document: s.document,
		session:  s.session,
		records:  s.records,
		board:    s.board,
		panes:    s.panes,
		notifier: notifier,
		hasRelay: hasRelay,
	})
	s.workflows = newWorkflowsDialog(workflowsConfig{
		win:       win,
		workspace: workspace,
		host:      host,
		store:     store,
		document:  s.document,
		navigator: s.navigator,
		notifier:  notifier,
	})
	s.history = newHistoryDialog(historyConfig{
		win:       win,
		archive:   host,
		history:   console.NewRunHistory(backend, dom.Post),
		session:   s.session,
		records:   s.records,
		navigator: s.navigator,
		panes:     s.panes,
		hasRelay:  hasRelay,
	})
	s.toolbar = newToolbar(toolbarConfig{
		document:        s.document,
		selection:       selection,
		board:           s.board,
		downloader:      downloader,
		onShowWorkflows: s.workflows.show,
		onShowHistory:   s.history.show,
		onShowHelp:      func() { showHelp(win) },
	})
	return s
}

func installHeader(win *window.Window, workspace *viewer.Workspace, runView *viewer.RunView, navigator *navigator) {
	editWorkflow := dom.NewSimpleAction(func() { navigator.openViewedRun(runView) })
	win.AddToSlot(window.SlotActions, func() app.UI {
		if workspace.IsRunShown() && runView.Run().Format == flowrecord.Name {
			return widget.Button("button", editWorkflow, "", renderIcon("workflow"), dom.Span("hide-on-phone", "Edit workflow")).
				Attr("aria-label", "Edit workflow")
		}
		return nil
	})
	win.AddMenuItem(window.MenuItem{
		Label:     "Builder",
		Hint:      "Draw and run a workflow",
		IsVisible: func() bool { return workspace.Screen() != Screen },
		Do:        func() { workspace.ShowScreen(Screen) },
	})
	win.AddToSlot(window.SlotStatus, func() app.UI {
		return dom.If(workspace.Screen() == Screen, func() app.UI { return dom.El("h1", "pill", app.Text("Builder")) })
	})
}

// handleStorageEvent reloads the open workflow when another tab has saved it.
func (s *screen) handleStorageEvent(event dom.Event) {
	if s.document.IsOpen() && strings.HasSuffix(event.Get("key").String(), s.document.ID()) {
		s.document.Reload()
	}
}

func (s *screen) render() app.UI {
	if !s.document.IsOpen() {
		s.navigator.openMostRecent()
	}
	s.document.Save()
	s.session.Poll()
	isNarrow := window.IsNarrow()
	return dom.Div("screen builder",
		s.toolbar.render(),
		dom.If(s.document.SaveError() != nil, s.renderSaveError),
		dom.If(isNarrow, s.panes.renderTabs),
		s.panes.render(isNarrow, s.board.render, s.console.render))
}

func (s *screen) renderSaveError() app.UI {
	message := dom.Span("", formatError(s.document.SaveError()))
	return dom.Div("notice error", widget.Icon("warning"), message).Attr("role", "alert")
}
