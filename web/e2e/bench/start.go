package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// startScenarios time the page from its request, over loopback, until it can open files.
func startScenarios() []scenario {
	return []scenario{
		{
			name:    "start/first-visit",
			prepare: func(b *bench) func() sample { return func() sample { return b.measureStart(false) } },
		},
		{
			name:    "start/reload",
			prepare: func(b *bench) func() sample { return func() sample { return b.measureStart(true) } },
		},
	}
}

const startTimerScript = `window.started = new Promise((done) => new MutationObserver(() => {
  if (document.documentElement.dataset.state === "empty") done(performance.now());
}).observe(document, {subtree: true, attributeFilter: ["data-state"]}))`

func (b *bench) measureStart(isReload bool) sample {
	tab := b.newTab()
	defer tab.Close()
	tab.AddInitScript(startTimerScript)
	readPeakMemory := b.watchRenderer()
	tab.Navigate(b.siteURL)
	if isReload {
		tab.WaitForIdle()
		tab.Reload()
		return sample{duration: durationFromMillis(browser.Eval[float64](tab, "started"))}
	}
	// Hosts compress the page; the wasm is compressed already.
	var index bytes.Buffer
	compressor := gzip.NewWriter(&index)
	_, err := compressor.Write(b.site[web.IndexFile])
	b.requireNoError(errors.Join(err, compressor.Close()))
	download := float64(len(b.site[web.WasmFile])+index.Len()) / gen.MB
	return sample{
		duration:   durationFromMillis(browser.Eval[float64](tab, "started")),
		peakMemory: readPeakMemory(),
		note:       fmt.Sprintf("%.2f MB to download", download),
	}
}
