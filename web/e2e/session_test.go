package e2e

import (
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// waitUntilVisible waits until the centre of an element is inside the window, and neither scrolled away nor covered.
func waitUntilVisible(tab *browser.Tab, selector, text string) {
	tab.WaitUntil(`((element) => {
		const box = element?.getBoundingClientRect();
		return box && element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	})(` + browser.ElementExpression(selector, text) + `)`)
}

func waitForCurrentTurn(tab *browser.Tab, turnNumber int) {
	tab.WaitForCount(`.turn[aria-current=true][data-turn="`+strconv.Itoa(turnNumber)+`"]`, 1)
}

func TestSession_FirstScreenShowsOutcomeFailureAndCost(t *testing.T) {
	tab := openCheckoutSession(t)
	waitUntilVisible(tab, ".outcome[data-agent-id][data-status=complete]", "One coupon test still fails.")
	waitUntilVisible(tab, ".finding", "test_coupon")
	waitUntilVisible(tab, ".cost-pane h2", "$3.00")
	assertTexts(t, tab, ".turn-cost", "$1.50", "$0.90", "$0.60")
	tab.WaitForText(".turn[data-turn='1'] .turn-facts", "45s · 4 tools")
	tab.WaitForText(".turns .compaction", "Context compacted")
	tab.WaitForText(".header .run-facts", "Claude Code · cents · ")
	tab.WaitForText(".header .run-facts", "Jan 2027")
	assertTexts(t, tab, ".session-id", checkoutSessionID[:8])
}

func TestTurns_NavigateByKeyClickAndScroll(t *testing.T) {
	tab := openCheckoutSession(t)
	waitForCurrentTurn(tab, 1)
	tab.Type("t")
	waitUntilVisible(tab, ".event.focused", "Now fix the rounding")
	tab.Type("tt")
	waitUntilVisible(tab, ".turn-heading", "Turn 3")
	waitForCurrentTurn(tab, 3)
	tab.Type("T")
	waitForCurrentTurn(tab, 2)
	tab.Type("G")
	waitForCurrentTurn(tab, 3)
	tab.Click(".turn", "Move the checkout")
	waitUntilVisible(tab, ".event.focused", "Move the checkout")

	x, y := tab.FindBox(".reading .list", "").Center()
	// One long step would reach the estimated end of the list, before the tall rows are measured.
	for range 3 {
		tab.ScrollWheel(x, y, 330)
		tab.WaitForIdle()
	}
	waitForCurrentTurn(tab, 2)
}

func TestTurns_FollowPlayhead(t *testing.T) {
	tab := openCheckoutSession(t)
	assertTexts(t, tab, ".plan-item[data-plan-status=completed]", "Cart uses cents")
	tab.Type(kb.Home)
	tab.WaitForCount(".turn.upcoming", 2)
	tab.WaitForCount(".plan-item", 0)
	tab.Type(".")
	assertTexts(t, tab, ".plan-item[data-plan-status=in_progress]", "Cart uses cents")
	tab.WaitForText(".outline", "Plan · 0 of 2")

	tab.Click(".turn", "Now fix the rounding")
	tab.WaitForText(".event-answer", "Tax is rounded once.")
	tab.WaitForCount(".turn.upcoming", 1)
	tab.WaitForText(".outline", "Plan · 1 of 2")
}

func TestConversation_FoldsRoutineCalls(t *testing.T) {
	const summary = "Read 1 file, ran 2 commands, updated the plan, 1 failed and was recovered"
	tab := openCheckoutSession(t)
	tab.WaitForText(".group-line", summary)
	tab.WaitForCount(".event .command", 0)
	tab.Click(".group-line", summary)
	tab.WaitForText(".in-group .checklist", "Fix rounding")
	tab.WaitForText(".in-group .state", "recovered")
	tab.Click(".group-line", summary)
	tab.WaitForCount(".in-group", 0)

	tab.Click(".detail-switch button", "Everything")
	tab.WaitForCount(".group-line", 0)
	tab.WaitForText(".event .output", "seeded 12 orders")
	tab.WaitUntil(`location.hash.includes("detail=all")`)
	tab.Type("ct")
	waitUntilVisible(tab, ".diff-line.added", "round(total)")
}

func TestFailedOutput_OpensAtFailingLines(t *testing.T) {
	tab := openCheckoutSession(t)
	tab.Type("G")
	waitUntilVisible(tab, ".output-line.failing", "test_coupon - assert 1099 == 1100")
	waitUntilVisible(tab, ".output-line", "1 failed, 212 passed")
	tab.Click(".output .more", "lines")
	tab.WaitUntil(`document.querySelector(".reading .output").textContent.split("\n").length > 400`)
}

func TestSearch_ShowsAndFocusesMatch(t *testing.T) {
	for query, expectedLine := range map[string]string{
		"spring25":               "coupon SPRING25 applied",
		"seeded 12":              "seeded 12 orders",
		"file:tax.py round(line": "round(line)",
	} {
		t.Run(query, func(t *testing.T) {
			tab := openCheckoutSession(t)
			tab.Type(kb.Home + "/" + query)
			tab.WaitForText("[data-search=done] [role=status]", "1 hit")
			tab.Type(kb.Enter)
			tab.WaitForText(".event.focused", expectedLine)
			waitUntilVisible(tab, ".event.focused mark", "")
			tab.Type(kb.Tab)
			tab.WaitUntil(`document.activeElement.matches(".event.focused")`)
		})
	}
}

func TestSearch_NamesWhatItSkips(t *testing.T) {
	tab := openCheckoutSession(t)
	tab.Type("/has been updated")
	tab.WaitForText("[data-search=done] .empty", "confirmation message")
}

func TestSearch_SelectsPreviousQuery(t *testing.T) {
	tab := openCheckoutSession(t)
	tab.Type("/rounding")
	tab.Click(".tab", "Timeline")
	tab.Type("/coupon")
	tab.WaitUntil(`document.getElementById("search-field").value === "coupon"`)
}

func TestJump_ShowsResultOfCallAfterPlayhead(t *testing.T) {
	tab := openCheckoutSession(t)
	tab.Click(".tab", "Timeline")
	tab.Type(kb.Home)
	failedCalls := tab.FindBox(".calls.failed", "")
	_, y := failedCalls.Center()
	browser.Run(tab, chromedp.MouseClickXY(failedCalls.X+4, y))
	waitUntilVisible(tab, ".event.focused .output", "error: no database")

	tab.Type(kb.End)
	tab.Click(".finding", "test_coupon")
	waitUntilVisible(tab, ".event.focused .failing", "test_coupon")
}

func TestFeed_ListsFailureFromItsResult(t *testing.T) {
	tab := openCheckoutSession(t)
	tab.Click(".tab", "Feed")
	tab.WaitForText(".feed-row", "")
	tab.Exec(`Object.assign(document.querySelector("select[aria-label='Kind of event']"), {value: "failures"})` +
		`.dispatchEvent(new Event("change", {bubbles: true}))`)
	tab.WaitForCount(".feed-row", 2)
	// The first failing call starts at second 25 and ends at second 30.
	tab.Exec(`location.hash = "view=feed&t=27000"`)
	tab.WaitForCount(".feed-row", 0)
	tab.Exec(`location.hash = "view=feed&t=30000"`)
	tab.WaitForCount(".feed-row", 1)
}

func TestFeed_ShowsWholeToolName(t *testing.T) {
	tab := newTab(t)
	tab.Resize(1280, 800)
	tab.Navigate(siteURL + "#demo=codex&view=feed")
	tab.Exec(`document.body.style.fontFamily = "DejaVu Sans"`)
	tab.WaitForText(".feed-row .what", "exec_command")
	tab.WaitUntil(`[...document.querySelectorAll(".feed-row .what")].every((name) => ` +
		`name.scrollWidth <= name.clientWidth && ` +
		`name.getBoundingClientRect().right < name.parentNode.getBoundingClientRect().right)`)
}

func TestSpace_PlaysAfterClick(t *testing.T) {
	for _, selector := range []string{".tab[data-view=timeline]", ".turn", ".group-line"} {
		tab := openCheckoutSession(t)
		tab.Click(selector, "")
		tab.Type(" ")
		tab.WaitForCount(".play[aria-label^=Pause]", 1)
	}
}

func TestKeyboard_OperatesSessionScreen(t *testing.T) {
	tab := openCheckoutSession(t)
	tabToElement(t, tab, "#menu-button", "")
	tab.Type(kb.Enter + kb.ArrowDown)
	tab.WaitUntil(`document.activeElement.matches(".menu-item")`)
	tab.Type(kb.Escape)
	tab.WaitUntil(`document.activeElement.id === "menu-button" && !document.querySelector(":popover-open")`)

	tabToElement(t, tab, ".group-line", "Read 1 file")
	tab.Type(" ")
	tab.WaitForText(".in-group", "cart.py")
	tabToElement(t, tab, ".turn", "Run the tests")
	tab.Type(kb.Enter)
	waitUntilVisible(tab, ".event.focused", "Run the tests")
}

func TestAccessibility_SessionScreen(t *testing.T) {
	tab := openCheckoutSession(t)
	audit := newAuditor(t, tab)
	tab.Click(".group-line", "")
	audit("an expanded group")
	tab.Type("e")
	tab.WaitForCount(".turn.upcoming", 2)
	audit("a failure before the last turn")
	tab.Resize(390, 844)
	for _, title := range []string{"Outline", "Cost"} {
		tab.Click(".tab", title)
		audit(title + " on a phone")
	}
}

func TestHeader_KeepsTitleReadableOnRelay(t *testing.T) {
	const minTitleWidth = 280
	l := newLivePage(t)
	l.Resize(1280, 800)
	l.installFixture("claude-code/2.1.358/workflow-in-flight")
	l.connect(url.Values{"view": {"graph"}})
	l.WaitForText(".run-name", "review the release")
	l.Exec(`document.body.style.fontFamily = "DejaVu Sans"`)
	if width := l.FindBox(".run-name h1", "").Width; width < minTitleWidth {
		t.Errorf("title width = %v, expected at least %d", width, minTitleWidth)
	}
	l.Click("#menu-button", "")
	for _, label := range []string{"Demo", "Reset", "Download log"} {
		waitUntilVisible(l.Tab, ".menu-item", label)
	}
}

func TestNarrowWindow_ReachesFactsAndPickers(t *testing.T) {
	tab := openCheckoutSession(t)
	tab.Resize(390, 844)
	tab.Click(".tab", "Outline")
	waitUntilVisible(tab, ".outline .run-facts", "cents")
	waitUntilVisible(tab, ".outline .totals", "$3.00")
	tab.Click(".turn", "Run the tests")
	waitUntilVisible(tab, ".output-line.failing", "test_coupon")
	tab.Click("#menu-button", "")
	waitUntilVisible(tab, ".menu-item", "Open a directory")
}

func TestSharedCopy_IgnoresEventOfExcludedAgent(t *testing.T) {
	tab := openFixture(t, codexTeam, "")
	tab.Click(".finding", "dependencies failed")
	tab.WaitForCount(".event.focused", 1)
	openShareDialog(tab)
	agentID := browser.Eval[string](tab, `document.querySelector(".tree-row[aria-current=true]").dataset.agentId`)
	tab.Click("[data-include='"+agentID+"']", "")
	path, _ := saveShared(t, tab, export.AWV)
	recipient := openSite(t, "")
	recipient.OpenFiles(path)
	recipient.WaitForText(".notice", "The sender left out 1 agent")
	if notice := recipient.Texts(".notice")[0]; strings.Contains(notice, "not loaded") {
		t.Errorf("notice = %q, expected no advice to load logs", notice)
	}
	assertTexts(t, recipient, ".event.focused")
}
