package claude_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func forEachCapture(t *testing.T, test func(t *testing.T, capture string, files []source.File)) {
	t.Helper()
	for _, capture := range fixture.ListCases(t, "claude-code/*/*") {
		t.Run(toGoldenName(capture), func(t *testing.T) { test(t, capture, fixture.Files(t, capture+"/projects")) })
	}
}

func toGoldenName(capture string) string { return strings.TrimPrefix(capture, "claude-code/") }

// assertMatchesExpected compares files with the capture's expected.json.
// It skips the killed workflow, whose files are indistinguishable from those of a live run.
func assertMatchesExpected(t *testing.T, capture string, files []source.File) {
	t.Helper()
	if path.Base(capture) != "workflow-killed" {
		formattest.CheckExpected(t, capture, files)
	}
}

// fileTransform returns a file's new name and content. An empty name omits the file.
type fileTransform func(name string, data []byte) (string, []byte)

func transformFiles(t *testing.T, files []source.File, transform fileTransform) []source.File {
	t.Helper()
	var results []source.File
	for _, file := range files {
		if name, data := transform(file.Path, fixture.Read(t, file.Path)); name != "" {
			result := source.FromBytes(name, data)
			result.InDirectory = true
			results = append(results, result)
		}
	}
	return results
}

func TestCaptures_MatchGolden(t *testing.T) {
	forEachCapture(t, func(t *testing.T, capture string, files []source.File) {
		formattest.Check(t, toGoldenName(capture), files)
		assertMatchesExpected(t, capture, files)
		if problems := fixture.Load(t, files...).Problems(); len(problems) > 0 {
			t.Errorf("got problems %v, expected none", problems)
		}
	})
}

func TestLink_DeduplicatesHooksStreamAndTranscripts(t *testing.T) {
	forEachCapture(t, func(t *testing.T, capture string, _ []source.File) {
		assertMatchesExpected(t, capture, fixture.Files(t, capture))
	})
}

func TestLink_DoesNotDependOnFileNames(t *testing.T) {
	forEachCapture(t, func(t *testing.T, capture string, files []source.File) {
		fileCount := 0
		rename := func(name string, data []byte) (string, []byte) {
			fileCount++
			if path.Ext(name) == ".js" || strings.HasSuffix(name, ".meta.json") {
				return "", nil
			}
			return fmt.Sprintf("%03d.log", 999-fileCount), data
		}
		flatten := func(name string, data []byte) (string, []byte) { return path.Base(name), data }
		truncate := func(name string, data []byte) (string, []byte) {
			return "backup/" + name, data[:bytes.LastIndexByte(data[:len(data)/2], '\n')+1]
		}
		for name, variantFiles := range map[string][]source.File{
			"flat":                       transformFiles(t, files, flatten),
			"renamed, without meta.json": transformFiles(t, files, rename),
			"duplicated":                 slices.Concat(files, transformFiles(t, files, flatten)),
			"with an older copy":         slices.Concat(files, transformFiles(t, files, truncate)),
		} {
			t.Run(name, func(t *testing.T) { assertMatchesExpected(t, capture, variantFiles) })
		}
	})
}

func TestLink_LabelsOldWorkflowAgentsFromScript(t *testing.T) {
	omitStateAndScriptFiles := func(name string, data []byte) (string, []byte) {
		if path.Base(path.Dir(name)) == "workflows" || path.Ext(name) == ".js" {
			return "", nil
		}
		return name, data
	}
	for _, capture := range fixture.ListCases(t, "claude-code/2.1.200/*") {
		files := transformFiles(t, fixture.Files(t, capture+"/projects"), omitStateAndScriptFiles)
		formattest.CheckExpected(t, capture, files)
	}
}

func TestLink_OpensPartialWorkflow(t *testing.T) {
	const sessionPattern = "claude-code/2.1.358/workflow-finished/projects/*/*"
	for name, pattern := range map[string]string{
		"directory-only": sessionPattern + "/subagents/workflows/wf_*",
		"state-file":     sessionPattern + "/workflows/*.json",
		"main-thread":    sessionPattern + ".jsonl",
	} {
		t.Run(name, func(t *testing.T) { formattest.Check(t, "parts/"+name, fixture.Files(t, pattern)) })
	}
}

func TestLink_RetainsForkHistoryWithoutOriginal(t *testing.T) {
	r, _ := fixture.LoadRun(t, "claude-code/*/resume-fork-compact/projects/*/04aa*.jsonl")
	if totals := r.FinalTotals(); totals.CallCount != 5 || totals.Usage.Tokens.Output != 1341 {
		t.Errorf("got totals %+v, expected 5 calls and 1,341 output tokens as in its cost-state", totals)
	}
}

func TestLink_ReportsCostOnlyIfItCoversTheRun(t *testing.T) {
	for pattern, expected := range map[string]*float64{
		"simple/projects":           new(0.3324764),
		"simple/stream.jsonl":       new(0.3324764),
		"workflow-resumed/projects": nil, // The CLI's total restarted after the crash.
	} {
		r, _ := fixture.LoadRun(t, "claude-code/2.1.358/"+pattern)
		if diff := cmp.Diff(expected, r.ReportedUSD); diff != "" {
			t.Errorf("%s: ReportedUSD (-expected +actual):\n%s", pattern, diff)
		}
	}
}

func TestStream_MatchesGoldenAndTranscripts(t *testing.T) {
	for _, streamPath := range fixture.ListCases(t, "claude-code/*/*/stream.jsonl") {
		t.Run(toGoldenName(streamPath), func(t *testing.T) {
			capture := path.Dir(streamPath)
			files := fixture.Files(t, streamPath)
			formattest.Check(t, toGoldenName(capture)+"-stream", files)
			streamRun := fixture.Load(t, slices.Concat(files, files)...).ListedRuns()[0]
			assertStreamAgents(t, capture, streamRun)
			transcriptRun, _ := fixture.LoadRun(t, capture+"/projects")
			expected := transcriptRun.FinalTotals().Usage.Tokens
			if actual := streamRun.TotalsAt(run.Forever).Usage.Tokens; actual != expected {
				t.Errorf("got tokens %+v, expected %+v as in the transcripts", actual, expected)
			}
		})
	}
}

// assertStreamAgents compares the agents of streamRun with the capture's expected.json.
func assertStreamAgents(t *testing.T, capture string, streamRun *run.Run) {
	t.Helper()
	var expectedRun struct{ Agents []report.Agent }
	if err := json.Unmarshal(fixture.Read(t, capture+"/expected.json"), &expectedRun); err != nil {
		t.Fatal(err)
	}
	if len(streamRun.Agents) != len(expectedRun.Agents) {
		t.Fatalf("got %d agents, expected %d", len(streamRun.Agents), len(expectedRun.Agents))
	}
	for _, expected := range expectedRun.Agents {
		agent := streamRun.Agent(expected.ID)
		actual := report.NewAgent(agent)
		// A stream has tokens only for the whole run, and it omits the calls of nested and workflow agents.
		expected.Tokens = actual.Tokens
		expected.Model = actual.Model
		expected.Cost = actual.Cost
		if agent.WorkflowID != "" || agent.Depth > 1 {
			expected.ToolCallCount = 0
			expected.ToolErrorCount = new(0)
		} else if agent.Parent == nil {
			expected.Label = actual.Label
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("agent %s (-expected +actual):\n%s", expected.ID, diff)
		}
	}
}

func FuzzSession(f *testing.F) {
	formattest.Fuzz(f, slices.Concat(
		fixture.Files(f, "claude-code/*/fork-agent/projects"), fixture.Files(f, "claude-code/*/interactive/projects")))
}

func FuzzWorkflow(f *testing.F) {
	formattest.Fuzz(f, fixture.Files(f, "claude-code/2.1.200/workflow-resumed/projects"))
}

func FuzzStream(f *testing.F) {
	formattest.Fuzz(f, fixture.Files(f, "claude-code/*/*/stream.jsonl"))
}
