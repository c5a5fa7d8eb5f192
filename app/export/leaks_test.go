package export_test

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// redactionLogs has one directory per kind of secret, with made-up logs and the list secrets.txt.
var redactionLogs = os.DirFS("testdata/redaction")

func listRedactionFiles(t *testing.T, pattern string) []string {
	t.Helper()
	names, err := fs.Glob(redactionLogs, pattern)
	if err != nil || len(names) == 0 {
		t.Fatalf("no file matches %s (%v)", pattern, err)
	}
	return names
}

func readRedactionFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := fs.ReadFile(redactionLogs, name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// exportLogs returns the concatenated text of the exports of the logs in directory.
func exportLogs(t *testing.T, directory string, options export.Options) string {
	t.Helper()
	var text strings.Builder
	for _, name := range listRedactionFiles(t, directory+"/*.jsonl") {
		logs := fixture.Load(t, source.FromBytes(name, readRedactionFile(t, name)))
		draft := export.NewDraft(logs, logs.BuildRuns(t.Context())[0])
		text.WriteString(exporttest.ExtractText(t, exportFile(t, export.AWV, draft, options)))
		for _, format := range export.Formats {
			if !format.IsComplete {
				text.Write(exportFile(t, format, draft, options))
			}
		}
	}
	return text.String()
}

func TestCopy_RemovesListedSecrets(t *testing.T) {
	for _, list := range listRedactionFiles(t, "*/secrets.txt") {
		original := exportLogs(t, path.Dir(list), export.Options{NoRedact: true})
		redacted := exportLogs(t, path.Dir(list), export.Options{})
		for line := range strings.Lines(string(readRedactionFile(t, list))) {
			secret := strings.TrimSpace(line)
			if !strings.Contains(original, secret) {
				t.Errorf("%s: %q is not in the unredacted export", list, secret)
			}
			if strings.Contains(redacted, secret) {
				t.Errorf("%s: %q remains", list, secret)
			}
		}
	}
}

func TestCopy_PreservesOrdinaryConstants(t *testing.T) {
	redacted := exportLogs(t, "ordinary-constants", export.Options{})
	for _, expected := range []string{
		"DEFAULT_MODEL_KEY=claude-opus-5-6", "/users/42", "/home/index.html", "/home/settings", "/home/about",
		"theme-preference", "import notifications from", "; Passwort", "Mot de passe oublié",
	} {
		if !strings.Contains(redacted, expected) {
			t.Errorf("%q was removed", expected)
		}
	}
}
