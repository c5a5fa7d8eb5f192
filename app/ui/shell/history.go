package shell

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/ui/window"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// browserHistory implements [viewer.HistoryStack]. The route is the URL's fragment.
type browserHistory struct{}

func (browserHistory) Push(route string)    { writeFragment("pushState", route) }
func (browserHistory) Replace(route string) { writeFragment("replaceState", route) }

// connectHistory synchronizes the route of workspace with the browser's history.
func connectHistory(win *window.Window, workspace *viewer.Workspace) *viewer.History {
	history := viewer.NewHistory(workspace, browserHistory{})
	dom.Listen(app.Window(), "popstate", func(dom.Event) {
		win.DismissDialog()
		history.Restore(readFragment())
	})
	for eventType := range strings.FieldsSeq("click change drop") {
		dom.ListenBeforeActions(eventType, func(dom.Event) { history.RecordInput() })
	}
	dom.ListenBeforeActions("keydown", func(e dom.Event) {
		// A held key, or a word typed into a filter, is one navigation.
		isTextInput := dom.IsTyping(e) && dom.KeyName(e) != "Enter"
		if !isTextInput && !e.Get("repeat").Truthy() {
			history.RecordInput()
		}
	})
	return history
}

// TakeFragment removes the fragment from the URL and returns it. That keeps a token
// out of the browser's history, and a malformed fragment away from go-app, which fails on it.
func TakeFragment() string {
	fragment := readFragment()
	browserHistory{}.Replace("")
	return fragment
}

func readFragment() string {
	_, fragment := platform.SplitLocation()
	return fragment
}

// writeFragment calls the method of window.history with the page's URL and fragment.
func writeFragment(method, fragment string) {
	pageURL, _ := platform.SplitLocation()
	if fragment != "" {
		pageURL += "#" + fragment
	}
	app.Window().Get("history").Call(method, nil, "", pageURL)
}
