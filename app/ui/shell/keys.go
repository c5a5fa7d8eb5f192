package shell

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
)

func installKeys(win *window.Window, keys *window.Keymap) {
	addGlobalKey := func(name, help string, command func()) {
		keys.Add(window.Key{
			Names: []string{name},
			Group: "General",
			Help:  help,
			When:  func() bool { return true },
			Do:    func(string) { command() },
		})
		win.AddMenuItem(window.MenuItem{Label: help, Key: name, Do: command})
	}
	addGlobalKey("o", "Open files", pickFiles)
	addGlobalKey("O", "Open a directory", pickDirectory)
	addGlobalKey("?", "List the keys", func() { showKeyHelp(win, keys) })

	dom.Listen(app.Window(), "keydown", func(e dom.Event) {
		if !win.IsDialogOpen() && !e.Get("defaultPrevented").Truthy() {
			handleKeyDown(e, keys)
		}
	})
}

func handleKeyDown(e dom.Event, keys *window.Keymap) {
	name := dom.KeyName(e)
	if isActivation(e, name) {
		return
	}
	if dom.IsTyping(e) {
		if name == "Escape" {
			e.Get("target").Call("blur")
		}
		return
	}
	if keys.Press(name) {
		e.PreventDefault()
	}
}

// isActivation reports whether the key name activates the control that has the focus. Space controls playback
// instead if the control was focused by a click, or is the current tab.
func isActivation(e dom.Event, name string) bool {
	const controls = ":is(button,a,summary,input)"
	switch name {
	case "Enter":
		return e.TargetMatches(controls)
	case " ":
		isClickedButton := e.TargetMatches("button") && dom.IsFocusedByPointer(e.Get("target"))
		return e.TargetMatches(controls+":not([role=tab][aria-selected=true])") && !isClickedButton
	}
	return false
}

func showKeyHelp(win *window.Window, keys *window.Keymap) {
	render := func() app.UI {
		return dom.Memo(keys, func() app.UI { return renderKeyHelp(keys.Keys()) })
	}
	win.ShowDialog(window.Dialog{Title: "Keys", Class: "wide", Render: render})
}

func renderKeyHelp(keys []window.Key) app.UI {
	var groups []string
	elementsByGroup := map[string][]app.UI{}
	for _, key := range keys {
		if key.Help == "" {
			continue
		}
		if elementsByGroup[key.Group] == nil {
			groups = append(groups, key.Group)
			elementsByGroup[key.Group] = []app.UI{dom.TextEl("h3", "caption", key.Group)}
		}
		row := dom.Div("key-row", dom.Span("", key.Help), renderKeyNames(key.Names))
		elementsByGroup[key.Group] = append(elementsByGroup[key.Group], row)
	}
	sections := make([]app.UI, len(groups))
	for i, group := range groups {
		sections[i] = dom.El("section", "", elementsByGroup[group]...)
	}
	return dom.Div("key-list", sections...)
}

func renderKeyNames(names []string) app.UI {
	const maxNameCount = 4
	if len(names) > maxNameCount {
		names = []string{names[0] + "…" + names[len(names)-1]}
	}
	abbreviations := strings.NewReplacer(
		"ArrowLeft", "←", "ArrowRight", "→", "ArrowUp", "↑", "ArrowDown", "↓", "Escape", "Esc", " ", "Space")
	elements := make([]app.UI, len(names))
	for i, name := range names {
		elements[i] = dom.TextEl("kbd", "", abbreviations.Replace(name))
	}
	return dom.El("span", "", elements...)
}
