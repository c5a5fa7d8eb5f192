package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// exportScenarios time the page from a press of Share, with Download right after it, until the redacted web page is
// saved; and `awv export`.
func exportScenarios() []scenario {
	list := buildInputScenarios("export", prepareExport, oneMB, longSession, manyAgents, images)
	for _, format := range []string{"awv", "html", "svg", "md", "perfetto", "otlp"} {
		list = append(list, buildInputScenarios("export-command-"+format, prepareExportCommand(format), longSession)...)
	}
	return list
}

func prepareExportCommand(format string) func(*bench, gen.Spec) func() sample {
	return func(b *bench, spec gen.Spec) func() sample {
		logs := b.generateLogs(spec)
		baseline, _ := b.prepareBaseline(spec)
		return func() sample {
			path := logs.Dir + ".export"
			_, s := b.runCommand(logs, b.awvPath, "export", inputPath(logs), "--format", format, "-o", path)
			info, err := os.Stat(path)
			b.requireNoError(errors.Join(err, os.Remove(path)))
			s.baseline = baseline()
			s.note = "a file of " + textfmt.Bytes(info.Size())
			return s
		}
	}
}

// shareTimerScript ends when the page clicks the link that saves its file.
const shareTimerScript = `new Promise((done, fail) => {
  const stop = ` + stopwatchScript + `();
  HTMLAnchorElement.prototype.click = function () {
    HTMLElement.prototype.click.call(this);
    stop().then(done);
  };
  let pressed = false;
  new MutationObserver(() => {
    const error = document.querySelector("#share-error"), download = document.querySelector("#share-download");
    if (error) fail(new Error(error.textContent));
    if (download && !pressed) { pressed = true; download.click(); }
  }).observe(document.body, {subtree: true, childList: true});
  document.querySelector("#share").click();
})`

func prepareExport(b *bench, spec gen.Spec) func() sample {
	logs := b.generateLogs(spec)
	baseline, _ := b.prepareBaseline(spec)
	return func() sample {
		dir, err := os.MkdirTemp("", "awv-bench")
		b.requireNoError(err)
		defer func() { _ = os.RemoveAll(dir) }() // A leftover temporary directory is harmless.
		baselineTime := baseline()
		tab := b.newTab()
		defer tab.Close()
		tab.Navigate(b.siteURL)
		b.loadLogs(tab, logs, spec)
		tab.WaitForIdle()
		readPeakMemory := b.watchRenderer()
		var s sample
		path := tab.Download(dir, func() {
			s = browser.Eval[timing](tab, shareTimerScript).sample()
			s.baseline = baselineTime
			s.peakMemory = readPeakMemory()
		})
		info, err := os.Stat(path)
		b.requireNoError(err)
		s.note = "a file of " + textfmt.Bytes(info.Size())

		tab.Navigate("file://" + filepath.ToSlash(path))
		tab.WaitForState("ready")
		if calls := browser.Eval[string](
			tab,
			"document.documentElement.dataset.toolCalls",
		); calls != strconv.Itoa(
			logs.CallCount,
		) {
			b.Fatal(fmt.Sprintf("the saved page has %q tool calls of %d", calls, logs.CallCount))
		}
		return s
	}
}
