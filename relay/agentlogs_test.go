package relay_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

// findLog returns the path and content of the only file in files whose path ends with suffix.
func findLog(t *testing.T, files map[string][]byte, suffix string) (logPath string, content []byte) {
	t.Helper()
	for filePath, data := range files {
		if strings.HasSuffix(filePath, suffix) {
			return filePath, data
		}
	}
	t.Fatalf("no path ends with %s", suffix)
	return "", nil
}

func TestDiscovery_ReadsOnlyPathsThatMatchLogPatterns(t *testing.T) {
	relay := newTestRelay(t)
	files := relaytest.ReadCapture(t, "copilot-cli/1.0.102/simple", relay.config)
	logPath, log := findLog(t, files, "events.jsonl")
	sessionDirectory := filepath.Dir(logPath)
	// These would be listed if they were read.
	for _, name := range []string{"rewind-file-snapshots/backup.jsonl", "notes.jsonl", "../../config.json"} {
		relaytest.AppendFile(t, filepath.Join(sessionDirectory, name), relaytest.NewSessionRecords("private", ""))
	}
	relaytest.AppendFile(t, logPath, log)
	page := relay.openPage()
	runID := filepath.Base(sessionDirectory)
	page.WatchRun(runID)
	relay.assertMirrored(page, logPath)
	relay.waitForRunList(page, runID)
}

func TestTailing_FollowsDocumentThatIsRewrittenInPlace(t *testing.T) {
	const runID = "7932330a-89f2-48fc-800d-6883742e4cfc"
	relay := newTestRelay(t)
	files := relaytest.ReadCapture(t, "gemini-cli/0.38.2/legacy-json", relay.config)
	logPath, document := findLog(t, files, ".json")
	relaytest.AppendFile(t, logPath, document)
	page := relay.openPage()
	page.WatchRun(runID)
	relay.assertMirrored(page, logPath)

	// The CLI truncates the file before it writes the next version.
	assertNoError(t, os.Truncate(logPath, 0))
	message := `{"id":"new","timestamp":"2027-01-08T16:49:56.000Z","type":"user","content":"A new first prompt"},`
	document = bytes.Replace(document, []byte(`"messages": [`), []byte(`"messages": [`+message), 1)
	assertNoError(t, os.WriteFile(logPath, document, datadir.FilePerm))
	relay.waitUntil(page, func(state relaytest.PageState) error {
		r := state.BuildWatchedRun()
		isUpdated := r != nil && r.Title == "A new first prompt" && r.FinalTotals().CallCount == 7
		return errorIfFalse(isUpdated, "the watched run does not have the new prompt and 7 calls")
	})
	relay.waitForRunList(page, runID)
}
