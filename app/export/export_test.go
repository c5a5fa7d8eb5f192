package export_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/export/redact/redacttest"
	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/awvfile"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

func ignoreProgress(float64) error { return nil }

var testEnvironment = export.Environment{Page: func() (export.Page, error) {
	return export.Page{
			Index: []byte(`<!doctype html><html data-wasm="app.wasm.gz"><head></head><body></body></html>`),
			Wasm:  []byte("wasm"),
		},
		nil
}}

func exportFile(t *testing.T, format *export.Format, draft *export.Draft, options export.Options) []byte {
	t.Helper()
	copied, err := draft.BuildCopy(options, ignoreProgress)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := format.Write(&file, copied, testEnvironment); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func openExport(t *testing.T, file []byte) (*loader.Loader, *run.Run) {
	t.Helper()
	logs := fixture.Load(t, source.FromBytes("run.awv", file))
	if runs := logs.ListedRuns(); len(runs) != 1 || len(logs.Problems()) > 0 {
		t.Fatalf("loaded %d runs with problems %v, expected 1 run and no problems", len(runs), logs.Problems())
	}
	return logs, logs.ListedRuns()[0]
}

func readBodies(t *testing.T, logs *loader.Loader, r *run.Run) map[run.EventID]run.Body {
	t.Helper()
	bodies := map[run.EventID]run.Body{}
	err := logs.ForEachBody(r, func(id run.EventID, body run.Body) error {
		bodies[id] = body
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return bodies
}

func buildReport(logs *loader.Loader, r *run.Run) report.Run {
	inspected := report.New([]findings.Input{findings.ReadInput(context.Background(), logs, r)}, nil).Runs[0]
	inspected.Format = awvfile.Name
	return inspected
}

// Each capture is tested as a whole and file by file, which covers runs built from only hooks or only a stream.
func TestAWV_RoundTripsEveryCapture(t *testing.T) {
	ignoreTexts := cmp.Options{
		cmpopts.IgnoreFields(report.Run{}, "Title", "Cwd", "Notices"), cmpopts.IgnoreFields(report.Agent{}, "Label"),
		cmpopts.IgnoreFields(report.File{}, "Path"), cmpopts.IgnoreFields(report.Finding{}, "Message"),
	}
	runCount := 0
	for _, input := range slices.Concat(fixture.ListCases(t, "*/*/*"), fixture.ListCases(t, "*/*/*/*")) {
		logs := fixture.Load(t, fixture.Files(t, input)...)
		for _, r := range logs.ListedRuns() {
			runCount++
			t.Run(path.Join(input, r.ID), func(t *testing.T) {
				draft := export.NewDraft(logs, r)
				exportedLogs, unredacted := openExport(
					t, exportFile(t, export.AWV, draft, export.Options{NoRedact: true, IncludeImages: true}),
				)
				if diff := cmp.Diff(buildReport(logs, r), buildReport(exportedLogs, unredacted)); diff != "" {
					t.Errorf("inspect (-source +export):\n%s", diff)
				}
				diff := cmp.Diff(readBodies(t, logs, r), readBodies(t, exportedLogs, unredacted), cmpopts.EquateEmpty())
				if diff != "" {
					t.Errorf("bodies (-source +export):\n%s", diff)
				}
				redactedLogs, redacted := openExport(t, exportFile(t, export.AWV, draft, export.Options{}))
				if diff := cmp.Diff(buildReport(logs, r), buildReport(redactedLogs, redacted), ignoreTexts); diff != "" {
					t.Errorf("totals (-source +redacted):\n%s", diff)
				}
			})
		}
	}
	if runCount == 0 {
		t.Fatal("no capture contains a run")
	}
}

func TestCopy_RedactsEveryFieldInEveryFormat(t *testing.T) {
	for _, planted := range redacttest.Secrets("export") {
		// With the padding, titles and labels end inside the secret.
		for _, padding := range []int{0, max(152-strings.Index(planted.Text, planted.Secret), 0)} {
			text := strings.Repeat("z", padding) + " " + planted.Text
			logs, r := openExport(t, exporttest.NewFile(t, func(field string) string {
				if field == "Event.Title" || field == "Event.Result" || field == "Thread.Label" || field == "Thread.Title" {
					return text
				}
				return planted.Text
			}))
			draft := export.NewDraft(logs, r)
			secretPrefix := planted.Secret[:6]
			for _, format := range export.Formats {
				options := export.Options{IncludeImages: true, InitialViewState: "q=" + url.QueryEscape(planted.Text)}
				actual := exporttest.ExtractText(t, exportFile(t, format, draft, options))
				if leakIndex := strings.Index(actual, secretPrefix); leakIndex >= 0 {
					t.Errorf(
						"%s leaks the %s: …%s", format.Name, planted.Name, actual[max(leakIndex-80, 0):leakIndex+len(secretPrefix)],
					)
				}
			}
			unredacted := exporttest.ExtractText(t, exportFile(t, export.HTML, draft, export.Options{NoRedact: true}))
			if padding == 0 && !strings.Contains(unredacted, secretPrefix) {
				t.Errorf("the unredacted export lacks the %s", planted.Name)
			}
		}
	}
}

func TestCopy_RedactsSecretInTruncatedName(t *testing.T) {
	for _, secretPrefix := range []string{"gh" + "p_a1B2c3D4e5", "AK" + "IAQWERTYUIOP"} {
		model := strings.Repeat("m", textfmt.MaxLineSize-len(secretPrefix)-1) + " " + secretPrefix + "ZXCVBNMASDFG"
		logs, r := openExport(t, fmt.Appendf(nil, `{"event_type":"user_input","data":{"prompt":"Hello","model":%q}}`, model))
		_, copied := openExport(t, exportFile(t, export.AWV, export.NewDraft(logs, r), export.Options{}))
		if !strings.Contains(copied.Agents[0].Model, "[redacted") {
			t.Errorf("model is %q, expected a redaction placeholder", copied.Agents[0].Model)
		}
	}
}

func TestCopy_RemovesExcludedParts(t *testing.T) {
	logs, r := openExport(t, exporttest.NewFile(t, func(field string) string { return field }))
	var output strings.Builder
	for _, options := range []export.Options{
		{},
		{IncludeImages: true, NoThinking: true, NoOutputs: true, ExcludedAgentIDs: []string{r.Agents[1].ID}},
	} {
		exportedLogs, _ := openExport(t, exportFile(t, export.AWV, export.NewDraft(logs, r), options))
		output.WriteString(formattest.Outline(t, exportedLogs))
	}
	fixture.AssertGolden(t, "left-out", output.String())
}

func TestCopy_RemovesExcludedAgentFromParent(t *testing.T) {
	r, logs := fixture.LoadRun(t, "codex/*/team-v1/sessions")
	child := r.Agents[1]
	task := child.Events[0].Title
	options := export.Options{ExcludedAgentIDs: []string{child.ID}}
	text := exporttest.ExtractText(t, exportFile(t, export.AWV, export.NewDraft(logs, r), options))
	if task == "" || strings.Contains(text, task) {
		t.Errorf("the export contains the excluded task %q", task)
	}
	for _, id := range []string{r.ID, "nobody"} {
		_, err := export.NewDraft(logs, r).BuildCopy(export.Options{ExcludedAgentIDs: []string{id}}, ignoreProgress)
		if err == nil {
			t.Errorf("excluding %s succeeded, expected an error", id)
		}
	}
}

func TestCopy_ExcludesDescendantsAtAnyDepth(t *testing.T) {
	var log []byte
	for i := range 2 * run.MaxDepth {
		log = fmt.Appendf(log, `{"event_type":"subagent_spawn","agent_id":"a%d","parent_id":"a%d"}`+"\n", i+1, i)
	}
	options := export.Options{ExcludedAgentIDs: []string{fmt.Sprint("a", run.MaxDepth+10)}}
	_, copied := openExport(t, exportFile(t, export.AWV, export.NewDraft(openExport(t, log)), options))
	if len(copied.Agents) != 1+run.MaxDepth+10 {
		t.Errorf("the copy has %d agents, expected %d", len(copied.Agents), 1+run.MaxDepth+10)
	}
}

func TestCopy_PreservesInitialViewState(t *testing.T) {
	r, logs := fixture.LoadRun(t, "codex/*/team-v1/sessions")
	const viewState = "t=1200&view=feed"
	logs, r = openExport(
		t, exportFile(t, export.AWV, export.NewDraft(logs, r), export.Options{InitialViewState: "#" + viewState}),
	)
	_, reexported := openExport(t, exportFile(t, export.AWV, export.NewDraft(logs, r), export.Options{}))
	if r.InitialViewState != viewState || reexported.InitialViewState != viewState {
		t.Errorf(
			"view state is %q, and %q after a second export, expected %q", r.InitialViewState, reexported.InitialViewState,
			viewState,
		)
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestExport_ReturnsProgressAndWriteErrors(t *testing.T) {
	r, logs := fixture.LoadRun(t, "codex/*/team-v1/sessions")
	errCancelled := errors.New("cancelled")
	_, err := export.NewDraft(logs, r).BuildCopy(export.Options{}, func(float64) error { return errCancelled })
	if !errors.Is(err, errCancelled) {
		t.Errorf("Copy returned %v, expected %v", err, errCancelled)
	}
	copied, err := export.NewDraft(logs, r).BuildCopy(export.Options{}, ignoreProgress)
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range export.Formats {
		if err := format.Write(failingWriter{}, copied, testEnvironment); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("writing %s returned %v, expected %v", format.Name, err, io.ErrClosedPipe)
		}
	}
}

func TestLink_RoundTripsAndEnforcesSizeLimit(t *testing.T) {
	r, logs := fixture.LoadRun(t, "codex/*/team-v1/sessions")
	buildLink := func(logs *loader.Loader, r *run.Run) (string, error) {
		copied, err := export.NewDraft(logs, r).BuildCopy(export.Options{NoRedact: true}, ignoreProgress)
		if err != nil {
			t.Fatal(err)
		}
		return copied.BuildLink("https://example.com/awv/")
	}
	linkURL, err := buildLink(logs, r)
	value, ok := strings.CutPrefix(linkURL, "https://example.com/awv/#data=")
	if err != nil || !ok {
		t.Fatalf("link is %.80s (error: %v), expected the page URL with a data fragment", linkURL, err)
	}
	linkLogs, actual := openExport(t, export.DecodeLink(value[:70]+"\n"+value[70:]+")."))
	if !cmp.Equal(buildReport(logs, r), buildReport(linkLogs, actual)) {
		t.Error("the run in the link differs from the original")
	}
	truncatedLogs := fixture.Load(t, source.FromBytes("link", export.DecodeLink(value[:len(value)/2|1])))
	if problems := truncatedLogs.Problems(); len(problems) == 0 || !strings.Contains(problems[0].Message, "truncated") {
		t.Errorf("problems of a truncated link are %v, expected a truncation problem", problems)
	}
	large := exporttest.NewFile(t, func(field string) string { return redacttest.Random(field, 30_000) })
	if _, err := buildLink(openExport(t, large)); !errors.Is(err, export.ErrTooLargeForLink) {
		t.Errorf("linking a large run returned %v, expected ErrTooLargeForLink", err)
	}
}
