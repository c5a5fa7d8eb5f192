package shell

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// runScreen renders the tabs of the open run between the two side panes.
type runScreen struct {
	win     *window.Window
	runView *viewer.RunView
	header  *header

	leftSplitter, rightSplitter *widget.Splitter
	showTab                     dom.Action
	// lastScrolledTab is the tab whose button was last scrolled into view.
	lastScrolledTab viewer.Tab
}

func installRunScreen(header *header, keys *window.Keymap, settings widget.Settings) {
	win := header.win
	runView := header.runView
	s := &runScreen{
		header:        header,
		win:           win,
		runView:       runView,
		leftSplitter:  widget.NewSplitter("left-pane", "Width of the left pane", 0.195, widget.PaneBefore, settings),
		rightSplitter: widget.NewSplitter("right-pane", "Width of the right pane", 0.275, widget.PaneAfter, settings),
		showTab:       dom.NewAction(func(e dom.Event) { runView.ShowTab(viewer.Tab(e.Arg)) }),
	}
	win.AddScreen(viewer.ScreenRun, s.render)
	win.AddTab(window.Tab{ID: window.TabAgents, Title: "Outline", IsHidden: true, IsWide: true, Render: s.renderOutline})
	win.AddTab(window.Tab{ID: window.TabCost, Title: "Cost", IsHidden: true, IsWide: true, Render: s.renderCost})
	keys.Add(window.Key{
		Names: strings.Fields("1 2 3 4 5 6 7 8 9"),
		Group: "Run",
		Help:  "Go to a view",
		Do:    s.showTabByDigit,
	})
}

func (s *runScreen) showTabByDigit(digit string) {
	tabIndex := int(digit[0] - '1')
	if tabs := s.listVisibleTabs(); tabIndex < len(tabs) {
		s.runView.ShowTab(tabs[tabIndex].ID)
	}
}

func (s *runScreen) listVisibleTabs() []window.Tab {
	var tabs []window.Tab
	for _, tab := range s.win.Tabs() {
		isSidePane := tab.ID == window.TabAgents || tab.ID == window.TabCost
		if !tab.IsHidden || tab.ID == s.runView.Tab() || isSidePane && window.IsNarrow() {
			tabs = append(tabs, tab)
		}
	}
	return tabs
}

func (s *runScreen) render() app.UI {
	tab := s.win.FindTab(s.runView.Tab())
	hasLeftPane := !window.IsNarrow() && tab.ID != window.TabAgents
	hasRightPane := !window.IsNarrow() && (!tab.IsWide || tab.ID == viewer.TabTranscript)
	return dom.Div("screen",
		dom.Div("panes",
			dom.If(hasLeftPane, s.renderLeftPane),
			dom.El("main", "pane middle", s.renderTabBar(tab), dom.Keyed(string(tab.ID), tab.Render())),
			dom.If(hasRightPane, s.renderRightPane)),
		s.win.RenderSlot(window.SlotPlayer))
}

func (s *runScreen) renderLeftPane() app.UI {
	return s.leftSplitter.RenderPane(dom.El("nav", "pane", s.renderOutline()).Attr("aria-label", "Outline"))
}

func (s *runScreen) renderOutline() app.UI {
	return dom.Div("pane side outline",
		dom.If(window.IsNarrow(), s.header.renderOverflow),
		dom.Div("outline-findings", s.win.RenderSlot(window.SlotFindings)),
		s.win.RenderSlot(window.SlotLeft))
}

func (s *runScreen) renderCost() app.UI {
	return dom.Div("pane side cost-pane", s.win.RenderSlot(window.SlotCost))
}

func (s *runScreen) renderRightPane() app.UI {
	label := "Cost"
	render := s.renderCost
	if s.runView.Tab() != viewer.TabTranscript {
		label = "Transcript"
		render = func() app.UI { return s.win.RenderSlot(window.SlotRight) }
	}
	return s.rightSplitter.RenderPane(dom.El("aside", "pane side", dom.Keyed(label, render())).Attr("aria-label", label))
}

func (s *runScreen) renderTabBar(currentTab window.Tab) app.UI {
	if s.lastScrolledTab != currentTab.ID {
		dom.AfterRender(s.scrollTabIntoView)
	}
	var buttons []app.UI
	for _, tab := range s.listVisibleTabs() {
		title := tab.Title
		if badge := s.win.TabBadge(tab.ID); badge != "" {
			title += " · " + badge
		}
		button := widget.TextButton("tab", s.showTab, string(tab.ID), title).
			Attr("role", "tab").
			Attr("aria-selected", tab.ID == currentTab.ID).
			Attr("data-view", string(tab.ID))
		buttons = append(buttons, button)
	}
	return dom.Div("tab-bar",
		dom.Div("tabs", buttons...).Attr("role", "tablist"),
		dom.If(currentTab.RenderControls != nil, currentTab.RenderControls))
}

func (s *runScreen) scrollTabIntoView() {
	if button := dom.Document().Call("querySelector", ".tab[aria-selected=true]"); button.Truthy() {
		s.lastScrolledTab = s.runView.Tab()
		button.Call("scrollIntoView", map[string]any{"block": "nearest", "inline": "nearest"})
	}
}
