package main

import (
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

const gestureStepCount = 60

// frameScenarios measure the script time of the slowest frames during mouse gestures on a large run.
func frameScenarios() []scenario {
	return slices.Concat(
		buildInputScenarios("scrub", prepareGesture(".scrubber", drag), longSession, tinyLines, manyAgents, twoGB),
		buildInputScenarios("scroll", prepareGesture("main .list", scrollWheel(400)), tinyLines),
		buildInputScenarios("pan", prepareGesture("main .canvas", drag), manyAgents),
		buildInputScenarios("zoom", prepareGesture("main .canvas", scrollWheel(40)), manyAgents),
	)
}

// gestureStep makes one step of a gesture on an element.
type gestureStep func(tab *browser.Tab, target browser.Box, step int)

func drag(tab *browser.Tab, target browser.Box, step int) {
	_, y := target.Center()
	x := target.X + target.Width*(0.95-0.9*float64(step)/gestureStepCount)
	kind := input.DispatchMouseEventTypeMouseMoved
	if step == 0 {
		kind = input.DispatchMouseEventTypeMousePressed
	}
	browser.Run(
		tab,
		chromedp.MouseEvent(kind, x, y, chromedp.ButtonLeft, func(p *input.DispatchMouseEventParams) { p.Buttons = 1 }),
	)
}

// scrollWheel scrolls up for half the steps and then down, so that the view moves whichever end it starts at.
func scrollWheel(pixels float64) gestureStep {
	return func(tab *browser.Tab, target browser.Box, step int) {
		x, y := target.Center()
		if step < gestureStepCount/2 {
			tab.ScrollWheel(x, y, -pixels)
		} else {
			tab.ScrollWheel(x, y, pixels)
		}
	}
}

// prepareGesture times a gesture on an element, in the view that the run opens with unless one is named.
func prepareGesture(selector string, step gestureStep, view ...string) func(*bench, gen.Spec) func() sample {
	return func(b *bench, spec gen.Spec) func() sample {
		logs := b.generateLogs(spec)
		return func() sample {
			tab := b.newTab()
			defer tab.Close()
			tab.Navigate(b.siteURL)
			b.loadLogs(tab, logs, spec)
			for _, id := range view {
				tab.Click(".tab[data-view="+id+"]", "")
			}
			return b.timeFrames(tab, tab.FindBox(selector, ""), step)
		}
	}
}

func (b *bench) timeFrames(tab *browser.Tab, box browser.Box, step gestureStep) sample {
	_, err := chromedp.Call(tab.Context(), performance.Enable, performance.EnableParams{})
	b.requireNoError(err)
	tab.Exec(`window.changes = 0; new MutationObserver(() => changes++)` +
		`.observe(document.body, {subtree: true, childList: true, attributes: true})`)

	var elapsed []float64
	for n := range gestureStepCount {
		before := b.readScriptMillis(tab)
		step(tab, box, n)
		tab.Exec("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done())))")
		elapsed = append(elapsed, b.readScriptMillis(tab)-before)
	}
	if browser.Eval[int](tab, "changes") < gestureStepCount/4 {
		b.Fatal("the gesture hardly changed the page")
	}
	return sample{duration: durationFromMillis(computePercentile(elapsed, 95)), note: "script in a frame, 95th percentile"}
}

func (b *bench) readScriptMillis(tab *browser.Tab) float64 {
	result, err := chromedp.Call(tab.Context(), performance.GetMetrics, cdp.Empty{})
	b.requireNoError(err)
	for _, metric := range result.Metrics {
		if metric.Name == "ScriptDuration" {
			return metric.Value * 1000
		}
	}
	b.Fatal("the browser does not report its script time")
	return 0
}
