package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// homeSessionCount is the number of stored sessions beside which Home is measured.
const homeSessionCount = 10_000

func homeScenarios() []scenario {
	return []scenario{
		{name: "home/fill/10000-sessions", prepare: func(b *bench) func() sample { return b.measureHomeFill }},
		{name: "home/status/10000-sessions", prepare: func(b *bench) func() sample { return b.measureStatusLatency }},
		{name: "home/memory/400MB", prepare: prepareHomeMemory(400 * gen.MB)},
		{name: "home/memory/1GB", isHeavy: true, prepare: prepareHomeMemory(1000 * gen.MB)},
	}
}

// startRelayWithSessions returns a relay that has read homeSessionCount sessions.
func (b *bench) startRelayWithSessions() *relayProcess {
	spec := gen.Spec{Format: gen.Codex, SessionCount: homeSessionCount / 2, Bytes: manySessions.spec.Bytes}
	codex := b.generateLogs(spec)
	spec.Format = gen.Claude
	claude := b.generateLogs(spec)
	relay := b.startRelay("--codex-dir", codex.Dir, "--claude-dir", claude.Dir)
	tab := b.openHome(relay)
	tab.Close()
	return relay
}

// homeTimerScript times the page from its first frame until Home has rendered all sessions.
var homeTimerScript = fmt.Sprintf(`window.filled = new Promise((done) => {
  let stop;
  const observer = new MutationObserver(() => {
    const {state} = document.documentElement.dataset;
    if (state !== "booting") stop ??= %s();
    if (state !== "ready" || !document.querySelector(".history h2")?.textContent.includes(%q)) return;
    observer.disconnect();
    stop().then(done);
  });
  observer.observe(document, {subtree: true, attributeFilter: ["data-state"]});
})`, stopwatchScript, textfmt.Count(homeSessionCount, "run"))

// openHome returns a tab whose Home lists all sessions of relay.
func (b *bench) openHome(relay *relayProcess) *browser.Tab {
	tab := b.newTab()
	tab.Timeout = 5 * time.Minute
	// Otherwise the browser copies every message of the websocket to its driver.
	_, err := chromedp.Call(tab.Context(), network.Disable, cdp.Empty{})
	b.requireNoError(err)
	tab.AddInitScript(homeTimerScript)
	tab.Navigate(relay.pageURL + "&screen=runs")
	browser.Eval[timing](tab, "filled")
	return tab
}

func (b *bench) measureHomeFill() sample {
	relay := b.startRelayWithSessions()
	defer relay.stop()
	tab := b.openHome(relay)
	defer tab.Close()
	s := browser.Eval[timing](tab, "filled").sample()
	s.note = "from the page's start until Home lists all of a running relay's sessions; the target is 500 ms"
	return s
}

// statusTimerScript resolves to the time of the frame in which the card of the run "probe" has the given status.
const statusTimerScript = `void (window.shown = new Promise((done) => {
  const observer = new MutationObserver(() => {
    if (!document.querySelector(".live-card[data-run-id=probe][data-status=%s]")) return;
    observer.disconnect();
    requestAnimationFrame(() => done(performance.timeOrigin + performance.now()));
  });
  observer.observe(document.body, {subtree: true, childList: true, attributeFilter: ["data-status"]});
}))`

// measureStatusLatency gives the 95th percentile of the time from a hook until Home shows the new status.
func (b *bench) measureStatusLatency() sample {
	const cycleCount, pause = 20, 137 * time.Millisecond
	relay := b.startRelayWithSessions()
	defer relay.stop()
	tab := b.openHome(relay)
	defer tab.Close()
	postHook := func(name string, callIndex int) {
		payload := fmt.Sprintf(`{"session_id":"probe","tool_name":"Bash","tool_use_id":"call-%d"}`, callIndex)
		response, err := http.Post(relay.baseURL+"/hook/"+name, "application/json", strings.NewReader(payload))
		b.requireNoError(err)
		b.requireNoError(response.Body.Close())
	}
	var delays []float64
	measureHook := func(name string, callIndex int, expectedStatus string) {
		time.Sleep(pause)
		tab.Exec(fmt.Sprintf(statusTimerScript, expectedStatus))
		postTime := time.Now()
		postHook(name, callIndex)
		delays = append(delays, browser.Eval[float64](tab, "shown")-float64(postTime.UnixMicro())/1000)
	}
	for i := range cycleCount {
		postHook("PreToolUse", i)
		measureHook("PermissionRequest", i, "waiting")
		measureHook("PostToolUse", i, "running")
	}
	return sample{
		duration: durationFromMillis(computePercentile(delays, 95)),
		note: fmt.Sprintf("p95 from a hook to its card; p50 is %.0f ms; the target is 200 ms",
			computePercentile(delays, 50)),
	}
}

// prepareHomeMemory compares the page's peak memory for two directories with equally many runs of different sizes.
func prepareHomeMemory(byteCount int64) func(*bench) func() sample {
	const sessionCount, sizeRatio = 200, 4
	return func(b *bench) func() sample {
		openDirectory := func(byteCount int64) sample {
			spec := gen.Spec{Format: gen.Claude, SessionCount: sessionCount, Bytes: byteCount}
			logs := b.generateLogs(spec)
			tab := b.newTab()
			defer tab.Close()
			tab.Navigate(b.siteURL)
			readPeakMemory := b.watchRenderer()
			s := b.loadLogsWith((*browser.Tab).PickFiles, tab, logs, spec).sample()
			s.peakMemory = readPeakMemory()
			return s
		}
		return func() sample {
			smaller := openDirectory(byteCount / sizeRatio)
			s := openDirectory(byteCount)
			s.note = fmt.Sprintf("a directory of %d runs; with runs of a quarter of the size, the memory is %d MB",
				sessionCount, smaller.peakMemory/gen.MB)
			return s
		}
	}
}
