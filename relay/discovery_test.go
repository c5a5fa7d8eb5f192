package relay_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

// assertMatchesInspect waits until the relay lists the runs that `awv inspect` finds in paths,
// and until page has received each of them completely.
func (r *testRelay) assertMatchesInspect(page *relaytest.Page, paths ...string) {
	r.t.Helper()
	logs, err := diskfs.Load(r.t.Context(), paths...)
	assertNoError(r.t, err)
	expectedRuns := logs.ListedRuns()
	if len(expectedRuns) == 0 {
		r.t.Fatalf("%q hold no run", paths)
	}
	r.waitUntil(page, func(state relaytest.PageState) error {
		summaries := state.Runs()
		return errorIfFalse(len(summaries) == len(expectedRuns),
			"run list = %+v, expected %d runs", summaries, len(expectedRuns))
	})
	for _, expected := range expectedRuns {
		r.waitForSummary(page, expected.ID, func(summary *history.Summary) bool {
			totals := expected.FinalTotals()
			return summary.Cwd == expected.Cwd && summary.Title == expected.Title && summary.Status == totals.Status &&
				summary.AgentCount == totals.AgentCount && summary.Usage.Tokens == totals.Usage.Tokens
		})
		page.WatchRun(expected.ID)
		r.waitUntil(page, func(state relaytest.PageState) error {
			actual := state.BuildWatchedRun()
			if !state.IsSynced || actual == nil {
				return fmt.Errorf("the page has not received run %s", expected.ID)
			}
			diff := cmp.Diff(formatReport(r.t, expected), formatReport(r.t, actual))
			return errorIfFalse(diff == "", "-inspect +live:\n%s", diff)
		})
	}
}

func formatReport(t *testing.T, r *run.Run) string {
	input := findings.NewInput(t.Context(), r, nil)
	encoded, err := json.MarshalIndent(report.New([]findings.Input{input}, nil), "", " ")
	assertNoError(t, err)
	return string(encoded)
}

func TestDiscovery_MatchesInspectForExistingLogs(t *testing.T) {
	for _, fixtureName := range slices.Concat(fixture.ListCases(t, "c*/*/*"), fixture.ListCases(t, "gemini-cli/*/*")) {
		t.Run(fixtureName, func(t *testing.T) {
			relay := newTestRelay(t)
			writeCapture(t, fixtureName, relay.config)
			relay.assertMatchesInspect(relay.openPage(), relaytest.FindFixtureDirectory(relay.config, fixtureName))
		})
	}
}

// The files are written in random order and in random chunks, into new directories, while a page watches.
func TestDiscovery_MatchesInspectForGrowingLogs(t *testing.T) {
	for _, fixtureName := range []string{
		"codex/0.177.4/team-v2",
		"codex/0.128.0/legacy-team",
		"claude-code/2.1.358/subagents",
		"claude-code/2.1.358/workflow-finished",
		"gemini-cli/0.72.0/subagents",
		"gemini-cli/0.38.2/legacy-subagent",
		"copilot-cli/1.0.102/subagents",
	} {
		t.Run(fixtureName, func(t *testing.T) {
			relay := newTestRelay(t)
			page := relay.openPage()
			unwritten := relaytest.ReadCapture(t, fixtureName, relay.config)
			random := rand.New(rand.NewPCG(1, 2))
			for len(unwritten) > 0 {
				path := slices.Sorted(maps.Keys(unwritten))[random.IntN(len(unwritten))]
				chunkSize := min(len(unwritten[path]), 1+random.IntN(3000))
				relaytest.AppendFile(t, path, unwritten[path][:chunkSize])
				unwritten[path] = unwritten[path][chunkSize:]
				if len(unwritten[path]) == 0 {
					delete(unwritten, path)
				}
				time.Sleep(4 * time.Millisecond)
				page.WithState(func(state relaytest.PageState) {
					if len(state.Runs()) > 0 && state.WatchedID() == "" {
						go page.WatchRun(state.Runs()[0].ID)
					}
				})
			}
			relay.assertMatchesInspect(page, relaytest.FindFixtureDirectory(relay.config, fixtureName))
		})
	}
}

func TestRunList_TracksActivity(t *testing.T) {
	relay := newTestRelay(t)
	oldPath := relay.startRollout("old")
	relaytest.AppendFile(t, oldPath, slices.Concat(generateAnswers("x", 300), relaytest.NewTurnEndRecord()))
	assertNoError(t, os.Chtimes(oldPath, time.Time{}, time.Now().AddDate(0, -3, 0)))
	recentPath := relay.startRollout("recent")
	assertNoError(t, os.Chtimes(recentPath, time.Time{}, time.Now().Add(-time.Minute)))
	page := relay.openPage()
	now := run.TimeOf(time.Now())
	relay.waitForRunList(page, "recent", "old")
	relay.waitForSummary(page, "old", func(summary *history.Summary) bool {
		return summary.Title == "Task of old" && summary.Status == run.Complete
	})
	relay.waitForSummary(page, "recent", func(summary *history.Summary) bool {
		return summary.IsLiveAt(now) && !summary.IsLiveAt(now.Add(run.IdleTimeout))
	})

	relaytest.AppendFile(t, oldPath, relaytest.NewTurnStartRecord())
	relay.waitForRunList(page, "old", "recent")
	relay.waitForSummary(page, "old", func(summary *history.Summary) bool { return summary.IsLiveAt(now) })
	assertNoError(t, os.Remove(recentPath))
	relay.waitForRunList(page, "old")
}

func TestRunList_DetectsTurnStartInMiddleOfLog(t *testing.T) {
	relay := newTestRelay(t)
	padding := generateAnswers("x", 100)
	records := slices.Concat(relaytest.NewTurnEndRecord(), padding, relaytest.NewTurnStartRecord(), padding)
	relaytest.AppendFile(t, relay.startRollout("a"), records)
	relay.waitForSummary(relay.openPage(), "a", func(summary *history.Summary) bool {
		return summary.Status == run.Running
	})
}

func TestDiscovery_ServesOnlyLogsUnderRoots(t *testing.T) {
	relay := newTestRelay(t)
	logPath := relay.startRollout("a")
	outsidePath := filepath.Join(relaytest.CodexDir(relay.config), "elsewhere", "b.jsonl")
	relaytest.AppendFile(t, outsidePath, relaytest.NewSessionRecords("b", ""))
	sidecarDir := strings.TrimSuffix(logPath, ".jsonl")
	relaytest.AppendFile(t, filepath.Join(sidecarDir, "auth.json"), []byte(`{"key":"secret"}`))
	for symlinkName, target := range map[string]string{"b.jsonl": outsidePath, "directory": filepath.Dir(outsidePath)} {
		if err := os.Symlink(target, filepath.Join(sidecarDir, symlinkName)); err != nil {
			t.Skip(err)
		}
	}
	page := relay.openPage()
	page.WatchRun("a")
	relay.assertMirrored(page, logPath)
	relay.waitForRunList(page, "a")
	for _, runID := range []string{"b", outsidePath, "../elsewhere/b.jsonl"} {
		page.WatchRun(runID)
		relay.assertMirrored(page)
	}
}

func TestDiscovery_FollowsSymlinkedRoot(t *testing.T) {
	relay := newTestRelay(t)
	codexDir := relaytest.CodexDir(relay.config)
	relaytest.AppendFile(t, filepath.Join(codexDir, "moved", "a.jsonl"), relaytest.NewSessionRecords("a", ""))
	if err := os.Symlink("moved", filepath.Join(codexDir, "sessions")); err != nil {
		t.Skip(err)
	}
	relay.waitForRunList(relay.openPage(), "a")
}

func TestOpen_FollowsLogAndRejectsOtherFile(t *testing.T) {
	relay := newTestRelay(t)
	page := relay.openPage()
	logPath := filepath.Join(relay.config.WorkDir, "copied logs", "log.txt")
	notesPath := filepath.Join(relay.config.WorkDir, "copied logs", "notes.md")
	relaytest.AppendFile(t, logPath, relaytest.NewSessionRecords("a", ""))
	relaytest.AppendFile(t, notesPath, []byte("# Notes\n"))
	_, err := relay.client.OpenPaths(t.Context(), []string{notesPath})
	if err == nil || !strings.Contains(err.Error(), "no run found") {
		t.Errorf("error for a file that is not a log = %v, expected \"no run found\"", err)
	}
	runID, err := relay.client.OpenPaths(t.Context(), []string{logPath})
	assertNoError(t, err)
	page.WatchRun(runID)
	relaytest.AppendFile(t, logPath, relaytest.NewAnswerRecord("more"))
	relay.assertMirrored(page, logPath)
}

func TestOpen_AcceptsWorkflowWithoutSession(t *testing.T) {
	relay := newTestRelay(t)
	unwatchedConfig := relaytest.NewConfig(relay.config.WorkDir)
	writeCapture(t, "claude-code/2.1.358/workflow-in-flight", unwatchedConfig)
	pattern := filepath.Join(relaytest.ClaudeDir(unwatchedConfig), "projects/*/*/subagents/workflows/wf_*")
	workflowDirs, err := filepath.Glob(pattern)
	assertNoError(t, err)
	page := relay.openPage()
	_, err = relay.client.OpenPaths(t.Context(), workflowDirs)
	assertNoError(t, err)
	relay.assertMatchesInspect(page, workflowDirs...)
}

func TestDiscovery_FindsHookLogsAndBuilderRecords(t *testing.T) {
	relay := newTestRelay(t)
	page := relay.openPage()
	workDir := relay.config.WorkDir
	dataDir := relay.config.DataDir
	capturePath := filepath.Join(workDir, "other project", "capture.jsonl")
	for fixturePattern, path := range map[string]string{
		"visualizer/1/offline-two-sessions/*.jsonl": capturePath,
		"visualizer/1/live-nested-failure/*.jsonl":  filepath.Join(workDir, datadir.ProjectLogsDirectory, "workflow.jsonl"),
		"builder/v2/linear/run_*":                   filepath.Join(dataDir.RunsDirectory(), "run_1.json"),
	} {
		relaytest.AppendFile(t, path, fixture.Read(t, fixture.ListCases(t, fixturePattern)[0]))
	}
	assertNoError(t, dataDir.RegisterCapture(capturePath))
	relay.assertMatchesInspect(page, workDir, dataDir.RunsDirectory())
}

func TestDiscovery_MergesRunInMiddleOfJournalWithTranscript(t *testing.T) {
	relay := newTestRelay(t)
	generatePrompts := func(sessionID string, recordCount int) []byte {
		const lineFormat = `{"kind":"hook_event","recorded_at":"2026-01-01T00:00:00Z",` +
			`"payload":{"hook_event_name":"UserPromptSubmit","session_id":%q,"prompt":%q}}` + "\n"
		return bytes.Repeat(fmt.Appendf(nil, lineFormat, sessionID, strings.Repeat("x", 999)), recordCount)
	}
	journalPath := filepath.Join(relay.config.DataDir.LogsDirectory(), "workflow.jsonl")
	transcriptPath := relay.startRollout("a")
	records := slices.Concat(generatePrompts("first", 100), generatePrompts("a", 1), generatePrompts("last", 100))
	relaytest.AppendFile(t, journalPath, records)
	page := relay.openPage()
	page.WatchRun("a")
	relay.assertMirrored(page, transcriptPath, journalPath)
	relay.waitForSummary(page, "a", func(summary *history.Summary) bool { return summary.Title == "Task of a" })
}
