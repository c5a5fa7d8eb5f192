package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/icon"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/view/follow"
	"github.com/agentic-workflow-viewer/awv/app/view/overview"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

var maxSwitcherSize = size{width: 120, height: 26}

// switcher is the dialog in which the user chooses a project and then one of its runs.
type switcher struct {
	workspace   *viewer.Workspace
	scheduler   *scheduler
	filter      textInput
	isFiltering bool
	// isChoosingRun is set once the user has chosen a project.
	isChoosingRun bool

	projects             []follow.Project
	projectList, runList listCursor
}

func (s *switcher) isTyping() bool { return s.isFiltering }

func (s *switcher) handleKey(key tea.KeyPressMsg) (isOpen bool) {
	name := key.String()
	switch {
	case name == "enter":
		s.isFiltering = false
		return s.confirm()
	case name == "esc" && (s.isFiltering || s.filter.text != "" && !s.isChoosingRun):
		s.isFiltering = false
		s.filter = textInput{}
	case s.isFiltering && name != "up" && name != "down":
		s.filter.handleKey(key)
	case name == "w", name == "esc" && !s.isChoosingRun:
		return false
	case name == "/":
		s.isFiltering = true
	case name == "esc", name == "left", name == "shift+tab":
		s.isChoosingRun = false
	case name == "right", name == "tab":
		s.chooseProject()
	default:
		s.moveCursor(name)
	}
	return true
}

func (s *switcher) moveCursor(keyName string) {
	const pageSize, maxDistance = 10, 1 << 30
	distances := map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -pageSize, "pgdown": pageSize,
		"g": -maxDistance, "home": -maxDistance, "G": maxDistance, "end": maxDistance,
	}
	if s.isChoosingRun {
		s.runList.move(distances[keyName])
		return
	}
	s.projectList.move(distances[keyName])
	s.runList = listCursor{}
}

func (s *switcher) chooseProject() {
	s.projectList.move(0)
	s.isChoosingRun = len(s.projects) > 0
}

func (s *switcher) confirm() (isOpen bool) {
	if !s.isChoosingRun || len(s.runList.keys) == 0 {
		s.chooseProject()
		return true
	}
	s.workspace.Live().ShowRun(s.runList.keys[s.runList.index])
	return false
}

// update lists the projects and the runs of the selected one.
func (s *switcher) update(now run.Time) (runs []*history.Summary) {
	s.projects = follow.GroupByProject(s.workspace.Live().Runs(), s.workspace.Home().Cards(), s.filter.text, now)
	var directories, runIDs []string
	for _, project := range s.projects {
		directories = append(directories, project.Cwd)
	}
	s.projectList.setKeys(directories)
	if len(s.projects) > 0 {
		runs = s.projects[s.projectList.index].Runs
	}
	for _, summary := range runs {
		runIDs = append(runIDs, summary.ID)
	}
	s.runList.setKeys(runIDs)
	return runs
}

func (s *switcher) render(available size) []styled.Line {
	now := run.TimeOf(s.scheduler.Now())
	runs := s.update(now)
	outer := size{min(available.width, maxSwitcherSize.width), min(available.height, maxSwitcherSize.height)}
	inner := getBoxContentSize(outer)
	projectArea := size{width: inner.width * 3 / 10, height: inner.height}
	separator := styled.Border.Text(" │ ")
	runArea := size{width: inner.width - projectArea.width - separator.Width(), height: inner.height}
	content := joinColumns(
		s.projectList.render(projectArea, 1, !s.isChoosingRun, func(index, width int) []styled.Line {
			return []styled.Line{renderProject(s.projects[index], width)}
		}),
		slices.Repeat([]styled.Line{separator}, inner.height),
		s.runList.render(runArea, 2, s.isChoosingRun, func(index, width int) []styled.Line {
			return s.renderRun(runs[index], now, width)
		}))
	if len(s.projects) == 0 {
		content = []styled.Line{styled.Muted.Text("No runs")}
	}
	border := box{title: styled.Bold.Text("Projects and runs"), isSelected: true}
	if s.workspace.Home().IsReading() {
		border.titleRight = styled.Muted.Text("Reading logs…")
	}
	switch {
	case s.isFiltering:
		border.footer = s.filter.render(inner.width / 2)
	case s.filter.text != "":
		border.footer = styled.Accent.Text("/" + s.filter.text).Truncate(inner.width / 2)
	}
	border.footerRight = renderKeyHints(inner.width-border.footer.Width()-6,
		keyHint{"↑↓", "move"}, keyHint{"/", "filter"}, keyHint{"Enter", "open"}, keyHint{"Esc", "back"})
	return border.render(content, outer)
}

func renderProject(project follow.Project, width int) styled.Line {
	var urgent, live styled.Line
	if project.UrgentCount > 0 {
		urgent = styled.Warning.WithBold().Text("!" + textfmt.Number(project.UrgentCount))
	}
	if project.LiveCount > 0 {
		live = styled.Accent.Text("●" + textfmt.Number(project.LiveCount))
	}
	counts := styled.Join(styled.Spaces(1), urgent, live, styled.Muted.Text(textfmt.Number(len(project.Runs))))
	return styled.Justify(styled.Plain.Text(cmp.Or(project.Name, "No project")), counts, width)
}

// renderRun renders the run's title and cost, and below them why it needs the user, or else its state.
func (s *switcher) renderRun(summary *history.Summary, now run.Time, width int) []styled.Line {
	status := summary.StatusAt(now)
	state := styled.Muted.Text(textfmt.Join(string(status), summary.Badge))
	ranking := s.workspace.Home().Cards()
	if i := slices.IndexFunc(ranking, func(ranked history.RankedRun) bool { return ranked.ID == summary.ID }); i >= 0 {
		style := styled.Accent
		if ranking[i].Attention.NeedsUser() {
			style = styled.Warning
		}
		state = style.Text(overview.DescribeState(ranking[i], now))
	}
	var age, openMark styled.Line
	if summary.LastWrite != 0 {
		age = styled.Muted.Text(overview.FormatAge(now.Sub(summary.LastWrite)) + " ago")
	}
	if summary.ID == s.workspace.Live().WatchedID() {
		openMark = styled.Muted.Text("(open)")
	}
	title := styled.Concat(icon.Status(status, icon.Still), styled.Plain.Text(" "+cmp.Or(summary.Title, summary.ID)))
	return []styled.Line{
		styled.Justify(title, styled.Join(styled.Spaces(1), openMark, styled.Plain.Text(runfmt.Cost(summary.Usage))), width),
		styled.Justify(styled.Concat(styled.Spaces(2), state), age, width),
	}
}
