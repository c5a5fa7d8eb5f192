package shell

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/widget"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
)

const dialogID = "dialog"

// dialogView shows the window's dialog in a modal dialog element, which traps and restores the focus.
type dialogView struct {
	win                    *window.Window
	dismiss, pressBackdrop dom.Action
}

func newDialogView(win *window.Window) *dialogView {
	d := &dialogView{win: win, dismiss: dom.NewSimpleAction(win.DismissDialog)}
	d.pressBackdrop = dom.NewAction(func(e dom.Event) {
		if e.IsOnElement() {
			win.DismissDialog()
		}
	})
	// The listener is on the window, because the content may have its own keydown action or may have lost the focus.
	dom.Listen(app.Window(), "keydown", func(e dom.Event) {
		if win.IsDialogOpen() && dom.KeyName(e) == "Escape" {
			e.PreventDefault()
			win.DismissDialog()
		}
	})
	return d
}

func (d *dialogView) render() app.UI {
	dom.AfterRender(d.syncOpenState)
	element := dom.El("dialog", "dialog")
	if dialog := d.win.Dialog(); dialog != nil {
		element = dom.El("dialog", "dialog "+dialog.Class,
			dom.Div("dialog-head", dom.TextEl("h2", "", dialog.Title), widget.IconButton("close", "Close", d.dismiss, "")),
			dom.Keyed(dialog.Title, dom.Div("dialog-body", dialog.Render()).TabIndex(0)),
		).Attr("aria-label", dialog.Title)
	}
	return element.ID(dialogID).Attr(d.pressBackdrop.On("pointerdown", ""))
}

func (d *dialogView) syncOpenState() {
	element := dom.GetElementByID(dialogID)
	switch {
	case !d.win.IsDialogOpen():
		element.Call("close")
	case !element.Get("open").Bool():
		element.Call("showModal")
		firstField := element.Call("querySelector", ".dialog-body :is(input[type=text],input:not([type]),textarea)")
		if firstField.Truthy() {
			firstField.Call("focus")
		}
	}
}
