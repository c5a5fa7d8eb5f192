package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
)

// wheelLineCount is the distance that one step of the mouse wheel scrolls.
const wheelLineCount = 3

// binding is a command with its keys. The help dialog lists the bindings that have a label.
type binding struct {
	keys        []string
	label, help string
	needsRun    bool
	run         func(m *model)
}

func listBindings() []binding {
	forRun := func(label, help string, run func(m *model), keys ...string) binding {
		return binding{keys: keys, label: label, help: help, needsRun: true, run: run}
	}
	return []binding{
		forRun("Tab  →", "Select an older agent", func(m *model) { m.tiles.selectAdjacentAgent(1) }, "tab", "right"),
		forRun("Shift+Tab  ←", "Select a newer agent",
			func(m *model) { m.tiles.selectAdjacentAgent(-1) }, "shift+tab", "left"),
		forRun("↑ ↓  k j  wheel", "Scroll", func(m *model) { m.tiles.scrollSelected(-1) }, "up", "k"),
		forRun("", "", func(m *model) { m.tiles.scrollSelected(1) }, "down", "j"),
		forRun("PgUp  PgDn", "Scroll by a page", func(m *model) { m.tiles.scrollSelectedByPage(-1) }, "pgup"),
		forRun("", "", func(m *model) { m.tiles.scrollSelectedByPage(1) }, "pgdown"),
		forRun("g  Home", "Go to the top", func(m *model) { m.tiles.scrollSelectedToTop() }, "g", "home"),
		forRun("G  End", "Go to the end and follow again",
			func(m *model) { m.tiles.resumeFollowing(m.runView.Agent().ID) }, "G", "end"),
		forRun("Enter", "Zoom in or out", func(m *model) { m.tiles.isZoomed = !m.tiles.isZoomed }, "enter"),
		forRun("Esc", "End the search or the zoom, or follow again", (*model).goBack, "esc"),
		forRun("/", "Search the run", (*model).openSearch, "/"),
		forRun("n  N", "Next or previous match", func(m *model) { m.search.showAdjacentHit(1) }, "n"),
		forRun("", "", func(m *model) { m.search.showAdjacentHit(-1) }, "N"),
		forRun("c", "Show only the conversation, or everything", func(m *model) { m.tiles.toggleDetail() }, "c"),
		forRun("s", "Show or hide the sidebar", func(m *model) { m.sidebar.isToggled = !m.sidebar.isToggled }, "s"),
		{keys: []string{"w"}, label: "w", help: "Switch to another run", run: (*model).openSwitcher},
		{keys: []string{"r"}, label: "r", help: "Check the files again", run: (*model).refresh},
		{keys: []string{"?"}, label: "?", help: "List the keys", run: func(m *model) { m.dialog = &helpDialog{} }},
	}
}

func (m *model) handleKey(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	isTyping := m.search.isEditing || m.dialog != nil && m.dialog.isTyping()
	switch {
	case name == "ctrl+c", name == "q" && !isTyping:
		return tea.Quit
	case name == "ctrl+z":
		return tea.Suspend
	case m.search.isEditing:
		return m.search.handleKey(key)
	case m.dialog != nil:
		if !m.dialog.handleKey(key) {
			m.dialog = nil
		}
		return nil
	}
	for _, candidate := range listBindings() {
		if slices.Contains(candidate.keys, name) && (m.hasRun() || !candidate.needsRun) {
			candidate.run(m)
		}
	}
	return nil
}

func (m *model) goBack() {
	switch {
	case m.search.isActive():
		m.search.clear()
	case m.tiles.isZoomed:
		m.tiles.isZoomed = false
	default:
		m.tiles.resumeFollowing("")
	}
}

func (m *model) openSearch() {
	// A toast would hide the result of the search.
	m.toastEndTime = time.Time{}
	m.search.startEditing()
}

func (m *model) openSwitcher() { m.dialog = &switcher{workspace: m.workspace, scheduler: m.scheduler} }

func (m *model) refresh() {
	m.workspace.Live().Reconnect()
	m.showToast("Checking the files again")
}

func (m *model) handlePaste(text string) {
	if m.search.isEditing {
		m.search.paste(text)
	}
}

func (m *model) handleWheel(wheel tea.MouseWheelMsg) {
	var direction int
	var key rune
	switch wheel.Button {
	case tea.MouseWheelUp:
		direction, key = -1, tea.KeyUp
	case tea.MouseWheelDown:
		direction, key = 1, tea.KeyDown
	default:
		return
	}
	switch {
	case m.dialog != nil:
		m.dialog.handleKey(tea.KeyPressMsg{Code: key})
	case !m.hasRun():
	case m.sidebar.area.contains(wheel.X, wheel.Y):
		m.sidebar.agentList.scrollOffset += direction
	default:
		m.tiles.scrollAt(wheel.X, wheel.Y, direction*wheelLineCount)
	}
}

func (m *model) handleClick(click tea.MouseClickMsg) {
	switch {
	case click.Button != tea.MouseLeft || m.dialog != nil || !m.hasRun():
	case m.sidebar.area.contains(click.X, click.Y):
		m.sidebar.handleClick(click.Y)
	default:
		m.tiles.selectAt(click.X, click.Y)
	}
}
