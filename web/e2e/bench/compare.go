package main

import (
	"fmt"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// fiveThousandCalls has at least that many calls in every format.
var fiveThousandCalls = logInput{"5000-calls", gen.Spec{Bytes: 52 * gen.MB}}

// compareScenarios time the comparison of two different runs. The command reads both from their files. In the page,
// the first is open and the time starts with the choice of the second.
func compareScenarios() []scenario {
	return slices.Concat(
		buildInputScenarios("compare", prepareComparePage, oneMB, fiveThousandCalls),
		buildInputScenarios("compare-command", prepareCompareCommand, oneMB, fiveThousandCalls),
	)
}

func generateComparedLogs(b *bench, spec gen.Spec) (first, second gen.Logs, note string) {
	first = b.generateLogs(spec)
	spec.Seed++
	second = b.generateLogs(spec)
	return first, second, fmt.Sprintf("%d and %d calls", first.CallCount, second.CallCount)
}

func prepareCompareCommand(b *bench, spec gen.Spec) func() sample {
	first, second, note := generateComparedLogs(b, spec)
	return func() sample {
		result, s := timeCommand[report.Comparison](
			b,
			first,
			b.awvPath,
			"diff",
			"--json",
			inputPath(first),
			inputPath(second),
		)
		if result.Agents[0].FirstDifference == nil {
			b.Fatal("awv diff found no difference between two different runs")
		}
		s.note = note
		return s
	}
}

const compareTimerScript = `window.compared = new Promise((done) => addEventListener("change", () => {
  const stop = ` + stopwatchScript + `();
  const observer = new MutationObserver(() => {
    if (!document.querySelector(".compare-row.different")) return;
    observer.disconnect();
    stop().then(done);
  });
  observer.observe(document.body, {subtree: true, childList: true});
}, {capture: true, once: true})); null`

func prepareComparePage(b *bench, spec gen.Spec) func() sample {
	first, second, note := generateComparedLogs(b, spec)
	return func() sample {
		tab := b.newTab()
		defer tab.Close()
		tab.Navigate(b.siteURL)
		b.loadLogs(tab, first, spec)
		tab.Click("#menu-button", "")
		tab.Click(".menu-item", "Compare with…")
		tab.WaitForIdle()
		tab.Exec(compareTimerScript)
		tab.PickFiles(inputPath(second))
		s := browser.Eval[timing](tab, "compared").sample()
		s.note = note
		return s
	}
}
