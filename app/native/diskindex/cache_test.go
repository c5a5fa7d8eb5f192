package diskindex

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
)

func writeLog(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log.jsonl")
	if err := datadir.WriteFile(
		path,
		[]byte(`{"type":"user","sessionId":"s","message":{"content":"Hello"}}`),
	); err != nil {
		t.Fatal(err)
	}
	return path
}

// countReadFiles loads the index of request, and returns the number of files that its cache did not cover.
func countReadFiles(t *testing.T, request Request) (fileCount int) {
	t.Helper()
	request.OnStart = func(unreadFiles []source.File) { fileCount = len(unreadFiles) }
	result, err := Load(t.Context(), request)
	if err != nil || len(result.Summaries()) != 1 {
		t.Fatalf("error = %v, expected one run", err)
	}
	return fileCount
}

func TestLoad_IgnoresCacheOfAnotherBuild(t *testing.T) {
	request := Request{DataDir: datadir.Dir(t.TempDir()), Paths: []string{writeLog(t)}}
	if cold, warm := countReadFiles(t, request), countReadFiles(t, request); cold != 1 || warm != 0 {
		t.Fatalf("%d and then %d files were read, expected 1 and 0", cold, warm)
	}
	cachePath := NewCache(request.DataDir, request.Paths).path
	data, err := os.ReadFile(cachePath)
	if err != nil {
		t.Fatal(err)
	}
	data[len(identifyBuild())-1]++
	if err := datadir.WriteFile(cachePath, data); err != nil {
		t.Fatal(err)
	}
	if fileCount := countReadFiles(t, request); fileCount != 1 {
		t.Errorf("%d files were read, expected 1", fileCount)
	}
}

func TestLoad_LimitsCacheCount(t *testing.T) {
	dataDir := datadir.Dir(t.TempDir())
	for range maxCacheCount + 2 {
		countReadFiles(t, Request{DataDir: dataDir, Paths: []string{writeLog(t)}})
	}
	entries, err := os.ReadDir(dataDir.CacheDirectory())
	if len(entries) != maxCacheCount {
		t.Errorf("%d caches (%v), expected %d", len(entries), err, maxCacheCount)
	}
}
