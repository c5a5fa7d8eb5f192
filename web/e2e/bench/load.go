package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// loadScenarios time the page from the choice of files, as soon as it has started, until it is ready.
func loadScenarios() []scenario {
	picked := openMethod{(*browser.Tab).PickFiles}
	dropped := openMethod{(*browser.Tab).DropFiles}
	return slices.Concat(
		buildInputScenarios(
			"load",
			picked.prepare,
			oneMB,
			tenMB,
			longSession,
			manyAgents,
			manySessions,
			tinyLines,
			images,
			chinese,
			gzipped,
			zstdCompressed,
			twoGB,
			hugeDirectory,
		),
		buildCaptureScenarios("load", picked.prepare),
		buildReaderScenarios("load", picked.prepare, readerCaptures...),
		buildInputScenarios("drop", dropped.prepare, longSession, manyAgents, manySessions, hugeDirectory),
		buildInputScenarios("load-awv", picked.prepareShared, longSession),
		buildInputScenarios("load-from-relay", prepareRelayLoad, oneMB, longSession, manyAgents),
	)
}

// loadTimerScript times the load inside the page. It stops after the frame that shows "ready", so that layout and paint
// count.
const loadTimerScript = `void (window.loaded = new Promise((done) => {
  function watch() {
    const html = document.documentElement, began = performance.now(), stop = ` + stopwatchScript + `();
    let First;
    const content = new MutationObserver(() => {
      if (!document.querySelector(".event, .run-row, [data-agent-id]")) return;
      content.disconnect();
      First = performance.now() - began;
    });
    content.observe(document.body, {subtree: true, childList: true});
    const states = new MutationObserver(() => {
      const {toolCalls: Calls, state: State} = html.dataset;
      if (State !== "ready" && State !== "error") return;
      states.disconnect();
      const Runs = document.querySelector(".history h2")?.textContent.split(" · ")[1];
      setTimeout(() => stop().then((timing) => done({...timing, First, Calls, Runs, State})));
    });
    states.observe(html, {attributeFilter: ["data-state"]});
  }
  for (const event of ["change", "drop"]) addEventListener(event, watch, {capture: true, once: true});
}))`

type loadResult struct {
	timing
	// First is when the first event, agent or run was in the page.
	First              float64
	State, Calls, Runs string
}

// openMethod is a method of passing files to the page.
type openMethod struct {
	open func(tab *browser.Tab, paths ...string)
}

func (l openMethod) prepare(b *bench, spec gen.Spec) func() sample {
	return l.newSampler(b, spec, b.generateLogs(spec))
}

// prepareShared loads the .awv file of some logs. Its baseline reads the logs.
func (l openMethod) prepareShared(b *bench, spec gen.Spec) func() sample {
	logs := b.generateLogs(spec)
	shared := logs.Dir + ".awv"
	b.requireNoError(os.RemoveAll(shared))
	b.runCommand(logs, b.awvPath, "export", inputPath(logs), "-o", shared)
	logs.Files = []string{shared}
	return l.newSampler(b, spec, logs)
}

func (l openMethod) newSampler(b *bench, spec gen.Spec, logs gen.Logs) func() sample {
	baseline, note := b.prepareBaseline(spec)
	return func() sample {
		baselineTime := baseline()
		tab := b.newTab()
		defer tab.Close()
		tab.Navigate(b.siteURL)
		readPeakMemory := b.watchRenderer()
		result := b.loadLogsWith(l.open, tab, logs, spec)
		s := result.sample()
		s.baseline = baselineTime
		s.firstContent = durationFromMillis(result.First)
		s.peakMemory = readPeakMemory()
		s.note = note
		return s
	}
}

// loadLogs opens logs in a tab and checks that the page has all of them.
func (b *bench) loadLogs(tab *browser.Tab, logs gen.Logs, spec gen.Spec) {
	b.loadLogsWith((*browser.Tab).PickFiles, tab, logs, spec)
}

func (b *bench) loadLogsWith(
	open func(*browser.Tab, ...string),
	tab *browser.Tab,
	logs gen.Logs,
	spec gen.Spec,
) loadResult {
	tab.Timeout = 5 * time.Minute
	tab.Exec(loadTimerScript)
	open(tab, inputPath(logs))
	result := browser.Eval[loadResult](tab, "loaded")
	switch {
	case result.State != "ready" || len(tab.Errors()) > 0:
		b.Fatal(
			fmt.Sprintf(
				"the page is %q: %.300s %.300q",
				result.State,
				browser.Eval[string](tab, "document.body.innerText"),
				tab.Errors(),
			),
		)
	case spec.SessionCount <= 1 && result.Calls != strconv.Itoa(logs.CallCount):
		b.Fatal(fmt.Sprintf("the page is ready with %q tool calls of %d", result.Calls, logs.CallCount))
	case spec.SessionCount > 1 && result.Runs != textfmt.Count(spec.SessionCount, "run"):
		b.Fatal(fmt.Sprintf("the page is ready with %q of %d", result.Runs, spec.SessionCount))
	}
	return result
}

// prepareRelayLoad times a page from its start until it has a run from a relay.
func prepareRelayLoad(b *bench, spec gen.Spec) func() sample {
	logs := b.generateLogs(spec)
	baseline, _ := b.prepareBaseline(spec)
	id, _ := strings.CutSuffix(filepath.Base(logs.Files[0]), ".jsonl")
	const uuidSize = 36
	id = id[len(id)-uuidSize:]
	return func() sample {
		baselineTime := baseline()
		relay := b.startRelay("--"+string(spec.Format)+"-dir", logs.Dir)
		tab := b.newTab()
		defer relay.stop()
		defer tab.Close()
		// Otherwise the browser copies every message of the websocket to its driver.
		_, err := chromedp.Call(tab.Context(), network.Disable, cdp.Empty{})
		b.requireNoError(err)
		tab.AddInitScript(fmt.Sprintf(`window.loaded = new Promise((done) => {
			let stop;
			new MutationObserver(() => {
				const {state, toolCalls} = document.documentElement.dataset;
				if (state !== "booting") stop ??= %s();
				if (state === "ready" && toolCalls === "%d") stop().then(done);
			}).observe(document, {subtree: true, attributeFilter: ["data-state", "data-tool-calls"]});
		})`, stopwatchScript, logs.CallCount))
		tab.Navigate(relay.pageURL + "&run=" + id)
		s := browser.Eval[timing](tab, "loaded").sample()
		s.baseline = baselineTime
		return s
	}
}
