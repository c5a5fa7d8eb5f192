package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

func goBack(tab *browser.Tab) {
	tab.WaitForIdle()
	tab.Exec("history.back()")
}

func goForward(tab *browser.Tab) {
	tab.WaitForIdle()
	tab.Exec("history.forward()")
}

func waitForScreen(tab *browser.Tab, screen string) {
	tab.WaitUntil(`document.documentElement.dataset.screen === ` + browser.Quote(screen))
}

func TestBack_ReturnsToRunListAndStartPage(t *testing.T) {
	tab := openFixture(t, "claude-code/*/resume-fork-compact/projects", "")
	tab.Click("[data-run-id]", "")
	waitForScreen(tab, "run")
	title := tab.Texts(".run-name h1")[0]
	goBack(tab)
	waitForScreen(tab, "runs")
	goBack(tab)
	waitForScreen(tab, "home")
	goForward(tab)
	waitForScreen(tab, "runs")
	goForward(tab)
	tab.WaitForText(".run-name h1", title)
}

func TestBack_RestoresViewSelectionAndPlayhead(t *testing.T) {
	tab := openCheckoutSession(t)
	tab.Click(".turn", "Now fix the rounding")
	tab.Click(".tab", "Timeline")
	tab.Type(kb.Home + "..")
	tab.WaitForText(".clock b", "00:15")
	tab.Click(".tab", "Summary")

	goBack(tab)
	tab.WaitForText(".tab[aria-selected=true]", "Timeline")
	tab.WaitForText(".clock b", "00:15")
	goBack(tab)
	tab.WaitForText(".tab[aria-selected=true]", "Transcript")
	waitUntilVisible(tab, ".event.focused", "Now fix the rounding")
	goBack(tab)
	waitUntilVisible(tab, ".turn-heading", "Turn 1")
}

func TestBack_ReturnsFromDemo(t *testing.T) {
	tab := openSite(t, "")
	tab.Click(".demos a", "A team of eight")
	tab.WaitForCount(".card", 8)
	goBack(tab)
	waitForScreen(tab, "home")
	tab.WaitUntil(`location.hash === ""`)
	goForward(tab)
	tab.WaitForCount(".card", 8)
}

func TestBack_ReturnsFromReplayToBuilder(t *testing.T) {
	tab := openSite(t, "#screen=builder")
	tab.Click(".flow-composer button", "Run")
	tab.WaitForCount(".flow-question", 1)
	tab.Click(".flow-question button", "Approve")
	tab.WaitForText(".flow-outcome", "Completed")
	tab.Click(".flow-outcome button", "Replay")
	tab.WaitForText(".tree-row", "Publisher")
	goBack(tab)
	tab.WaitForText(".flow-outcome", "Completed")
	goForward(tab)
	tab.WaitForText(".tree-row", "Publisher")
}

func TestBack_ReturnsToGallery(t *testing.T) {
	outputDirectory := t.TempDir()
	buildCommand(t)("site", outputDirectory, writeCheckoutSession(t))
	server := httptest.NewServer(http.FileServer(http.Dir(outputDirectory)))
	defer server.Close()
	tab := newTab(t)
	tab.Navigate(server.URL)
	for range 2 {
		tab.Click(".gallery a", "")
		tab.WaitForText(".run-name h1", "Move the checkout")
		goBack(tab)
		waitUntilVisible(tab, ".gallery a", "Move the checkout")
	}
}

func TestBack_ReturnsToRelayRunList(t *testing.T) {
	l := newLivePage(t)
	l.installFixture("claude-code/2.1.358/resume-fork-compact")
	l.connect(url.Values{"screen": {"runs"}})
	l.Click("[data-run-id]", "")
	waitForScreen(l.Tab, "run")
	goBack(l.Tab)
	waitForScreen(l.Tab, "runs")
	goForward(l.Tab)
	waitForScreen(l.Tab, "run")
}
