package viewer_test

import (
	"net/url"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

func TestWorkspace_Navigate(t *testing.T) {
	const fullRoute = "agent=child&event=1&run=team&t=25000&view=transcript"
	for route, expected := range map[string]string{
		"#" + fullRoute: fullRoute,
		"view=tiles":    "run=team&view=tiles",
		"run=team&view=unknown&agent=unknown&event=99&t=x": "run=team&view=graph",
		"run=team&t=-5":                   "run=team&t=0&view=graph",
		"run=team&t=999999":               "run=team&view=graph",
		"screen=builder":                  "screen=builder",
		"screen=unknown":                  "run=team&view=graph",
		"screen=home":                     "",
		"":                                "",
		"run=team&agent=excluded&event=1": "run=team&view=graph",
	} {
		f := openTeam(t)
		f.workspace.Navigate(route)
		f.assertRoute(expected)
	}
}

func TestWorkspace_Navigate_WaitsForRunToBeLoaded(t *testing.T) {
	const route = "agent=child&run=team&t=15000&view=transcript"
	f := newFrontEnd(t, nil)
	f.workspace.Navigate(route)
	f.assertRoute(route)

	parent, child := newTeam()
	f.openFiles(parent.file(), child.file(), newSession("other").file())
	f.assertRoute(route)
	if !f.workspace.IsRunShown() || f.view.Agent().ID != "child" {
		t.Errorf("screen = %s, expected the run screen with the agent child", f.workspace.Screen())
	}
}

func TestWorkspace_Navigate_DropsPendingRouteAfterOtherLoad(t *testing.T) {
	f := newFrontEnd(t, nil)
	f.workspace.Navigate("run=team")
	f.openFiles(newSession("other").file())
	f.assertRoute("run=other&view=transcript")
}

func TestWorkspace_Navigate_PreservesUnescapedURL(t *testing.T) {
	for route, expected := range map[string]string{
		"#url=https://example.com/a%20b.awv&view=graph":       "https://example.com/a%20b.awv",
		"#url=https://example.com/a.awv?x=1&sig=2#view=graph": "https://example.com/a.awv?x=1&sig=2",
		"#url=runs%2Fa.awv&view=graph":                        "runs/a.awv",
	} {
		f := newFrontEnd(t, nil)
		var values url.Values
		f.workspace.OnNavigate(func(received url.Values) { values = received })
		f.workspace.Navigate(route)
		if values.Get(viewer.ParamURL) != expected || values.Get("view") != "graph" {
			t.Errorf("%s gives %v, expected url %s and view graph", route, values, expected)
		}
	}
}
