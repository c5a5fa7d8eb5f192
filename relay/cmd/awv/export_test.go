package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/export/redact/redacttest"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
)

// setUpExportInputs changes to a new directory with two runs: logs/one.awv, which has the secret in every field,
// and other.awv.
func setUpExportInputs(t *testing.T) (secret string) {
	t.Helper()
	t.Setenv("AWV_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	sample := redacttest.Secrets("command")[0]
	failOnError(t, os.Mkdir("logs", 0o700))
	failOnError(t, os.WriteFile("logs/one.awv", exporttest.NewFile(t, func(string) string { return sample.Text }), 0o600))
	failOnError(t, os.WriteFile("other.awv", exporttest.NewFile(t, func(field string) string { return field }), 0o600))
	return sample.Secret
}

// runExport runs `awv export` in this process.
func runExport(t *testing.T, args ...string) (stderr string, err error) {
	t.Helper()
	var output strings.Builder
	root := newRootCommand(agentdir.All())
	root.SetArgs(append([]string{"export"}, args...))
	root.SetErr(&output)
	err = root.ExecuteContext(t.Context())
	return output.String(), err
}

func TestExport_RedactsAndReportsSecrets(t *testing.T) {
	secret := setUpExportInputs(t)
	for path, expectedPrefix := range map[string]string{
		"a.awv":           `{"type":"awv"`,
		"a.MD":            "## ",
		"a.perfetto.json": `{"displayTimeUnit"`,
		"a.otlp.json":     `{"resourceSpans"`,
	} {
		stderr, err := runExport(t, "logs", "-o", path)
		failOnError(t, err)
		content := exporttest.ExtractText(t, []byte(readFile(t, path)))
		if !strings.HasPrefix(content, expectedPrefix) {
			t.Errorf("%s starts with %.200q, expected %q", path, content, expectedPrefix)
		}
		assertNotContains(t, content+stderr, secret)
		assertContains(t, stderr, "Redacted: 1 Anthropic key.\nPatterns cannot catch every secret")
	}
}

func TestExport_WritesNothingOnFailure(t *testing.T) {
	setUpExportInputs(t)
	originalInput := readFile(t, "logs/one.awv")
	failOnError(t, os.Link("logs/one.awv", "hardlink.awv"))
	failOnError(t, os.WriteFile("logs/notes.md", []byte("## Notes"), 0o600))
	for args, expectedMessage := range map[string]string{
		"logs/one.awv -o logs/one.awv":   "part of the input",
		"logs -o logs/../logs/one.awv":   "part of the input",
		"logs -o hardlink.awv":           "part of the input",
		"other.awv -o logs/notes.md":     "logs/notes.md has content that awv did not write",
		"logs other.awv -o out.awv":      "2 runs found: choose one with --run",
		"logs --run nobody -o out.awv":   `no run has the id "nobody"`,
		"logs --without nobody -o out":   `no agent "nobody"`,
		"logs -o out.json":               `cannot infer the format from "out.json"`,
		"logs -o out --format pdf":       `no format "pdf"`,
		"logs -o out/missing/nested.awv": "nested.awv",
	} {
		_, err := runExport(t, strings.Fields(args)...)
		assertErrorContains(t, err, expectedMessage)
	}
	if readFile(t, "logs/one.awv") != originalInput {
		t.Error("logs/one.awv was modified")
	}
	paths, _ := filepath.Glob("*")
	assertEqual(t, "directory entries", strings.Join(paths, " "), "hardlink.awv logs other.awv")
}

func TestExport_SendsToCollectorWithoutFollowingRedirects(t *testing.T) {
	secret := setUpExportInputs(t)
	requests := make(chan string, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A truncated body fails the assertion.
		fields := []string{r.Method, r.URL.Path, r.Header.Get("Content-Type"), r.Header.Get("X-Team"), string(body)}
		requests <- strings.Join(fields, " ")
		if r.URL.Path != "/v1/traces" {
			http.Redirect(w, r, "/v1/traces", http.StatusFound)
		}
	}))
	defer server.Close()
	stderr, err := runExport(t, "logs", "-o", server.URL, "--header", "X-Team: shop")
	failOnError(t, err)
	assertContains(t, stderr, "Sent 9 spans.")
	const expectedPrefix = `POST /v1/traces application/json shop {"resourceSpans"`
	request := <-requests
	if !strings.HasPrefix(request, expectedPrefix) {
		t.Errorf("request = %s, expected the prefix %s", request, expectedPrefix)
	}
	assertNotContains(t, request, secret)

	_, err = runExport(t, "logs", "-o", server.URL+"/moved")
	assertErrorContains(t, err, "answered 302")
}
