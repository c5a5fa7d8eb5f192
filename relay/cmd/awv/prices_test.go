package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
)

func TestPrices_ListsUnpricedModelsAndInstallsUpdates(t *testing.T) {
	const upstreamJSON = `{"providers": [{"id": "openai", "models": [
		{"id": "gpt-next", "match": {"equals": "gpt-next"},
		"prices": {"input_mtok": 10, "cache_read_mtok": 10, "output_mtok": 10}}]}]}`
	env := newTestEnv(t)
	assertContains(t, env.mustRun("prices"), "List prices of 20")
	for path, content := range env.readCapture("codex/0.177.4/team-v2") {
		failOnError(t, datadir.WriteFile(path, bytes.ReplaceAll(content, []byte("gpt-6.2-sol"), []byte("gpt-next"))))
	}
	assertContains(t, env.mustRun("prices"), "gpt-next: 36 of 36 requests (not in the table)")

	routes := http.NewServeMux()
	routes.HandleFunc("/data.json", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, upstreamJSON)
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	env.mustRun("prices", "--update", server.URL+"/data.json")
	assertContains(t, env.mustRun("prices"), "Every request in the logs has a price")
	assertContains(t, env.mustRun("usage"), "$7.21") // 721k tokens at $10 per million.

	updatePath := env.dataDir().Path(diskfs.PriceUpdateFile)
	installedUpdate := readFile(t, updatePath)
	env.writeFile("truncated.json", upstreamJSON[:100])
	env.assertFails(exitFailed, "not a genai-prices v3 file", "prices", "--update", "truncated.json")
	env.assertFails(exitFailed, "missing.json", "prices", "--update", "missing.json")
	env.assertFails(exitFailed, "status 404", "prices", "--update", server.URL+"/missing.json")
	env.assertFails(exitUsage, "--update requires", "prices", "--update", "")
	assertEqual(t, "installed update after the failures", readFile(t, updatePath), installedUpdate)

	env.writeFile("doubled.json", strings.ReplaceAll(upstreamJSON, ": 10", ": 20"))
	env.mustRun("prices", "--update", "doubled.json")
	assertContains(t, env.mustRun("usage"), "$14.4")
	env.writeFile(".awv/"+diskfs.PricesFile, `{"models": {"gpt-next": {"input": 1, "cache_read": 1, "output": 1}}}`)
	assertContains(t, env.mustRun("usage"), "$0.72")
}
