package export_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands/commandstest"
	"github.com/agentic-workflow-viewer/awv/app/export"
)

func TestMarkdown_RedactsTextDerivedFromCommands(t *testing.T) {
	file := commandstest.EncodeRun(t,
		commandstest.Pass(`echo x > Acme\ Corp.txt; rm *.o`, ""),
		commandstest.Pass("pytest | tail", "FAILED a.py::test_login - no access for Acme Corp\n1 failed in 0.1s"))
	draft := export.NewDraft(openExport(t, file))
	plain := string(exportFile(t, export.Markdown, draft, export.Options{NoRedact: true}))
	for _, expected := range []string{
		"`Acme Corp.txt` (inferred)", "no access for Acme Corp", "1 shell command may have changed other files.",
	} {
		if !strings.Contains(plain, expected) {
			t.Errorf("the report lacks %q:\n%s", expected, plain)
		}
	}
	draft.AddTerm("Acme Corp")
	redacted := exportFile(t, export.Markdown, draft, export.Options{})
	if bytes.Contains(redacted, []byte("Acme")) || !bytes.Contains(redacted, []byte("Tests were failing")) {
		t.Errorf("the redacted report has the term, or lacks the finding:\n%s", redacted)
	}
	if report := exportFile(
		t,
		export.Markdown,
		draft,
		export.Options{NoOutputs: true},
	); bytes.Contains(
		report,
		[]byte("login"),
	) {
		t.Errorf("the report quotes an excluded output:\n%s", report)
	}
}
