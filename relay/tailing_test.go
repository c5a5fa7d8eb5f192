package relay_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

func TestTailing_MirrorsEveryKindOfFileChange(t *testing.T) {
	relay := newTestRelay(t)
	logPath := relay.startRollout("a")
	page := relay.openPage()
	page.WatchRun("a")
	assertMirroredAfter := func(change string) {
		t.Helper()
		t.Log(change)
		relay.assertMirrored(page, logPath)
		relay.waitForRunList(page, "a")
	}
	generateLog := func(letter string, recordCount int) []byte {
		return slices.Concat(relaytest.NewSessionRecords("a", ""), generateAnswers(letter, recordCount))
	}

	relaytest.AppendFile(t, logPath, relaytest.NewAnswerRecord("é")[:90])
	assertMirroredAfter("incomplete line appended")

	assertNoError(t, os.WriteFile(logPath, relaytest.NewSessionRecords("a", ""), datadir.FilePerm))
	assertMirroredAfter("truncated")

	assertNoError(t, datadir.WriteFile(logPath, generateLog("x", 400)))
	assertMirroredAfter("replaced by a longer file")

	relaytest.AppendFile(t, logPath, relaytest.NewAnswerRecord("more"))
	assertMirroredAfter("record appended")

	file, err := os.OpenFile(logPath, os.O_WRONLY, 0)
	assertNoError(t, err)
	_, err = file.Write(generateLog("y", 500))
	assertNoError(t, err)
	assertNoError(t, file.Close())
	assertMirroredAfter("overwritten with longer content")

	assertNoError(t, os.Truncate(logPath, 0))
	relay.startRollout("a")
	assertMirroredAfter("emptied and restarted")

	archivedPath := filepath.Join(relaytest.CodexDir(relay.config), "archived_sessions", filepath.Base(logPath))
	assertNoError(t, datadir.MakeDir(filepath.Dir(archivedPath)))
	assertNoError(t, os.Rename(logPath, archivedPath))
	logPath = archivedPath
	assertMirroredAfter("moved to the archive directory")
}

func createZip(t *testing.T, contentByName map[string][]byte) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range contentByName {
		entry, err := writer.Create(name)
		assertNoError(t, err)
		_, err = entry.Write(content)
		assertNoError(t, err)
	}
	assertNoError(t, writer.Close())
	return archive.Bytes()
}

func TestTailing_ReadsArchiveAndTruncatedGzip(t *testing.T) {
	relay := newTestRelay(t)
	var truncatedGzip bytes.Buffer
	gzipWriter := gzip.NewWriter(&truncatedGzip)
	_, _ = gzipWriter.Write(slices.Concat(relaytest.NewSessionRecords("truncated", ""), relaytest.NewAnswerRecord("one")))
	assertNoError(t, gzipWriter.Flush())
	relaytest.AppendFile(t, relaytest.RolloutPath(relay.config, "truncated")+".gz", truncatedGzip.Bytes())
	entries := map[string][]byte{"a.jsonl": relaytest.NewSessionRecords("zipped", ""), "id_rsa": []byte("secret")}
	relaytest.AppendFile(t, relaytest.RolloutPath(relay.config, "zipped")+".zip", createZip(t, entries))

	page := relay.openPage()
	page.WatchRun("zipped")
	relay.waitUntil(page, func(state relaytest.PageState) error {
		sourceCount := len(state.Loader.Sources())
		hasRun := state.IsSynced && state.BuildWatchedRun() != nil
		return errorIfFalse(hasRun && sourceCount == 1, "the archive gave %d sources, expected only the log", sourceCount)
	})
	page.WatchRun("truncated")
	relay.waitUntil(page, func(state relaytest.PageState) error {
		problems := state.Loader.Problems()
		watchedRun := state.BuildWatchedRun()
		hasAllEvents := watchedRun != nil && len(watchedRun.Agents[0].Events) == 2
		return errorIfFalse(hasAllEvents && len(problems) == 1, "problems = %v, expected one, and 2 events", problems)
	})
}

func TestTailing_DiscardsUpdatesOfPreviousWatch(t *testing.T) {
	relay := newTestRelay(t)
	largePath := relay.startRollout("a")
	smallPath := relay.startRollout("b")
	relaytest.AppendFile(t, largePath, bytes.Repeat(relaytest.NewAnswerRecord(strings.Repeat("x", 9999)), 600))
	page := relay.openPage()
	for _, runID := range []string{"a", "b", "a", "b", "a"} {
		page.WatchRun(runID)
	}
	relay.assertMirrored(page, largePath)
	page.WatchRun("b")
	relay.assertMirrored(page, smallPath)
}

func TestOpen_RejectsArchiveOverRecordLimit(t *testing.T) {
	relay := newTestRelay(t)
	archivePath := filepath.Join(relay.config.WorkDir, "logs.zip")
	entries := map[string][]byte{"a.jsonl": bytes.Repeat([]byte("{}\n"), 1_000_000)}
	relaytest.AppendFile(t, archivePath, createZip(t, entries))
	relay.openPage()
	const expected = "more records than the limit"
	_, err := relay.client.OpenPaths(t.Context(), []string{archivePath})
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("error = %v, expected %q", err, expected)
	}
}
