package viewer_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// withText adds an answer that ends the turn.
func (l transcript) withText(second int, text string) transcript {
	return l.withAssistantBlock(second, `{"type":"text","text":"`+text+`"}`, "end_turn")
}

// openAsFilesAndAsDirectory calls check with a front end for each local source of summaries.
func openAsFilesAndAsDirectory(t *testing.T, logs []transcript, check func(*fakeFrontEnd)) {
	for name, isInDirectory := range map[string]bool{"files": false, "directory": true} {
		t.Run(name, func(t *testing.T) {
			f := newFrontEnd(t, nil)
			files := listDirectoryFiles(f, logs...)
			for i := range files {
				files[i].InDirectory = isInDirectory
			}
			f.openFiles(files...)
			f.waitUntil("Home is filled", func() bool { return !f.workspace.Home().IsReading() })
			check(f)
		})
	}
}

func TestHome_StoresOptionsInRoute(t *testing.T) {
	running := transcript{sessionID: "running"}.withPrompt(20)
	openAsFilesAndAsDirectory(t, []transcript{newSession("done"), running}, func(f *fakeFrontEnd) {
		home := f.workspace.Home()
		home.SortBy(history.SortByStarted)
		home.SetGrouping(history.ByModel)
		f.assertRoute("by=model&order=asc&screen=runs")
		if ids := f.listHomeRunIDs(); ids != "done running" {
			f.t.Errorf("runs = %q, expected the oldest first", ids)
		}

		const route = "screen=runs&since=7d&sort=cost&status=complete"
		f.workspace.Navigate(route)
		f.assertRoute(route)
		if ids := f.listHomeRunIDs(); ids != "done" {
			f.t.Errorf("runs = %q, expected done", ids)
		}

		f.workspace.Navigate("screen=runs&since=yesterday")
		if err := home.Report().FilterErr; err == nil || !strings.Contains(err.Error(), "YYYY-MM-DD") {
			f.t.Errorf("filter error = %v, expected the accepted forms", err)
		}
	})
}

func (f *fakeFrontEnd) searchAllRuns(text string) *viewer.SearchResults {
	f.t.Helper()
	search := f.workspace.Home().Search()
	search.SetText(text)
	f.renderFrame()
	f.advanceClock(time.Second)
	f.waitUntil("the search ends", func() bool { return search.Results().IsDone })
	return search.Results()
}

func TestHome_SearchOpensAtEvent(t *testing.T) {
	logs := []transcript{
		newSession("old").withPrompt(20).withText(30, "A Zebra crossed."),
		newSession("other"),
		newSession("new").withPrompt(50).withText(60, "No zebras."),
	}
	openAsFilesAndAsDirectory(t, logs, func(f *fakeFrontEnd) {
		if err := f.searchAllRuns("is:wrong").Err; err == nil || !strings.Contains(err.Error(), "is:failed") {
			f.t.Errorf("error = %v, expected the accepted operators", err)
		}
		results := f.searchAllRuns("zebra")
		if len(results.Runs) != 2 || results.Runs[0].ID != "new" || results.HitCount != 2 {
			f.t.Fatalf("results = %+v, expected one hit in new and one in old", results)
		}
		f.workspace.Home().OpenHit("old", results.Runs[1].Hits[0])
		f.waitForLoad()
		f.assertRoute("event=3&run=old&view=transcript")
		if start, _ := f.view.Highlight().Find("a ZEBRA"); start != 2 {
			f.t.Errorf("highlight starts at %d, expected 2", start)
		}

		f.workspace.Navigate("screen=runs&q=zebra")
		f.renderFrame()
		if f.workspace.Home().Search().Results() != results {
			f.t.Error("the return to Home discarded the results")
		}
	})
}

func TestAttention_CountsFinishedTurnUntilSeen(t *testing.T) {
	first := transcript{sessionID: "a"}.withPrompt(0)
	second := transcript{sessionID: "b"}.withPrompt(0)
	f, directory := followDirectory(t, "", first, second)
	attention := f.workspace.Attention()
	var announced []string
	attention.OnNeed(func(ranked history.RankedRun) { announced = append(announced, ranked.ID) })

	writeLogs(f, directory, func() bool { return attention.Count() == 1 }, second.withAnswer(1))
	if cards := f.workspace.Home().Cards(); len(cards) != 2 || cards[0].ID != "b" {
		t.Errorf("cards = %+v, expected b before a", cards)
	}

	f.workspace.SetVisible(false)
	f.openFromHome("b")
	f.advanceClock(time.Minute)
	if attention.Count() != 1 || !slices.Equal(announced, []string{"b"}) {
		t.Errorf("count in a hidden tab = %d after announcing %q, expected 1 after b", attention.Count(), announced)
	}
	f.workspace.SetVisible(true)
	f.renderFrame()
	if attention.Count() != 0 {
		t.Errorf("count = %d after viewing the run, expected 0", attention.Count())
	}

	f.reload(nil)
	files := listDirectoryFiles(f, first, second.withAnswer(1))
	files[1].Modified = startTime().Add(time.Second)
	directory = make(fakeDirectory, 1)
	directory <- viewer.DirectoryChanges{Files: files}
	f.workspace.OpenDirectory(url.Values{}, directory)
	f.waitForLoad()
	if cards := f.workspace.Home().Cards(); len(cards) != 1 || cards[0].ID != "a" {
		t.Errorf("cards after a reload = %+v, expected only a", cards)
	}
}
