package e2e

import (
	"fmt"
	"testing"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// privateDirectoryScript makes the directory picker return a real handle, of the origin's private file system.
const privateDirectoryScript = `
window.showDirectoryPicker = async () =>
  (await navigator.storage.getDirectory()).getDirectoryHandle("sessions", {create: true});
window.appendFile = async (name, text) => {
  const day = await (await showDirectoryPicker()).getDirectoryHandle("day", {create: true});
  const handle = await day.getFileHandle(name, {create: true});
  const stream = await handle.createWritable({keepExistingData: true});
  await stream.write({type: "write", position: (await handle.getFile()).size, data: text});
  await stream.close();
}`

func TestDirectoryHandle_IsFollowedAndRemembered(t *testing.T) {
	tab := newTab(t)
	tab.AddInitScript(privateDirectoryScript)
	tab.Navigate(siteURL)
	appendRecords := func(id string, records []byte) {
		browser.Eval[bool](tab, fmt.Sprintf("appendFile(%q, %q).then(() => true)", "rollout-"+id+".jsonl", records))
	}
	appendRecords("a", relaytest.NewSessionRecords("a", ""))
	appendRecords("b", relaytest.NewSessionRecords("b", ""))
	tab.Click(".landing button", "Choose a folder")
	tab.WaitForCount(".live-card[data-status=running]", 2)

	tab.Click(".run-row[data-run-id=a]", "")
	tab.WaitForText(".connection", "Live")
	for _, text := range []string{"first words", "later words"} {
		appendRecords("a", relaytest.NewAnswerRecord(text))
		tab.WaitForText(".event", text)
	}
	appendRecords("child", relaytest.NewSessionRecords("child", "a"))
	tab.WaitUntil(`document.querySelector("[data-agent-id=child][data-status=running]")`)
	appendRecords("b", relaytest.NewTurnEndRecord())
	waitForTitle(tab, "(1) Task of a · awv")

	tab.Reload()
	tab.WaitUntil(`document.querySelector("[data-agent-id=child]")`)
	tab.Navigate("about:blank")
	tab.Navigate(siteURL)
	tab.Click("#recent-directories button", "sessions")
	waitForRunIDs(tab, ".live-card", "b a")

	tab.Click(".logo", "")
	tab.Click("#recent-directories button", "Forget")
	tab.WaitUntil(`document.getElementById("recent-directories").hidden`)
	tab.Navigate("about:blank")
	tab.Navigate(siteURL + "#handle=unknown")
	tab.WaitForText(".notice.error", "Choose it again")
}

func TestReload_NamesFilesToOpenAgain(t *testing.T) {
	directory := findFixtures(t, "claude-code/*/interactive/projects")[0]
	tab := openSite(t, "")
	tab.OpenFiles(directory)
	tab.Click(".run-row", "")
	tab.WaitUntil(`location.hash.includes("run=") && document.querySelector(".run-name h1")`)
	title := tab.Texts(".run-name h1")[0]
	tab.Reload()
	tab.WaitForText("#reopen-hint:not([hidden])", "open projects again")
	tab.OpenFiles(directory)
	tab.WaitForText(".run-name h1", title)
}

func TestDirectory_OpensActiveRunThatHasGrown(t *testing.T) {
	l := newLivePage(t)
	for _, id := range []string{"a", "b"} {
		l.appendRecords(id, relaytest.NewSessionRecords(id, ""), relaytest.NewAnswerRecord("before"))
	}
	l.Navigate(siteURL)
	l.OpenFiles(relaytest.CodexDir(l.config))
	l.WaitForIdle()
	l.appendRecords("a", relaytest.NewAnswerRecord("after"))
	l.Click(".run-row[data-run-id=a]", "")
	l.WaitForText(".event", "before")
}
