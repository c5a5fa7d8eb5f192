package e2e

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

func requireAxe(t *testing.T) string {
	t.Helper()
	axe, err := browser.ReadAxeScript()
	if errors.Is(err, browser.ErrNoAxe) && os.Getenv("AWV_NEED_BROWSER") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return axe
}

// newAuditor returns the function that checks the current document with axe-core, in both themes.
func newAuditor(t *testing.T, tab *browser.Tab) func(description string) {
	t.Helper()
	axe := requireAxe(t)
	isDark := false
	return func(description string) {
		t.Helper()
		for pass := range 2 {
			if pass > 0 {
				isDark = !isDark
				tab.SetDark(isDark)
			}
			for _, violation := range tab.AxeViolations(axe) {
				t.Errorf("%s (dark: %v): %s", description, isDark, violation)
			}
		}
	}
}

// auditDialog checks the dialog that is about to open, and closes it by key.
func auditDialog(tab *browser.Tab, audit func(string), title string) {
	tab.WaitForText("dialog[open] h2", title)
	audit(title)
	tab.Type(kb.Escape)
	tab.WaitForCount("dialog[open]", 0)
}

func TestAxe_DetectsLowContrast(t *testing.T) {
	tab := openSite(t, "")
	axe := requireAxe(t)
	tab.Exec(`document.querySelector(".lead").style.color = "#ddd"`)
	if violations := tab.AxeViolations(axe); len(violations) != 1 || !strings.HasPrefix(violations[0], "color-contrast") {
		t.Errorf("pale text gives %q", violations)
	}
}

func TestAccessibility_Views(t *testing.T) {
	tab := openSite(t, "#demo=claude-code")
	audit := newAuditor(t, tab)
	tab.WaitForState("ready")
	tab.Click(".tree-row", "review:bugs")
	for _, title := range tab.Texts("[role=tab]") {
		tab.Click("[role=tab]", title)
		audit(title)
	}
	tab.Click("#search-field", "")
	tab.Type("cart" + kb.Enter)
	tab.WaitForCount(".event.focused", 1)
	audit("search")
	tab.Click(".event.focused .raw", "")
	auditDialog(tab, audit, "Raw record")
	openShareDialog(tab)
	tab.Click("#share-as-otlp", "")
	auditDialog(tab, audit, "Share")
	tab.Click("#menu-button", "")
	audit("the menu")
	tab.Click(".menu-item", "List the keys")
	auditDialog(tab, audit, "Keys")
	tab.Resize(390, 844)
	audit("a phone")
}

func TestAccessibility_Screens(t *testing.T) {
	tab := openSite(t, "")
	audit := newAuditor(t, tab)
	tab.PickFiles(writeTempFile(t, "notes.txt", "no log"))
	tab.WaitForState("error")
	audit("the start page, with an error")
	tab.OpenFiles(
		append(
			writeUnpricedTeam(t),
			findFixtures(t, "claude-code/*/simple/projects/*/*.jsonl")[0],
			writeTempFile(t, "more.txt", "no log"),
		)...)
	audit("Home")
	tab.Click(".notice button", "Details")
	auditDialog(tab, audit, "What could not be read")
	tab.Click(".run-row", "Codex")
	tab.Click("[role=tab]", "Summary")
	tab.WaitForCount(".price-form", 1)
	audit("a run without a price")
	tab.Exec(`document.getElementById("stopped").hidden = false`)
	audit("the stopped page")
}

func TestAccessibility_LiveMode(t *testing.T) {
	l := newLivePage(t)
	audit := newAuditor(t, l.Tab)
	l.installFixture("claude-code/2.1.358/workflow-in-flight")
	l.connect(nil)
	l.Click("[role=tab]", "Tiles")
	l.WaitForCount(".tile[data-status=running]", 3)
	audit("live tiles")
	l.Type("w")
	auditDialog(l.Tab, audit, "Runs on this machine")
	l.postPermissionRequest("other")
	l.Type("h")
	l.WaitForCount(".live-card", 2)
	l.WaitForCount(".home-spend .chart", 1)
	audit("Home with live runs")
	l.Type("/review")
	l.WaitForText("[data-search=done] .found-event", "review")
	audit("the search across runs")
}

func TestAccessibility_Builder(t *testing.T) {
	tab := openSite(t, "#screen=builder")
	audit := newAuditor(t, tab)
	tab.Click(".flow-composer button", "Run")
	tab.WaitForCount(".flow-question", 1)
	audit("an approval")
	tab.Click(".flow-question button", "Approve")
	tab.WaitForText(".flow-outcome", "Completed")
	titles := map[string]string{"Workflows": "Workflows", "History": "Run history", "Guide": "How the builder works"}
	for button, title := range titles {
		tab.Click("button", button)
		auditDialog(tab, audit, title)
	}
	tab.Click("button", "Workflows")
	tab.Click(".flow-template", "Support triage")
	for _, kind := range []string{"Agent", "If / Else", "Approval"} {
		tab.Click(".flow-tool", kind)
		tab.Click(".flow-card.selected .flow-edit", "")
		tab.WaitForCount(".flow-form", 1)
		audit("the form of " + kind)
		tab.Type(kb.Escape)
	}
}

// tabToElement presses Tab until the focus is on an element that matches a selector and contains text.
func tabToElement(t *testing.T, tab *browser.Tab, selector, text string) {
	t.Helper()
	tab.WaitForText(selector, text)
	for range 150 {
		if browser.Eval[bool](tab, "document.activeElement === "+browser.ElementExpression(selector, text)) {
			return
		}
		tab.Type(kb.Tab)
	}
	t.Fatalf("Tab never reaches %s with %q", selector, text)
}

func TestKeyboard_ReachesFindingShareAndBuilder(t *testing.T) {
	tab := openSite(t, "")
	press := func(selector, text string) {
		t.Helper()
		tabToElement(t, tab, selector, text)
		tab.Type(kb.Enter)
	}
	press(".demos a", "Claude Code")
	press(".finding", "review:docs failed")
	tab.WaitForText(".event.focused", "529 Overloaded")
	press("[role=tab]", "Timeline")
	// The timeline zooms with w, which elsewhere switches run.
	press(".run-name button", "")
	press(".run-row", "review the release")
	press("#share", "")
	tab.WaitUntil(`document.querySelector("[data-surveyed=true]")`)
	tab.Download(t.TempDir(), func() { press("#share-download", "") })
	tab.WaitUntil(`document.activeElement.id === "share"`)

	press("#menu-button", "")
	press(".menu-item", "Builder")
	press(".flow-composer button", "Run")
	press(".flow-question button", "Approve")
	tab.WaitForText(".flow-outcome", "Completed")
	press(".flow-outcome button", "Replay")
	tab.WaitForText(".tree-row", "Publisher")
}

func TestReducedMotionStopsAnimations(t *testing.T) {
	tab := startInfiniteLoop(t)
	tab.WaitUntil(`document.getAnimations().length > 0`)
	tab.ReduceMotion()
	tab.WaitUntil(`document.querySelector(".flow-spinner") && document.getAnimations().length === 0`)
}
