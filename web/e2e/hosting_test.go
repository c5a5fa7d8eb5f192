package e2e

import (
	"bytes"
	"compress/gzip"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/web"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// serveWithContentEncoding serves every file of directory with "Content-Encoding: gzip". A gzip file is sent
// unchanged, as some hosts do, so the page receives it decompressed. Other files are compressed in transit.
func serveWithContentEncoding(t *testing.T, directory string) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := r.URL.Path
		if name == "/" {
			name = web.IndexFile
		}
		content, err := os.ReadFile(filepath.Join(directory, name))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", mime.TypeByExtension(filepath.Ext(name)))
		w.Header().Set("Content-Encoding", "gzip")
		var body io.Writer = w
		if !bytes.HasPrefix(content, []byte("\x1f\x8b")) {
			compressor := gzip.NewWriter(w)
			defer func() { _ = compressor.Close() }()
			body = compressor
		}
		_, _ = body.Write(content) // The browser may have cancelled the request.
	}))
	t.Cleanup(server.Close)
	return server
}

func TestSite_WorksOnHostThatSendsContentEncoding(t *testing.T) {
	tab := newTab(t)
	directory := t.TempDir()
	runCommand := buildCommand(t)
	runCommand("site", directory, findFixtures(t, "codex/*/team-v2/sessions")[0])
	server := serveWithContentEncoding(t, directory)
	waitForAllCalls := func(tab *browser.Tab) { tab.WaitUntil(`document.documentElement.dataset.toolCalls === "40"`) }

	tab.Navigate(server.URL)
	if reason := tab.Texts("#stopped-reason")[0]; reason != "" {
		t.Fatalf("the page stopped: %s", reason)
	}
	tab.WaitUntil("navigator.serviceWorker.controller")
	tab.Click(".gallery a", "")
	waitForAllCalls(tab)

	openShareDialog(tab)
	path, _ := saveShared(t, tab, export.HTML)
	openSharedPage(t, path, waitForAllCalls)
	sharedFile, err := os.Stat(path)
	tab.RequireNoError(err)
	wasmFile, err := os.Stat(filepath.Join(directory, web.WasmFile))
	tab.RequireNoError(err)
	if sharedFile.Size() > 2*wasmFile.Size() {
		t.Errorf(
			"the shared file has %d bytes, expected about 4/3 of the compressed wasm's %d",
			sharedFile.Size(),
			wasmFile.Size(),
		)
	}

	// The service worker's cache holds the decoded responses.
	server.Close()
	tab.Navigate("about:blank")
	tab.Navigate(server.URL + "/#demo=codex")
	waitForAllCalls(tab)
}
