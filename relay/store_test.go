package relay_test

import (
	"bytes"
	"database/sql"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

func (r *testRelay) waitForWatchedRun(page *relaytest.Page, isExpected func(*run.Run) bool) {
	r.t.Helper()
	r.waitUntil(page, func(state relaytest.PageState) error {
		watched := state.BuildWatchedRun()
		return errorIfFalse(watched != nil && isExpected(watched), "watched run = %+v", watched)
	})
}

func TestRelay_FollowsOpenCodeDatabase(t *testing.T) {
	const rootID = "ses_d09d29927fferlHe8t9nfphd8t"
	r := newTestRelay(t)
	page := r.openPage()

	capture, err := os.ReadFile("../app/native/sessionstore/testdata/1.19.6-subagents.db")
	assertNoError(t, err)
	path := filepath.Join(filepath.Dir(relaytest.CodexDir(r.config)), "opencode", "opencode.db")
	relaytest.AppendFile(t, path, capture)
	r.waitForRunList(page, rootID)
	page.WatchRun(rootID)
	r.waitForWatchedRun(page, func(watched *run.Run) bool { return len(watched.Agents) == 4 })

	database, err := sql.Open("sqlite", path)
	assertNoError(t, err)
	defer func() { assertNoError(t, database.Close()) }()
	_, err = database.Exec(`CREATE TABLE secret (value); INSERT INTO secret VALUES ('planted-credential');
		INSERT INTO message VALUES ('msg_new', ?, 1799426600000, 1799426600000,
			'{"role":"user","time":{"created":1799426600000}}')`, rootID)
	assertNoError(t, err)
	r.waitForWatchedRun(page, func(watched *run.Run) bool { return watched.Roots[0].Status() == run.Running })
	page.WithState(func(state relaytest.PageState) {
		for _, source := range state.Loader.Sources() {
			data, err := io.ReadAll(source.Bytes())
			if err != nil || bytes.Contains(data, []byte("planted-credential")) {
				t.Errorf("%s holds the credential, or cannot be read: %v", source.Path(), err)
			}
		}
	})

	_, err = database.Exec(`DELETE FROM session`)
	assertNoError(t, err)
	r.waitForRunList(page)
}

func TestRelay_ShowsPostedTraceLive(t *testing.T) {
	const traceID = "2d614f27e739a20338f043e5b50ee2d5"
	r := newTestRelay(t)
	page := r.openPage()
	page.WatchRun(traceID)
	for request := range bytes.Lines(fixture.Read(t, "otel/ai-7.1.27/subagents/traces.jsonl")) {
		response, err := http.Post(r.client.URL+relayapi.RouteTraces, "application/json", bytes.NewReader(request))
		assertNoError(t, err)
		assertNoError(t, response.Body.Close())
		r.waitForRunList(page, traceID)
	}
	r.waitForWatchedRun(page, func(watched *run.Run) bool {
		return len(watched.Agents) == 5 && watched.FinalTotals().Status == run.Complete
	})
}
