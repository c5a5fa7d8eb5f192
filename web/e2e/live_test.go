package e2e

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/relayhttp"
	"github.com/agentic-workflow-viewer/awv/relay"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// livePage is a tab and the relay that serves it.
type livePage struct {
	*browser.Tab
	t      *testing.T
	config relay.Config
	client *relayhttp.Client
	stop   func()
}

func newLivePage(t *testing.T) *livePage {
	return &livePage{Tab: newTab(t), t: t, config: relaytest.NewConfig(t.TempDir())}
}

func (l *livePage) connect(view url.Values) {
	l.client, l.stop = relaytest.StartRelay(l.t, "127.0.0.1:0", l.config)
	l.Navigate(l.client.PageURL(view))
	l.WaitUntil(`document.querySelector("[data-connection=connected]")`)
}

func (l *livePage) appendRecords(id string, records ...[]byte) {
	for _, record := range records {
		relaytest.AppendFile(l.t, relaytest.RolloutPath(l.config, id), record)
	}
}

func (l *livePage) installFixture(name string) {
	for path, data := range relaytest.ReadCapture(l.t, name, l.config) {
		relaytest.AppendFile(l.t, path, data)
	}
}

func (l *livePage) postHook(name, fields string) {
	payload := fmt.Sprintf(`{"hook_event_name":%q,"cwd":"/home/dev/shop",%s}`, name, fields)
	response, err := http.Post(l.client.URL+"/hook/"+name, "application/json", strings.NewReader(payload))
	l.RequireNoError(err)
	l.RequireNoError(response.Body.Close())
}

func (l *livePage) chooseMenuItem(label string) {
	l.Click("#menu-button", "")
	l.Click(":popover-open .menu-item", label)
}

func (l *livePage) waitForRunTitle(title string) {
	l.t.Helper()
	l.WaitForText(".run-name", title)
	l.WaitForState("ready")
}

func TestLive_ShowsNewRunAndAppendedEvents(t *testing.T) {
	l := newLivePage(t)
	l.connect(nil)
	l.WaitForText(".connection", "waiting for an agent")
	l.WaitForState("empty")

	l.appendRecords("a", relaytest.NewSessionRecords("a", ""), relaytest.NewAnswerRecord("first words"))
	l.waitForRunTitle("Task of a")
	l.WaitForText(".event", "first words")
	l.WaitForText(".connection", "Live")
	l.WaitUntil(`document.querySelector(".totals b").textContent !== ` + browser.Quote(l.Texts(".totals b")[0]))

	l.appendRecords("kid", relaytest.NewSessionRecords("kid", "a"))
	l.WaitUntil(`document.querySelector("[data-agent-id=kid][data-status=running]") && ` +
		`document.querySelector("[data-view=graph][aria-selected=true]")`)
	l.appendRecords("kid", relaytest.NewTurnEndRecord())
	l.WaitUntil(`document.querySelector("[data-agent-id=kid][data-status=complete]")`)

	l.Type(kb.Home)
	l.WaitForText("button", "Back to live")
	l.appendRecords("a", relaytest.NewAnswerRecord("later words"))
	l.WaitForIdle()
	if events := strings.Join(l.Texts(".event"), " "); strings.Contains(events, "later words") {
		t.Errorf("the playhead moved on by itself: %s", events)
	}
	l.Click("button", "Back to live")
	l.WaitForText(".event", "later words")
}

func TestLive_RequiresAndHidesToken(t *testing.T) {
	l := newLivePage(t)
	l.appendRecords("a", relaytest.NewSessionRecords("a", ""))
	l.connect(nil)
	l.waitForRunTitle("Task of a")
	l.Reload()
	l.waitForRunTitle("Task of a")
	pageState := browser.Eval[string](l.Tab, "location.href + document.documentElement.outerHTML + document.cookie")
	if strings.Contains(pageState, l.config.Token) {
		t.Error("the token is in the URL, the document or a cookie")
	}
	for _, fragment := range []string{"", "#token=wrong", "#token=a%20b"} {
		unauthorizedTab := newTab(t)
		unauthorizedTab.Navigate(l.client.URL + "/" + fragment)
		unauthorizedTab.Click("[data-connection=refused]", "")
		unauthorizedTab.WaitForText(".switcher", "Run `awv relay`")
		unauthorizedTab.WaitForState("empty")
	}
}

func TestLive_Reconnects(t *testing.T) {
	l := newLivePage(t)
	l.appendRecords("a", relaytest.NewSessionRecords("a", ""), relaytest.NewAnswerRecord("before"))
	l.connect(nil)
	l.WaitForText(".event", "before")
	l.stop()
	l.WaitUntil(`document.querySelector("[data-connection=offline]")`)
	l.appendRecords("a", relaytest.NewAnswerRecord("meanwhile"))
	relaytest.StartRelay(t, strings.TrimPrefix(l.client.URL, "http://"), l.config)
	l.WaitForText(".event", "meanwhile")
	l.WaitForCount(".event", 3)
}

func TestLive_ShowsPermissionPrompt(t *testing.T) {
	l := newLivePage(t)
	l.appendRecords("a", relaytest.NewSessionRecords("a", ""))
	l.connect(nil)
	l.waitForRunTitle("Task of a")
	l.postHook("PreToolUse", `"session_id":"other","tool_name":"Bash"`)
	const call = `"session_id":"a","tool_name":"Bash","tool_input":{"command":"make deploy"}`
	l.postHook("PreToolUse", call+`,"tool_use_id":"1"`)
	l.postHook("PermissionRequest", call)
	l.WaitForText(".connection", "Waiting for you")
	l.WaitUntil(`document.title.startsWith("Waiting for you")`)
	l.postHook("PostToolUse", call+`,"tool_use_id":"1","tool_response":"done"`)
	l.WaitUntil(`document.title.startsWith("Task of a")`)
}

func TestLive_SwitchesFromFinishedRunUnlessPinned(t *testing.T) {
	l := newLivePage(t)
	l.installFixture("claude-code/2.1.358/simple")
	l.appendRecords("old", relaytest.NewSessionRecords("old", ""), relaytest.NewTurnEndRecord())
	l.RequireNoError(os.Chtimes(relaytest.RolloutPath(l.config, "old"), time.Time{}, time.Now().Add(time.Second)))
	l.connect(nil)
	l.waitForRunTitle("Task of old")
	l.appendRecords("new", relaytest.NewSessionRecords("new", ""))
	l.waitForRunTitle("Task of new")

	l.Type("w")
	l.WaitForCount("[data-project]", 2)
	l.WaitForText("[data-project][aria-current=true]", "1 live")
	l.Type(kb.Enter + kb.ArrowDown)
	l.WaitForText("[data-run-id][aria-current=true]", "Task of old")
	l.Type(kb.Enter)
	l.waitForRunTitle("Task of old")
	l.appendRecords("newer", relaytest.NewSessionRecords("newer", ""))
	l.WaitForText(".connection", "2 live")
	l.WaitUntil(`location.hash.startsWith("#run=old")`)
	l.Reload()
	l.WaitForText(".connection", "2 live")
	l.waitForRunTitle("Task of old")
}

func TestLive_SwitchesRunWhenWorkflowEnds(t *testing.T) {
	l := newLivePage(t)
	l.installFixture("claude-code/2.1.358/workflow-in-flight")
	l.connect(url.Values{"view": {"tiles"}})
	l.WaitForCount(".tile[data-status=running]", 3)
	l.appendRecords(
		"next",
		bytes.ReplaceAll(relaytest.NewSessionRecords("next", ""), []byte("/home/dev/"), []byte("/home/ana/")),
	)
	for path, data := range relaytest.ReadCapture(t, "claude-code/2.1.358/workflow-finished", l.config) {
		l.RequireNoError(datadir.WriteFile(path, data))
	}
	l.WaitForText(".phase-strip .phase:last-child", "1 done")
	waitForTiles(t, l.Tab, "*next")
}

func TestLive_DoesNotReplaceFilesOrDemos(t *testing.T) {
	l := newLivePage(t)
	l.appendRecords("a", relaytest.NewSessionRecords("a", ""))
	l.connect(url.Values{"demo": {"team"}})
	l.WaitForState("ready")
	if name := l.Texts(".run-name")[0]; strings.Contains(name, "Task of a") {
		t.Errorf("the demo gave way to %s", name)
	}
	l.Click(".connection", "1 live")
	l.Click("[data-run-id=a]", "")
	l.waitForRunTitle("Task of a")
	l.OpenFiles(writeTempFile(t, "b.jsonl", string(relaytest.NewSessionRecords("b", ""))))
	l.appendRecords("a", relaytest.NewAnswerRecord("more"))
	l.WaitForText(".connection", "1 live")
	l.waitForRunTitle("Task of b")
}

func TestLive_DownloadDemoAndResetButtons(t *testing.T) {
	l := newLivePage(t)
	l.installFixture("codex/0.177.4/team-v2")
	l.connect(nil)
	l.WaitForState("ready")
	saved, err := zip.OpenReader(l.Download(t.TempDir(), func() { l.chooseMenuItem("Download log") }))
	l.RequireNoError(err)
	if len(saved.File) != 7 || filepath.Ext(saved.File[0].Name) != ".jsonl" {
		t.Errorf("the download holds %d files", len(saved.File))
	}
	for _, entry := range saved.File {
		paths, _ := filepath.Glob(filepath.Join(relaytest.CodexDir(l.config), "sessions/*/*/*", filepath.Base(entry.Name)))
		info, err := os.Stat(strings.Join(paths, ""))
		l.RequireNoError(err)
		if entry.Modified.Unix() != info.ModTime().Unix() {
			t.Errorf("entry %s has the time %s, expected %s", entry.Name, entry.Modified, info.ModTime())
		}
	}
	l.RequireNoError(saved.Close())

	l.chooseMenuItem("Demo")
	l.WaitForText(".run-name", "Hook")
	l.WaitForText(".connection", "Live")
	l.chooseMenuItem("Reset")
	l.WaitForState("empty")
}
