package relay_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/native/relayhttp"
	"github.com/agentic-workflow-viewer/awv/relay"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

const waitTimeout = 30 * time.Second

// testRelay is a relay in a temporary directory. It starts with the first call of openPage.
type testRelay struct {
	t      *testing.T
	config relay.Config
	client *relayhttp.Client
}

func newTestRelay(t *testing.T) *testRelay {
	t.Parallel()
	baseDir, err := filepath.EvalSymlinks(t.TempDir())
	assertNoError(t, err)
	return &testRelay{t: t, config: relaytest.NewConfig(baseDir)}
}

func assertNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errorIfFalse(condition bool, format string, args ...any) error {
	if condition {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// openPage returns a page that has received the run list.
func (r *testRelay) openPage() *relaytest.Page {
	if r.client == nil {
		r.client, _ = relaytest.StartRelay(r.t, "127.0.0.1:0", r.config)
	}
	page := relaytest.ConnectPage(r.t.Context(), func() string { return r.client.URL }, r.config.Token)
	r.waitUntil(page, func(state relaytest.PageState) error {
		return errorIfFalse(state.HasRunList, "the page has received no run list")
	})
	return page
}

func (r *testRelay) waitUntil(page *relaytest.Page, check func(relaytest.PageState) error) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), waitTimeout)
	defer cancel()
	assertNoError(r.t, page.WaitUntil(ctx, check))
}

// waitForRunList waits until the run list of page is exactly expectedIDs.
func (r *testRelay) waitForRunList(page *relaytest.Page, expectedIDs ...string) {
	r.t.Helper()
	r.waitUntil(page, func(state relaytest.PageState) error {
		var actualIDs []string
		for _, summary := range state.Runs() {
			actualIDs = append(actualIDs, summary.ID)
		}
		return errorIfFalse(slices.Equal(actualIDs, expectedIDs), "run list = %q, expected %q", actualIDs, expectedIDs)
	})
}

func (r *testRelay) waitForSummary(page *relaytest.Page, runID string, isExpected func(*history.Summary) bool) {
	r.t.Helper()
	r.waitUntil(page, func(state relaytest.PageState) error {
		summary := state.FindSummary(runID)
		return errorIfFalse(summary != nil && isExpected(summary), "unexpected summary of run %s: %+v", runID, summary)
	})
}

// assertMirrored waits until the sources of page are exactly the files at paths, byte for byte.
func (r *testRelay) assertMirrored(page *relaytest.Page, paths ...string) {
	r.t.Helper()
	r.waitUntil(page, func(state relaytest.PageState) error {
		sources := state.Loader.Sources()
		hasAllSources := state.IsSynced && len(sources) == len(paths)
		errs := []error{errorIfFalse(hasAllSources, "the page has %d sources, expected %d", len(sources), len(paths))}
		for _, path := range paths {
			expected, err := os.ReadFile(path)
			assertNoError(r.t, err)
			var actual []byte
			for _, source := range sources {
				if source.Path() == filepath.ToSlash(path) {
					actual, _ = io.ReadAll(source.Bytes())
				}
			}
			errs = append(errs, errorIfFalse(bytes.Equal(actual, expected),
				"%s: the page's %d bytes differ from the file's %d bytes", path, len(actual), len(expected)))
		}
		return errors.Join(errs...)
	})
}

// startRollout writes the first records of a running Codex session, and returns the path of its log.
func (r *testRelay) startRollout(sessionID string) string {
	path := relaytest.RolloutPath(r.config, sessionID)
	relaytest.AppendFile(r.t, path, relaytest.NewSessionRecords(sessionID, ""))
	return path
}

// writeCapture writes the logs of a fixture to the agent directories of config.
func writeCapture(t *testing.T, fixtureName string, config relay.Config) {
	for path, content := range relaytest.ReadCapture(t, fixtureName, config) {
		relaytest.AppendFile(t, path, content)
	}
}

// generateAnswers returns recordCount records of about 1 KB, whose text repeats letter.
func generateAnswers(letter string, recordCount int) []byte {
	return bytes.Repeat(relaytest.NewAnswerRecord(strings.Repeat(letter, 999)), recordCount)
}
