package shell

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// setDocumentState sets data-state on the html element, unless loader.js has reported a crash.
// Go may still render a frame after a crash, which must not overwrite the state "error".
func setDocumentState(state string) {
	if dom.GetElementByID("stopped").Get("hidden").Bool() {
		setDocumentData("state", state)
	}
}

// setDocumentData sets a data attribute on the html element, or removes it if value is empty.
func setDocumentData(name, value string) {
	html := dom.Document().Get("documentElement")
	attribute := "data-" + name
	if value == "" {
		html.Call("removeAttribute", attribute)
		return
	}
	if current := html.Call("getAttribute", attribute); !current.Truthy() || current.String() != value {
		html.Call("setAttribute", attribute, value)
	}
}

func setDocumentTitle(title string) {
	if document := dom.Document(); document.Get("title").String() != title {
		document.Set("title", title)
	}
}

func pickFiles() { dom.GetElementByID("open-files").Call("click") }

func pickDirectory() { app.Window().Get("awv").Call("pickDirectory") }
