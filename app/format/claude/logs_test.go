package claude_test

import (
	"embed"
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// smallLogs has one directory per old layout or edge case, each with a minimal log.
//
//go:embed testdata/logs/*/*
var smallLogs embed.FS

const smallLogsDirectory = "testdata/logs"

func readSmallLog(t testing.TB, name string) []source.File {
	t.Helper()
	var files []source.File
	root := path.Join(smallLogsDirectory, name)
	err := fs.WalkDir(smallLogs, root, func(filePath string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := smallLogs.ReadFile(filePath)
		files = append(files, source.FromBytes(strings.TrimPrefix(filePath, smallLogsDirectory+"/"), data))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func listSmallLogs(t *testing.T) []string {
	t.Helper()
	directories, err := smallLogs.ReadDir(smallLogsDirectory)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, directory := range directories {
		names = append(names, directory.Name())
	}
	return names
}

func TestSmallLogs_MatchGolden(t *testing.T) {
	for _, name := range listSmallLogs(t) {
		t.Run(name, func(t *testing.T) { formattest.Check(t, "small/"+name, readSmallLog(t, name)) })
	}
}

func TestLink_MarksWarmUpsAsInternal(t *testing.T) {
	internalRequestCount := 0
	for _, r := range fixture.Load(t, readSmallLog(t, "agents-beside")...).BuildRuns(t.Context()) {
		if r.Internal {
			internalRequestCount += r.FinalTotals().Usage.RequestCount
		}
	}
	if internalRequestCount != 3 {
		t.Errorf("got %d internal requests, expected 3", internalRequestCount)
	}
}

func TestTranscript_ResumedFileIsOneSession(t *testing.T) {
	runs := fixture.Load(t, readSmallLog(t, "copied-history/c-resumed.jsonl")...).ListedRuns()
	if len(runs) != 1 || runs[0].ID != "resumed" || runs[0].FinalTotals().Usage.RequestCount != 3 {
		t.Errorf("got %d runs, the first %q with %+v; expected one run \"resumed\" with 3 requests",
			len(runs), runs[0].ID, runs[0].FinalTotals())
	}
}

func TestStream_CountsEachProcessOnce(t *testing.T) {
	runs := fixture.Load(t, readSmallLog(t, "stream-resumed")...).ListedRuns()
	if len(runs) != 2 {
		t.Fatalf("got %d runs, expected 2", len(runs))
	}
	for _, r := range runs {
		if tokens := r.FinalTotals().Usage.Tokens; tokens.Input != 300 || tokens.Output != 30 || *r.ReportedUSD != 0.75 {
			t.Errorf("%s: got %+v and $%v, expected 300 input tokens, 30 output tokens and $0.75",
				r.ID, tokens, *r.ReportedUSD)
		}
	}
}

func TestStream_UsesStepNumbersWithoutTimestamps(t *testing.T) {
	if r := fixture.Load(t, readSmallLog(t, "stream-untimed")...).ListedRuns()[0]; !r.Untimed || r.End != 10 {
		t.Errorf("got Untimed %v and End %d, expected true and 10", r.Untimed, r.End)
	}
}

func FuzzOldLayouts(f *testing.F) {
	var files []source.File
	for _, name := range []string{
		"inline-sidechains",
		"prompts",
		"copied-history",
		"script-edited",
		"script-threw",
		"stream-untimed",
	} {
		files = append(files, readSmallLog(f, name)...)
	}
	formattest.Fuzz(f, files)
}
