package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// bench holds the resources that scenarios share. Like a test, a scenario ends at its first failure.
type bench struct {
	logsDirectory, realLogsDirectory, awvPath string

	chromium *browser.Browser
	site     map[string][]byte
	siteURL  string
	stopSite func()

	failure error
}

// Helper and Fatal make the bench a [browser.FailureReporter].
func (b *bench) Helper() {}

func (b *bench) Fatal(args ...any) {
	b.failure = errors.New(fmt.Sprint(args...))
	runtime.Goexit()
}

func (b *bench) requireNoError(err error) {
	if err != nil {
		b.Fatal(err)
	}
}

// measure takes a scenario's samples, after one that warms the caches.
func (b *bench) measure(s scenario, sampleCount int) (samples []sample, err error) {
	b.failure = nil
	done := make(chan struct{})
	go func() {
		defer close(done)
		takeSample := s.prepare(b)
		for range sampleCount + 1 {
			samples = append(samples, takeSample())
		}
		samples = samples[1:]
	}()
	<-done
	return samples, b.failure
}

func (b *bench) generateLogs(spec gen.Spec) gen.Logs {
	logs, err := gen.WriteCached(b.logsDirectory, spec)
	b.requireNoError(err)
	return logs
}

// newTab returns an empty tab, starting the browser and the site the first time.
func (b *bench) newTab() *browser.Tab {
	if b.chromium == nil {
		var err error
		b.site, err = web.ReadEmbeddedSite()
		b.requireNoError(err)
		b.chromium, err = browser.Start()
		b.requireNoError(err)
		b.site[baselinePage] = []byte(baselineHTML)
		b.siteURL, b.stopSite = browser.Serve(b.site)
	}
	return b.chromium.NewTab(b)
}

func (b *bench) close() {
	if b.chromium != nil {
		b.chromium.Close()
		b.stopSite()
	}
}
