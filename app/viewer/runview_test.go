package viewer_test

import (
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

func TestRunView_ChooseAgent_MovesPlayheadToItsStart(t *testing.T) {
	f := openTeam(t)
	f.view.Seek(f.view.Run().Start)
	f.view.ChooseAgent(f.view.Run().Agent("child"))
	f.assertRoute("agent=child&run=team&t=10000&view=graph")
}

func TestRunView_ChooseAgent_ShowsTranscriptInSinglePane(t *testing.T) {
	f := openTeam(t)
	f.isSinglePane = true
	f.view.ChooseAgent(f.view.Run().Agent("child"))
	f.assertRoute("agent=child&run=team&view=transcript")
}

func TestRunView_ShowEvent(t *testing.T) {
	for route, expected := range map[string]string{
		"view=graph&t=0":     "agent=child&event=1&run=team&t=20000&view=graph",
		"view=graph&t=30000": "agent=child&event=1&run=team&t=30000&view=graph",
		"view=tiles":         "agent=child&event=1&run=team&view=transcript",
	} {
		f := openTeam(t)
		f.workspace.Navigate(route)
		f.view.ShowEvent(f.view.Run().Agent("child").EventID(1))
		f.assertRoute(expected)
	}
}

func TestRunView_IsFocused(t *testing.T) {
	f := openTeam(t)
	child := f.view.Run().Agent("child")
	if f.view.IsFocused(child, 0) {
		t.Error("an event is focused before any navigation")
	}
	f.view.ShowEvent(child.EventID(1))
	actual := [...]bool{f.view.IsFocused(child, 1), f.view.IsFocused(child, 0), f.view.IsFocused(child.Parent, 1)}
	if expected := [...]bool{true, false, false}; actual != expected {
		t.Errorf("IsFocused of the shown event, another event and another agent = %v, expected %v", actual, expected)
	}
}

func TestRunView_RetainsSelectionAcrossRebuild(t *testing.T) {
	const route = "agent=child&event=1&run=team&t=25000&view=transcript"
	f := openTeam(t)
	f.workspace.Navigate(route)
	previous := f.view.Run()
	f.workspace.Refresh()
	f.renderFrame()
	f.assertRoute(route)
	if f.view.Run() == previous || f.view.Agent() != f.view.Run().Agent("child") {
		t.Error("the view still refers to the previous build")
	}
}

func TestRunView_IsIndependentOfOtherViews(t *testing.T) {
	f := openTeam(t)
	second := viewer.NewRunView(f.environment(nil))
	second.Open(f.view.Loader(), f.view.Run())
	second.ChooseAgent(second.Run().Agent("child"))
	second.Seek(second.Run().Start.Add(15 * time.Second))
	second.SetHighlight("cart")

	f.assertRoute("run=team&view=graph")
	if f.view.IsPinned() || f.view.Highlight() != nil {
		t.Error("the second view changed the first")
	}
	if actual, expected := second.ViewState().Encode(), "agent=child&t=15000&view=graph"; actual != expected {
		t.Errorf("second view's state = %q, expected %q", actual, expected)
	}
}

func TestRunView_Body_IsFetchedAfterFrame(t *testing.T) {
	f := openTeam(t)
	event := &f.view.Run().Agent("child").Events[1]
	if f.view.Body(event) != nil || !f.view.IsFetchingBodies() {
		t.Fatal("the body was returned before it was fetched")
	}
	f.waitUntil("the body arrives", func() bool { return !f.view.IsFetchingBodies() })
	body := f.view.Body(event)
	if body == nil || body.Text != "Done." || f.view.Body(event) != body {
		t.Errorf("body = %+v, expected a stable pointer to the text Done.", body)
	}
}

func TestRunView_FollowsWorkingAgentUntilPinned(t *testing.T) {
	f := openTeam(t)
	f.workspace.Navigate("view=tiles&t=15000")
	f.renderFrame()
	f.assertRoute("agent=child&run=team&t=15000&view=tiles")

	f.view.PinAgent(f.view.Run().Agents[0])
	f.renderFrame()
	f.assertRoute("run=team&t=15000&view=tiles")

	f.view.ResumeFollowing("")
	f.renderFrame()
	f.assertRoute("agent=child&run=team&t=15000&view=tiles")
}

func TestRunView_PinsAgentNamedInRoute(t *testing.T) {
	f := openTeam(t)
	f.workspace.Navigate("view=tiles&t=15000&agent=team")
	f.renderFrame()
	f.assertRoute("run=team&t=15000&view=tiles")
}

func TestRunView_Snapshot_ShowsIdleRunAsUnfinished(t *testing.T) {
	f := newFrontEnd(t, nil)
	f.openFiles(transcript{sessionID: "a"}.withPrompt(0).file())
	if status := f.view.Snapshot().Totals().Status; status != run.Running {
		t.Errorf("status = %s, expected running", status)
	}
	f.advanceClock(run.IdleTimeout)
	f.waitUntil("the commands are read", f.view.HasFindings)
	if status := f.view.Snapshot().Totals().Status; status != run.Unfinished || len(f.view.Findings()) != 1 {
		t.Errorf("status = %s with %d findings, expected unfinished with 1", status, len(f.view.Findings()))
	}
}

func TestPlayer_AdvancesAtItsSpeedAndPausesOffScreen(t *testing.T) {
	f := openTeam(t)
	player := f.view.Player()
	player.ToggleSkipIdle()
	player.StepSpeed(1)
	player.Toggle()
	f.advanceClock(100 * time.Millisecond)
	f.assertRoute("run=team&t=800&view=graph")

	f.workspace.ShowScreen(viewer.ScreenHome)
	f.advanceClock(100 * time.Millisecond)
	if player.IsPlaying() {
		t.Error("playback continues on the home screen")
	}
}

func TestPlayer_StepEvent(t *testing.T) {
	f := openTeam(t)
	f.view.Player().StepEvent(-1)
	f.assertRoute("run=team&t=20000&view=graph")
	f.view.Player().StepEvent(1)
	f.assertRoute("run=team&view=graph")
}
