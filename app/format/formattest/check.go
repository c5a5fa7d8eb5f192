// Package formattest holds the checks that every format must pass.
package formattest

import (
	"encoding/json"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// Check compares the [Outline] of files with the golden file goldenName. It then verifies that the outline is the same
// when the files arrive live, interleaved and in chunks of any size, and that new data never changes a built run.
func Check(t *testing.T, goldenName string, files []source.File) {
	t.Helper()
	loaded := fixture.Load(t, files...)
	expected := Outline(t, loaded)
	fixture.AssertGolden(t, goldenName, expected)
	for seed := range uint64(3) {
		if diff := cmp.Diff(expected, Outline(t, replayLive(t, loaded, seed))); diff != "" {
			t.Fatalf("the live replay with seed %d differs (-loaded +live):\n%s", seed, diff)
		}
	}
	checkImmutability(t, loaded)
}

// transfer copies a loaded source to a growing one.
type transfer struct {
	original *io.SectionReader
	replica  *loader.Source
}

func newTransfer(original *loader.Source, live *loader.Loader) transfer {
	return transfer{original: original.Bytes(), replica: live.AddGrowingSource(original.Path())}
}

// copyChunk copies byteCount bytes and flushes them. At the end of the original, it closes the replica.
func (t transfer) copyChunk(byteCount int64) (isFinished bool) {
	if _, err := io.CopyN(t.replica, t.original, byteCount); err != nil {
		t.replica.Close()
		return true
	}
	t.replica.Flush()
	return false
}

// replayLive copies the sources of loaded to a new loader, in random order and in chunks of random size.
func replayLive(t *testing.T, loaded *loader.Loader, seed uint64) *loader.Loader {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	live := builtin.NewLoader()
	sources := loaded.Sources()
	var transfers []transfer
	for _, i := range random.Perm(len(sources)) {
		transfers = append(transfers, newTransfer(sources[i], live))
	}
	for len(transfers) > 0 {
		i := random.IntN(len(transfers))
		if isFinished := transfers[i].copyChunk(1 + random.Int64N(2<<random.IntN(13))); isFinished {
			transfers = slices.Delete(transfers, i, i+1)
			continue
		}
		// An intermediate build must be valid and must not affect the final result.
		if random.IntN(8) == 0 {
			fixture.AssertValid(t, live.ListedRuns())
		}
	}
	return live
}

// CheckExpected compares the agents of files with the totals in the expected.json of fixtureCase.
func CheckExpected(t *testing.T, fixtureCase string, files []source.File) {
	t.Helper()
	var expectedFile struct{ Agents []json.RawMessage }
	decodeJSON(t, fixture.Read(t, fixtureCase+"/expected.json"), &expectedFile)
	agentsByID := map[string]report.Agent{}
	for _, r := range fixture.Load(t, files...).ListedRuns() {
		for _, agent := range r.Agents {
			agentsByID[agent.ID] = report.NewAgent(agent)
		}
	}
	if len(agentsByID) != len(expectedFile.Agents) {
		t.Errorf("agent count = %d, expected %d", len(agentsByID), len(expectedFile.Agents))
	}
	for _, expectedFields := range expectedFile.Agents {
		var identity struct{ ID string }
		decodeJSON(t, expectedFields, &identity)
		actual := agentsByID[identity.ID]
		if actual.Tokens == nil {
			actual.Tokens = &report.Tokens{}
		}
		// expected starts as a deep copy of actual, so that only the fields in the file are compared.
		var expected report.Agent
		decodeJSON(t, encodeJSON(t, actual), &expected)
		decodeJSON(t, expectedFields, &expected)
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("agent %s (-expected +actual):\n%s", identity.ID, diff)
		}
	}
}

// encodeJSON may be called from any goroutine.
func encodeJSON[T any](t *testing.T, value T) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Error(err)
	}
	return data
}

func decodeJSON[T any](t *testing.T, data []byte, target *T) {
	t.Helper()
	if err := json.Unmarshal(data, target); err != nil {
		t.Fatal(err)
	}
}
