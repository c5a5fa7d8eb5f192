package console_test

import (
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
)

func TestProviderPicker_Resolve(t *testing.T) {
	const mock, openAI = console.ProviderMock, console.ProviderOpenAI
	for name, testCase := range map[string]struct {
		preference console.Provider
		hasKey     bool
		record     *flow.Record
		expected   console.Provider
	}{
		"no preference":     {"", true, nil, openAI},
		"mock selected":     {mock, true, nil, mock},
		"key removed":       {openAI, false, nil, mock},
		"paused OpenAI run": {mock, true, &flow.Record{Status: flow.Paused, Provider: "openai"}, openAI},
		"paused mock run":   {openAI, true, &flow.Record{Status: flow.Paused, Mock: true}, mock},
		"ended OpenAI run":  {mock, true, &flow.Record{Status: flow.Completed, Provider: "openai"}, mock},
	} {
		settings := flowtest.Settings{}
		if err := console.NewProviderPicker(settings).Select(testCase.preference); err != nil {
			t.Fatal(err)
		}
		reloaded := console.NewProviderPicker(settings)
		reloaded.HasKey = testCase.hasKey
		if actual := reloaded.Resolve(testCase.record); actual != testCase.expected {
			t.Errorf("%s: Resolve = %s, expected %s", name, actual, testCase.expected)
		}
	}
}

func newPausedRecord(runID string) *flow.Record {
	steps := []flow.Step{{Status: flow.Paused}, {Status: flow.Paused}}
	return &flow.Record{RunID: runID, Status: flow.Paused, Steps: steps}
}

func TestNoteDrafts_PersistsUntilDecision(t *testing.T) {
	settings := flowtest.Settings{}
	record := newPausedRecord("1")
	console.NewNoteDrafts(settings).Set(record, " Within 30 days ")

	reloaded := console.NewNoteDrafts(settings)
	reloaded.DeleteStale(record)
	if note := reloaded.Get(record); note != " Within 30 days " {
		t.Errorf("note after reload = %q", note)
	}
	if note := reloaded.Get(newPausedRecord("2")); note != "" {
		t.Errorf("note of another run = %q", note)
	}
	record.Step(1).Status = flow.Completed
	if note := reloaded.Get(record); note != "" {
		t.Errorf("note of the next approval = %q", note)
	}
	reloaded.DeleteStale(record)
	if len(settings) != 0 {
		t.Errorf("settings still contain %q", settings)
	}
}

func TestNoteDrafts_RetainsNoteWhenStorageIsFull(t *testing.T) {
	drafts := console.NewNoteDrafts(flowtest.FullSettings{})
	record := newPausedRecord("1")
	drafts.Set(record, "Within 30 days")
	if note := drafts.Get(record); note != "Within 30 days" {
		t.Errorf("note = %q", note)
	}
}

func TestNewView_ShowsElapsedTimeAndRetriesWhileRunning(t *testing.T) {
	start := time.UnixMilli(1_800_000_000_000)
	record := flow.NewRecord("1", flowtest.NewGraph("start > a"), start)
	record.Steps = []flow.Step{{NodeID: "a", Status: flow.Running, StartedAt: record.StartedAt + 2000, RetryCount: 2}}
	for now, expected := range map[time.Time]string{
		start.Add(7 * time.Second): "gpt-5 · 5.0s · 2 retries / 1 step · 7.0s",
		start.Add(-time.Minute):    "gpt-5 · 0.0s · 2 retries / 1 step · 0.0s", // Clock skew between browser and relay.
	} {
		view := console.NewView(record, now)
		if actual := view.Turns[0].Metrics + " / " + view.Metrics; actual != expected {
			t.Errorf("NewView at %s: %q, expected %q", now, actual, expected)
		}
	}
}
