package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// pageState is the content of the page at one poll.
type pageState struct {
	Agents    map[string]renderedAgent
	ToolCalls string
	// SawLive is set if the badge showed Live at any poll. Hooks counts the events in the relay's journals.
	SawLive bool
	Hooks   int
}

type renderedAgent struct {
	Label  string
	Status run.Status
	// Facts is the line under its transcript's heading.
	Facts string
}

// readPageScript selects each agent in turn and reads its heading. A run with one agent has no tree,
// and has a heading only beside another tab.
const readPageScript = `(async () => {
  const Agents = {}, all = (selector) => [...document.querySelectorAll(selector)];
  // A run with one agent lists no agents, and shows its heading beside every view but the transcript.
  const single = all(".outcome[data-agent-id]")[0];
  if (single) {
    all(".tab[data-view=feed][aria-selected=false]")[0]?.click();
    const heading = all("aside .agent-head")[0];
    const Facts = heading?.querySelector(".facts").textContent;
    Agents[single.dataset.agentId] = {Label: heading?.querySelector("h2").title, Status: single.dataset.status, Facts};
  }
  const row = (id) => all(".tree-row").find((e) => e.dataset.agentId === id);
  for (const id of all(".tree-row").map((e) => e.dataset.agentId)) {
    row(id)?.click();
    while (row(id) && row(id).ariaCurrent !== "true") await new Promise((done) => setTimeout(done, 4));
    const Facts = all(".agent-head .facts")[0]?.textContent;
    Agents[id] = {Label: row(id)?.title, Status: row(id)?.dataset.status, Facts};
  }
  const onlyAgent = all(".tree-row").length === 0 && all("[data-agent-id]")[0];
  if (onlyAgent) {
    all("button").find((e) => e.textContent === "Timeline")?.click();
    const Facts = all(".agent-head .facts")[0]?.textContent;
    Agents[onlyAgent.dataset.agentId] = {
      Label: all(".agent-head .name")[0]?.title, Status: onlyAgent.dataset.status, Facts,
    };
  }
  return {Agents, ToolCalls: document.documentElement.dataset.toolCalls, SawLive: all(".connection.live").length > 0};
})()`

type fatalLogger struct{}

func (fatalLogger) Helper()           {}
func (fatalLogger) Fatal(args ...any) { log.Fatal(args...) }

// runWatcher starts a relay and a browser, and saves the page's state until it is killed: the runners do not wait for
// it.
func runWatcher(awv, file string) {
	pageURL, err := exec.Command(awv, "relay", "--detach", "--no-browser").Output()
	exitOnError(err)
	go forwardTraces(filepath.Join(os.Getenv("OUT"), "traces.jsonl"), strings.TrimSpace(string(pageURL)))
	dir, err := datadir.Locate()
	exitOnError(err)
	chromium, err := browser.Start()
	exitOnError(err)
	tab := chromium.NewTab(fatalLogger{})
	tab.Navigate(strings.TrimSpace(string(pageURL)))
	for sawLive := false; ; time.Sleep(150 * time.Millisecond) {
		state := browser.Eval[pageState](tab, readPageScript)
		sawLive = sawLive || state.SawLive
		state.SawLive = sawLive
		journals, _ := filepath.Glob(filepath.Join(dir.LogsDirectory(), "*.jsonl")) // compare reports missing journals.
		for _, journal := range journals {
			lines, err := os.ReadFile(journal)
			exitOnError(err)
			state.Hooks += bytes.Count(lines, []byte(`"kind":"hook_event"`))
		}
		saved, err := json.MarshalIndent(state, "", "  ")
		exitOnError(err)
		exitOnError(datadir.WriteFile(file, saved))
	}
}
