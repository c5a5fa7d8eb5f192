package e2e

import (
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// writeNote types text into the dialog that is about to open, and saves it by key.
func writeNote(tab *browser.Tab, text string) {
	tab.WaitUntil(`document.activeElement.id === "note-text"`)
	tab.Type("a", chromedp.ModifierCtrl)
	tab.Type(text)
	tab.Type(kb.Enter, chromedp.ModifierCtrl)
	tab.WaitForCount("dialog[open]", 0)
}

func addNoteToTurn(tab *browser.Tab, turnNumber int, text string) {
	tab.Click(`.turn[data-turn="`+strconv.Itoa(turnNumber)+`"]`, "")
	waitForCurrentTurn(tab, turnNumber)
	tab.Type("a")
	writeNote(tab, text)
}

func TestNotes_TravelInSharedPageAndMerge(t *testing.T) {
	tab := openCheckoutSession(t)
	addNoteToTurn(tab, 2, "The **rounding** starts here")
	tab.Click(".finding", "test_coupon")
	tab.WaitForText(".event.focused", "pytest -vv")
	tab.Click(".event.focused .add-note", "")
	writeNote(tab, "Run it with DB_PASSWORD=Vq7-kelp-Ox41")
	addNoteToTurn(tab, 1, "Read this <b>first</b>")
	tab.WaitForCount(".note-mark", 3)
	openShareDialog(tab)
	sentPath, _ := saveShared(t, tab, export.HTML)

	recipient := openSharedPage(t, sentPath, func(shared *browser.Tab) {
		for i, text := range []string{"Read this <b>first</b>", "rounding starts here", "DB_PASSWORD=[redacted-password-1]"} {
			waitUntilVisible(shared, `.event.focused .note-card[data-note="`+strconv.Itoa(i+1)+`"]`, text)
			shared.Type("m")
		}
		newAuditor(t, shared)("notes")
	})
	recipient.Click("[role=tab]", "Transcript")
	recipient.Click(".note-item", "rounding")
	recipient.Click(".event.focused .note-card button", "Edit")
	writeNote(recipient, "Agreed")
	addNoteToTurn(recipient, 3, "A reply")
	openShareDialog(recipient)
	replyPath, _ := saveShared(t, recipient, export.AWV)

	reader := openSite(t, "")
	reader.OpenFiles(sentPath, replyPath)
	assertTexts(t, reader, ".note-item .name",
		"Read this <b>first</b>", "Agreed", "A reply", "Run it with DB_PASSWORD=[redacted-password-1]")
}

func TestNotes_SurviveReloadUntilDeleted(t *testing.T) {
	path := writeCheckoutSession(t)
	tab := openSite(t, "")
	tab.OpenFiles(path)
	addNoteToTurn(tab, 1, "kept")
	addNoteToTurn(tab, 2, "deleted")
	tab.Click(".event.focused .note-card button", "Edit")
	tab.Click("dialog button", "Delete")
	tab.Reload()
	tab.OpenFiles(path)
	assertTexts(t, tab, ".note-item .name", "kept")
}

func TestNotes_ReportFullStorage(t *testing.T) {
	tab := openCheckoutSession(t)
	tab.Exec(`Storage.prototype.setItem = () => { throw new DOMException("full", "QuotaExceededError") }`)
	addNoteToTurn(tab, 1, "only in memory")
	tab.WaitForText(".note-warning", "storage is full or blocked")
	tab.WaitForText(".note-card", "only in memory")
}

func TestHandOver_CopiesBriefAndResumeCommand(t *testing.T) {
	tab := openCheckoutSession(t)
	tab.Exec(`window.copied = "";
		addEventListener("copy", (event) => window.copied = event.clipboardData.getData("text/plain") || event.target.value)`)
	tab.Click(".finding", "test_coupon")
	tab.Click(".copy-brief", "")
	tab.WaitUntil(`copied.includes("## Task")`)
	brief := browser.Eval[string](tab, "copied")
	for _, expected := range []string{
		"integer cents", "pytest -vv tests/", "FAILED tests/test_tax.py::test_coupon", "`tax.py`",
	} {
		if !strings.Contains(brief, expected) || len(brief) > 4000 {
			t.Errorf("expected %q in a short brief:\n%.5000s", expected, brief)
		}
	}
	tab.Click("#menu-button", "")
	tab.Click(".menu-item", "Copy resume command")
	tab.WaitUntil(`copied === "cd /shop && claude --resume ` + checkoutSessionID + `"`)
}
