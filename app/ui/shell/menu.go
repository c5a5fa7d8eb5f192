package shell

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
)

const (
	menuID       = "menu"
	menuButtonID = "menu-button"
)

// menu shows the window's menu items in a popover, which the browser closes on Escape and on a click outside it.
type menu struct {
	win             *window.Window
	choose, keyDown dom.Action
}

func newMenu(win *window.Window) *menu {
	m := &menu{win: win, keyDown: dom.NewAction(handleMenuKeyDown)}
	m.choose = dom.NewAction(func(e dom.Event) {
		dom.GetElementByID(menuID).Call("hidePopover")
		win.MenuItems()[e.IntArg()].Do()
	})
	return m
}

// handleMenuKeyDown moves the focus between the items of the open menu with the arrow keys.
func handleMenuKeyDown(e dom.Event) {
	direction, isArrow := map[string]int{"ArrowUp": -1, "ArrowDown": 1}[dom.KeyName(e)]
	items := e.Element.Call("querySelectorAll", ":popover-open button:enabled")
	if !isArrow || items.Length() == 0 {
		return
	}
	e.PreventDefault()
	nextIndex := min(direction, 0)
	for i := range items.Length() {
		if items.Index(i).Equal(e.Get("target")) {
			nextIndex = i + direction
		}
	}
	items.Index((nextIndex + items.Length()) % items.Length()).Call("focus")
}

// menuItemKey determines the appearance of an item.
type menuItemKey struct{ isVisible, isEnabled, isChecked bool }

func (m *menu) render() app.UI {
	items := m.win.MenuItems()
	elements := make([]app.UI, len(items))
	for i, item := range items {
		key := menuItemKey{
			isVisible: item.IsVisible == nil || item.IsVisible(),
			isEnabled: item.IsEnabled == nil || item.IsEnabled(),
			isChecked: item.IsChecked != nil && item.IsChecked(),
		}
		elements[i] = dom.Memo(key, func() app.UI { return m.renderItem(i, key) })
	}
	return dom.Div("slot",
		dom.Memo(m, renderMenuButton),
		dom.Div("menu", elements...).ID(menuID).Attr("popover", "auto"),
	).Attr(m.keyDown.On("keydown", ""))
}

func renderMenuButton() app.UI {
	return dom.El("button", "button square", widget.Icon("more")).ID(menuButtonID).
		Attr("type", "button").
		Attr("popovertarget", menuID).
		Attr("title", "More actions").
		Attr("aria-label", "More actions")
}

func (m *menu) renderItem(itemIndex int, key menuItemKey) app.UI {
	if !key.isVisible {
		return nil
	}
	item := m.win.MenuItems()[itemIndex]
	button := widget.Button("menu-item", m.choose, strconv.Itoa(itemIndex),
		dom.Span("spacer", item.Label),
		dom.If(key.isChecked, func() app.UI { return widget.Icon("check") }),
	).Attr("title", item.Hint).Attr("disabled", !key.isEnabled)
	if item.Key != "" {
		button.Attr("aria-keyshortcuts", item.Key)
	}
	if item.IsChecked != nil {
		button.Attr("aria-pressed", key.isChecked)
	}
	return button
}
