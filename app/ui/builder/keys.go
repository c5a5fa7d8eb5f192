package builder

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const shortcutGroup = "Builder"

func (s *screen) bindKeys(keys *window.Keymap, workspace *viewer.Workspace) {
	isVisible := func() bool { return workspace.Screen() == Screen && s.document.IsOpen() }
	// In the console and in the form, Backspace and the arrow keys retain their default behavior.
	isCanvasActive := func() bool {
		if !isVisible() {
			return false
		}
		focusedElement := app.Window().Get("document").Get("activeElement")
		return !focusedElement.Call("closest", ".flow-console,.flow-form").Truthy()
	}
	bindKey := func(isEnabled func() bool, help string, command func(), keyNames ...string) {
		keys.Add(window.Key{
			Names: keyNames,
			Group: shortcutGroup,
			Help:  help,
			When:  isEnabled,
			Do:    func(string) { command() },
		})
	}
	for _, item := range listPaletteItems() {
		help := "Add " + item.nodeType.Title() + " after the selection"
		bindKey(isCanvasActive, help, func() { s.board.addNode(item.nodeType) }, item.shortcut)
	}
	bindKey(isCanvasActive, "Open the node's settings", s.board.openForm, "Enter")
	bindKey(isCanvasActive, "Delete the selection", s.board.deleteSelection, "Delete", "Backspace")
	bindKey(isCanvasActive, "", s.board.clearSelection, "Escape")
	bindKey(isVisible, "Duplicate the node", s.board.duplicateSelection, "Ctrl+d")
	bindKey(isVisible, "Undo", func() { s.document.Editor().Undo() }, "Ctrl+z")
	bindKey(isVisible, "Redo", func() { s.document.Editor().Redo() }, "Ctrl+Z", "Ctrl+y")
	bindKey(isVisible, "Lay the nodes out", s.board.applyAutoLayout, "l")
	bindKey(isVisible, "Fit", s.board.fitAll, "f", "0")
	bindKey(isVisible, "Run", s.console.startRun, "Ctrl+Enter")
	bindKey(isVisible, "Workflows", s.workflows.show, "w")
	bindKey(isVisible, "Run history", s.history.show, "h")

	offsetByKey := map[string]edit.Point{
		"ArrowLeft":  {X: -1},
		"ArrowRight": {X: 1},
		"ArrowUp":    {Y: -1},
		"ArrowDown":  {Y: 1},
	}
	keys.Add(window.Key{
		Names: []string{"ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"},
		Group: shortcutGroup,
		Help:  "Move the node",
		When:  isCanvasActive,
		Do:    func(keyName string) { s.board.moveSelection(offsetByKey[keyName]) },
	})
}
