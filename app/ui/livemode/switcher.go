package livemode

import (
	"cmp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	switcherID    = "switcher"
	searchFieldID = "switcher-search"
	// pageRowCount is the number of rows by which PageUp and PageDown move the cursor.
	pageRowCount = 10
)

// switcher is the dialog that lists the relay's projects and their runs.
type switcher struct {
	win  *window.Window
	live *viewer.Live

	query  string
	cursor cursor
	// needsFocus is set until the dialog's first frame.
	needsFocus           bool
	projectCache         dom.Cached[projectsKey, []follow.Project]
	projectList, runList *widget.List

	editQuery, keyDown, selectProject, selectRun, showHome dom.Action
}

// cursor holds ids instead of indexes, because the lists are reordered while agents work.
// An id that is not listed refers to the first row.
type cursor struct {
	projectCwd, runID string
	isInRunList       bool
}

type projectsKey struct {
	// firstRun identifies the relay's run list, which is replaced on each change.
	firstRun **history.Summary
	query    string
	unixTime int64
}

func newSwitcher(win *window.Window, workspace *viewer.Workspace) *switcher {
	s := &switcher{
		win:         win,
		live:        workspace.Live(),
		projectList: widget.NewList(48),
		runList:     widget.NewList(48),
	}
	s.editQuery = dom.NewAction(func(e dom.Event) {
		s.query = e.FieldValue()
		s.cursor = cursor{isInRunList: s.query != ""}
		s.scrollToCursor()
	})
	s.keyDown = dom.NewAction(s.handleKeyDown)
	s.selectProject = dom.NewAction(func(e dom.Event) {
		s.cursor = cursor{projectCwd: e.Arg, isInRunList: true}
		s.runList.ScrollTo(0)
		dom.Focus(switcherID)
	})
	s.selectRun = dom.NewAction(func(e dom.Event) { s.showRun(e.Arg) })
	s.showHome = dom.NewSimpleAction(func() {
		win.CloseDialog()
		workspace.CloseLogs()
	})
	return s
}

func (s *switcher) open() {
	watchedRun, _ := s.live.WatchedSummary()
	s.query = ""
	s.cursor = cursor{projectCwd: watchedRun.Cwd}
	s.win.ShowDialog(window.Dialog{Title: "Runs on this machine", Class: "wide tall", Render: s.render})
	s.needsFocus = true
	s.scrollToCursor()
}

func (s *switcher) showRun(runID string) {
	s.win.CloseDialog()
	s.live.ShowRun(runID)
}

// listProjects returns the projects that have a run that matches the query.
func (s *switcher) listProjects() []follow.Project {
	runs := s.live.Runs()
	if len(runs) == 0 {
		return nil
	}
	now := time.Now()
	key := projectsKey{firstRun: &runs[0], query: s.query, unixTime: now.Unix()}
	return s.projectCache.Get(key, func() []follow.Project {
		return follow.GroupByProject(runs, nil, s.query, run.TimeOf(now))
	})
}

func (c cursor) findIndexes(projects []follow.Project) (projectIndex, runIndex int) {
	if len(projects) == 0 {
		return 0, 0
	}
	projectIndex = max(slices.IndexFunc(projects, func(p follow.Project) bool { return p.Cwd == c.projectCwd }), 0)
	runIndex = slices.IndexFunc(projects[projectIndex].Runs, func(r *history.Summary) bool { return r.ID == c.runID })
	return projectIndex, max(runIndex, 0)
}

func (s *switcher) scrollToCursor() {
	projectIndex, runIndex := s.cursor.findIndexes(s.listProjects())
	s.projectList.ScrollIntoView(projectIndex)
	s.runList.ScrollIntoView(runIndex)
}

func (s *switcher) handleKeyDown(e dom.Event) {
	name := dom.KeyName(e)
	// A focused button keeps its default key handling.
	if !e.TargetMatches("button") && s.applyKey(name) {
		e.PreventDefault()
		s.scrollToCursor()
		return
	}
	// The field is focused only when the user types, because focusing it opens a phone's keyboard.
	if utf8.RuneCountInString(name) == 1 && name != " " {
		dom.GetElementByID(searchFieldID).Call("focus")
	}
}

func (s *switcher) applyKey(name string) (isHandled bool) {
	projects := s.listProjects()
	if len(projects) == 0 {
		return false
	}
	projectIndex, runIndex := s.cursor.findIndexes(projects)
	project := projects[projectIndex]
	isInRunList := s.cursor.isInRunList
	offset := map[string]int{"ArrowUp": -1, "ArrowDown": 1, "PageUp": -pageRowCount, "PageDown": pageRowCount}[name]
	switch {
	case offset != 0 && isInRunList:
		s.cursor.projectCwd = project.Cwd
		s.cursor.runID = project.Runs[clampIndex(runIndex+offset, len(project.Runs))].ID
	case offset != 0:
		s.cursor = cursor{projectCwd: projects[clampIndex(projectIndex+offset, len(projects))].Cwd}
	case name == "Enter" && isInRunList:
		s.showRun(project.Runs[runIndex].ID)
	case name == "Enter", name == "ArrowRight" && !isInRunList:
		s.cursor.isInRunList = true
	case name == "ArrowLeft" && isInRunList:
		s.cursor.isInRunList = false
	default:
		return false
	}
	return true
}

func clampIndex(index, length int) int { return min(max(index, 0), length-1) }

func (s *switcher) render() app.UI {
	if s.needsFocus {
		s.needsFocus = false
		dom.Focus(switcherID)
	}
	projects := s.listProjects()
	return dom.Div("switcher",
		widget.Input(searchFieldID, "Search by title, project or status", s.query, s.editQuery).Attr("type", "search"),
		dom.If(len(projects) == 0, func() app.UI { return dom.TextEl("div", "empty spacer", s.describeEmptyState()) }),
		dom.If(len(projects) > 0, func() app.UI { return s.renderLists(projects) }),
		dom.Div("switcher-foot",
			dom.Span("muted spacer hide-on-phone", "↑ ↓ to move, ← → between lists, Enter to open"),
			widget.TextButton("button", s.showHome, "", "Home")),
	).ID(switcherID).TabIndex(-1).Attr(s.keyDown.On("keydown", ""))
}

func (s *switcher) describeEmptyState() string {
	if len(s.live.Runs()) > 0 {
		return "No run matches."
	}
	return s.live.DescribeEmptyList()
}

func (s *switcher) renderLists(projects []follow.Project) app.UI {
	projectIndex, runIndex := s.cursor.findIndexes(projects)
	runs := projects[projectIndex].Runs
	return dom.Div(dom.ClassIf("switcher-lists", s.cursor.isInRunList, "in-runs"),
		s.projectList.Render("Projects", len(projects), func(i int) app.UI {
			return s.renderProjectRow(projects[i], i == projectIndex)
		}),
		s.runList.Render("Runs", len(runs), func(i int) app.UI { return s.renderRunRow(runs[i], i == runIndex) }))
}

func renderRowText(title string, details ...string) app.UI {
	return dom.El("span", "about", dom.Span("name", title), dom.Span("name muted", textfmt.Join(details...)))
}

func (s *switcher) renderProjectRow(project follow.Project, isCurrent bool) app.UI {
	return widget.Button("switcher-row", s.selectProject, project.Cwd,
		renderRowText(cmp.Or(project.Name, "No project"), textfmt.Count(len(project.Runs), "run"), project.Cwd),
		dom.If(project.LiveCount > 0, func() app.UI {
			return dom.Span("pill status-running", textfmt.Number(project.LiveCount)+" live")
		}),
	).Attr("title", project.Cwd).Attr("aria-current", isCurrent).Attr("data-project", project.Cwd)
}

func (s *switcher) renderRunRow(listedRun *history.Summary, isCurrent bool) app.UI {
	status := listedRun.Status
	activity := platform.FormatLocalTime(listedRun.LastWrite)
	if listedRun.IsLiveAt(run.TimeOf(time.Now())) {
		activity = map[run.Status]string{run.Running: "live", run.Waiting: "waiting for you"}[status]
	} else if status == run.Running {
		status = run.Unfinished
	}
	icon := widget.CustomIcon("muted", "M8 7.5v1")
	if status != "" {
		icon = widget.StatusIcon(status)
	}
	formatName := builtin.FormatName(&run.Run{Format: listedRun.Format})
	isOpen := s.live.IsShowingWatchedRun() && listedRun.ID == s.live.WatchedID()
	return widget.Button("switcher-row", s.selectRun, listedRun.ID,
		icon,
		renderRowText(cmp.Or(listedRun.Title, listedRun.ID), formatName, activity),
		dom.If(isOpen, func() app.UI { return dom.Span("pill", "open") }),
	).Attr("aria-current", isCurrent).Attr("data-run-id", listedRun.ID)
}
