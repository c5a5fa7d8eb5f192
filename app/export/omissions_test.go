package export_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
)

func TestCopy_StatesExclusionsInEveryFormat(t *testing.T) {
	const expected = "The sender left out 1 agent and tool outputs."
	for _, input := range []string{"codex/*/team-v1/sessions", "claude-code/2.1.358/workflow-finished"} {
		r, logs := fixture.LoadRun(t, input)
		options := export.Options{NoOutputs: true, ExcludedAgentIDs: []string{r.Agents[len(r.Agents)-1].ID}}
		sharedLogs, shared := openExport(t, exportFile(t, export.AWV, export.NewDraft(logs, r), options))
		_, reexported := openExport(t, exportFile(t, export.AWV, export.NewDraft(sharedLogs, shared), export.Options{}))
		if notices := runfmt.MissingLogNotices(reexported); !slices.Equal(notices, []string{expected}) {
			t.Errorf("%s: notices are %q, expected only %q", input, notices, expected)
		}
		for _, format := range export.Formats {
			if format.IsComplete {
				continue
			}
			if !strings.Contains(string(exportFile(t, format, export.NewDraft(logs, r), options)), expected) {
				t.Errorf("%s: the %s export lacks %q", input, format.Name, expected)
			}
		}
	}
}

func TestCopy_StatesSkippedLinesOfItsOwnRun(t *testing.T) {
	newLog := func(sessionID string, tornLineCount int) source.File {
		log := `{"event_type":"user_input","session_id":"` + sessionID + `","data":{"prompt":"Hello"}}` + "\n"
		return source.FromBytes("private/"+sessionID+".jsonl", []byte(log+strings.Repeat("{\"private\n", tornLineCount)))
	}
	logs := fixture.Load(t, newLog("first", 1), newLog("second", 3))
	r := logs.ListedRuns()[0]
	for range 2 {
		file := exportFile(t, export.AWV, export.NewDraft(logs, r), export.Options{})
		if strings.Contains(exporttest.ExtractText(t, file), "private") {
			t.Error("the export contains the log's path or a skipped line")
		}
		logs = fixture.Load(t, source.FromBytes("run.awv", file))
		r = logs.ListedRuns()[0]
		const expected = "run.awv: When the original logs were read, awv skipped 1 line."
		if problems := logs.Problems(); len(problems) != 1 || problems[0].String() != expected {
			t.Errorf("problems are %v, expected %q", problems, expected)
		}
	}
}

func TestSharedPage_OpensAsItsRun(t *testing.T) {
	r, logs := fixture.LoadRun(t, "codex/*/team-v1/sessions")
	page := exportFile(t, export.HTML, export.NewDraft(logs, r), export.Options{NoRedact: true})
	pageLogs, fromPage := openExport(t, page)
	if diff := cmp.Diff(buildReport(logs, r), buildReport(pageLogs, fromPage)); diff != "" {
		t.Errorf("inspect (-source +page):\n%s", diff)
	}
}
