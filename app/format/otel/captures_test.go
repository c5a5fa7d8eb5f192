package otel_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"path"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/export/otlp"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// listRequests returns one export request per span of fixtureCase, in the order of their arrival.
func listRequests(t testing.TB, fixtureCase string) [][]byte {
	var requests [][]byte
	for line := range bytes.Lines(fixture.Read(t, fixtureCase+"/traces.jsonl")) {
		for _, scope := range jsonl.Parse(line).Get("resourceSpans").Index(0).Get("scopeSpans").Items() {
			for _, span := range scope.Get("spans").Items() {
				requests = append(requests, []byte(wrapSpans(string(span.Raw()))))
			}
		}
	}
	return requests
}

func joinRequests(requests [][]byte) []source.File {
	return []source.File{source.FromBytes("traces.jsonl", bytes.Join(requests, nil))}
}

func TestFormat_MatchesCaptures(t *testing.T) {
	for _, fixtureCase := range fixture.ListCases(t, "otel/*/*") {
		t.Run(fixtureCase, func(t *testing.T) {
			files := fixture.Files(t, fixtureCase)
			formattest.Check(t, path.Base(fixtureCase), files)
			formattest.CheckExpected(t, fixtureCase, files)

			requests := listRequests(t, fixtureCase)
			slices.Reverse(requests)
			formattest.CheckExpected(t, fixtureCase, append(joinRequests(slices.Repeat(requests, 2)), files...))
		})
	}
}

// The tree of an unfinished trace is inferred, and must not show agents that the finished trace lacks.
func TestLink_InfersTreeOfEveryPrefix(t *testing.T) {
	for _, fixtureCase := range fixture.ListCases(t, "otel/*/*") {
		requests := listRequests(t, fixtureCase)
		final := fixture.Load(t, joinRequests(requests)...).ListedRuns()[0]
		for count := 1; count < len(requests); count++ {
			runs := fixture.Load(t, joinRequests(requests[:count])...).ListedRuns()
			if len(runs) != 1 || runs[0].ID != final.ID {
				t.Fatalf("%s: %d spans give %d runs, expected only %s", fixtureCase, count, len(runs), final.ID)
			}
			r := runs[0]
			if len(r.Agents) > len(final.Agents) || r.FinalTotals().Status != run.Running {
				t.Errorf("%s: %d spans give %d agents and the status %s",
					fixtureCase, count, len(r.Agents), r.FinalTotals().Status)
			}
			// In the older spans, a request arrives only after the agents that it started.
			if path.Base(fixtureCase) != "legacy-spans" {
				assertSubset(t, mapParentsByPrompt(r), mapParentsByPrompt(final))
			}
		}
	}
}

func mapParentsByPrompt(r *run.Run) map[string]string {
	parents := map[string]string{}
	for _, agent := range r.Agents[1:] {
		parents[agent.Events[0].Title] = agent.Parent.Events[0].Title
	}
	return parents
}

func assertSubset(t *testing.T, actual, expected map[string]string) {
	t.Helper()
	union := maps.Clone(expected)
	maps.Copy(union, actual)
	if diff := cmp.Diff(expected, union); diff != "" {
		t.Errorf("parents by prompt (-expected +actual):\n%s", diff)
	}
}

type agentTotals struct {
	ParentID, Label       string
	Status                run.Status
	CallCount, ErrorCount int
	Tokens                run.Tokens
	MicroUSD              float64
}

func collectTotals(r *run.Run) map[string]agentTotals {
	totalsByID := map[string]agentTotals{}
	for _, agent := range r.Agents {
		state := agent.FinalState()
		totals := agentTotals{
			Label: agent.Label, Status: state.Status, CallCount: state.CallCount, ErrorCount: state.ErrorCount,
			Tokens: state.Usage.Tokens, MicroUSD: math.Round(state.Usage.USD * 1e6),
		}
		totals.Tokens.CacheWrite1h = 0 // The conventions have one count for all cache lifetimes.
		if agent.Parent != nil {
			totals.ParentID = agent.Parent.ID
		}
		totalsByID[agent.ID] = totals
	}
	return totalsByID
}

func TestFormat_ReadsBackOwnExport(t *testing.T) {
	for _, fixtureCase := range fixture.ListCases(t, "*/*/*") {
		files := fixture.Files(t, fixtureCase)
		loaded := fixture.Load(t, files...)
		for _, original := range loaded.ListedRuns() {
			var trace bytes.Buffer
			if err := otlp.Write(&trace, original, loaded.Price); err != nil {
				t.Fatal(err)
			}
			runs := fixture.Load(t, source.FromBytes("trace.json", trace.Bytes())).ListedRuns()
			if len(runs) != 1 || runs[0].ID != original.ID || runs[0].Title != original.Title {
				t.Fatalf("%s: the export of run %s gives the runs %+v", fixtureCase, original.ID, runs)
			}
			if diff := cmp.Diff(collectTotals(original), collectTotals(runs[0])); diff != "" {
				t.Errorf("%s (-original +read back):\n%s", fixtureCase, diff)
			}
		}
	}
}

func TestFormat_ReadsIndentedRequest(t *testing.T) {
	const fixtureCase = "otel/ai-7.1.27/simple"
	var indented bytes.Buffer
	for _, request := range listRequests(t, fixtureCase) {
		if err := json.Indent(&indented, request, "", "  "); err != nil {
			t.Fatal(err)
		}
	}
	formattest.CheckExpected(t, fixtureCase, []source.File{source.FromBytes("trace.json", indented.Bytes())})
}

func FuzzRead(f *testing.F) {
	var seeds []source.File
	for _, fixtureCase := range fixture.ListCases(f, "otel/*/*") {
		seeds = append(seeds, joinRequests(listRequests(f, fixtureCase))...)
	}
	formattest.Fuzz(f, seeds)
}
