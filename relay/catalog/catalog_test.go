package catalog

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
)

// Package relay tests discovery through a real relay. These tests need the catalog's own configuration.

func startTestCatalog(t *testing.T, root string, config Config) (*Catalog, *Subscription) {
	config.ListRoots = func() []string { return []string{root} }
	config.SidecarSuffixes = []string{".jsonl"}
	catalog := Start(t.Context(), config)
	t.Cleanup(catalog.Wait)
	subscription := catalog.Subscribe()
	for {
		var isIndexing bool
		catalog.withLock(func() { isIndexing = catalog.isIndexing })
		if !isIndexing {
			return catalog, subscription
		}
		<-subscription.Changed
	}
}

func generateLogs(t *testing.T, directory string, spec gen.Spec) gen.Logs {
	t.Helper()
	logs, err := gen.Write(directory, spec)
	if err != nil {
		t.Fatal(err)
	}
	return logs
}

// waitForRunSize watches the only run, and waits until its files have expectedSize bytes in total.
func waitForRunSize(t *testing.T, subscription *Subscription, expectedSize int64) {
	t.Helper()
	timeout := time.After(30 * time.Second)
	for {
		summaries, _ := subscription.TakeChangedRuns()
		for _, summary := range summaries {
			subscription.WatchRun(summary.ID)
		}
		files, _ := subscription.ListFiles()
		var actualSize int64
		for _, file := range files {
			actualSize += file.Info.Size()
		}
		if actualSize == expectedSize {
			return
		}
		select {
		case <-subscription.Changed:
		case <-timeout:
			t.Fatalf("run size = %d bytes, expected %d", actualSize, expectedSize)
		}
	}
}

func TestCatalog_DetectsChanges(t *testing.T) {
	for name, config := range map[string]Config{
		"polling only": {DisableEvents: true, PollInterval: 10 * time.Millisecond},
		"events only":  {PollInterval: time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			_, subscription := startTestCatalog(t, root, config)
			logs := generateLogs(t, root, gen.Spec{Format: gen.Codex, AgentCount: 3})
			waitForRunSize(t, subscription, logs.Bytes)
			file, err := os.OpenFile(logs.Files[1], os.O_APPEND|os.O_WRONLY, 0)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := file.WriteString("\n"); err != nil {
				t.Fatal(err)
			}
			if err := file.Close(); err != nil {
				t.Fatal(err)
			}
			waitForRunSize(t, subscription, logs.Bytes+1)
		})
	}
}

func TestCatalog_CountsSubagentsOfOldSessionsWithoutWatchingThem(t *testing.T) {
	const sessionCount = 20
	root := t.TempDir()
	generateLogs(t, root, gen.Spec{Format: gen.Claude, SessionCount: sessionCount, AgentCount: 3})
	err := filepath.Walk(root, func(path string, _ os.FileInfo, _ error) error {
		return os.Chtimes(path, time.Time{}, time.Now().AddDate(0, -1, 0))
	})
	if err != nil {
		t.Fatal(err)
	}
	catalog, subscription := startTestCatalog(t, root, Config{})
	summaries, _ := subscription.TakeChangedRuns()
	if len(summaries) != sessionCount || summaries[0].AgentCount != 3 {
		t.Errorf("runs = %+v, expected %d with 3 agents each", summaries, sessionCount)
	}
	catalog.mu.Lock()
	defer catalog.mu.Unlock()
	catalog.isWatching = true
	catalog.pollNodes()
	if watchCount := len(catalog.watchedDirs); watchCount != 1 || len(catalog.followers) != 0 {
		t.Errorf("%d watches and %d followers, expected 1 and 0", watchCount, len(catalog.followers))
	}
}
