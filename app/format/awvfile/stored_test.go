package awvfile_test

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/format/awvfile"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// The files in testdata/v1 represent files that users have stored. Never change or regenerate them.
func TestRead_PreservesEveryRecordOfVersion1(t *testing.T) {
	for _, name := range []string{"every-field", "notes", "team", "workflow"} {
		stored, err := os.ReadFile("testdata/v1/" + name + ".awv")
		if err != nil {
			t.Fatal(err)
		}
		formattest.Check(t, "v1/"+name, []source.File{source.FromBytes("run.awv", stored)})

		// Unlike a golden, this check cannot be regenerated: every stored record must be written again.
		loaded := loadFile(t, string(stored))
		r := loaded.ListedRuns()[0]
		var rewritten bytes.Buffer
		forEachBody := func(visit func(run.EventID, run.Body) error) error { return loaded.ForEachBody(r, visit) }
		if err := awvfile.Write(&rewritten, r, forEachBody, func() error { return nil }); err != nil {
			t.Fatal(err)
		}
		rewrittenCounts := countRecords(t, rewritten.Bytes())
		for record, count := range countRecords(t, stored) {
			if rewrittenCounts[record] != count {
				t.Errorf("%s: this record is lost or changed: %.300s", name, record)
			}
		}
	}
}

// countRecords counts the occurrences of each line of file. It ignores the "origin" field, which changes on
// re-export, and the content sizes, which a re-export adds.
func countRecords(t *testing.T, file []byte) map[string]int {
	t.Helper()
	ignoredFields := regexp.MustCompile(`"origin":"[^"]*"|,"(in|out)put_size":\d+`)
	counts := map[string]int{}
	for line := range strings.Lines(exporttest.ExtractText(t, file)) {
		if !json.Valid([]byte(line)) {
			t.Fatalf("not JSON: %.300s", line)
		}
		counts[ignoredFields.ReplaceAllString(line, "")]++
	}
	return counts
}

func TestRead_OpensSpecificationExample(t *testing.T) {
	specification, err := os.ReadFile("../../../docs/formats/awv.md")
	if err != nil {
		t.Fatal(err)
	}
	example := strings.TrimPrefix(strings.Split(string(specification), "```")[1], "json")
	loaded := loadFile(t, example)
	runs := loaded.ListedRuns()
	if problems := formatProblems(loaded); len(runs) != 1 || problems != "" {
		t.Fatalf("%d runs with problems %q, expected 1 without problems", len(runs), problems)
	}
	if totals := runs[0].FinalTotals(); totals.CallCount != 1 || totals.Status != run.Complete {
		t.Errorf("totals = %+v, expected 1 call and status complete", totals)
	}
}
