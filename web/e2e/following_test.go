package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

// followSession returns a page that has opened the running session "a" by itself.
func followSession(t *testing.T) *livePage {
	l := newLivePage(t)
	l.appendRecords("a", relaytest.NewSessionRecords("a", ""))
	l.connect(nil)
	l.waitForRunTitle("Task of a")
	return l
}

// advanceClock moves the page's wall clock forward.
func (l *livePage) advanceClock(millis string) {
	l.Exec(`Date = class extends Date {
		constructor(...args) { super(...args); if (args.length === 0) this.setTime(this.getTime() + ` + millis + `); }
	}`)
}

func TestFollowing_AnnouncesOtherRuns(t *testing.T) {
	l := followSession(t)
	l.appendRecords("b", relaytest.NewSessionRecords("b", ""))
	l.postPermissionRequest("b")
	l.WaitForText(".toast", "Task of b · Waiting for you")
	l.WaitForText(".connection", "1 needs you")
	waitForTitle(l.Tab, "(1) Task of a · awv")

	l.postHook("PreToolUse", `"session_id":"c","tool_name":"AskUserQuestion","tool_use_id":"1","tool_input":{}`)
	l.postHook("PermissionRequest", `"session_id":"c","tool_name":"AskUserQuestion","tool_input":{}`)
	l.appendRecords("d", relaytest.NewSessionRecords("d", ""), relaytest.NewFailureRecord("quota exceeded"))
	waitForTitle(l.Tab, "(3) Task of a · awv")
}

func TestFollowing_RetainsLongWait(t *testing.T) {
	l := newLivePage(t)
	l.connect(homeRoute())
	l.appendRecords("silent", relaytest.NewSessionRecords("silent", ""))
	l.postPermissionRequest("a")
	waitForRunIDs(l.Tab, ".live-card", "a silent")
	l.advanceClock("6 * 60_000")
	l.Click(".history h2", "")
	waitForRunIDs(l.Tab, ".live-card", "a")
	l.WaitForText(".live-card .state", "6m")
	l.postHook("SessionEnd", `"session_id":"a"`)
	l.WaitForCount(".live-card", 0)
}

func TestFollowing_LeavesEndedSession(t *testing.T) {
	l := followSession(t)
	l.appendRecords("b", relaytest.NewSessionRecords("b", ""))
	l.appendRecords("a", relaytest.NewTurnEndRecord())
	l.postHook("UserPromptSubmit", `"session_id":"a","prompt":"Task of a"`)
	l.postHook("SessionEnd", `"session_id":"a"`)
	l.waitForRunTitle("Task of b")
}

func TestFollowing_StaysAfterWorkflowWithNewPrompt(t *testing.T) {
	l := newLivePage(t)
	l.installFixture("claude-code/2.1.358/workflow-in-flight")
	l.connect(url.Values{"view": {"tiles"}})
	l.WaitForCount(".tile[data-status=running]", 3)
	title := l.Texts(".run-name h1")[0]
	for path, data := range relaytest.ReadCapture(t, "claude-code/2.1.358/workflow-finished", l.config) {
		if filepath.Base(filepath.Dir(path)) == "-home-ana-shop" {
			data = append(data, `{"type":"user","uuid":"next","timestamp":"2027-01-03T00:00:00Z",`+
				`"message":{"role":"user","content":"Now fix them."}}`+"\n"...)
		}
		l.RequireNoError(datadir.WriteFile(path, data))
	}
	l.WaitForText(".phase-strip .phase:last-child", "1 done")
	l.WaitForText(".tile", "Now fix them.")
	l.appendRecords("next", []byte(strings.ReplaceAll(string(relaytest.NewSessionRecords("next", "")), "/dev/", "/ana/")))
	l.advanceClock("10_000")
	l.Type("w")
	l.WaitForText("[data-project]", "2 live")
	l.Type(kb.Escape)
	l.WaitForCount(".switcher", 0)
	l.WaitForIdle()
	if actual := l.Texts(".run-name h1")[0]; actual != title {
		t.Errorf("the page shows %q, expected %q", actual, title)
	}
}

func TestFollowing_LeavesFinishedDemo(t *testing.T) {
	l := newLivePage(t)
	l.connect(nil)
	l.RequireNoError(l.client.StartDemo(t.Context()))
	l.WaitForText(".connection", "Live")
	l.WaitUntil(`document.querySelector(".connection").textContent === "Connected"`)
	l.appendRecords("real", relaytest.NewSessionRecords("real", ""))
	l.waitForRunTitle("Task of real")
}

func TestFollowing_OffersToFollowAgain(t *testing.T) {
	l := followSession(t)
	l.appendRecords("child", relaytest.NewSessionRecords("child", "a"))
	l.Click(".card[data-agent-id=child]", "")
	l.appendRecords("b", relaytest.NewSessionRecords("b", ""))
	l.postHook("UserPromptSubmit", `"session_id":"a","prompt":"Task of a"`)
	l.postHook("SessionEnd", `"session_id":"a"`)
	l.Click("button", "Follow again")
	l.waitForRunTitle("Task of b")
}

func TestFollowing_ReplacesDroppedCopyByLiveRun(t *testing.T) {
	l := followSession(t)
	l.OpenFiles(writeTempFile(t, "a.jsonl", readFile(t, relaytest.RolloutPath(l.config, "a"))))
	l.WaitForText(".connection", "1 live")
	l.appendRecords("a", relaytest.NewAnswerRecord("later words"))
	l.Click(".connection", "")
	l.Click(".switcher [data-run-id=a]", "")
	l.WaitForText(".event", "later words")
}

func TestFollowing_ReportsPathThatNewRelayLacks(t *testing.T) {
	l := newLivePage(t)
	l.connect(nil)
	path := writeTempFile(t, "a.jsonl", string(relaytest.NewSessionRecords("a", "")))
	_, err := l.client.OpenPaths(t.Context(), []string{filepath.Dir(path)})
	l.RequireNoError(err)
	l.WaitForText(".connection", "Live")
	l.stop()
	client, _ := relaytest.StartRelay(t, strings.TrimPrefix(l.client.URL, "http://"), l.config)
	l.WaitForText(".notice", "no longer followed")
	l.WaitForText(".connection", "No longer followed")

	_, err = client.OpenPaths(t.Context(), []string{filepath.Dir(path)})
	l.RequireNoError(err)
	relaytest.AppendFile(t, path, relaytest.NewAnswerRecord("later words"))
	l.WaitForText(".event", "later words")
	l.WaitForCount(".notice", 0)
}

func TestFollowing_RetainsDeletedRun(t *testing.T) {
	l := newLivePage(t)
	l.installFixture("claude-code/2.1.358/subagents")
	l.connect(nil)
	l.WaitForCount(".tree-row", 6)
	l.RequireNoError(os.RemoveAll(filepath.Join(relaytest.ClaudeDir(l.config), "projects", "-home-ana-shop")))
	l.WaitForText(".notice", "have been deleted")
	l.WaitForCount(".tree-row", 6)
	assertToolCallCount(t, l.Tab, 15)
}

func TestFollowing_FindsRunsByStatus(t *testing.T) {
	l := followSession(t)
	l.appendRecords("b", relaytest.NewSessionRecords("b", ""), relaytest.NewFailureRecord("quota exceeded"))
	for query, expectedID := range map[string]string{"failed": "b", "live": "a"} {
		l.Type("w")
		l.WaitUntil(`document.activeElement.id === "switcher"`)
		l.Type(query)
		waitForRunIDs(l.Tab, ".switcher [data-run-id]", expectedID)
		l.Click("dialog button", "Home")
		l.Exec(`location.hash = "screen=runs&q=` + query + `"`)
		waitForRunIDs(l.Tab, ".run-row", expectedID)
	}
}
