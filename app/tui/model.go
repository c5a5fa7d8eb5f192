package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const toastDuration = 4 * time.Second

// dialog is a modal box over the run.
type dialog interface {
	// render returns lines of equal width that fit in available.
	render(available size) []styled.Line
	// handleKey reports whether the dialog stays open.
	handleKey(key tea.KeyPressMsg) (isOpen bool)
	// isTyping reports whether letters are text input and not commands.
	isTyping() bool
}

// model implements [tea.Model]. It routes input to the components, and composes their lines into a frame.
type model struct {
	config    Config
	scheduler *scheduler
	workspace *viewer.Workspace
	runView   *viewer.RunView

	terminalSize size
	theme        *styled.Theme
	spinner      spinner
	// frame is the result of the last update.
	frame string

	tiles   *tiles
	sidebar *sidebar
	search  *runSearch
	// dialog is nil while none is open.
	dialog dialog

	toast        string
	toastEndTime time.Time
}

func newModel(scheduler *scheduler, config Config) *model {
	m := &model{
		config:    config,
		scheduler: scheduler,
		theme:     styled.NewTheme(config.ColorProfile, styled.BackgroundUnknown),
		spinner:   spinner{scheduler: scheduler},
	}
	m.workspace = viewer.NewWorkspace(viewer.Environment{
		Scheduler: scheduler,
		Display:   display{m},
		Storage:   storage{newSpool: diskfs.NewSpoolFactory(), settings: map[string]string{}},
		Relay:     config.Connect(scheduler),
		OpenFile:  diskfs.OpenFile,
	})
	m.runView = m.workspace.RunView()
	m.runView.SetDetail(transcript.DetailAll)
	m.resetComponents()
	m.workspace.OnReplace(m.resetComponents)
	return m
}

// resetComponents discards the state that belongs to the open run.
func (m *model) resetComponents() {
	if m.search != nil {
		m.search.clear()
	}
	m.tiles = newTiles(m.runView)
	m.sidebar = &sidebar{
		runView:     m.runView,
		findingList: findingList{workspace: m.workspace, scheduler: m.scheduler},
		isToggled:   m.sidebar != nil && m.sidebar.isToggled,
	}
	m.search = &runSearch{scheduler: m.scheduler, runView: m.runView}
}

func (m *model) Init() tea.Cmd {
	switch {
	case m.config.RunID == "":
		m.workspace.Navigate("")
	case m.config.FollowsLiveRuns:
		m.workspace.Live().FollowRun(m.config.RunID)
	default:
		m.workspace.Live().ShowRun(m.config.RunID)
	}
	return tea.Batch(m.scheduler.waitForWake, tea.RequestBackgroundColor)
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var command tea.Cmd
	switch msg := msg.(type) {
	case wakeMsg:
		m.scheduler.runPostedChanges()
		command = m.scheduler.waitForWake
	case tea.WindowSizeMsg:
		m.terminalSize = size{width: msg.Width, height: msg.Height}
	case tea.BackgroundColorMsg:
		m.setBackground(msg.IsDark())
	case tea.KeyPressMsg:
		command = m.handleKey(msg)
	case searchResultMsg:
		m.search.handleResult(msg)
	case tea.PasteMsg:
		m.handlePaste(msg.Content)
	case tea.MouseWheelMsg:
		m.handleWheel(msg)
	case tea.MouseClickMsg:
		m.handleClick(msg)
	default:
		return m, nil
	}
	m.workspace.Update()
	if m.hasRun() && m.runView.Tab() != viewer.TabTiles {
		// The selection follows the working agents only on this tab.
		m.runView.ShowTab(viewer.TabTiles)
		m.runView.Update(true)
	}
	m.frame = m.theme.Render(m.renderFrame()...)
	return m, command
}

func (m *model) View() tea.View {
	return tea.View{Content: m.frame, AltScreen: true, MouseMode: tea.MouseModeCellMotion}
}

func (m *model) hasRun() bool { return m.runView.Run() != nil }

func (m *model) setBackground(isDark bool) {
	background := styled.BackgroundLight
	if isDark {
		background = styled.BackgroundDark
	}
	m.theme = styled.NewTheme(m.config.ColorProfile, background)
}

func (m *model) showToast(message string) {
	m.toast = message
	m.toastEndTime = m.scheduler.Now().Add(toastDuration)
	m.scheduler.AfterDelay(toastDuration, m.scheduler.RequestFrame)
	m.scheduler.RequestFrame()
}
