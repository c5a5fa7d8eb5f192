package viewer_test

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// fakeDirectory delivers the changes that the test sends.
type fakeDirectory chan viewer.DirectoryChanges

func (d fakeDirectory) NextChanges(ctx context.Context) (viewer.DirectoryChanges, error) {
	select {
	case changes, isOpen := <-d:
		if !isOpen {
			return changes, errors.New("permission revoked")
		}
		return changes, nil
	case <-ctx.Done():
		return viewer.DirectoryChanges{}, ctx.Err()
	}
}

// listDirectoryFiles returns the files of logs as a directory lists them at the current time.
func listDirectoryFiles(f *fakeFrontEnd, logs ...transcript) []source.File {
	var files []source.File
	for _, log := range logs {
		file := log.file()
		file.InDirectory = true
		file.Modified = f.Now()
		files = append(files, file)
	}
	return files
}

// followDirectory returns a front end that has navigated to route and follows a directory with logs.
func followDirectory(t *testing.T, route string, logs ...transcript) (*fakeFrontEnd, fakeDirectory) {
	f := newFrontEnd(t, nil)
	directory := make(fakeDirectory, 1)
	directory <- viewer.DirectoryChanges{Files: listDirectoryFiles(f, logs...)}
	f.workspace.OpenDirectory(url.Values{"handle": {"1"}}, directory)
	if route != "" {
		f.workspace.Navigate(route)
	}
	f.waitForLoad()
	return f, directory
}

// writeLogs reports new versions of logs, and waits until condition holds.
func writeLogs(f *fakeFrontEnd, directory fakeDirectory, condition func() bool, logs ...transcript) {
	f.t.Helper()
	f.advanceClock(time.Second)
	directory <- viewer.DirectoryChanges{Files: listDirectoryFiles(f, logs...)}
	f.waitWithTimers("the change is shown", condition)
}

// waitWithTimers is like waitUntil, and also moves the clock in small steps, so that cooldowns end.
func (f *fakeFrontEnd) waitWithTimers(description string, condition func() bool) {
	f.t.Helper()
	f.waitUntil(description, func() bool {
		f.advanceClock(10 * time.Millisecond)
		return condition()
	})
}

func (f *fakeFrontEnd) listHomeRunIDs() string {
	var ids []string
	for _, summary := range f.workspace.Home().Report().Runs {
		ids = append(ids, summary.ID)
	}
	return strings.Join(ids, " ")
}

func (f *fakeFrontEnd) openFromHome(runID string) {
	f.t.Helper()
	f.workspace.Home().OpenRun(runID)
	f.waitForLoad()
}

func TestDirectory_LoadsOnlyTheOpenRun(t *testing.T) {
	f := newFrontEnd(t, nil)
	parent, child := newTeam()
	f.openFiles(listDirectoryFiles(f, newSession("a"), parent, child)...)
	f.assertRoute("screen=runs")
	if ids := f.listHomeRunIDs(); ids != "a team" || len(f.workspace.Runs()) != 0 {
		t.Fatalf("Home lists %q with %d runs loaded, expected a and team with none", ids, len(f.workspace.Runs()))
	}

	f.openFromHome("team")
	f.assertRoute("run=team&view=graph")
	if sourceCount := len(f.view.Loader().Sources()); sourceCount != 2 || len(f.view.Run().Agents) != 2 {
		t.Errorf("%d sources with %d agents, expected 2 and 2", sourceCount, len(f.view.Run().Agents))
	}

	f.workspace.Navigate("screen=runs")
	if f.view.Loader() != nil || len(f.workspace.Runs()) != 0 || f.listHomeRunIDs() != "a team" {
		t.Errorf("%d runs are loaded after the return to Home, expected 0", len(f.workspace.Runs()))
	}
	f.workspace.Navigate("run=team&view=transcript&agent=child")
	f.waitForLoad()
	f.assertRoute("agent=child&run=team&view=transcript")
}

func TestDirectory_ReadsSingleRunOnce(t *testing.T) {
	f := newFrontEnd(t, nil)
	parent, child := newTeam()
	parent.lines = append(parent.lines, strings.Repeat("\n", 4<<20))
	files := listDirectoryFiles(f, parent, child)
	var byteCount atomic.Int64
	openParent := files[0].Open
	files[0].Open = func() (source.Content, error) {
		content, err := openParent()
		return countingContent{content, &byteCount}, err
	}
	f.openFiles(files...)
	f.assertRoute("run=team&view=graph")
	if limit := files[0].Size * 11 / 10; byteCount.Load() > limit {
		t.Errorf("read %d bytes, expected at most %d", byteCount.Load(), limit)
	}
}

type countingContent struct {
	source.Content
	byteCount *atomic.Int64
}

func (c countingContent) Read(buffer []byte) (int, error) {
	byteCount, err := c.Content.Read(buffer)
	c.byteCount.Add(int64(byteCount))
	return byteCount, err
}

func TestDirectory_ReportsUnreadableFileAndListsOthers(t *testing.T) {
	f := newFrontEnd(t, nil)
	files := listDirectoryFiles(f, newSession("a"), newSession("b"), newSession("c"))
	files[1].Open = func() (source.Content, error) { return nil, errors.New("access denied") }
	f.openFiles(files...)
	problems := f.workspace.Problems()
	if len(problems) != 1 || problems[0].String() != "b.jsonl: access denied" || f.listHomeRunIDs() != "a c" {
		t.Errorf("problems = %v, runs = %q; expected the problem of b, and a and c", problems, f.listHomeRunIDs())
	}
}

func TestDirectory_RepricesSummaries(t *testing.T) {
	f, _ := followDirectory(t, "", newSession("a"), newSession("b"))
	f.workspace.Prices().Save("unlisted-model", price.Rates{Input: new(3.0), Output: new(1.0)})
	if total := f.workspace.Home().Report().Spend.Total.USD; total != 6 {
		t.Errorf("total = %v, expected 6", total)
	}
}

func TestDirectory_RestoresRoute(t *testing.T) {
	for route, expected := range map[string]string{
		"run=b&view=transcript":   "handle=1&run=b&view=transcript",
		"screen=runs&status=live": "handle=1&screen=runs&status=live",
		"run=missing":             "handle=1&screen=runs",
	} {
		f, _ := followDirectory(t, route, newSession("a"), newSession("b"))
		f.assertRoute(expected)
	}
}

func TestDirectory_FollowsOpenRun(t *testing.T) {
	parent := transcript{sessionID: "team"}.withPrompt(0)
	f, directory := followDirectory(t, "", parent)
	if f.openRunID() != "team" || !f.view.IsLive() {
		t.Fatalf("open run = %q, live = %t; expected the only run, live", f.openRunID(), f.view.IsLive())
	}
	hasEventCount := func(expected int) func() bool {
		return func() bool { return len(f.view.Run().EventsByTime()) == expected }
	}
	parent = parent.withSpawn(10, 20, "child")
	writeLogs(f, directory, hasEventCount(2), parent)
	_, child := newTeam()
	writeLogs(f, directory, hasEventCount(4), child)
	writeLogs(f, directory, hasEventCount(5), parent.withAnswer(40))
	if status := f.view.Run().FinalTotals().Status; status != run.Complete || f.view.Tab() != viewer.TabGraph {
		t.Errorf("status = %s on tab %s, expected complete on graph", status, f.view.Tab())
	}

	rewritten := transcript{sessionID: "team"}
	for second := range 6 {
		rewritten = rewritten.withPrompt(50 + second)
	}
	writeLogs(f, directory, func() bool { return len(f.view.Run().Agents[0].Events) == 6 }, rewritten)

	directory <- viewer.DirectoryChanges{RemovedPaths: []string{parent.path(), child.path()}}
	f.waitWithTimers("the deletion is reported", func() bool { return f.workspace.RunLoss() == viewer.RunDeleted })
	if len(f.view.Run().Agents) != 2 || f.view.IsLive() {
		t.Errorf("%d agents, live = %t; expected 2 and not live", len(f.view.Run().Agents), f.view.IsLive())
	}
}

func TestDirectory_ReportsEndOfFollowing(t *testing.T) {
	f, directory := followDirectory(t, "", newSession("a"), newSession("b"))
	close(directory)
	f.waitUntil("following ends", func() bool { return !f.workspace.Home().IsFollowing() })
	expected := []string{"the directory is no longer followed: permission revoked"}
	if !slices.Equal(f.workspace.LoadErrors(), expected) || f.listHomeRunIDs() != "a b" {
		t.Errorf("errors = %q with runs %q, expected %q with a and b", f.workspace.LoadErrors(), f.listHomeRunIDs(), expected)
	}
}

func TestDirectory_ReportsUnreadableFileBesideOnlyRun(t *testing.T) {
	f := newFrontEnd(t, nil)
	files := listDirectoryFiles(f, newSession("a"), newSession("b"))
	files[1].Open = func() (source.Content, error) { return nil, errors.New("access denied") }
	directory := make(fakeDirectory, 1)
	directory <- viewer.DirectoryChanges{Files: files}
	f.workspace.OpenDirectory(url.Values{}, directory)
	f.waitForLoad()
	if problems := f.workspace.Problems(); len(problems) != 1 || f.openRunID() != "a" {
		t.Errorf("problems = %v with %q open, expected one with a", problems, f.openRunID())
	}
}
