package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

const (
	finishedWorkflow = "claude-code/2.1.358/workflow-finished/projects"
	codexTeam        = "codex/*/team-v2/sessions"
)

func openFixture(t *testing.T, pattern, view string) *browser.Tab {
	t.Helper()
	tab := openSite(t, "")
	tab.OpenFiles(findFixtures(t, pattern)...)
	if view != "" {
		tab.Click(".tab[data-view="+view+"]", "")
	}
	return tab
}

func waitForSelection(tab *browser.Tab, label string) {
	tab.WaitForText(".tree-row[aria-current=true]", label)
}

func assertTexts(t *testing.T, tab *browser.Tab, selector string, expected ...string) {
	t.Helper()
	tab.WaitForIdle()
	if actual := tab.Texts(selector); !slices.Equal(actual, expected) {
		t.Errorf("%s: got %q, expected %q", selector, actual, expected)
	}
}

func TestFindings_NavigateToEvents(t *testing.T) {
	tab := openFixture(t, codexTeam, "")
	assertTexts(t, tab, ".finding.failure > *", "dependencies failed", "The request could not be processed by the model.")
	tab.Click(".finding.minor", "3 failed calls were recovered or routine")
	tab.WaitForCount(".occurrence", 3)
	tab.Exec(`[...document.querySelectorAll(".occurrence")].find(row => row.title.startsWith("pricing")).click()`)
	waitForSelection(tab, "pricing")
	tab.WaitUntil(`location.hash.includes("event=")`)
	tab.WaitForText("aside .code", "got 1165, want 1166")

	tab.OpenFiles(findFixtures(t, "claude-code/*/fork-agent/projects")...)
	tab.WaitForText(".findings .no-findings", "None")
}

func TestFindings_FollowPlayhead(t *testing.T) {
	tab := openFixture(t, codexTeam, "")
	tab.WaitForText(".finding.failure", "dependencies failed")
	tab.Click("#scrubber", "")
	tab.WaitForText(".findings h2", "at the playhead")
	tab.WaitForCount(".finding[data-kind=agent_interrupted]", 0)
}

func TestChanges_IncludeShellCommands(t *testing.T) {
	tab := openFixture(t, "claude-code/2.1.358/interactive/projects/*/4e1149cc*.jsonl", "changes")
	tab.WaitForText(".file-row:has(.inferred)", "build/cart.orig.js")
	tab.WaitForText(".changes .edit:has(.inferred) .command", "cp ")
}

func TestGraph_ShowsCriticalPathAndHandoffs(t *testing.T) {
	tab := openFixture(t, finishedWorkflow, "")
	tab.WaitForCount("#graph .edge.inferred", 6)
	// Of the consecutive agents on the path, only one pair has a hand-off.
	tab.WaitForCount("#graph .critical-mark", 5)
	tab.WaitForCount("#graph .edge.critical", 1)
	tab.OpenFiles(findFixtures(t, codexTeam)...)
	tab.WaitForCount("#graph .edge.message", 1)
	assertTexts(t, tab, ".graph-legend span", "Critical path", "Message")
}

func TestTimeline(t *testing.T) {
	tab := openFixture(t, finishedWorkflow, "timeline")
	tab.WaitForCount(".lane[data-agent-id]", 9)
	tab.WaitForText(".lane[data-status=failed]", "review:docs")
	tab.WaitForText(".critical-path button", "verify:cache-key")
	assertTexts(t, tab, ".lane.stage", "Review", "Verify", "Report")

	tab.Click(".call-label", "Bash")
	waitForSelection(tab, "verify:cache-key")

	// During this call, one other agent waits for its model and the root waits for agents.
	call := tab.FindBox(".call-label", "Bash")
	x, y := call.Center()
	tab.Drag(call.X, y, call.X+20, y)
	tab.WaitForText(".timeline-totals b", "–")
	if times := tab.Texts(".timeline-totals .key b"); len(times) != 3 || times[0] != times[1] || times[1] != times[2] {
		t.Errorf("the range has the totals %q", times)
	}
	tab.Type(kb.Escape)
	tab.WaitForText(".timeline-totals", "Whole run")

	initial := tab.FindBox(".visible-range", "")
	tab.ScrollWheel(x, y, -400)
	zoomed := tab.FindBox(".visible-range", "")
	tab.Type("a")
	if panned := tab.FindBox(".visible-range", ""); zoomed.Width > initial.Width/2 || panned.X >= zoomed.X {
		t.Errorf("the view went from %v to %v to %v", initial, zoomed, panned)
	}
	tab.Type("f")
	tab.Click(".ruler", "")
	tab.WaitUntil(`location.hash.includes("t=25")`)
}

func TestChanges_FollowPlayhead(t *testing.T) {
	tab := openFixture(t, codexTeam, "changes")
	assertTexts(
		t,
		tab,
		".file-row .mono",
		"CHANGELOG.md",
		"bench/cart.js",
		"src/cart.js",
		"src/pricing.js",
		"src/stock.js",
	)
	tab.Click(".file-row", "src/stock.js")
	tab.WaitForText(".changes .added .syntax-keyword", "throw")
	tab.Click(".edit-head", "stock")
	waitForSelection(tab, "stock")
	tab.Click("#scrubber", "")
	assertTexts(t, tab, ".file-row .mono", "bench/cart.js", "src/pricing.js", "src/stock.js")
}

func TestSummary_SortsAndDownloadsCSV(t *testing.T) {
	const costs = "[aria-label='Cost by agent'] "
	tab := openFixture(t, finishedWorkflow, "summary")
	tab.WaitForText(".summary .note", "The log's own total for the whole run is $0.56")
	tab.WaitForText("[aria-label='Calls by tool'] td", "Bash")
	assertTexts(t, tab, "[aria-label='Slowest calls'] tr:first-child td:nth-child(3)", "verify:cache-key")
	assertTexts(t, tab, costs+"tr:first-child td:is(:first-child, :nth-last-child(-n+2))", "main", "$0.12", "$0.56")
	tab.Click(costs+"th button", "Cost")
	assertTexts(t, tab, costs+"tr:first-child td:first-child", "report")
	csv := readFile(t, tab.Download(t.TempDir(), func() { tab.Click(costs+".link", "CSV") }))
	if lines := strings.Split(
		strings.TrimSpace(csv),
		"\n",
	); len(lines) != 10 ||
		!strings.HasPrefix(lines[1], "report,claude-haiku") {
		t.Errorf("got the CSV\n%s", csv)
	}
	tab.Exec(`Object.assign(document.querySelector(".prices select"), ` +
		`{value: "claude-haiku-5-5"}).dispatchEvent(new Event("change", {bubbles: true}))`)
	tab.WaitForText(".repriced", "would cost $0.02")
}

func TestSearch(t *testing.T) {
	tab := openFixture(t, codexTeam, "")
	tab.Type("/")
	tab.WaitUntil(`document.activeElement.id === "search-field"`)
	// Only the output of the test script has these words, and not in its first line.
	tab.Type("SHIPS large")
	tab.WaitUntil(`document.querySelector("[data-search=done] .hit mark")?.textContent === "ships large"`)
	hitCount := len(tab.Texts(".hit"))
	tab.Type(kb.Enter)
	tab.WaitForText("aside mark", "ships large")
	tab.WaitUntil(`document.querySelector(".hit-marks path").getAttribute("d").includes("v1")`)
	tab.Click(".search button", "Errors only")
	assertTexts(t, tab, ".hit.failed .hit-head > :nth-child(2)", "main", "pricing")
	if hitCount <= 2 || len(tab.Texts(".hit")) != 2 {
		t.Errorf("%d of %d hits are left", len(tab.Texts(".hit")), hitCount)
	}
	tab.Type(kb.Escape)
	tab.WaitForCount("mark", 0)
	tab.WaitForText(".tab[aria-selected=true]", "Graph")
}
