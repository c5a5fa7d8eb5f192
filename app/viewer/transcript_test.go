package viewer_test

import (
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// openThreeTurns opens a session whose turns take 10 seconds each and start an hour apart.
func openThreeTurns(t *testing.T) *fakeFrontEnd {
	f := newFrontEnd(t, nil)
	f.openFiles(newSession("s").withPrompt(3600).withAnswer(3610).withPrompt(7200).withAnswer(7210).file())
	return f
}

func TestRunView_StepTurn(t *testing.T) {
	f := openThreeTurns(t)
	f.view.Seek(f.view.Run().Start)
	f.view.StepTurn(1)
	f.assertRoute("event=2&run=s&t=3610000&view=transcript")
	f.view.StepTurn(1)
	f.view.StepTurn(1)
	f.assertRoute("event=4&run=s&view=transcript")

	f.view.SetReadingPosition(3)
	f.view.StepTurn(-1)
	f.assertRoute("event=0&run=s&view=transcript")
}

func TestRunView_ShowEvent_MovesPlayheadToResult(t *testing.T) {
	f := openTeam(t)
	f.view.Seek(f.view.Run().Start)
	f.view.ShowEvent(f.view.Run().Agents[0].EventID(1))
	f.assertRoute("event=1&run=team&t=20000&view=graph")
}

func TestAnalysis_ActiveTime_ExcludesWaitsForPrompts(t *testing.T) {
	f := openThreeTurns(t)
	if activeTime := f.view.Analysis().ActiveTime(f.view.Agent(), f.view.Snapshot()); activeTime != 30*time.Second {
		t.Errorf("active time = %v, expected 30s", activeTime)
	}
}

func TestWorkspace_Navigate_RestoresDetail(t *testing.T) {
	f := openTeam(t)
	for _, route := range []string{"detail=all&run=team&view=graph", "run=team&view=graph"} {
		f.workspace.Navigate(route)
		f.assertRoute(route)
	}
}

func TestBuildEventRoute(t *testing.T) {
	r := openTeam(t).view.Run()
	const expected = "agent=child&demo=team&event=1&run=team&view=transcript"
	for _, current := range []string{"demo=team&follow=1&run=team&t=5&view=feed", "a=team&demo=team&screen=compare"} {
		if route := viewer.BuildEventRoute(current, r, r.Agent("child"), 1); route != expected {
			t.Errorf("route = %q, expected %q", route, expected)
		}
	}
}
