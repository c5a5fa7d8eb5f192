package main

import (
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

const (
	baselinePage = "baseline.html"
	baselineHTML = `<!doctype html>
<input type="file" id="open-files" multiple><input type="file" id="open-folder" webkitdirectory>
<script>
window.took = new Promise((done) => addEventListener("change", async (event) => {
  const began = performance.now();
  window.records = [];
  // Eight files at a time, as in the page, so that a directory is not timed by its round trips.
  const files = [...event.target.files].values();
  await Promise.all(Array.from({length: 8}, async () => {
    for (const file of files) {
      for (const line of (await file.text()).split("\n")) if (line) records.push(JSON.parse(line));
    }
  }));
  done(performance.now() - began);
}));
</script>`

	// maxBaselineSize is the largest input of the baseline. A JavaScript string is limited to 512 MB.
	maxBaselineSize = 200 * gen.MB
)

// prepareBaseline returns a function that times the baseline on the uncompressed logs of spec.
// For logs above its size limit, it reads smaller logs of the same shape and scales the time.
func (b *bench) prepareBaseline(spec gen.Spec) (takeSample func() time.Duration, note string) {
	if spec.Capture != "" && !strings.HasSuffix(spec.Capture, ".jsonl") {
		return func() time.Duration { return 0 }, "the baseline reads only JSON Lines"
	}
	scale := max((spec.Bytes+maxBaselineSize-1)/maxBaselineSize, 1)
	if spec.Compression != gen.Uncompressed {
		note = "baseline on the uncompressed logs"
	} else if scale > 1 {
		note = "baseline scaled up from 200 MB"
	}
	spec.Compression = gen.Uncompressed
	spec.Bytes /= scale
	spec.SessionCount /= int(scale)
	logs := b.generateLogs(spec)
	return func() time.Duration {
		tab := b.newTab()
		defer tab.Close()
		tab.Navigate(b.siteURL + baselinePage)
		tab.PickFiles(inputPath(logs))
		return time.Duration(scale) * durationFromMillis(browser.Eval[float64](tab, "took"))
	}, note
}

// inputPath returns the path that a user would open: the only file, or else the directory.
func inputPath(logs gen.Logs) string {
	if len(logs.Files) == 1 {
		return logs.Files[0]
	}
	return logs.Dir
}
