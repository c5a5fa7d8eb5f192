package codex_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// measureLoad returns the number of bytes and objects that loading files and building their runs allocates.
func measureLoad(t *testing.T, files []source.File) (byteCount, objectCount uint64) {
	t.Helper()
	logs := builtin.NewLoader()
	// A loader parses its price table on first use, which must not count.
	logs.Price(run.Request{Model: "gpt-5.5", Tokens: run.Tokens{Input: 1}})
	// Two collections empty every sync.Pool, so that each load allocates the same buffers.
	runtime.GC()
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := logs.Load(t.Context(), files, loader.LoadOptions{}); err != nil {
		t.Fatal(err)
	}
	runs := logs.BuildRuns(t.Context())
	runtime.ReadMemStats(&after)
	if err := runs[0].Validate(); err != nil {
		t.Fatal(err)
	}
	return after.TotalAlloc - before.TotalAlloc, after.Mallocs - before.Mallocs
}

func TestLoad_DoesNotDecodeOutputs(t *testing.T) {
	const (
		stepCount             = 200
		maxAllocationsPerStep = 40
		// The splitter buffers a record that spans two reads, and the pooled scanner may have been freed.
		maxExtraBytes = 200_000
	)
	for _, hasReports := range []bool{true, false} {
		var byteCounts [2]uint64
		for sizeIndex, outputSize := range []int{1_000, 20_000} {
			text := strings.Repeat("a line\n", outputSize/7)
			var records []string
			for i := range stepCount {
				callID := fmt.Sprint("call_", i)
				script := newScriptCall(callID, `text(await tools.exec_command({cmd: "cat notes"}))`)
				records = append(records, script, newUsageRecord(1))
				if hasReports {
					records = append(records, newCommandReport("exec-"+callID, "cat notes", 0, text))
				}
				records = append(records, newOutput(callID, scriptCompleted, formatResult(0, text)), newAnswer(text))
			}
			byteCount, objectCount := measureLoad(t, newLegacySession(records...))
			byteCounts[sizeIndex] = byteCount
			if objectCount > maxAllocationsPerStep*stepCount {
				t.Errorf("%d allocations per step, expected at most %d", objectCount/stepCount, maxAllocationsPerStep)
			}
		}
		if byteCounts[1] > byteCounts[0]+maxExtraBytes {
			t.Errorf("short and long outputs allocate %d bytes, expected at most %d more", byteCounts, maxExtraBytes)
		}
	}
}

func TestLoad_AllocatesLinearlyInLogSize(t *testing.T) {
	for name, newRecords := range map[string]func(callCount int) []string{
		"one script with many calls": func(callCount int) []string {
			records := []string{newScriptCall("a", strings.Repeat(`await tools.exec_command({cmd: "ls"});`, callCount))}
			for i := range callCount {
				records = append(records, newCommandReport(fmt.Sprint("exec-", i), "pwd", 0, ""))
			}
			return records
		},
		"scripts without output": func(callCount int) []string {
			script := newScriptCall("a", `tools.exec_command({cmd: "ls"})`)
			return slices.Repeat([]string{script, newCommandReport("exec-1", "pwd", 0, ""), turnComplete}, callCount)
		},
	} {
		smallByteCount, _ := measureLoad(t, newPaginatedSession(newRecords(500)...))
		largeByteCount, _ := measureLoad(t, newPaginatedSession(newRecords(4000)...))
		if largeByteCount > 12*smallByteCount {
			t.Errorf("%s: 4000 calls allocate %d bytes, expected at most 12 times the %d bytes of 500 calls",
				name, largeByteCount, smallByteCount)
		}
	}
}
