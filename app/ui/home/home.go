// Package home renders Home: the live runs, the history, the spend and the search across all runs.
package home

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const searchFieldID = "run-search"

type screen struct {
	workspace *viewer.Workspace
	home      *viewer.Home

	cards   *cardGrid
	filters *filterBar
	table   *runTable
	results *resultList
	spend   *spendPanel

	editQuery, submitQuery, moveFocus, pressKey, closeLogs dom.Action
}

// Install adds Home, and the notifications about runs that need the user.
func Install(win *window.Window, keys *window.Keymap, workspace *viewer.Workspace, host platform.Host) {
	home := workspace.Home()
	openRun := dom.NewAction(func(e dom.Event) { home.OpenRun(e.Arg) })
	s := &screen{
		workspace: workspace,
		home:      home,
		cards:     newCardGrid(workspace, openRun),
		filters:   newFilterBar(home),
		table:     newRunTable(workspace, openRun),
		results:   newResultList(home, openRun),
		spend:     newSpendPanel(workspace),
	}
	s.editQuery = dom.NewAction(func(e dom.Event) { home.Search().SetText(e.FieldValue()) })
	s.submitQuery = dom.NewAction(s.handleQueryKey)
	s.moveFocus = dom.NewAction(handleListKey)
	s.pressKey = dom.NewAction(func(e dom.Event) { keys.Press(e.Arg) })
	s.closeLogs = dom.NewSimpleAction(workspace.CloseLogs)

	win.AddScreen(viewer.ScreenRuns, s.render)
	win.AddToSlot(window.SlotStatus, func() app.UI { return dom.If(s.isShown(), s.renderSearchField) })
	installNotifications(win, workspace, host)
	win.AddToSlot(window.SlotActions, func() app.UI { return dom.If(s.isShown(), s.renderOpenButton) })
	s.installKeys(keys)
}

func (s *screen) isShown() bool { return s.workspace.Screen() == viewer.ScreenRuns }

func (s *screen) installKeys(keys *window.Keymap) {
	showHome := func(string) { s.workspace.ShowScreen(viewer.ScreenRuns) }
	focusSearch := func(string) {
		s.workspace.ShowScreen(viewer.ScreenRuns)
		dom.Focus(searchFieldID)
	}
	keys.Add(
		window.Key{Names: []string{"h"}, Group: "General", Help: "Home", When: s.home.IsAvailable, Do: showHome},
		window.Key{Names: []string{"$"}, When: s.home.IsAvailable, Do: showHome},
		window.Key{
			Names: []string{"w", "W"}, Group: "General", Help: "Switch run", When: s.home.IsAvailable, Do: focusSearch,
		},
		window.Key{Names: []string{"/"}, When: s.isShown, Do: focusSearch},
		window.Key{Names: []string{"Escape"}, When: s.isShown, Do: func(string) { s.home.Search().SetText("") }},
	)
}

func (s *screen) renderSearchField() app.UI {
	label := "Search all runs: text, file:src/cart.js, tool:Bash, is:failed"
	if window.IsNarrow() {
		label = "Search all runs"
	}
	field := widget.Input(searchFieldID, label, s.home.Search().Text(), s.editQuery).
		Attr("type", "search").
		Attr("spellcheck", "false").
		Attr(s.submitQuery.On("keydown", ""))
	return dom.Div("home-search", field, dom.Span("shortcut hide-on-phone", "/").Attr("aria-hidden", "true")).
		Attr("role", "search")
}

func (s *screen) renderOpenButton() app.UI {
	return widget.TextButton("button hide-on-phone", s.pressKey, "O", "Open").Attr("title", "Open a directory (O)")
}

// rowSelector matches the rows of the table and of the search results.
const rowSelector = ".history .list button:not(.select-run)"

// handleQueryKey moves the focus from the search field to the first row.
func (s *screen) handleQueryKey(e dom.Event) {
	if name := dom.KeyName(e); name != "Enter" && name != "ArrowDown" {
		return
	}
	if firstRow := dom.Document().Call("querySelector", rowSelector); firstRow.Truthy() {
		e.PreventDefault()
		firstRow.Call("focus")
	}
}

// handleListKey moves the focus between the rows. The list renders more of them as it scrolls.
func handleListKey(e dom.Event) {
	offset, isMove := map[string]int{"ArrowUp": -1, "k": -1, "ArrowDown": 1, "j": 1}[dom.KeyName(e)]
	if !isMove || !e.TargetMatches(rowSelector) {
		return
	}
	e.PreventDefault()
	rows := dom.Document().Call("querySelectorAll", rowSelector)
	for i := range rows.Length() {
		if nextIndex := i + offset; rows.Index(i).Equal(e.Get("target")) && nextIndex >= 0 && nextIndex < rows.Length() {
			rows.Index(nextIndex).Call("focus")
			return
		}
	}
}

func (s *screen) render() app.UI {
	report := s.home.Report()
	isSearching := s.home.Search().IsActive()
	heading, renderRows := s.table.describe(report), s.table.render
	if isSearching {
		heading, renderRows = s.results.describe(), s.results.render
	}
	history := dom.El("section", "history",
		dom.Div("history-head",
			dom.TextEl("h2", "caption", heading).Attr("aria-live", dom.ChooseString(isSearching, "polite", "off")),
			dom.If(s.workspace.Live() != nil && !s.home.IsShowingRelay(), s.renderCloseButton),
			s.filters.render(report),
			s.table.selection.renderButton()),
		dom.If(report.FilterErr != nil, func() app.UI { return renderError("Invalid filter: ", report.FilterErr) }),
		renderRows(report),
	).Attr("aria-label", "History").Attr(s.moveFocus.On("keydown", ""))
	return dom.El("main", "home",
		dom.TextEl("h1", "visually-hidden", "Home"),
		dom.Div("home-runs", dom.If(!isSearching, func() app.UI { return s.cards.render(report) }), history),
		s.spend.render(report))
}

func (s *screen) renderCloseButton() app.UI {
	return widget.TextButton("link", s.closeLogs, "", "Back to the relay's runs")
}

func renderError(prefix string, err error) app.UI {
	return dom.Div("notice error", widget.Icon("warning"), dom.Span("", prefix+err.Error())).Attr("role", "alert")
}
