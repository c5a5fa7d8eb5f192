//go:build crossbrowser

// Package crossbrowser runs one set of scenarios in Firefox (`make test-firefox`) and WebKit (`make test-webkit`).
package crossbrowser

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

func runScenarios(t *testing.T, browserDriver driver) {
	site, err := web.ReadEmbeddedSite()
	requireNoError(t, err)
	url, stopServer := browser.Serve(site)
	defer stopServer()
	for _, scenario := range []struct {
		name string
		run  func(*tab)
	}{
		{"Views", testViews},
		{"CompressedFiles", testCompressedFiles},
		{"LargeFile", testLargeFile},
		{"SharedDemo", testSharedDemo},
		{"SharedLargeRun", testSharedLargeRun},
		{"LiveMode", testLiveMode},
		{"Builder", testBuilder},
	} {
		t.Run(scenario.name, func(t *testing.T) {
			tab := &tab{t: t, driver: browserDriver}
			tab.visit(url)
			scenario.run(tab)
		})
	}
}

// openGeneratedLogs picks the logs that spec describes, checks that all are loaded, and returns their tool call count.
func openGeneratedLogs(tab *tab, spec gen.Spec) int {
	tab.t.Helper()
	logs, err := gen.Write(tab.t.TempDir(), spec)
	requireNoError(tab.t, err)
	tab.pickFiles(logs.Files)
	tab.waitUntil(
		fmt.Sprintf(`document.documentElement.matches("[data-state=ready][data-tool-calls='%d']")`, logs.CallCount),
	)
	return logs.CallCount
}

// openSharedCopy saves the open run as HTML and opens that file from disk.
func openSharedCopy(tab *tab) {
	tab.t.Helper()
	tab.click("#share", "")
	tab.waitForText("[data-surveyed=true]", "")
	path := tab.driver.captureDownload(tab.t, func() { tab.click("#share-download", "") })
	tab.visit("file://" + filepath.ToSlash(path))
}

func testViews(tab *tab) {
	tab.click(".demos a", "Claude Code")
	tab.waitForRun(20)
	tab.click(".card", "verify:cache-key")
	tab.waitForText(".event .diff-line.added", "tenant")
	tab.evaluate(`window.width = document.querySelector(".card").getBoundingClientRect().width`)
	tab.scroll("#graph", -200)
	tab.waitUntil(`document.querySelector(".card").getBoundingClientRect().width > 1.3 * width`)
	for _, view := range []struct{ title, selector, text string }{
		{"Timeline", ".call-label", "Bash"},
		{"Transcript", ".reading .event", "tenant"},
		{"Tiles", ".tile .event", ""},
		{"Feed", ".feed-row", "src/cart.js"},
		{"Changes", ".edit .diff-line", "Review of"},
		{"Summary", ".headline", "$0.56"},
	} {
		tab.click("[role=tab]", view.title)
		tab.waitForText(view.selector, view.text)
	}
	tab.pressKeys("/overloaded")
	tab.waitForText(".search mark", "Overloaded")
	tab.drag("#scrubber", "", -300, 0)
	tab.waitUntil(`location.hash.includes("&t=") && document.querySelectorAll(".tree-row").length < 9`)
}

func testCompressedFiles(tab *tab) {
	openGeneratedLogs(tab, gen.Spec{Format: gen.Codex, Bytes: gen.MB, AgentCount: 20, Compression: gen.Zstd})
	tab.waitForText(".totals", "20 agents")
}

func testLargeFile(tab *tab) {
	callCount := openGeneratedLogs(tab, gen.Spec{Format: gen.Claude, Bytes: 100 * gen.MB})
	const top = `Number(document.querySelector(".reading .event").dataset.event)`
	for range 5 {
		tab.evaluate("window.before = " + top)
		tab.scroll(".reading .list", 700)
		tab.scroll(".reading .list", 700)
		tab.scroll(".reading .list", 700)
		tab.waitUntil(top + " > before")
	}
	tab.click(".totals", "") // Firefox scrolls smoothly, and a scroll that is still under way would undo the jump.
	tab.pressKeys("G")
	tab.waitUntil(fmt.Sprint(top, " > ", callCount))
	tab.waitForText(".reading .event .markdown", "")
}

func testSharedDemo(tab *tab) {
	tab.click(".demos a", "Codex")
	openSharedCopy(tab)
	tab.waitForRun(40)
	tab.click(".finding", "dependencies failed")
	tab.waitForText(".event.focused", "could not be processed")
}

func testSharedLargeRun(tab *tab) {
	// The compressed run exceeds the first megabyte, which is read without the worker.
	callCount := openGeneratedLogs(tab, gen.Spec{Format: gen.Claude, Bytes: 20 * gen.MB})
	openSharedCopy(tab)
	tab.waitForRun(callCount)
	tab.waitForText(".reading .event .markdown", "")

	// This exceeds the resident buffers, so the first events' bodies are read back from Blobs.
	openGeneratedLogs(tab, gen.Spec{Format: gen.Codex, Bytes: 60 * gen.MB})
	tab.waitForText(".reading .event .markdown", "")
}

func testLiveMode(tab *tab) {
	config := relaytest.NewConfig(tab.t.TempDir())
	client, _ := relaytest.StartRelay(tab.t, "127.0.0.1:0", config)
	tab.visit(client.PageURL(nil))
	tab.waitForText(".connection", "waiting for an agent")
	relaytest.AppendFile(tab.t, relaytest.RolloutPath(config, "a"), relaytest.NewSessionRecords("a", ""))
	tab.waitForText(".connection", "Live")
	relaytest.AppendFile(tab.t, relaytest.RolloutPath(config, "a"), relaytest.NewAnswerRecord("first words"))
	tab.waitForText(".event", "first words")
	relaytest.AppendFile(tab.t, relaytest.RolloutPath(config, "kid"), relaytest.NewSessionRecords("kid", "a"))
	tab.waitForText(".card[data-agent-id=kid][data-status=running]", "")
}

func testBuilder(tab *tab) {
	tab.click(".demos a", "Build a workflow")
	tab.drag(".flow-tool", "End", 0, 500)
	tab.waitUntil(`document.querySelectorAll(".flow-cards .flow-card").length === 6`)
	tab.click("[aria-label^=Undo]", "")
	tab.click(".flow-composer button", "Run")
	tab.click(".flow-question button", "Approve")
	tab.waitForText(".flow-outcome", "Completed")
	tab.click(".flow-outcome button", "Replay")
	tab.waitForText(".scene [data-status=complete]", "Publisher")
}
