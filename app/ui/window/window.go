// Package window holds what the views contribute to the page: tabs, screens, slots, key
// bindings, the dialog and the toast. Package shell renders them.
package window

import (
	"slices"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	// maxNarrowWidth is the widest window, in pixels, that shows a single pane. It matches base.css.
	maxNarrowWidth = 800
	toastDuration  = 4 * time.Second
)

// The tabs that replace the side panes in a narrow window.
const (
	// TabAgents shows the left pane.
	TabAgents viewer.Tab = "agents"
	// TabCost shows [SlotCost].
	TabCost viewer.Tab = "cost"
)

// Tab is a tab of the run screen.
type Tab struct {
	ID    viewer.Tab
	Title string
	// IsWide tabs also take the space of the transcript pane.
	IsWide bool
	// IsHidden tabs have a button only while they are current.
	IsHidden bool
	// RenderControls, if set, renders the tab's controls at the end of the tab bar.
	RenderControls func() app.UI
	// Render is called only while a run is open. Its result fills a flex column.
	Render func() app.UI
}

// Slot is a position in the shell to which views add elements.
type Slot uint8

// The slots. Those of the run screen are rendered only while a run is open.
const (
	// SlotStatus is in the header after the run's name.
	SlotStatus Slot = iota
	// SlotActions is in the header before the menu.
	SlotActions
	// SlotEnd is at the end of the header.
	SlotEnd
	// SlotFindings is at the top of the run screen's left pane. It scrolls if it is too tall.
	SlotFindings
	// SlotLeft is the remainder of the left pane.
	SlotLeft
	// SlotCost is the right pane beside the transcript. It scrolls as a whole.
	SlotCost
	// SlotRight is the right pane beside the tabs that are not wide.
	SlotRight
	// SlotPlayer is the run screen's footer.
	SlotPlayer
	// SlotPlayerEnd follows the player's buttons.
	SlotPlayerEnd
	// SlotScrubber overlays the player's track.
	SlotScrubber
	slotCount
)

// Dialog is a modal dialog.
type Dialog struct {
	Title string
	// Class is added to the dialog element; "wide" and "tall" enlarge it.
	Class  string
	Render func() app.UI
	// OnDismiss, if set, is called when the user closes the dialog.
	OnDismiss func()
}

// Window is the registry of the page's parts. It implements [viewer.Display].
type Window struct {
	tabs        []Tab
	tabBadges   map[viewer.Tab]func() string
	screens     map[viewer.Screen]func() app.UI
	slots       [slotCount][]func() app.UI
	menuItems   []MenuItem
	beforeFrame []func()
	dialog      *Dialog
	toast       string
}

// New returns an empty window.
func New() *Window {
	return &Window{tabBadges: map[viewer.Tab]func() string{}, screens: map[viewer.Screen]func() app.UI{}}
}

// IsNarrow reports whether the browser window fits only one pane.
func IsNarrow() bool { return dom.WindowWidth() <= maxNarrowWidth }

// IsSinglePane implements [viewer.Display].
func (*Window) IsSinglePane() bool { return IsNarrow() }

// AddTab appends tab to the run screen's tabs.
func (w *Window) AddTab(tab Tab) { w.tabs = append(w.tabs, tab) }

// Tabs returns the tabs in the order in which they were added.
func (w *Window) Tabs() []Tab { return w.tabs }

// FindTab returns the tab with the given id, or the zero Tab.
func (w *Window) FindTab(id viewer.Tab) Tab {
	index := slices.IndexFunc(w.tabs, func(tab Tab) bool { return tab.ID == id })
	if index < 0 {
		return Tab{}
	}
	return w.tabs[index]
}

// HasTab implements [viewer.Display].
func (w *Window) HasTab(id viewer.Tab) bool { return w.FindTab(id).Render != nil }

// HasTranscriptPane implements [viewer.Display].
func (w *Window) HasTranscriptPane(id viewer.Tab) bool { return !w.FindTab(id).IsWide }

// SetTabBadge sets the function that gives the text beside the title of the tab with the given id.
func (w *Window) SetTabBadge(id viewer.Tab, badge func() string) { w.tabBadges[id] = badge }

// TabBadge returns the text beside the title of the tab with the given id, or "".
func (w *Window) TabBadge(id viewer.Tab) string {
	if badge := w.tabBadges[id]; badge != nil {
		return badge()
	}
	return ""
}

// AddScreen registers the function that renders screen below the header.
func (w *Window) AddScreen(screen viewer.Screen, render func() app.UI) { w.screens[screen] = render }

// HasScreen implements [viewer.Display].
func (w *Window) HasScreen(screen viewer.Screen) bool { return w.screens[screen] != nil }

// RenderScreen renders screen. It returns nil for the home screen, which is static HTML.
func (w *Window) RenderScreen(screen viewer.Screen) app.UI {
	return dom.If(w.HasScreen(screen), w.screens[screen])
}

// AddToSlot appends an element to slot. render may return nil.
func (w *Window) AddToSlot(slot Slot, render func() app.UI) {
	w.slots[slot] = append(w.slots[slot], render)
}

// RenderSlot renders the elements of slot, in a wrapper that has no box of its own.
func (w *Window) RenderSlot(slot Slot) app.UI {
	elements := make([]app.UI, len(w.slots[slot]))
	for i, render := range w.slots[slot] {
		elements[i] = render()
	}
	return dom.Div("slot", elements...)
}

// BeforeFrame registers update to be called before each frame is rendered.
func (w *Window) BeforeFrame(update func()) { w.beforeFrame = append(w.beforeFrame, update) }

// BeginFrame calls the functions registered with [Window.BeforeFrame].
func (w *Window) BeginFrame() {
	for _, update := range w.beforeFrame {
		update()
	}
}

// ShowDialog opens dialog, replacing any that is open.
func (w *Window) ShowDialog(dialog Dialog) { w.dialog = &dialog }

// CloseDialog closes the open dialog without calling its OnDismiss.
func (w *Window) CloseDialog() { w.dialog = nil }

// DismissDialog closes the open dialog on the user's behalf.
func (w *Window) DismissDialog() {
	dismissed := w.dialog
	w.dialog = nil
	if dismissed != nil && dismissed.OnDismiss != nil {
		dismissed.OnDismiss()
	}
}

// Dialog returns the open dialog, or nil.
func (w *Window) Dialog() *Dialog { return w.dialog }

// IsDialogOpen implements [viewer.Display].
func (w *Window) IsDialogOpen() bool { return w.dialog != nil }

// Toast returns the current toast message, or "".
func (w *Window) Toast() string { return w.toast }

// ShowToast implements [viewer.Display].
func (w *Window) ShowToast(message string) {
	w.toast = message
	dom.RequestFrame()
	hide := func() {
		if w.toast == message {
			w.toast = ""
		}
	}
	time.AfterFunc(toastDuration, func() { dom.Post(hide) })
}

// CopyText writes text to the clipboard and shows the result in a toast. subject names the text, such as "Link".
func (w *Window) CopyText(subject, text string) {
	w.ShowToast(dom.ChooseString(dom.CopyText(text), subject+" copied", "The browser denied access to the clipboard"))
}
