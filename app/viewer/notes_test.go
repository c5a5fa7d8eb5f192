package viewer_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/compare"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

func (f *fakeFrontEnd) assertNotes(expected ...string) {
	f.t.Helper()
	var actual []string
	for _, entry := range f.view.Notes().Index().Entries() {
		actual = append(actual, fmt.Sprint(entry.Event.Event, "=", entry.Text))
	}
	if !slices.Equal(actual, expected) {
		f.t.Errorf("notes = %q, expected %q", actual, expected)
	}
}

// The value represents what users have stored. Never change it.
func TestNotes_ReadStoredFormat(t *testing.T) {
	f := newFrontEnd(t, nil)
	f.settings["notes:a"] = `{"a":[{"id":"n2","kind":"prompt","time":1,"text":"edited","created":5,"replaces":["n1"]}]}`
	f.openFiles(newSession("a").file())
	f.assertNotes("0=edited")
}

func TestNotes_RetainNotesOfOtherTabAndFollowGrowth(t *testing.T) {
	first, second := newFrontEnd(t, nil), newFrontEnd(t, nil)
	second.settings = first.settings
	for _, f := range []*fakeFrontEnd{first, second} {
		f.openFiles(newSession("a").file())
		f.assertNotes()
	}
	for i, f := range []*fakeFrontEnd{first, second} {
		if err := f.view.Notes().Save(run.EventID{Event: int32(i)}, "", fmt.Sprint("tab ", i)); err != nil {
			t.Fatal(err)
		}
	}
	first.reload(nil)
	first.openFiles(newSession("a").withPrompt(20).file())
	first.assertNotes("0=tab 0", "1=tab 1")

	for _, expectedEventIndex := range []int{0, 1, 0} {
		first.view.Notes().Step(1)
		if actual := first.view.Focus().EventIndex; actual != expectedEventIndex {
			t.Errorf("focus on event %d, expected %d", actual, expectedEventIndex)
		}
	}
}

func TestComparison_LoadsRunsOfDirectoryAndReleasesThem(t *testing.T) {
	parent, child := newTeam()
	f, _ := followDirectory(t, "screen=compare&a=a&b=team", newSession("a"), parent, child)
	comparison := f.workspace.Comparison()
	f.waitUntil("the runs are compared", func() bool {
		result, _ := comparison.Result()
		return result != nil
	})
	f.assertRoute("a=a&b=team&handle=1&screen=compare")
	if result, _ := comparison.Result(); len(result.Pairs) != 2 || result.Pairs[1].Agents[compare.A] != nil {
		t.Errorf("pairs = %+v, expected the roots and a child that only B has", result.Pairs)
	}

	comparison.ChooseSecondRun("missing")
	f.renderFrame()
	if err := comparison.Side(compare.B).Err; err == nil || err.Error() != "these logs have no run missing" {
		t.Errorf("error = %v, expected one that names the run", err)
	}
	f.workspace.ShowScreen(viewer.ScreenRuns)
	f.renderFrame()
	if comparison.Side(compare.A).View.Run() != nil {
		t.Error("the first run is still loaded on Home")
	}
}

// compareWithDroppedRun compares the open run with a dropped session.
func (f *fakeFrontEnd) compareWithDroppedRun() {
	f.workspace.Comparison().ShowOpenRun()
	f.workspace.Open(nil, listFiles(newSession("b").file()))
	f.waitUntil("the runs are compared", func() bool {
		result, _ := f.workspace.Comparison().Result()
		return result != nil
	})
}

func TestComparison_SharesNotesWithOpenRun(t *testing.T) {
	f := newFrontEnd(t, nil)
	f.openFiles(newSession("a").file())
	f.compareWithDroppedRun()
	f.assertNotes()
	comparedNotes := f.workspace.Comparison().Side(compare.A).View.Notes()
	if err := comparedNotes.Save(run.EventID{}, "", "written in the comparison"); err != nil {
		t.Fatal(err)
	}
	f.assertNotes("0=written in the comparison")

	f.view.Notes().Delete(comparedNotes.Index().Entries()[0].ID)
	if entries := comparedNotes.Index().Entries(); len(entries) != 0 {
		t.Errorf("the comparison still shows the deleted note: %+v", entries)
	}
}

func TestComparison_ReleasesDroppedRunWithWorkspaceLogs(t *testing.T) {
	f := newFrontEnd(t, nil)
	f.openFiles(newSession("a").file())
	f.compareWithDroppedRun()
	f.workspace.CloseLogs()
	f.renderFrame()
	for side := range 2 {
		if f.workspace.Comparison().Side(side).View.Run() != nil {
			t.Errorf("run %s is still loaded", compare.NameSide(side))
		}
	}
}
