package main

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
)

// Timings vary between runs, so these tests guard speed by counting allocations.

type allocation struct{ count, bytes float64 }

func measureAllocations(work func()) allocation {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return allocation{float64(after.Mallocs - before.Mallocs), float64(after.TotalAlloc - before.TotalAlloc)}
}

func TestLoad_StaysWithinAllocationBudget(t *testing.T) {
	t.Setenv("AWV_HOME", t.TempDir())
	for _, format := range gen.Formats {
		for _, shape := range []gen.Shape{gen.Typical, gen.Tiny, gen.Chinese} {
			t.Run(fmt.Sprint(format, " ", shape), func(t *testing.T) {
				logs, err := gen.Write(t.TempDir(), gen.Spec{Format: format, Shape: shape, Bytes: 8 * gen.MB})
				if err != nil {
					t.Fatal(err)
				}
				var logLoader *loader.Loader
				reading := measureAllocations(func() { logLoader, err = diskfs.Load(t.Context(), logs.Dir) })
				if err != nil {
					t.Fatal(err)
				}
				logLoader.ListedRuns() // The first call loads the prices.
				var r *run.Run
				building := measureAllocations(func() { r = logLoader.ListedRuns()[0] })
				summaries := commands.Read(t.Context(), r, logLoader, nil)
				finding := measureAllocations(func() {
					findings.Find(t.Context(), findings.NewInput(t.Context(), r, summaries), r.End)
				})
				events := float64(len(r.Agents[0].Events))
				for _, budget := range []struct {
					description   string
					actual, limit float64
				}{
					{"allocations per event to read", reading.count / events, 8},
					{"bytes allocated per byte read", reading.bytes / float64(logs.Bytes), 1},
					{"allocations to build the run", building.count, 100},
					{"allocations per event for the findings", finding.count / events, 1},
				} {
					if budget.actual > budget.limit {
						t.Errorf("%.2f %s, expected at most %v", budget.actual, budget.description, budget.limit)
					}
				}
			})
		}
	}
}

func TestSharedRecord_AllocationPerCallIsConstant(t *testing.T) {
	items := func(n int, layout, between string) string {
		list := make([]string, n)
		for i := range list {
			list[i] = fmt.Sprintf(layout, i)
		}
		return strings.Join(list, between)
	}
	logs := map[string]func(calls int) string{
		"a script": func(calls int) string {
			return `{"timestamp":"2026-10-01T09:00:00Z","type":"response_item",` +
				`"payload":{"type":"custom_tool_call","name":"exec","call_id":"c","input":"` +
				items(calls, `text(await tools.exec_command({cmd: 'cat needle%d'}));`, `\n`) + `"}}` + "\n" +
				`{"timestamp":"2026-10-01T09:00:01Z","type":"response_item",` +
				`"payload":{"type":"custom_tool_call_output","call_id":"c","output":[` +
				items(calls, `{"type":"input_text",`+
					`"text":"{\"chunk_id\":\"a\",\"exit_code\":0,\"output\":\"line\\nhay%d\"}"}`, ",") + `]}}`
		},
		"a message": func(calls int) string {
			return `{"type":"assistant","sessionId":"s","uuid":"a","message":{"content":[` +
				items(calls, `{"type":"tool_use","id":"c%d","name":"Bash","input":{"command":"cat needle"}}`, ",") + `]}}` + "\n" +
				`{"type":"user","sessionId":"s","uuid":"b","message":{"content":[` +
				items(calls, `{"type":"tool_result","tool_use_id":"c%d","content":"line\nhay"}`, ",") + `]}}`
		},
	}
	for name, buildLog := range logs {
		measureAllocationsPerCall := func(calls int) float64 {
			logLoader := fixture.Load(t, source.FromBytes("log", []byte(buildLog(calls))))
			r := logLoader.ListedRuns()[0]
			// Two collections empty every sync.Pool, so that each measurement allocates its own buffers.
			runtime.GC()
			runtime.GC()
			outputs := 0
			used := measureAllocations(func() {
				err := logLoader.ForEachBody(r, func(_ run.EventID, body run.Body) error {
					if strings.Contains(body.Output, "hay") {
						outputs++
					}
					return nil
				})
				if err != nil || outputs != calls {
					t.Fatalf("%s: %d outputs of %d (%v)", name, outputs, calls, err)
				}
				query := search.Query{Text: "chunk"}
				if err := search.Find(t.Context(), logLoader, r, query, func([]search.Hit, float64) {}); err != nil {
					t.Fatal(err)
				}
			})
			return used.bytes / float64(calls)
		}
		smallCost := measureAllocationsPerCall(500)
		largeCost := measureAllocationsPerCall(4000)
		if largeCost > 1.5*smallCost {
			t.Errorf("%s: a call takes %.0f bytes among 500, and %.0f among 4,000", name, smallCost, largeCost)
		}
	}
}
