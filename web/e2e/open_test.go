package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

func assertToolCallCount(t *testing.T, tab *browser.Tab, expected int) {
	t.Helper()
	if actual := browser.Eval[string](
		tab,
		"document.documentElement.dataset.toolCalls ?? ''",
	); actual != strconv.Itoa(
		expected,
	) {
		t.Errorf("data-tool-calls is %q, expected %d", actual, expected)
	}
}

func generateLogs(t *testing.T, spec gen.Spec) gen.Logs {
	t.Helper()
	logs, err := gen.Write(t.TempDir(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return logs
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestOpen_FilesThenDirectory(t *testing.T) {
	tab := openSite(t, "")
	tab.WaitForState("empty")
	tab.OpenFiles(findFixtures(t, "codex/*/team-v2/sessions/*/*/*/*.jsonl")...)
	assertToolCallCount(t, tab, 40)
	tab.WaitForCount(".card", 7)
	tab.WaitForCount(".edge.spawn", 6)
	tab.WaitForText(".card[data-status=failed]", "dependencies")

	tab.OpenFiles(findFixtures(t, "claude-code/*/subagents/projects")...)
	assertToolCallCount(t, tab, 15)
	tab.WaitForCount(".tree-row", 6)

	for _, url := range tab.Requests() {
		if !strings.HasPrefix(url, siteURL) {
			t.Errorf("the page asked for %s", url)
		}
	}
}

func TestOpen_ListsSeveralRuns(t *testing.T) {
	tab := openSite(t, "")
	tab.DropFiles(
		findFixtures(t, "claude-code/*/interactive/projects")[0],
		findFixtures(t, "codex/*/archived/archived_sessions")[0],
	)
	tab.WaitForState("ready")
	tab.WaitForCount(".run-row", 3)
	tab.WaitForCount(".spend-group", 2)
	tab.Click("#run-search", "")
	tab.Type("codex")
	tab.WaitForCount(".run-row", 1)
	tab.WaitForCount("[data-search=done]", 1)
	tab.Click(".run-row", "")
	tab.WaitForCount(".card", 2)
}

func TestOpen_QueuesDropDuringStartup(t *testing.T) {
	tab := newTab(t)
	tab.AddInitScript(`{ const real = fetch; window.fetch = (...args) => ` +
		`new Promise(go => window.release = go).then(() => real(...args)); }`)
	browser.Run(tab, chromedp.Navigate(siteURL))
	tab.WaitForText(".landing", "Nothing leaves your browser")
	tab.DropFiles(findFixtures(t, "codex/*/simple/sessions")...)
	tab.WaitForState("booting")
	tab.Exec("release()")
	tab.WaitForState("ready")
	tab.WaitForCount(".reading .transcript", 1)
}

func TestStartupFailure_ShowsError(t *testing.T) {
	tab := newTab(t)
	tab.AddInitScript(`window.fetch = async () => new Response("", {status: 404})`)
	tab.Navigate(siteURL)
	tab.WaitForState("error")
	tab.WaitForText("#stopped:not([hidden])", "404")
}

func TestCrash_ShowsErrorAndOffersRestart(t *testing.T) {
	for name, fault := range map[string]string{
		"a panic":                 `document.querySelector(".logo").dataset.onClick = "99999()"`,
		"an exception through Go": `Object.defineProperty(Event.prototype, "type", {get() { throw new RangeError() }})`,
	} {
		t.Run(name, func(t *testing.T) {
			tab := newUncheckedTab(t)
			tab.Navigate(siteURL + "#demo=team")
			tab.WaitForState("ready")
			tab.WaitForIdle()
			tab.Exec(fault + `; document.querySelector(".logo").click()`)
			tab.WaitForText("#stopped:not([hidden])", "a fault of its own")
			tab.WaitForState("error")
			tab.WaitUntil(`document.activeElement.id === "stopped-reload"`)
			tab.Type(kb.Tab)
			tab.Type(kb.Enter)
			tab.WaitForState("empty")
		})
	}
}

func TestOpen_ReportsAndAddsMissingSubAgents(t *testing.T) {
	tab := openSite(t, "")
	session := findFixtures(t, "claude-code/*/subagents/projects/*/*.jsonl")[0]
	tab.OpenFiles(session)
	tab.WaitForText(".notice", "sub-agents are referred to but not loaded")
	tab.OpenFiles(strings.TrimSuffix(session, ".jsonl"))
	tab.WaitForCount(".card", 6)
	tab.WaitForCount(".notice", 0)
}

func TestOpen_SkipsOnlyInvalidInput(t *testing.T) {
	tab := openSite(t, "#%zz&t=x&agent=nobody")
	tab.PickFiles(writeTempFile(t, "notes.txt", "a shopping list\n"))
	tab.WaitForState("error")
	tab.WaitForText(".notice.error", "notes.txt: not a log")
	tab.WaitForText(".notice.error", "Codex")

	validPath := findFixtures(t, "codex/*/simple/sessions/*/*/*/*.jsonl")[0]
	first, rest, _ := strings.Cut(readFile(t, validPath), "\n")
	tab.OpenFiles(
		writeTempFile(
			t,
			"damaged",
			first+"\n{oops\n"+`{"type":"from_the_future","payload":{"text":"Hi"}}`+"\n"+rest+`{"type":"ev`,
		),
	)
	assertToolCallCount(t, tab, 5)
	tab.WaitForText(".notice", "3 lines skipped")
	tab.Click(".notice .link", "Details")
	tab.WaitForText(".problem", "damaged:2")
	tab.WaitForText(".problem", "from_the_future")
}

func TestOpen_LogStaysReadableAfterFileChanges(t *testing.T) {
	logs := generateLogs(t, gen.Spec{Format: gen.Claude, Bytes: 6 * gen.MB})
	tab := openSite(t, "")
	tab.OpenFiles(logs.Files[0])
	assertToolCallCount(t, tab, logs.CallCount)
	if err := os.WriteFile(logs.Files[0], []byte("replaced\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	tab.Type("G")
	tab.WaitForIdle()
	tab.Exec(`[...document.querySelectorAll(".event .raw")].at(-1).click()`)
	tab.WaitForText(".dialog .code", `"sessionId"`)
}

func TestOpen_CancelStopsLoad(t *testing.T) {
	logs := generateLogs(t, gen.Spec{Format: gen.Codex, Bytes: 6 * gen.MB})
	tab := openSite(t, "")
	tab.Exec(`{
		const read = awv.files.read, held = new Promise(go => window.release = go);
		awv.files.read = (...args) => held.then(() => read(...args));
	}`)
	tab.PickFiles(filepath.Dir(logs.Files[0]))
	tab.WaitForText(".notice.loading", "of 6 MB")
	tab.Click(".notice.loading button", "Cancel")
	tab.Exec("release()")
	tab.WaitForState("empty")
}
