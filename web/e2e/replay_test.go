package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

func TestTranscript_ShowsDiffOfSelectedAgent(t *testing.T) {
	tab := openSite(t, "")
	tab.OpenFiles(findFixtures(t, "claude-code/*/subagents/projects")...)
	tab.Click(".card", "Audit the price cache")
	tab.WaitForText(".agent-head h2", "Audit the price cache")
	tab.WaitForText(".task", "Audit src/cache.js")
	tab.WaitForText(".diff-line.added", "tenant")
	tab.WaitForCount(".diff-line.removed", 1)

	tab.Click(".event .peer", "Trace priceKey callers")
	tab.WaitForText(".card.selected", "Trace priceKey callers")
	tab.Click(".agent-head .link", "Audit the price cache")
	tab.WaitForText(".event.focused", "Trace priceKey callers")
}

func TestPlayhead_UpdatesAllViews(t *testing.T) {
	tab := openSite(t, "#demo=team")
	tab.WaitForCount(".card", 8)
	tab.WaitForCount(".edge.spawn", 7)
	tab.WaitForCount(".card[data-status=failed]", 1)

	tab.Type(kb.Home)
	tab.WaitForCount(".card", 1)
	tab.WaitForCount(".tree-row[data-status=running]", 1)
	tab.WaitForCount(".event", 1)

	track := tab.FindBox("#scrubber", "")
	_, y := track.Center()
	tab.Drag(track.X+2, y, track.X+track.Width*0.4, y)
	tab.WaitUntil(`document.querySelectorAll(".card[data-status=running]").length > 1`)
	tab.WaitForIdle()
	if cards, rows := len(tab.Texts(".card")), len(tab.Texts(".tree-row")); cards != rows {
		t.Errorf("the graph has %d agents and the tree %d", cards, rows)
	}

	tab.Type("e")
	tab.WaitForCount(".event.focused :is(.outcome-failed, .failure)", 1)
	tab.Type("]]] ")
	tab.WaitForCount(".card[data-status=complete]", 7)
}

func TestRoute_IsRestoredOnReload(t *testing.T) {
	tab := openSite(t, "#demo=codex")
	tab.Click(".tree-row", "stock")
	tab.Click(".tab", "Feed")
	tab.Type(",,,,,,")
	tab.WaitUntil(`/view=feed/.test(location.hash) && /&t=\d/.test(location.hash)`)
	tab.WaitUntil(`location.hash.includes("t=" + document.querySelector("#scrubber").ariaValueNow)`)
	before := tab.Texts(".clock, .agent-head, .feed .toolbar > .muted")

	tab.Reload()
	tab.WaitForState("ready")
	if after := tab.Texts(
		".clock, .agent-head, .feed .toolbar > .muted",
	); len(before) != 3 ||
		!slices.Equal(before, after) {
		t.Errorf("before the reload: %q\nafter: %q", before, after)
	}
}

func TestFeed_FiltersByKindAndAgent(t *testing.T) {
	tab := openSite(t, "#demo=codex&view=feed")
	selectOption := func(label, option string) {
		tab.WaitForText("select[aria-label='"+label+"']", option)
		tab.Exec(`{
			const select = document.querySelector("select[aria-label='` + label + `']");
			select.value = [...select.options].find(o => o.text === "` + option + `").value;
			select.dispatchEvent(new Event("change", {bubbles: true}));
		}`)
	}
	selectOption("Kind of event", "Failures")
	tab.WaitForCount(".feed-row", 4)
	selectOption("Agent", "dependencies")
	tab.WaitForCount(".feed-row", 2)
	tab.Click(".feed-row", "package-lock.json")
	tab.WaitForText(".event.focused", "No such file")
}

func TestWorkflow_IsGroupedByPhase(t *testing.T) {
	tab := openSite(t, "")
	tab.OpenFiles(findFixtures(t, "claude-code/2.1.358/workflow-killed/projects")...)
	tab.WaitForCount(".box", 3)
	tab.WaitForText(".phase", "not started")
	tab.WaitForText(".tree-stage", "Report")
	tab.WaitUntil(`document.querySelector(".card[data-status=unfinished]")`)
}

func TestUntimedLog_ShowsNoDurations(t *testing.T) {
	tab := openSite(t, "")
	tab.OpenFiles(findFixtures(t, "codex/*/simple/exec-1.stdout.jsonl")...)
	tab.WaitForText(".group-line", "")
	groupTimings := tab.Texts(".timing")
	tab.Type("c")
	tab.WaitForText(".event-call", "")
	if timings := strings.Join(append(groupTimings, tab.Texts(".timing")...), ""); timings != "" {
		t.Errorf("durations are shown: %s", timings)
	}
	tab.Type(kb.Home + ".")
	tab.WaitForCount(".event", 2)
}

func TestTranscript_RendersOnlyVisibleRows(t *testing.T) {
	tab := openSite(t, "")
	tab.OpenFiles(generateLogs(t, gen.Spec{Format: gen.Claude, Bytes: 12 * gen.MB, Shape: gen.Tiny}).Files...)
	tab.Type("c")
	x, y := tab.FindBox(".reading .list", "").Center()
	// tops returns the vertical position of each rendered row.
	readRowTops := func() map[string]float64 {
		tab.WaitForIdle()
		return browser.Eval[map[string]float64](
			tab,
			`Object.fromEntries([...document.querySelectorAll(".event")].map(e => [e.dataset.event, `+
				`e.getBoundingClientRect().top]))`,
		)
	}
	tab.Exec(`{ const list = document.querySelector(".reading .list"); list.scrollTop = list.scrollHeight / 2; }`)
	tab.WaitForCount(`.event[data-event="0"]`, 0)
	for _, pixels := range []float64{300, 300, 300, -300, -300, -300, -300, -300} {
		before := readRowTops()
		tab.ScrollWheel(x, y, pixels)
		commonRowCount := 0
		for row, top := range readRowTops() {
			if previousTop, wasRendered := before[row]; wasRendered && previousTop > 200 && previousTop < 700 {
				commonRowCount++
				if previousTop-top < pixels-2 || previousTop-top > pixels+2 {
					t.Fatalf("a scroll of %v moved row %s by %v", pixels, row, previousTop-top)
				}
			}
		}
		if commonRowCount == 0 || len(before) > 120 {
			t.Fatalf("%d rows are rendered, %d of them before and after a scroll", len(before), commonRowCount)
		}
	}
	tab.Type("G")
	tab.WaitUntil(`(list => list.scrollTop + list.clientHeight >= ` +
		`list.scrollHeight - 2)(document.querySelector(".reading .list"))`)
	tab.Type("g")
	tab.WaitForCount(`.event[data-event="0"]`, 1)
}

func TestGraph_CollapsesThousandAgents(t *testing.T) {
	logs := generateLogs(t, gen.Spec{Format: gen.Codex, Bytes: 8 * gen.MB, AgentCount: 1000, Shape: gen.Tiny})
	tab := openSite(t, "")
	tab.OpenFiles(logs.Dir)
	assertToolCallCount(t, tab, logs.CallCount)
	if cards := len(tab.Texts(".card")); cards < 2 || cards > 60 {
		t.Errorf("%d cards are rendered", cards)
	}
	tab.Click(".scene .more", "more")
	tab.Type("f")
	tab.WaitForIdle()
	if elements := browser.Eval[int](tab, `document.querySelectorAll("*").length`); elements > 3000 {
		t.Errorf("the unfolded graph has %d elements", elements)
	}
}

func TestTranscript_EscapesLogText(t *testing.T) {
	const hostile = "<img src=x onerror=alert(1)> </script><script>alert(2)</script>\n\n" +
		"[click](javascript:alert(3)) ![pixel](http://127.0.0.1:9/" +
		"p.png) [docs](https://example.com/) **bold** \x1b[31mred\x1b[0m"
	text, err := json.Marshal(hostile)
	if err != nil {
		t.Fatal(err)
	}
	record := func(kind, content string) string {
		return `{"type":"` + kind + `","uuid":"` + kind + `","sessionId":"s","timestamp":"2027-01-02T10:00:00Z",` +
			`"message":{"id":"m","role":"` + kind + `","content":` + content + "}}\n"
	}
	tab := openSite(t, "")
	tab.OpenFiles(
		writeTempFile(
			t,
			"log",
			record("user", string(text))+record("assistant", `[{"type":"text","text":`+string(text)+`}]`),
		),
	)
	tab.WaitForText(".markdown", "<img src=x onerror=alert(1)>")
	tab.WaitForText(".markdown strong", "bold")
	tab.WaitForText(".prompt .ansi-2", "red")
	tab.WaitForCount(".app :is(img, script)", 0)
	links := browser.Eval[[]string](tab, `[...document.querySelectorAll(".transcript a")].map(a => a.href)`)
	if expected := []string{"http://127.0.0.1:9/p.png", "https://example.com/"}; !slices.Equal(links, expected) {
		t.Errorf("links are %q, expected %q", links, expected)
	}
}

func TestNarrowWindow_ShowsOnePane(t *testing.T) {
	tab := newTab(t)
	tab.Resize(390, 844)
	tab.Navigate(siteURL + "#demo=codex")
	tab.Click(".tab", "Outline")
	tab.Click(".tree-row", "dependencies")
	tab.WaitForText(".reason", "could not be processed")
	tab.WaitForCount(".tree-row, .card", 0)
	if width := browser.Eval[int](tab, "document.documentElement.scrollWidth"); width > 390 {
		t.Errorf("the page is %d pixels wide", width)
	}
}
