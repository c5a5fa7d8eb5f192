package formattest

import (
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// minRoundCount is the minimum number of chunks in which checkImmutability copies a source.
const minRoundCount = 8

// checkImmutability replays the sources of loaded in rounds and builds the runs after each round.
// Each build is read by other goroutines during the next round, for the race detector,
// and must be unchanged after the last round.
func checkImmutability(t *testing.T, loaded *loader.Loader) {
	t.Helper()
	live := builtin.NewLoader()
	var transfers []transfer
	for _, original := range loaded.Sources() {
		transfers = append(transfers, newTransfer(original, live))
	}

	var builds [][]*run.Run
	var expectedDumps [][]string
	var readers sync.WaitGroup
	for len(transfers) > 0 {
		transfers = slices.DeleteFunc(transfers, func(next transfer) bool {
			// Different round counts produce builds with both open and closed sources.
			size := next.original.Size()
			return next.copyChunk(1 + size/(minRoundCount+size%minRoundCount))
		})
		runs := live.BuildRuns(t.Context())
		readers.Wait()
		builds = append(builds, runs)
		expectedDumps = append(expectedDumps, dumpRuns(t, runs))
		readers.Go(func() { dumpRuns(t, runs) })
		readers.Go(func() { readLatestBodies(t, live, runs) })
		readers.Go(func() { readLatestBodies(t, live, runs) })
	}
	readers.Wait()

	for i, runs := range builds {
		if actualDump := dumpRuns(t, runs); !slices.Equal(expectedDumps[i], actualDump) {
			t.Fatalf("build %d changed when its sources grew (-built +now):\n%s", i, cmp.Diff(expectedDumps[i], actualDump))
		}
	}
}

// dumpRuns returns all the data of each thread of runs as JSON.
func dumpRuns(t *testing.T, runs []*run.Run) []string {
	var dump []string
	for _, r := range runs {
		for _, thread := range r.Threads() {
			dump = append(dump, string(encodeJSON(t, thread)))
		}
	}
	return dump
}

// readLatestBodies reads the body of the last event of each run.
func readLatestBodies(t *testing.T, live *loader.Loader, runs []*run.Run) {
	for _, r := range runs {
		eventIDs := r.EventsByTime()
		if len(eventIDs) == 0 {
			continue
		}
		_, event := r.Event(eventIDs[len(eventIDs)-1])
		if _, err := live.ReadBody(event); err != nil {
			t.Errorf("reading the last body of run %s: %v", r.ID, err)
		}
	}
}
