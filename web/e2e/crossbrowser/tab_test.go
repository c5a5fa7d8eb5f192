//go:build crossbrowser

package crossbrowser

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

const (
	timeout      = 2 * time.Minute
	pollInterval = 50 * time.Millisecond

	viewportWidth  = 1440
	viewportHeight = 900
)

// driver is one browser's automation protocol. Its methods fail t on an error, or if the page reported one.
type driver interface {
	// navigate loads url in a new document, to which later calls apply.
	navigate(t *testing.T, url string)
	// evaluate runs a JavaScript expression that gives a string or a promise of one.
	evaluate(t *testing.T, expression string) string
	performActions(t *testing.T, source inputSource)
	setFiles(t *testing.T, selector string, paths []string)
	// captureDownload calls trigger and returns the path of the file that the page then saves.
	captureDownload(t *testing.T, trigger func()) string
}

// params is the JSON of a command, whose shape the protocol defines.
type params map[string]any

// inputSource is a device and its actions. WebDriver and WebDriver BiDi encode it identically.
type inputSource struct {
	Type    string   `json:"type"`
	ID      string   `json:"id"`
	Actions []action `json:"actions"`
}

type action struct {
	Type     string `json:"type"`
	X        int    `json:"x"`
	Y        int    `json:"y"`
	DeltaX   int    `json:"deltaX"`
	DeltaY   int    `json:"deltaY"`
	Button   int    `json:"button"`
	Duration int    `json:"duration,omitempty"`
	Value    string `json:"value,omitempty"`
}

// tab provides the scenarios' steps on top of a driver.
type tab struct {
	t      *testing.T
	driver driver
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pollUntil reports whether condition became true before the timeout.
func pollUntil(condition func() bool) bool {
	deadline := time.Now().Add(timeout)
	for !condition() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pollInterval)
	}
	return true
}

// evaluate awaits a JavaScript expression and returns its value as JSON.
func (tab *tab) evaluate(expression string) string {
	tab.t.Helper()
	return tab.driver.evaluate(tab.t, "Promise.resolve("+expression+").then((value) => JSON.stringify(value ?? null))")
}

func (tab *tab) waitUntil(condition string) {
	tab.t.Helper()
	if !pollUntil(func() bool { return tab.evaluate("!!("+condition+")") == "true" }) {
		tab.t.Fatalf("timeout waiting for %s\npage text: %.1500s", condition, tab.evaluate("document.body.innerText"))
	}
}

func (tab *tab) waitForText(selector, text string) {
	tab.t.Helper()
	tab.waitUntil(browser.ElementExpression(selector, text))
}

// waitForRun waits for loading to end and checks the open run's tool call count.
func (tab *tab) waitForRun(expectedCallCount int) {
	tab.t.Helper()
	tab.waitUntil(`["ready", "error"].includes(document.documentElement.dataset.state)`)
	callCount := tab.evaluate("Number(document.documentElement.dataset.toolCalls)")
	if callCount != fmt.Sprint(expectedCallCount) {
		tab.t.Fatalf(
			"the run has %s tool calls, expected %d\npage text: %.1500s",
			callCount,
			expectedCallCount,
			tab.evaluate("document.body.innerText"),
		)
	}
}

func (tab *tab) visit(url string) {
	tab.t.Helper()
	tab.driver.navigate(tab.t, url)
	tab.waitUntil(`document.documentElement.dataset.state !== "booting"`)
}

type point struct{ X, Y int }

// findCenter waits for an element and returns the center of its part that is inside the viewport.
func (tab *tab) findCenter(selector, text string) point {
	tab.t.Helper()
	tab.waitForText(selector, text)
	tab.evaluate(browser.IdlePromise)
	encoded := tab.evaluate(`((box) => ({
		X: Math.floor((Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2),
		Y: Math.floor((Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2),
	}))(` + browser.ElementExpression(selector, text) + `.getBoundingClientRect())`)
	var center point
	requireNoError(tab.t, json.Unmarshal([]byte(encoded), &center))
	return center
}

func (tab *tab) performActions(device string, actions ...action) {
	tab.t.Helper()
	tab.driver.performActions(tab.t, inputSource{Type: device, ID: device, Actions: actions})
}

func (tab *tab) drag(selector, text string, deltaX, deltaY int) {
	tab.t.Helper()
	start := tab.findCenter(selector, text)
	tab.performActions("pointer",
		action{Type: "pointerMove", X: start.X, Y: start.Y},
		action{Type: "pointerDown"},
		action{Type: "pointerMove", X: start.X + deltaX, Y: start.Y + deltaY, Duration: 50},
		action{Type: "pointerUp"})
}

func (tab *tab) click(selector, text string) {
	tab.t.Helper()
	tab.drag(selector, text, 0, 0)
}

func (tab *tab) scroll(selector string, deltaY int) {
	tab.t.Helper()
	center := tab.findCenter(selector, "")
	tab.performActions("wheel", action{Type: "scroll", X: center.X, Y: center.Y, DeltaY: deltaY})
}

func (tab *tab) pressKeys(keys string) {
	tab.t.Helper()
	for _, key := range keys {
		tab.performActions("key", action{Type: "keyDown", Value: string(key)}, action{Type: "keyUp", Value: string(key)})
	}
}

func (tab *tab) pickFiles(paths []string) {
	tab.t.Helper()
	tab.driver.setFiles(tab.t, "#open-files", paths)
}
