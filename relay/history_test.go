package relay_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

func TestRunList_FollowsPriceFile(t *testing.T) {
	relay := newTestRelay(t)
	writeCapture(t, "codex/0.177.4/team-v2", relay.config)
	page := relay.openPage()
	waitForCost := func(isExpected func(usd float64) bool) {
		t.Helper()
		relay.waitUntil(page, func(state relaytest.PageState) error {
			total := history.SelectAll().SumSpend(state.RunsWithInternal(), history.ByModel).Total
			return errorIfFalse(total.RequestCount == 36 && isExpected(total.USD), "unexpected total %+v", total)
		})
	}
	waitForCost(func(usd float64) bool { return usd > 0 })
	pricesPath := relay.config.DataDir.Path(diskfs.PricesFile)
	const freeRates = `{"models": {"gpt-6.2-sol": {"input": 0, "cache_read": 0, "output": 0}}}`
	assertNoError(t, datadir.WriteFile(pricesPath, []byte(freeRates)))
	waitForCost(func(usd float64) bool { return usd == 0 })
	assertNoError(t, os.Remove(pricesPath))
	waitForCost(func(usd float64) bool { return usd > 0 })
}

func TestRunList_KeepsPermissionPromptLive(t *testing.T) {
	relay := newTestRelay(t)
	relay.startRollout("a")
	page := relay.openPage()
	postHook := func(name string) {
		t.Helper()
		payload := []byte(`{"session_id":"a","tool_name":"Bash","tool_use_id":"c","tool_input":{"command":"make deploy"}}`)
		_, err := relay.client.Call(t.Context(), http.MethodPost, relayapi.RouteHookPrefix+name, payload)
		assertNoError(t, err)
	}
	later := run.TimeOf(time.Now().Add(time.Hour))
	postHook("PreToolUse")
	postHook("PermissionRequest")
	relay.waitForSummary(page, "a", func(s *history.Summary) bool {
		return s.Status == run.Waiting && s.IsLiveAt(later) && strings.Contains(s.CurrentCall+s.StatusReason, "make deploy")
	})
	postHook("SessionEnd")
	relay.waitForSummary(page, "a", func(s *history.Summary) bool { return s.HasExited && !s.IsLiveAt(later) })
}

func TestWatch_RetainsDeletedRun(t *testing.T) {
	relay := newTestRelay(t)
	rootPath := relay.startRollout("a")
	childPath := relaytest.RolloutPath(relay.config, "child")
	relaytest.AppendFile(t, childPath, relaytest.NewSessionRecords("child", "a"))
	page := relay.openPage()
	page.WatchRun("a")
	relay.assertMirrored(page, rootPath, childPath)

	assertNoError(t, os.Remove(rootPath))
	relay.waitForSummary(page, "a", func(s *history.Summary) bool { return s.IsIncomplete })
	assertNoError(t, os.RemoveAll(filepath.Dir(rootPath)))
	relay.waitUntil(page, func(state relaytest.PageState) error {
		watched := state.BuildWatchedRun()
		isRetained := watched != nil && watched.HasRoot() && len(watched.Agents) == 2
		return errors.Join(
			errorIfFalse(isRetained, "run = %+v, expected both agents", watched),
			errorIfFalse(state.IsWatchedRunDeleted(), "the run is not marked as deleted"),
		)
	})
}

func TestSearch_StreamsHitsOfRequestedRuns(t *testing.T) {
	relay := newTestRelay(t)
	for _, runID := range []string{"a", "b", "c", "excluded"} {
		relaytest.AppendFile(t, relay.startRollout(runID), relaytest.NewAnswerRecord("hay"))
	}
	page := relay.openPage()
	for _, runID := range []string{"a", "c", "excluded"} {
		records := slices.Concat(relaytest.NewAnswerRecord("A Needle"), relaytest.NewAnswerRecord("needles"))
		relaytest.AppendFile(t, relaytest.RolloutPath(relay.config, runID), append(records, relaytest.NewTurnEndRecord()...))
		relay.waitForSummary(page, runID, func(s *history.Summary) bool { return s.Status == run.Complete })
	}

	var results []string
	isDone := false
	page.WithState(func(state relaytest.PageState) {
		request := relayapi.SearchRequest{Query: search.Query{Text: "hay"}, RunIDs: []string{"c", "unknown", "b", "a"}}
		state.Search(request, func(relayapi.SearchUpdate) { results = append(results, "superseded") })
		request.Query.Text = "needle"
		request.MaxHitsPerRun = 1
		state.Search(request, func(update relayapi.SearchUpdate) {
			isDone = update.IsDone
			for _, found := range update.Runs {
				for _, hit := range found.Hits {
					results = append(results, fmt.Sprintf("%s:%d %s of %d", found.RunID, hit.EventIndex, hit.Match, found.HitCount))
				}
			}
		})
	})
	relay.waitUntil(page, func(relaytest.PageState) error { return errorIfFalse(isDone, "the search has not ended") })
	if expected := []string{"c:2 Needle of 2", "a:2 Needle of 2"}; !slices.Equal(results, expected) {
		t.Errorf("results = %q, expected %q", results, expected)
	}
}
