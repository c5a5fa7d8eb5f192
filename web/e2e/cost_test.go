package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// openCostlySession opens five requests to model. The result of event 2, "pytest -vv", adds 40,000 tokens to the
// third, and the last one misses the cache after an hour.
func openCostlySession(t *testing.T, model string) *browser.Tab {
	t.Helper()
	var log strings.Builder
	addRecord := func(recordType string, minute int, message string) {
		fmt.Fprintf(&log, `{"type":%q,"sessionId":"s","timestamp":"2027-01-01T%02d:%02d:00Z","message":%s}`+"\n",
			recordType, minute/60, minute%60, message)
	}
	addRecord("user", 0, `{"content":"Fix the tests"}`)
	for i, step := range []struct {
		minute                            int
		command                           string
		cacheRead, cacheWrite, outputSize int
	}{
		{1, "ls", 0, 20_000, 400},
		{2, "pytest -vv", 20_000, 100, 160_000},
		{3, "git diff", 20_100, 40_000, 400},
		{4, "git status", 60_100, 100, 400},
		{64, "true", 0, 60_300, 1},
	} {
		addRecord("assistant", step.minute, fmt.Sprintf(`{"id":"m%d","model":%q,"usage":{"cache_read_input_tokens":%d,`+
			`"cache_creation_input_tokens":%d},"content":[{"type":"tool_use","id":"c%[1]d","name":"Bash",`+
			`"input":{"command":%[5]q}}]}`, i, model, step.cacheRead, step.cacheWrite, step.command))
		addRecord("user", step.minute, fmt.Sprintf(`{"content":[{"type":"tool_result","tool_use_id":"c%d","content":%q}]}`,
			i, strings.Repeat("ok.\n", step.outputSize/4)))
	}
	tab := openSite(t, "")
	tab.OpenFiles(writeTempFile(t, "s.jsonl", log.String()))
	return tab
}

func waitForEventInURL(tab *browser.Tab, eventIndex int) {
	tab.WaitUntil(fmt.Sprintf(`new URLSearchParams(location.hash.slice(1)).get("event") === "%d"`, eventIndex))
}

// The model costs $6.25 per million tokens for a cache write and $0.50 for a cache read.
func TestCostPanel_ListsCausesAndLinksToContent(t *testing.T) {
	tab := openCostlySession(t, "claude-opus-4-7")
	tab.WaitForText(".cost-causes h2", "Where the $0.80 went · estimated")
	assertTexts(t, tab, ".cost-causes .cost-row:nth-child(-n+3) > :is(.name, .amount)",
		"Cache misses", "$0.35", "Command output", "$0.29", "System prompt and tools", "$0.16")
	assertTexts(t, tab, ".costly-content .cost-row:first-child > *", "Bash", "pytest -vv", "40k × 3", "$0.29")
	tab.Click(".costly-content .cost-row", "pytest -vv")
	waitForEventInURL(tab, 2)

	tab.Click("[data-cause=cache_misses]", "")
	tab.Click(".costly-content .cost-row", "After a pause of 1h 00m")
	waitForEventInURL(tab, 5)
	tab.Click("[data-cause=cache_misses]", "")
	tab.WaitForText(".costly-content h2", "Most expensive content")
}

func TestCostPanel_ShowsTokensWithoutPriceOnPhone(t *testing.T) {
	tab := openCostlySession(t, "unlisted-model")
	tab.Resize(390, 800)
	tab.Click(".tab[data-view=cost]", "")
	tab.WaitForText(".cost-causes h2", "Where the 221k tokens went")
	assertTexts(t, tab, ".cost-causes .cost-row:first-child > *", "Command output", "55%", "121k")
	assertContained(t, tab, ".cost-pane :is(.cost-row, .chart)", ".cost-pane")
	tab.Click(".costly-content .cost-row", "pytest -vv")
	tab.WaitForText(".tab[aria-selected=true]", "Transcript")
}

func TestContextChart_HasAxesHoverClickAndKeys(t *testing.T) {
	tab := openCostlySession(t, "claude-opus-4-7")
	assertTexts(t, tab, ".context-chart .chart-y-axis span", "80k", "60k", "40k", "20k", "0")
	tab.Hover(tab.FindBox(".chart-plot", "").Center())
	tab.WaitForText(".chart-tooltip", "+40k Bash pytest -vv")
	assertTexts(t, tab, ".chart-tooltip .cause-command-output span", "Command output", "40k")
	tab.Hover(1, 1)
	tab.WaitForCount(".chart-tooltip", 0)

	tab.Click(".chart-plot", "")
	waitForEventInURL(tab, 2)
	tab.Exec(`document.querySelector(".chart-plot").focus()`)
	tab.Type(kb.Home + kb.ArrowRight)
	tab.WaitForText(".chart-tooltip", "Bash ls")
	tab.Type(kb.Enter)
	waitForEventInURL(tab, 1)
}

func TestCharts_DescribeThePointOfAMultiAgentRun(t *testing.T) {
	tab := openFixture(t, finishedWorkflow, "summary")
	tab.WaitForText(".summary .cost-causes h2", "Where the $0.56 went")
	tab.Hover(tab.FindBox(".spend-chart .chart-plot", "").Center())
	tab.WaitForText(".chart-tooltip", "Up to 00:")
	tab.Click(".spend-chart .chart-plot", "")
	tab.WaitUntil(`location.hash.includes("event=")`)

	tab.Click(".tab[data-view=timeline]", "")
	tab.Hover(tab.FindBox(".call-label", "Bash").Center())
	tab.WaitForText(".chart-tooltip", "Bash · ok")
}

// assertContained fails unless selector matches elements, each within the width of its ancestor containerSelector.
func assertContained(t *testing.T, tab *browser.Tab, selector, containerSelector string) {
	t.Helper()
	tab.WaitUntil(`document.querySelector(` + browser.Quote(selector) + `) !== null`)
	overflowingTexts := browser.Eval[[]string](tab, fmt.Sprintf(`[...document.querySelectorAll(%s)].filter((element) => {
		const container = element.closest(%s);
		const bounds = (container.querySelector(":scope > .face") ?? container).getBoundingClientRect();
		return element.getBoundingClientRect().right > bounds.right + 0.5;
	}).map((element) => element.textContent)`, browser.Quote(selector), browser.Quote(containerSelector)))
	if len(overflowingTexts) > 0 {
		t.Errorf("%q overflow %s", overflowingTexts, containerSelector)
	}
}

func TestGraph_FitsTextInAWideFont(t *testing.T) {
	tab := openSite(t, "")
	tab.Exec(`document.documentElement.style.setProperty("--sans", '"DejaVu Sans"')`)
	tab.OpenFiles(writeTempFile(t, "run.awv", `{"type":"awv","version":1}
{"type":"agent","id":"s","origin":"codex","model":"a-model-with-a-very-long-name-and-a-suffix"}
{"type":"agent","id":"a","parent":"s","origin":"codex","label":"Round 2: bob comparison"}
{"type":"agent","id":"b","parent":"s","origin":"codex","label":"WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW"}
{"type":"end"}
`))
	assertContained(t, tab, ".card > text", ".card")

	tab.OpenFiles(findFixtures(t, finishedWorkflow)...)
	tab.WaitForCount("#graph .card", 9)
	assertContained(t, tab, "#graph .card", "#graph")
	if width := tab.FindBox("#graph .card .face", "").Width; width < 0.89*208 {
		t.Errorf("a card is %.0f pixels wide, expected at least 90%% of 208", width)
	}
}

func TestAnalysisViews_FitAPhone(t *testing.T) {
	tab := openFixture(t, finishedWorkflow, "timeline")
	tab.Resize(390, 800)
	tab.WaitForCount(".tab[data-view=cost]", 1)
	assertContained(t, tab, ".critical-path button > *", ".critical-path")
	tab.Click(".tab[data-view=summary]", "")
	assertContained(t, tab, "[aria-label='Slowest calls'] td", ".metrics-scroll")
}
