package opencode_test

import (
	"bytes"
	"encoding/json"
	"math"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

func TestFormat_MatchesExports(t *testing.T) {
	for _, directory := range fixture.ListCases(t, "opencode/*/*/export") {
		fixtureCase := path.Dir(directory)
		t.Run(fixtureCase, func(t *testing.T) {
			files := fixture.Files(t, directory)
			formattest.Check(t, strings.ReplaceAll(strings.TrimPrefix(fixtureCase, "opencode/"), "/", "-"), files)
			formattest.CheckExpected(t, fixtureCase, files)
			// The case's directory also holds streams or storage files of the same sessions.
			formattest.CheckExpected(t, fixtureCase, fixture.Files(t, fixtureCase))
		})
	}
}

func TestFormat_ReadsStorageFilesLikeExports(t *testing.T) {
	formattest.Check(t, "1.1.65-legacy-json", fixture.Files(t, "opencode/1.1.65/legacy-json/storage"))
}

func TestFormat_ReadsStreams(t *testing.T) {
	for _, version := range []string{"1.19.6", "2.2.5"} {
		files := fixture.Files(t, "opencode/"+version+"/simple/run-1.stdout.jsonl")
		formattest.Check(t, version+"-stream", files)
	}
	formattest.CheckExpected(t, "opencode/1.19.6/simple", fixture.Files(t, "opencode/1.19.6/simple/*.jsonl"))
}

func TestFormat_UsesLoggedCost(t *testing.T) {
	r, _ := fixture.LoadRun(t, "opencode/1.19.6/subagents/export")
	// The sum of the cost column of the four sessions.
	const expectedUSD = 0.007935356 + 0.004973408 + 0.0032505 + 0.004358068
	if usage := r.FinalTotals().Usage; math.Abs(usage.USD-expectedUSD) > 1e-12 || usage.UnpricedCount != 0 {
		t.Errorf("usage = %+v, expected $%g", usage, expectedUSD)
	}
}

func FuzzRead(f *testing.F) {
	seeds := fixture.Files(f, "opencode/*/simple/*.jsonl")
	// Fuzz splits its seeds into lines, so each export becomes one line per object.
	for _, file := range fixture.Files(f, "opencode/*/*/export") {
		seeds = append(seeds, source.FromBytes(file.Path, splitExport(f, fixture.Read(f, file.Path))))
	}
	formattest.Fuzz(f, seeds)
}

// splitExport returns one export per message of document, each on its own line.
func splitExport(t testing.TB, document []byte) []byte {
	type export struct {
		Info     json.RawMessage   `json:"info"`
		Messages []json.RawMessage `json:"messages"`
	}
	var whole export
	if err := json.Unmarshal(document, &whole); err != nil {
		t.Fatal(err)
	}
	var lines bytes.Buffer
	for messages := range slices.Chunk(whole.Messages, 1) {
		if err := json.NewEncoder(&lines).Encode(export{whole.Info, messages}); err != nil {
			t.Fatal(err)
		}
	}
	return lines.Bytes()
}
