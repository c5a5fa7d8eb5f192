package main

import (
	"fmt"
	"slices"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// The generated logs have the common word in most events and the rare phrase in none.
const (
	commonWord = "Cart"
	rarePhrase = "segmentation fault"
)

// analysisScenarios time the analysis views on a large run.
func analysisScenarios() []scenario {
	return slices.Concat(
		buildInputScenarios("timeline", prepareTabSwitch("timeline", ".lane path"), longSession, manyAgents),
		buildInputScenarios("changes", prepareTabSwitch("changes", ".changes .diff-line"), longSession, manyAgents),
		buildInputScenarios("summary", prepareTabSwitch("summary", ".summary .chart"), longSession, manyAgents),
		buildInputScenarios("cost", prepareCostFilter(), longSession, manyAgents),
		buildInputScenarios("first-hit", prepareSearch(commonWord, ".hit"), longSession, manyAgents),
		buildInputScenarios("all-hits", prepareSearch(commonWord, "[data-search=done]"), longSession, manyAgents),
		buildInputScenarios("no-hit", prepareSearch(rarePhrase, "[data-search=done]"), longSession, manyAgents),
		buildInputScenarios("lane-zoom", prepareGesture(".lane-track", scrollWheel(100), "timeline"), tinyLines, manyAgents),
	)
}

func prepareTabSwitch(view, selector string) func(*bench, gen.Spec) func() sample {
	return prepareTimedScript("", `document.querySelector(".tab[data-view=`+view+`]").click()`, selector)
}

// prepareCostFilter times ranking the content of one cause, in the panel beside the transcript.
func prepareCostFilter() func(*bench, gen.Spec) func() sample {
	return prepareTimedScript("1", `document.querySelector("[data-cause]").click()`, "[data-cause][aria-pressed=true]")
}

func prepareSearch(text, selector string) func(*bench, gen.Spec) func() sample {
	return prepareTimedScript(
		"/",
		`Object.assign(document.querySelector("#search-field"), {value: `+browser.Quote(text)+`})
		.dispatchEvent(new Event("input", {bubbles: true}))`,
		selector,
	)
}

// prepareTimedScript opens a run and presses keys. It then times a script until the element with the given selector is
// laid out.
func prepareTimedScript(keys, script, selector string) func(*bench, gen.Spec) func() sample {
	return func(b *bench, spec gen.Spec) func() sample {
		logs := b.generateLogs(spec)
		baseline, _ := b.prepareBaseline(spec)
		return func() sample {
			baselineTime := baseline()
			tab := b.newTab()
			defer tab.Close()
			tab.Navigate(b.siteURL)
			b.loadLogs(tab, logs, spec)
			tab.Type(keys)
			tab.WaitForIdle()
			s := browser.Eval[timing](tab, fmt.Sprintf(`new Promise((done) => {
				const stop = %s();
				new MutationObserver(() => document.querySelector(%s)?.getBoundingClientRect() && stop().then(done))
					.observe(document.body, {subtree: true, childList: true, attributes: true});
				%s
			})`, stopwatchScript, browser.Quote(selector), script)).sample()
			s.baseline = baselineTime
			return s
		}
	}
}
