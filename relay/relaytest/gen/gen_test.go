package gen_test

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
)

// The generator counts independently, so this also checks the readers on shapes that no capture has.
func TestWrite_TotalsMatchReaders(t *testing.T) {
	t.Setenv("AWV_HOME", t.TempDir())
	for _, format := range gen.Formats {
		for _, spec := range []gen.Spec{
			{Bytes: 3 * gen.MB},
			{AgentCount: 60, Compression: gen.Zstd},
			{SessionCount: 12, AgentCount: 2, Compression: gen.Gzip},
			{Bytes: 2 * gen.MB, Shape: gen.Images},
			{Bytes: gen.MB / 4, Shape: gen.Tiny},
			{Bytes: gen.MB / 4, Shape: gen.Chinese},
		} {
			spec.Format = format
			t.Run(fmt.Sprint(spec), func(t *testing.T) { checkGeneratedTotals(t, spec) })
		}
	}
}

// checkGeneratedTotals generates the logs of spec and compares the readers' totals with the generator's.
func checkGeneratedTotals(t *testing.T, spec gen.Spec) {
	t.Helper()
	expected, err := gen.Write(t.TempDir(), spec)
	if err != nil {
		t.Fatal(err)
	}
	logLoader, err := diskfs.Load(t.Context(), expected.Dir)
	if err != nil || len(logLoader.Problems()) > 0 {
		t.Fatal(err, logLoader.Problems())
	}
	var actual gen.Logs
	runs := logLoader.ListedRuns()
	for _, r := range runs {
		totals := r.FinalTotals()
		if err := r.Validate(); err != nil || r.MissingAgentCount > 0 || !totals.Status.HasEnded() {
			t.Errorf("run %s: %v, %d missing, %s", r.ID, err, r.MissingAgentCount, totals.Status)
		}
		actual.AgentCount += totals.AgentCount
		actual.CallCount += totals.CallCount
		actual.ErrorCount += totals.ErrorCount
		actual.Tokens = actual.Tokens.Plus(totals.Usage.Tokens)
	}
	if len(runs) != max(spec.SessionCount, 1) || expected.Bytes < spec.Bytes {
		t.Errorf("got %d runs in %d bytes", len(runs), expected.Bytes)
	}
	actualTotals := fmt.Sprint(actual.AgentCount, actual.CallCount, actual.ErrorCount, actual.Tokens)
	expectedTotals := fmt.Sprint(expected.AgentCount, expected.CallCount, expected.ErrorCount, expected.Tokens)
	if actualTotals != expectedTotals {
		t.Errorf("agents, calls, errors and tokens: got %s, expected %s", actualTotals, expectedTotals)
	}
}

func TestWriteCached_IsDeterministic(t *testing.T) {
	read := func(root string, seed uint64) []byte {
		logs, err := gen.WriteCached(root, gen.Spec{Format: gen.Codex, Bytes: 50_000, Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(logs.Files[0])
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	root := t.TempDir()
	first := read(root, 1)
	if !bytes.Equal(first, read(t.TempDir(), 1)) || !bytes.Equal(first, read(root, 1)) ||
		bytes.Equal(first, read(root, 2)) {
		t.Error("the output is not determined by the seed")
	}
}
