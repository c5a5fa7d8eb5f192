package flow_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
)

// sampleCase is the content of a case.json file, which describes one run of the original Builder.
type sampleCase struct {
	RecordFile string `json:"record"`
	Input      string
	Decisions  []flow.Decision
	Visited    []string
	IsParallel bool `json:"parallel"`
	Status     flow.Status
	Outputs    map[string][]string
	ShowsFault bool `json:"shows_fault"`
}

var ignoreTimes = cmp.Comparer(func(flow.Time, flow.Time) bool { return true })

func readSample(t *testing.T, name string) (sampleCase, *flow.Record) {
	t.Helper()
	var sample sampleCase
	requireNoError(t, json.Unmarshal(fixture.Read(t, name+"/case.json"), &sample))
	return sample, mustParseRecord(t, fixture.Read(t, name+"/"+sample.RecordFile))
}

// correctSample returns the correct result for a sample that reproduces a bug of the original Builder.
func correctSample(t *testing.T, name string, sample sampleCase) sampleCase {
	t.Helper()
	switch name {
	case "builder/v1/error":
		sample.Visited = []string{"node_1", "node_2"}
		sample.Status = flow.Failed
		sample.Outputs = map[string][]string{}
	case "builder/v1/fan-out":
		sample, _ = readSample(t, "builder/v2/fan-out")
	case "builder/v2/lost-branch":
		sample.Visited = append(sample.Visited, "node_6")
		sample.Outputs["node_6"] = sample.Outputs["node_5"]
	default:
		t.Fatalf("sample %s has shows_fault but no correction", name)
	}
	return sample
}

func TestEngine_MatchesSamples(t *testing.T) {
	for _, name := range fixture.ListCases(t, "builder/v?/*") {
		t.Run(name, func(t *testing.T) {
			expected, original := readSample(t, name)
			hasComparableSteps := !expected.ShowsFault && !expected.IsParallel
			if expected.ShowsFault {
				expected = correctSample(t, name, expected)
			}
			actual := runGraph(t, flow.Mock{}, original.Workflow.WithInput(expected.Input), expected.Decisions...)
			visitedNodes := listVisitedNodes(actual)
			if expected.IsParallel {
				slices.Sort(visitedNodes)
				for _, outputs := range expected.Outputs {
					slices.Sort(outputs)
				}
			}
			diff := cmp.Diff(expected.Visited, visitedNodes) +
				cmp.Diff(expected.Outputs, collectReplies(actual)) +
				cmp.Diff(expected.Status, actual.Status)
			if diff != "" {
				t.Errorf("result (-expected +actual):\n%s", diff)
			}
			// The steps reconstructed from the original's log must equal those that the engine records.
			if diff := cmp.Diff(original.Steps, actual.Steps, ignoreTimes); hasComparableSteps && diff != "" {
				t.Errorf("steps (-expected +actual):\n%s", diff)
			}
		})
	}
}

func TestEngine_LogMatchesBuilderV2(t *testing.T) {
	for _, name := range []string{"linear", "if-second", "if-fallback", "approval-rejected", "approval-paused", "error"} {
		sample, original := readSample(t, "builder/v2/"+name)
		actual := runGraph(t, flow.Mock{}, original.Workflow, sample.Decisions...)
		if diff := cmp.Diff(original.Logs, actual.Logs, ignoreTimes); diff != "" {
			t.Errorf("%s: log (-expected +actual):\n%s", name, diff)
		}
	}
}

func TestEngine_ResumesPausedLegacyRecords(t *testing.T) {
	for _, directory := range []string{"builder/v1/", "builder/v2/"} {
		_, record := readSample(t, directory+"approval-paused")
		expected, _ := readSample(t, directory+"approval-approved")
		record = resumeRun(t, flow.Mock{}, record, approve)
		diff := cmp.Diff(expected.Visited, listVisitedNodes(record)) + cmp.Diff(expected.Outputs, collectReplies(record))
		if diff != "" {
			t.Errorf("%s: result (-expected +actual):\n%s", directory, diff)
		}
	}
}

// The fixtures in builder/awv1 represent files that users have stored, and must never be regenerated.
func TestParse_RoundTripsVersion1Files(t *testing.T) {
	for _, name := range fixture.ListCases(t, "builder/awv1/*/*.json") {
		data := fixture.Read(t, name)
		file, err := flow.Parse(data)
		requireNoError(t, err)
		encoded, err := flow.Encode(&file.Graph)
		if file.Record != nil {
			encoded, err = flow.Encode(file.Record)
		}
		if diff := cmp.Diff(string(data), string(encoded)); err != nil || diff != "" {
			t.Errorf("%s: error %v, JSON (-expected +actual):\n%s", name, err, diff)
		}
	}
	pausedRecord := mustParseRecord(t, fixture.Read(t, fixture.ListCases(t, "builder/awv1/paused/run_*")[0]))
	record := resumeRun(t, flow.Mock{}, pausedRecord, approve)
	if record.Status != flow.Completed || len(collectReplies(record)["node_8"]) != 1 {
		t.Errorf("status %s after %v, expected completed with one reply of node_8", record.Status, listVisitedNodes(record))
	}
}

func FuzzParseAndRun(f *testing.F) {
	for _, name := range fixture.ListCases(f, "builder/*/*/run_*.json") {
		f.Add(fixture.Read(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := flow.Parse(data)
		if err != nil {
			return
		}
		file.Graph.MaxSteps = 30
		if record := runGraph(t, flow.Mock{}, file.Graph, approve); record.Status == flow.Running {
			t.Error("a new run neither ended nor paused")
		}
		if file.Record != nil {
			file.Record.Workflow.MaxSteps = 30
			if record := resumeRun(t, flow.Mock{}, file.Record, approve); record.Status == flow.Running {
				t.Error("a stored run neither ended nor paused")
			}
		}
	})
}

// For an approval reached during a pause, Builder v2 logs no step_start and two wait_input entries.
func TestEngine_ResumesDeferredLegacyBranches(t *testing.T) {
	graph := flowtest.NewGraph(
		"start > a > approval2:approve > c", "start > b > approval3:approve > d", "start > approval1:approve > e",
		"start > f")
	record := flow.Record{RunID: "1", Status: flow.Paused, Workflow: graph}
	const entries = "start step_start,a step_start,b step_start,approval1 step_start,approval1 wait_input," +
		"a llm_response,approval2 wait_input,b llm_response,approval3 wait_input," +
		"approval1 input_received,e step_start,e llm_response,approval2 wait_input"
	for line := range strings.SplitSeq(entries, ",") {
		nodeID, entryType, _ := strings.Cut(line, " ")
		entry := flow.Entry{NodeID: nodeID, Type: flow.EntryType(entryType), Content: "by " + nodeID}
		record.Logs = append(record.Logs, entry)
	}
	actual := resumeRun(t, flow.Mock{}, roundTripRecord(t, &record), approve, approve)
	expected := map[string][]string{"c": {"by a"}, "d": {"by b"}, "f": {"go"}}
	if diff := cmp.Diff(expected, collectTexts(actual, flow.Prompt)); diff != "" || actual.Status != flow.Completed {
		t.Errorf("status %s, prompts (-expected +actual):\n%s", actual.Status, diff)
	}
}
