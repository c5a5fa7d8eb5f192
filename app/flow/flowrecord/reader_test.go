package flowrecord_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowrecord"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func TestFormat_MatchesGolden(t *testing.T) {
	for _, version := range []string{"v1", "v2", "awv1"} {
		formattest.Check(t, version, fixture.Files(t, "builder/"+version))
	}
}

func TestFormat_MatchesSampleCases(t *testing.T) {
	for _, name := range fixture.ListCases(t, "builder/v?/*") {
		var expected struct {
			Status  flow.Status
			Outputs map[string][]string
		}
		if err := json.Unmarshal(fixture.Read(t, name+"/case.json"), &expected); err != nil {
			t.Fatal(err)
		}
		loadedRun, runLoader := fixture.LoadRun(t, name)
		if actual := loadedRun.FinalTotals().Status; actual != flowrecord.ToRunStatus(expected.Status) {
			t.Errorf("%s is %s, expected %s", name, actual, expected.Status)
		}
		for nodeID, outputs := range expected.Outputs {
			for stepIndex, output := range outputs {
				agent := loadedRun.Agent(loadedRun.ID + "/" + nodeID + []string{"", "/2"}[stepIndex])
				body, err := runLoader.ReadBody(&agent.Events[len(agent.Events)-1])
				if err != nil || body.Text != output {
					t.Errorf("%s: reply of %s = %q, error %v; expected %q", name, nodeID, body.Text, err, output)
				}
			}
		}
	}
}

func TestFormat_SetsInputAgentIDs(t *testing.T) {
	for name, expected := range map[string]string{
		"builder/v2/fan-in":            "Serious<; Playful<; Judge<Serious; Judge #2<Playful; ",
		"builder/v2/approval-rejected": "Drafter<; Apologiser<Drafter; ",
		"builder/v1/error":             "Auditor<; Reporter<Auditor; ",
		"builder/awv1/completed":       "Advocate<; Sceptic<; Judge<Advocate,Sceptic; Fact checker<; Publisher<Judge; ",
	} {
		loadedRun, _ := fixture.LoadRun(t, name)
		actual := ""
		for _, agent := range loadedRun.Agents[1:] {
			var labels []string
			for _, agentID := range agent.InputAgentIDs {
				labels = append(labels, loadedRun.Agent(agentID).Label)
			}
			actual += agent.Label + "<" + strings.Join(labels, ",") + "; "
		}
		if actual != expected {
			t.Errorf("%s: input agents %s, expected %s", name, actual, expected)
		}
	}
}

func TestFormat_SkipsOnlyInvalidField(t *testing.T) {
	data := fixture.Read(t, fixture.ListCases(t, "builder/v2/if-first/run_*")[0])
	for field, expected := range map[string]string{
		`"start node"`: "content cannot be a JSON number",
		`"Status"`:     "node node_1: initialInput cannot be a JSON number",
	} {
		runLoader := fixture.Load(t, source.FromBytes("run.json", bytes.Replace(data, []byte(field), []byte(`7`), 1)))
		runs := runLoader.ListedRuns()
		problems := runLoader.Problems()
		isRunIntact := len(runs) == 1 && len(runs[0].Agents) == 2 && runs[0].FinalTotals().Status == run.Complete
		if !isRunIntact || len(problems) != 1 || problems[0].Message != expected {
			t.Errorf("expected a complete run and the problem %q; loaded:\n%s", expected, formattest.Outline(t, runLoader))
		}
	}
}

func FuzzRecord(f *testing.F) {
	for _, name := range fixture.ListCases(f, "builder/*/*/run_*.json") {
		f.Add(fixture.Read(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		formattest.Outline(t, fixture.Load(t, source.FromBytes("run.json", data)))
	})
}
