package viewer_test

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/price"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

func TestWorkspace_Open_ChoosesScreenAndTab(t *testing.T) {
	parent, child := newTeam()
	tests := map[string][]source.File{
		"run=a&view=transcript": {newSession("a").file()},
		"run=team&view=graph":   {parent.file(), child.file()},
		"screen=runs":           {newSession("a").file(), newSession("b").file()},
	}
	for expectedRoute, files := range tests {
		f := newFrontEnd(t, nil)
		f.openFiles(files...)
		f.assertRoute(expectedRoute)
	}
}

func TestWorkspace_Open_RetainsRunsIfLoadFails(t *testing.T) {
	tests := map[string]viewer.FileLister{
		"not a log":    listFiles(source.FromBytes("notes.txt", []byte("hello"))),
		"network down": func(context.Context) ([]source.File, error) { return nil, errors.New("network down") },
		"No run":       listFiles(),
	}
	for expectedError, list := range tests {
		f := newFrontEnd(t, nil)
		f.openFiles(newSession("a").file())
		f.workspace.Open(nil, list)
		f.waitForLoad()
		if lines := f.workspace.LoadErrors(); len(lines) != 1 || !strings.Contains(lines[0], expectedError) {
			t.Errorf("load errors = %q, expected one with %q", lines, expectedError)
		}
		f.assertRoute("run=a&view=transcript")
	}
}

func TestWorkspace_Open_AddsMissingLogsToOpenRun(t *testing.T) {
	parent, child := newTeam()
	for _, order := range [][2]transcript{{parent, child}, {child, parent}} {
		f := newFrontEnd(t, nil)
		f.openFiles(order[0].file())
		f.openFiles(order[1].file())
		if r := f.view.Run(); len(r.Agents) != 2 || r.MissingAgentCount != 0 {
			t.Errorf("after %s: %d agents and %d missing, expected 2 and 0", order[1].path(), len(r.Agents), r.MissingAgentCount)
		}
	}
}

func TestWorkspace_Open_ReplacesIncompleteRunByUnrelatedOne(t *testing.T) {
	parent, _ := newTeam()
	f := newFrontEnd(t, nil)
	f.openFiles(parent.file())
	f.openFiles(newSession("other").file())
	if len(f.workspace.Runs()) != 1 || f.openRunID() != "other" {
		t.Errorf("%d runs with %q open, expected only the run other", len(f.workspace.Runs()), f.openRunID())
	}
}

func listNothingUntilCanceled(ctx context.Context) ([]source.File, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestWorkspace_CancelLoad_RetainsOpenRun(t *testing.T) {
	f := openTeam(t)
	f.workspace.Open(nil, listNothingUntilCanceled)
	f.workspace.CancelLoad()
	f.waitForLoad()
	if f.openRunID() != "team" || f.workspace.LoadErrors() != nil {
		t.Errorf("open run = %q, errors = %q; expected team and none", f.openRunID(), f.workspace.LoadErrors())
	}
}

func TestWorkspace_Open_SupersedesEarlierLoad(t *testing.T) {
	f := newFrontEnd(t, nil)
	f.workspace.Open(url.Values{"demo": {"slow"}}, listNothingUntilCanceled)
	f.workspace.Open(url.Values{"demo": {"fast"}}, listFiles(newSession("a").file()))
	f.waitForLoad()
	f.assertRoute("demo=fast&run=a&view=transcript")
}

func TestWorkspace_Open_PreviewsLongLoad(t *testing.T) {
	f := newFrontEnd(t, nil)
	release := make(chan struct{})
	// The padding makes the log longer than one chunk, after which a preview can be built.
	first := source.FromBytes("a.jsonl", append(newSession("a").bytes(), strings.Repeat("\n", 2<<20)...))
	second := newSession("b").file()
	openFirst, openSecond := first.Open, second.Open
	first.Open = func() (source.Content, error) {
		f.addToClock(time.Second)
		return openFirst()
	}
	second.Size = 1 << 30
	second.Open = func() (source.Content, error) {
		<-release
		return openSecond()
	}

	f.workspace.Open(nil, listFiles(first, second))
	f.waitUntil("the first run is shown", func() bool { return f.openRunID() == "a" })
	if progress := f.workspace.Progress(); progress.TotalFiles != 2 || progress.DoneBytes == 0 {
		t.Errorf("progress = %+v, expected 2 files and some bytes done", progress)
	}

	close(release)
	f.waitForLoad()
	f.assertRoute("screen=runs")
}

func TestWorkspace_Open_OffersOtherFileToHandlers(t *testing.T) {
	f := newFrontEnd(t, nil)
	var opened []string
	f.workspace.AddFileHandler(func(source.File) func() { return nil })
	f.workspace.AddFileHandler(func(file source.File) func() {
		return func() { opened = append(opened, file.Path) }
	})
	f.openFiles(source.FromBytes("workflow.json", []byte(`{"nodes": []}`)))
	if !slices.Equal(opened, []string{"workflow.json"}) || f.workspace.LoadErrors() != nil {
		t.Errorf("opened %q with errors %q, expected workflow.json and none", opened, f.workspace.LoadErrors())
	}
}

func TestPrices_Save_RepricesRunsAndSurvivesReload(t *testing.T) {
	const expectedUSD = 3.0
	f := newFrontEnd(t, nil)
	f.openFiles(newSession("a").file())
	if usage := f.view.Run().FinalTotals().Usage; usage.HasPrice() {
		t.Fatalf("usage = %+v, expected no price", usage)
	}

	f.workspace.Prices().Save("unlisted-model", price.Rates{Input: new(expectedUSD), Output: new(1.0)})
	f.renderFrame()
	if actual := f.view.Run().FinalTotals().Usage.USD; actual != expectedUSD {
		t.Errorf("cost = %v, expected %v", actual, expectedUSD)
	}

	f.reload(nil)
	f.openFiles(newSession("a").file())
	if actual := f.view.Run().FinalTotals().Usage.USD; actual != expectedUSD {
		t.Errorf("cost after a reload = %v, expected %v", actual, expectedUSD)
	}
}
