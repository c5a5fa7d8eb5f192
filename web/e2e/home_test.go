package e2e

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

func homeRoute() url.Values { return url.Values{"screen": {"runs"}} }

// postPermissionRequest makes the session with the given id wait at a Bash call.
func (l *livePage) postPermissionRequest(sessionID string) {
	call := fmt.Sprintf(`"session_id":%q,"tool_name":"Bash","tool_input":{"command":"make deploy"}`, sessionID)
	l.postHook("PreToolUse", call+`,"tool_use_id":"1"`)
	l.postHook("PermissionRequest", call)
}

func waitForTitle(tab *browser.Tab, expected string) {
	tab.WaitUntil("document.title === " + browser.Quote(expected))
}

// waitForRunIDs waits until the elements that match selector have the space-separated run ids, in that order.
func waitForRunIDs(tab *browser.Tab, selector, expected string) {
	tab.WaitUntil(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.dataset.runId).join(" ") === %q`,
		selector, expected))
}

// fakeNotificationScript records desktop notifications in window.notifications.
const fakeNotificationScript = `window.notifications = [];
window.Notification = class {
  static permission = "default";
  static async requestPermission() { return this.permission = "granted"; }
  constructor(title, {body}) { this.text = title + " | " + body; notifications.push(this); }
  close() {}
}`

func TestHome_ShowsWhichOfFiveSessionsNeedTheUser(t *testing.T) {
	l := newLivePage(t)
	l.AddInitScript(fakeNotificationScript)
	l.connect(homeRoute())
	l.Click(".header .button", "Notifications off")
	l.WaitForText(".header .button", "Notifications on")
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		l.appendRecords(id, relaytest.NewSessionRecords(id, ""))
	}
	l.WaitForCount(".live-card[data-status=running]", 5)
	waitForTitle(l.Tab, "awv")

	l.postPermissionRequest("b")
	l.appendRecords("c", relaytest.NewFailureRecord("quota exceeded"))
	waitForTitle(l.Tab, "(2) awv")
	waitForRunIDs(l.Tab, ".live-card:nth-child(-n+2)", "b c")
	l.WaitForText(".live-card[data-status=waiting]", "make deploy")
	l.WaitForText(".live-card[data-status=failed]", "quota exceeded")
	l.WaitForText(".live-runs h2", "Needs you · 2Working · 3")
	l.WaitUntil(`decodeURIComponent(document.querySelector("link[rel=icon]").href).includes(">2<")`)

	l.WaitUntil(`notifications.length === 2`)
	l.Exec(`notifications.find(shown => shown.text === "Task of c | Failed: quota exceeded").onclick()`)
	l.waitForRunTitle("Task of c")
	waitForTitle(l.Tab, "(1) Task of c · awv")

	l.appendRecords("a", relaytest.NewTurnEndRecord())
	waitForTitle(l.Tab, "(2) Task of c · awv")
	l.Type("h")
	waitForRunIDs(l.Tab, ".live-card:not([data-status=running])", "b a")
	l.Click(".live-card[data-run-id=a] [aria-label=Dismiss]", "")
	waitForTitle(l.Tab, "(1) awv")
}

// newDatedSession returns a finished session that ran at startTime in cwd, with the given records before its end.
func newDatedSession(id, cwd string, startTime time.Time, records ...[]byte) []byte {
	log := slices.Concat(relaytest.NewSessionRecords(id, ""), slices.Concat(records...), relaytest.NewTurnEndRecord())
	log = bytes.ReplaceAll(log, []byte("/home/dev/shop"), []byte(cwd))
	today := time.Now().UTC().Format(time.DateOnly)
	return bytes.ReplaceAll(log, []byte(today), []byte(startTime.UTC().Format(time.DateOnly)))
}

// forRelayAndDirectory calls check with Home for logs, which are keyed by id, from a relay and from a directory.
func forRelayAndDirectory(t *testing.T, logs map[string][]byte, check func(*browser.Tab)) {
	writeLogs := func(t *testing.T) *livePage {
		l := newLivePage(t)
		for id, log := range logs {
			l.appendRecords(id, log)
			l.RequireNoError(os.Chtimes(relaytest.RolloutPath(l.config, id), time.Time{}, time.Now().Add(-time.Hour)))
		}
		return l
	}
	t.Run("relay", func(t *testing.T) {
		l := writeLogs(t)
		l.connect(homeRoute())
		l.WaitForState("ready")
		check(l.Tab)
	})
	t.Run("directory", func(t *testing.T) {
		l := writeLogs(t)
		l.Navigate(siteURL)
		l.OpenFiles(filepath.Join(relaytest.CodexDir(l.config), "sessions"))
		check(l.Tab)
	})
}

func TestHome_FindsWordInOldRun(t *testing.T) {
	var answers [][]byte
	for i := range 200 {
		answers = append(answers, relaytest.NewTurnStartRecord(), relaytest.NewAnswerRecord(fmt.Sprint("Answer ", i)))
	}
	answers[101] = relaytest.NewAnswerRecord("The Zeppelin is fixed.")
	logs := map[string][]byte{
		"old": newDatedSession("old", "/work/shop", time.Now().AddDate(0, 0, -40), answers...),
		"new": newDatedSession("new", "/work/shop", time.Now().AddDate(0, 0, -1)),
	}
	forRelayAndDirectory(t, logs, func(tab *browser.Tab) {
		tab.Type("/zeppelin")
		tab.WaitForText(".history h2", "Search · 1 hit in 1 run")
		tab.Type(kb.Enter + kb.ArrowDown + kb.Enter)
		tab.WaitForText(".event.focused mark", "Zeppelin")
		tab.WaitUntil(`(({top, bottom}) => top > 0 && bottom < innerHeight)(
			document.querySelector(".event.focused mark").getBoundingClientRect())`)

		tab.Exec("history.back()")
		tab.WaitForText(".found-event", "The Zeppelin is fixed.")
		tab.Exec(`location.hash = "screen=runs&q=is:slow"`)
		tab.WaitForText(".history .notice", "file:SUFFIX, tool:NAME and is:failed")
	})
}

func TestHome_ShowsSpendOfSimilarProjectsAndOldDays(t *testing.T) {
	newSession := func(id, cwd string, ageDays int, model string) []byte {
		return newDatedSession(id, cwd, time.Now().AddDate(0, 0, -ageDays), relaytest.NewUsageRecords(model, 100_000))
	}
	logs := map[string][]byte{
		"old":      newSession("old", "/work/shop/api", 120, "gpt-5"),
		"new":      newSession("new", "/work/billing/api", 2, "gpt-5"),
		"unpriced": newSession("unpriced", "/work/billing/api", 3, unlistedModel),
	}
	forRelayAndDirectory(t, logs, func(tab *browser.Tab) {
		waitForRunIDs(tab, ".run-row", "new unpriced old")
		tab.WaitForText(".home-spend .total", "at least $2.00")
		tab.WaitForText(".home-spend .note", "1 run uses a model with no price")
		tab.WaitForText(".chart-y-axis", "$1")

		tab.Click(".spend-group", "billing/api")
		waitForRunIDs(tab, ".run-row", "new unpriced")
		tab.WaitUntil(`location.hash.includes("directory=%2Fwork%2Fbilling%2Fapi")`)
		tab.Exec("history.back()")
		tab.WaitForText(".spend-group", "shop/api")

		tab.Exec(`document.querySelector(".chart-plot").focus()`)
		tab.Type(kb.Home + kb.Enter)
		waitForRunIDs(tab, ".run-row", "old")
		tab.WaitForText(".home-spend .total", "$1.00")

		tab.Exec(`location.hash = "screen=runs&since=7d"`)
		tab.Click(".run-headings button", "Started")
		waitForRunIDs(tab, ".run-row", "unpriced new")
		tab.Exec(`location.hash = "screen=runs&since=soon"`)
		tab.WaitForText(".history .notice", "YYYY-MM-DD")
	})
}

func TestHome_CountsForkedSpendOnce(t *testing.T) {
	const fixture = "claude-code/2.1.358/resume-fork-compact"
	l := newLivePage(t)
	l.installFixture(fixture)
	l.connect(homeRoute())
	for _, tab := range []*browser.Tab{l.Tab, openFixture(t, fixture+"/projects", "")} {
		tab.WaitForText(".home-spend .total", "$0.16")
		tab.Click(".home-spend .chip", "Model")
		tab.WaitForText(".spend-group", "claude-sonnet-5-6")
	}
}

func TestHome_ListsRecurringFailures(t *testing.T) {
	logs := map[string][]byte{"fine": newDatedSession("fine", "/work/shop", time.Now())}
	for _, id := range []string{"a", "b"} {
		logs[id] = slices.Concat(relaytest.NewSessionRecords(id, ""), relaytest.NewFailureRecord("quota exceeded"))
	}
	forRelayAndDirectory(t, logs, func(tab *browser.Tab) {
		tab.WaitForText(".recurring button", "2 runs")
		tab.Click(".recurring button", "quota exceeded")
		tab.WaitForCount(".run-row", 2)
		tab.Click(".filters button", "quota exceeded")
		tab.WaitForCount(".run-row", 3)
	})
}

func TestHome_ListsUnreadableFileAndSearchesOthers(t *testing.T) {
	logs := map[string][]byte{
		"a":       newDatedSession("a", "/work/shop", time.Now(), relaytest.NewAnswerRecord("A zeppelin.")),
		"b":       newDatedSession("b", "/work/shop", time.Now()),
		"damaged": []byte("\x1f\x8b\x08"),
	}
	forRelayAndDirectory(t, logs, func(tab *browser.Tab) {
		tab.WaitForText(".notice", "rollout-damaged.jsonl")
		tab.Type("/zeppelin")
		tab.WaitForText(".history h2", "Search · 1 hit in 1 run")
	})
}
