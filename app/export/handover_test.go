package export_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/compare"
	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/analysis/notes"
	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const databasePassword = "Vq7-kelp-Ox41"

// failingSession is a run that edits a file and ends with a failing test whose output holds a password.
const failingSession = `{"type":"awv","version":1,"agents":1,"events":4}
{"type":"agent","id":"s1","origin":"codex","cwd":"/srv/shop","statuses":[{"time":1800000009000,"status":"complete"}]}
{"type":"event","agent":0,"kind":"prompt","time":1800000001000,"title":"Fix the tax","text":"Fix the tax\nin cents"}
{"type":"event","agent":0,"kind":"call","time":1800000002000,"action":"edit","outcome":"ok","files":["tax.py"]}
{"type":"event","agent":0,"kind":"prompt","time":1800000003000,"title":"Now test it","text":"Now test it"}
{"type":"event","agent":0,"kind":"call","time":1800000004000,"action":"command","outcome":"failed","tool":"Bash",` +
	`"title":"DB_PASSWORD=` + databasePassword + ` pytest","command":"DB_PASSWORD=` + databasePassword + ` pytest",` +
	`"exit_code":1,"output":"FAILED test_tax.py::test_round - no login with ` + databasePassword + `\n1 failed in 1s"}
{"type":"end"}
`

func loadBytes(t *testing.T, data []byte) (*loader.Loader, *run.Run) {
	t.Helper()
	logs := builtin.NewLoader()
	if err := logs.Load(t.Context(), []source.File{source.FromBytes("run.awv", data)}, loader.LoadOptions{}); err != nil {
		t.Fatal(err)
	}
	return logs, logs.ListedRuns()[0]
}

func skipProgress(float64) error { return nil }

func writeDraft(t *testing.T, draft *export.Draft, options export.Options, format *export.Format) []byte {
	t.Helper()
	c, err := draft.BuildCopy(options, skipProgress)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := format.Write(&file, c, export.Environment{}); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func compareLoaded(t *testing.T, logs [2]*loader.Loader, runs [2]*run.Run) *compare.Comparison {
	t.Helper()
	sides := [2]compare.Side{
		compare.ReadSide(t.Context(), logs[0], runs[0]),
		compare.ReadSide(t.Context(), logs[1], runs[1]),
	}
	comparison, err := compare.Runs(t.Context(), sides)
	if err != nil {
		t.Fatal(err)
	}
	return comparison
}

func TestBuildBrief_HasTaskFailureAndFilesWithoutSecrets(t *testing.T) {
	logs, r := loadBytes(t, []byte(failingSession))
	finding := findings.Find(t.Context(), findings.ReadInput(t.Context(), logs, r), r.End)[0]
	brief, err := export.NewDraft(logs, r).BuildBrief(t.Context(), finding, skipProgress)
	if err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{
		"## Task\n\n> Fix the tax\n> in cents",
		"## Latest instruction\n\n> Now test it",
		"## Problem\n\nTests were failing",
		"```sh\nDB_PASSWORD=[redacted-password-1] pytest\n```",
		"FAILED test_tax.py::test_round - no login with [redacted-password-1]",
		"- `tax.py`",
	} {
		if !strings.Contains(brief, expected) || strings.Contains(brief, databasePassword) {
			t.Errorf("expected %q and no password in:\n%s", expected, brief)
		}
	}
}

func writeComparison(t *testing.T, sessionA, sessionB string) string {
	t.Helper()
	logsA, a := loadBytes(t, []byte(sessionA))
	logsB, b := loadBytes(t, []byte(sessionB))
	loaders := [2]*loader.Loader{logsA, logsB}
	comparison := compareLoaded(t, loaders, [2]*run.Run{a, b})
	var output strings.Builder
	if err := export.WriteComparison(t.Context(), &output, comparison, loaders, skipProgress); err != nil {
		t.Fatal(err)
	}
	return output.String()
}

func TestWriteComparison_RedactsSecretsOfEitherRun(t *testing.T) {
	withoutContext := strings.ReplaceAll(failingSession, "DB_PASSWORD=", "echo ")
	for _, report := range []string{
		writeComparison(t, failingSession, withoutContext),
		writeComparison(t, withoutContext, failingSession),
	} {
		if strings.Contains(report, databasePassword) || !strings.Contains(report, "echo [redacted-password-1] pytest") {
			t.Errorf("expected the redacted divergence in:\n%s", report)
		}
	}
}

func TestCompare_RunEqualsItsUnredactedExport(t *testing.T) {
	logs := fixture.Load(t, fixture.Files(t, "*")...)
	for _, r := range logs.ListedRuns() {
		file := writeDraft(t, export.NewDraft(logs, r), export.Options{NoRedact: true}, export.AWV)
		exportedLogs, exported := loadBytes(t, file)
		if compareLoaded(t, [2]*loader.Loader{logs, exportedLogs}, [2]*run.Run{r, exported}).IsDifferent() {
			t.Errorf("run %s (%s) differs from its export", r.ID, r.Format)
		}
	}
}

func TestCopy_RedactsNotesAndExcludesThemWithTheirAgent(t *testing.T) {
	r, logs := fixture.LoadRun(t, "codex/*/team-v2/sessions")
	excluded := r.Agents[1]
	added, _ := notes.Set{}.Add(r, r.Agents[0].EventID(0), "Log in with DB_PASSWORD="+databasePassword, 1)
	added, _ = added.Add(r, excluded.EventID(0), "remark on the excluded agent", 2)
	draft := export.NewDraft(logs, r)
	draft.SetNotes(added)
	for _, format := range []*export.Format{export.AWV, export.Markdown} {
		file := writeDraft(t, draft, export.Options{ExcludedAgentIDs: []string{excluded.ID}}, format)
		text := exporttest.ExtractText(t, file)
		if !strings.Contains(text, "Log in with DB_PASSWORD=[redacted-password-1]") || strings.Contains(text, "remark on") {
			t.Errorf("%s: expected only the first note, redacted, in:\n%.2000s", format.Name, text)
		}
	}
}
