package publish_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/relay/cmd/awv/internal/publish"
)

const teamLogs = "codex/*/team-v1/sessions"

func newPageFiles(version string) map[string][]byte {
	wasm := []byte("wasm " + version)
	wasmURL := fmt.Sprintf("app.wasm.gz?v=%.6x", sha256.Sum256(wasm))
	return map[string][]byte{
		"index.html":     []byte(`<!doctype html><html data-wasm="` + wasmURL + `"><head></head><!--gallery-->`),
		"app.wasm.gz":    wasm,
		"offline.js":     []byte("const prefix = `awv ${registration.scope} `; // demos/team.zip " + wasmURL),
		"demos/team.zip": []byte("demo " + version),
	}
}

func newTeamCopy(t *testing.T, options export.Options, terms ...string) *export.Copy {
	t.Helper()
	r, logLoader := fixture.LoadRun(t, teamLogs)
	draft := export.NewDraft(logLoader, r)
	for _, term := range terms {
		draft.AddTerm(term)
	}
	runCopy, err := draft.BuildCopy(options, func(float64) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return runCopy
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func readFiles(t *testing.T, directory string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(directory, name))
		files[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestSite_RefusesForeignFilesBeforeWriting(t *testing.T) {
	runCopy := newTeamCopy(t, export.Options{})
	runName := fmt.Sprintf("runs/%.8x.awv", sha256.Sum256([]byte(runCopy.Run.ID)))
	for _, name := range []string{
		"index.html", "offline.js", "app.wasm.gz", "demos/team.zip", ".awv-site.json", "runs", runName,
	} {
		for _, isUpdate := range []bool{false, true} {
			site := publish.Site{Directory: t.TempDir(), PageFiles: newPageFiles("1")}
			if isUpdate {
				if err := site.Write(t.Context()); err != nil {
					t.Fatal(err)
				}
			}
			path := filepath.Join(site.Directory, name)
			writeFile(t, path, []byte("the user's content"))
			before := readFiles(t, site.Directory)
			site.PageFiles = newPageFiles("2")
			site.Runs = []*export.Copy{runCopy}
			if err := site.Write(t.Context()); err == nil || !strings.Contains(err.Error(), path) {
				t.Errorf("%s: error = %v, expected an error that names the file", name, err)
			}
			if diff := cmp.Diff(before, readFiles(t, site.Directory)); diff != "" {
				t.Errorf("%s: the directory changed:\n%.400s", name, diff)
			}
		}
	}
}

func TestSite_UpdatesSiteWithOrWithoutManifest(t *testing.T) {
	site := publish.Site{Directory: t.TempDir(), Runs: []*export.Copy{newTeamCopy(t, export.Options{})}}
	for name, content := range newPageFiles("1") {
		writeFile(t, filepath.Join(site.Directory, name), content)
	}
	for _, version := range []string{"2", "3"} {
		site.PageFiles = newPageFiles(version)
		if err := site.Write(t.Context()); err != nil {
			t.Fatal(err)
		}
		files := readFiles(t, site.Directory)
		if files["app.wasm.gz"] != "wasm "+version || !strings.Contains(files["index.html"], "1 run") {
			t.Errorf("version %s was not written: %s", version, files["index.html"])
		}
	}
}

func TestCheckReplaceable_AcceptsOnlyExports(t *testing.T) {
	runCopy := newTeamCopy(t, export.Options{})
	path := filepath.Join(t.TempDir(), "output")
	page := export.Page{Index: newPageFiles("1")["index.html"]}
	setting := export.Environment{Page: func() (export.Page, error) { return page, nil }}
	for _, format := range export.Formats {
		var file bytes.Buffer
		if err := format.Write(&file, runCopy, setting); err != nil {
			t.Fatal(err)
		}
		writeFile(t, path, file.Bytes())
		if err := publish.CheckReplaceable(path); err != nil {
			t.Errorf("%s: %v", format.Name, err)
		}
	}
	for _, content := range []string{
		"## Notes\n", "<!doctype html><html>", `<svg xmlns="http://www.w3.org/2000/svg" role="img">`, `{"type":"user"}`,
	} {
		writeFile(t, path, []byte(content))
		if err := publish.CheckReplaceable(path); err == nil {
			t.Errorf("a file with %q is replaceable", content)
		}
	}
}

func TestCheckPrunedCopies_RejectsPrunedCopyWithItsLogs(t *testing.T) {
	r, _ := fixture.LoadRun(t, teamLogs)
	tests := map[string]struct {
		runCopy  *export.Copy
		isPruned bool
	}{
		"complete":   {newTeamCopy(t, export.Options{}), false},
		"no outputs": {newTeamCopy(t, export.Options{NoOutputs: true}), true},
		"no agent":   {newTeamCopy(t, export.Options{ExcludedAgentIDs: []string{r.Agents[1].ID}}), true},
		"term":       {newTeamCopy(t, export.Options{}, "coupon"), true},
	}
	for name, test := range tests {
		var file bytes.Buffer
		if err := publish.WriteStream(&file, export.AWV, test.runCopy); err != nil {
			t.Fatal(err)
		}
		shared := source.FromBytes("shared.awv", file.Bytes())
		logLoader := fixture.Load(t, append(fixture.Files(t, teamLogs), shared)...)
		err := publish.CheckPrunedCopies(logLoader, logLoader.ListedRuns(), false)
		message := fmt.Sprint(err)
		namesBothInputs := strings.Contains(message, "shared.awv") && strings.Contains(message, "team-v1/sessions")
		if namesBothInputs != test.isPruned || !test.isPruned && err != nil {
			t.Errorf("%s with the logs: error = %v, isPruned = %t", name, err, test.isPruned)
		}
		logLoader = fixture.Load(t, shared, source.FromBytes("duplicate.awv", file.Bytes()))
		if err := publish.CheckPrunedCopies(logLoader, logLoader.ListedRuns(), false); err != nil {
			t.Errorf("%s with its duplicate: error = %v, expected none", name, err)
		}
	}
}
