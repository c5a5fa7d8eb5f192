package codex_test

import (
	"bytes"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

func isStream(file source.File) bool { return strings.HasSuffix(file.Path, ".stdout.jsonl") }

func TestCaptures_MatchGoldens(t *testing.T) {
	for _, name := range fixture.ListCases(t, "codex/*/*") {
		t.Run(name, func(t *testing.T) {
			rollouts := fixture.Files(t, name+"/*sessions")
			allFiles := fixture.Files(t, name)
			formattest.CheckExpected(t, name, rollouts)
			formattest.CheckExpected(t, name, allFiles)
			formattest.Check(t, "rollouts/"+path.Base(name), rollouts)
			streams := slices.DeleteFunc(allFiles, func(file source.File) bool { return !isStream(file) })
			if len(streams) > 0 {
				formattest.Check(t, "streams/"+path.Base(name), streams)
			}
		})
	}
}

// These captures contain scripts with loops, branches, variables and errors.
func TestScriptCaptures_MatchGoldens(t *testing.T) {
	for _, name := range []string{"0.177.4/free-scripts", "0.145.0/free-scripts", "0.177.4/v1-scripts"} {
		t.Run(name, func(t *testing.T) { formattest.Check(t, "captures/"+name, loadCapture(t, name)) })
	}
}

func loadCapture(t testing.TB, name string) []source.File {
	t.Helper()
	directory := os.DirFS("testdata/captures")
	paths, err := fs.Glob(directory, name+"/*.jsonl")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match capture %s (error: %v)", name, err)
	}
	var files []source.File
	for _, file := range paths {
		data, err := fs.ReadFile(directory, file)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, source.FromBytes(file, data))
	}
	return files
}

// A byte-level fuzzer rarely produces valid records, so this test moves, drops and repeats real ones.
func TestReader_BuildsValidRunsFromShuffledRecords(t *testing.T) {
	files := slices.Concat(
		loadCapture(t, "*/*"), fixture.Files(t, "codex/*/*/sessions"), fixture.Files(t, "codex/*/*/exec-*"),
	)
	random := rand.New(rand.NewPCG(1, 2))
	for _, logSource := range fixture.Load(t, files...).Sources() {
		data, err := io.ReadAll(logSource.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		records := slices.Collect(bytes.Lines(data))
		for range 10 {
			for range 1 + len(records)/10 {
				switch i, j := random.IntN(len(records)), random.IntN(len(records)); random.IntN(3) {
				case 0:
					records[i] = records[j]
				case 1:
					j = min(i+random.IntN(4), len(records)-1)
					fallthrough
				default:
					records[i], records[j] = records[j], records[i]
				}
			}
			formattest.Outline(t, fixture.Load(t, source.FromBytes("a", bytes.Join(records, nil))))
		}
	}
}

func FuzzRollouts(f *testing.F) {
	formattest.Fuzz(f, slices.Concat(
		loadCapture(f, "*/free-scripts"),
		fixture.Files(f, "codex/*/legacy-fork/sessions"),
		fixture.Files(f, "codex/*/killed/sessions"),
		fixture.Files(f, "codex/*/pre-envelope/sessions"),
	))
}

func FuzzStreams(f *testing.F) {
	formattest.Fuzz(f, slices.Concat(
		fixture.Files(f, "codex/*/team-v1/exec-*"),
		fixture.Files(f, "codex/*/compact-interrupt/exec-*"),
		fixture.Files(f, "codex/*/pre-envelope/exec-*"),
	))
}
