package otlp_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func TestWrite_UsesGenAIConventionNames(t *testing.T) {
	expectedKeys := map[string][]string{
		"invoke_workflow": {"gen_ai.agent.name"},
		"execute_tool":    {"gen_ai.agent.name"},
		"chat":            {"gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_write.input_tokens"},
	}
	actualKeys := map[string][]string{}
	for _, r := range fixture.Load(t, fixture.Files(t, "claude-code/*/workflow-finished")...).ListedRuns() {
		for _, span := range exportSpans(t, r) {
			operation := span.GetAttributes()[0].GetValue().GetStringValue()
			for _, attribute := range span.GetAttributes() {
				key := attribute.GetKey()
				if key == "gen_ai.workflow.name" || key == "gen_ai.usage.cache_creation.input_tokens" {
					t.Fatalf("span %q has the obsolete attribute %s", span.GetName(), key)
				}
				actualKeys[operation] = append(actualKeys[operation], key)
			}
		}
	}
	for operation, keys := range expectedKeys {
		for _, key := range keys {
			if !slices.Contains(actualKeys[operation], key) {
				t.Errorf("no %s span has the attribute %s", operation, key)
			}
		}
	}
}

func TestWrite_NoSpanEndsBeforeItStarts(t *testing.T) {
	const base = 1_800_000_000_000
	timestamps := rapid.SampledFrom([]run.Time{0, -5000, base, base + 1000, base + 2000, base + 9000, 250_000_000_000_000})
	rapid.Check(t, func(property *rapid.T) {
		thread := &run.Thread{ID: "root"}
		for range 3 {
			call := run.Event{
				Kind: run.KindCall,
				Time: timestamps.Draw(property, "start"),
				End:  timestamps.Draw(property, "end"),
			}
			thread.Events = append(thread.Events, call)
			thread.Requests = append(thread.Requests, run.Request{Time: timestamps.Draw(property, "request")})
		}
		for _, span := range exportSpans(t, run.Reduce(t.Context(), []*run.Thread{thread}, priceAtOneCent)[0]) {
			if span.GetEndTimeUnixNano() < span.GetStartTimeUnixNano() {
				property.Fatalf(
					"span %q starts at %d and ends at %d", span.GetName(), span.GetStartTimeUnixNano(), span.GetEndTimeUnixNano(),
				)
			}
		}
	})
}
