package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// FailureReporter receives the failure of a step, as a *testing.T does. Fatal must not return.
type FailureReporter interface {
	Helper()
	Fatal(args ...any)
}

// Tab is one page with storage of its own.
type Tab struct {
	// Timeout is how long one step may take.
	Timeout time.Duration

	ctx      context.Context
	close    func()
	reporter FailureReporter

	mu               sync.Mutex
	requests, errors []string
}

// NewTab opens an empty tab of 1440 by 900 pixels, in the light theme.
func (b *Browser) NewTab(reporter FailureReporter) *Tab {
	reporter.Helper()
	return openTab(b.ctx, reporter, chromedp.WithNewBrowserContext())
}

// NewSibling opens an empty tab that shares the storage of t.
func (t *Tab) NewSibling() *Tab {
	t.reporter.Helper()
	return openTab(t.ctx, t.reporter)
}

func openTab(parent context.Context, reporter FailureReporter, options ...chromedp.ContextOption) *Tab {
	reporter.Helper()
	ctx, cancel := chromedp.NewContext(parent, options...)
	tab := &Tab{Timeout: 90 * time.Second, ctx: ctx, close: cancel, reporter: reporter}
	tab.RequireNoError(chromedp.Listen(ctx, tab.handleEvent))
	tab.Resize(1440, 900)
	return tab
}

func (t *Tab) handleEvent(event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		if url := event.Request.URL; !strings.HasPrefix(url, "data:") && !strings.HasPrefix(url, "blob:") {
			t.requests = append(t.requests, url)
		}
	case *runtime.EventExceptionThrown:
		t.errors = append(t.errors, (&chromedp.ExceptionError{ExceptionDetails: event.ExceptionDetails}).Error())
	case *runtime.EventConsoleAPICalled:
		// The page logs nothing, so this is Go's runtime reporting a panic.
		for _, arg := range event.Args {
			t.errors = append(t.errors, string(arg.Value))
		}
	}
}

// Requests lists the URLs that the tab has requested, except data: and blob: URLs.
func (t *Tab) Requests() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.requests)
}

// Errors lists the tab's uncaught errors and console output.
func (t *Tab) Errors() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.errors)
}

// Context is the tab's chromedp context.
func (t *Tab) Context() context.Context { return t.ctx }

// Close closes the tab.
func (t *Tab) Close() { t.close() }

// RequireNoError fails the test if err is not nil.
func (t *Tab) RequireNoError(err error) {
	t.reporter.Helper()
	if err != nil {
		t.reporter.Fatal(err, t.Errors())
	}
}

// Run runs a chromedp action.
func Run[T any](t *Tab, action chromedp.Action[T]) T {
	t.reporter.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, t.Timeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	t.RequireNoError(err)
	return result
}

// Eval returns the value of a JavaScript expression, awaited if it is a promise.
func Eval[T any](t *Tab, expression string) T {
	t.reporter.Helper()
	return Run(t, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Exec runs JavaScript for its effect.
func (t *Tab) Exec(script string) {
	t.reporter.Helper()
	Eval[chromedp.Void](t, script)
}

// Quote returns text as a JavaScript string literal.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}

// Navigate loads a URL and waits until the page has started.
func (t *Tab) Navigate(url string) {
	t.reporter.Helper()
	Run(t, chromedp.Navigate(url))
	t.WaitUntil(`document.documentElement.dataset.state !== "booting"`)
}

// Reload loads the page again and waits until it has started.
func (t *Tab) Reload() {
	t.reporter.Helper()
	Run(t, chromedp.Reload())
	t.WaitUntil(`document.documentElement.dataset.state !== "booting"`)
}

// WaitUntil waits until a JavaScript expression is truthy.
func (t *Tab) WaitUntil(condition string) {
	t.reporter.Helper()
	for deadline := time.Now().Add(t.Timeout); !Eval[bool](t, "!!("+condition+")"); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) ||
			Eval[bool](t, `document.querySelector("#stopped")?.hidden === false && !(`+condition+`)`) {
			t.RequireNoError(
				fmt.Errorf("timeout waiting for %s\npage text: %.1500s", condition, Eval[string](t, "document.body.innerText")),
			)
		}
	}
}

// WaitForState waits for a value of data-state on the html element.
func (t *Tab) WaitForState(state string) {
	t.reporter.Helper()
	t.WaitUntil("document.documentElement?.dataset.state === " + Quote(state))
}

// WaitForText waits until an element that matches a selector contains text.
func (t *Tab) WaitForText(selector, text string) {
	t.reporter.Helper()
	t.WaitUntil(ElementExpression(selector, text))
}

// WaitForCount waits until exactly n elements match a selector.
func (t *Tab) WaitForCount(selector string, n int) {
	t.reporter.Helper()
	t.WaitUntil(fmt.Sprintf("document.querySelectorAll(%s).length === %d", Quote(selector), n))
}

// Texts returns the text of each element that matches a selector.
func (t *Tab) Texts(selector string) []string {
	t.reporter.Helper()
	return Eval[[]string](t, "[...document.querySelectorAll("+Quote(selector)+")].map(e => e.textContent)")
}

// ElementExpression returns the JavaScript for the first element that matches a selector and contains text.
func ElementExpression(selector, text string) string {
	return fmt.Sprintf(
		"[...document.querySelectorAll(%s)].find(e => e.textContent.includes(%s))",
		Quote(selector),
		Quote(text),
	)
}

// IdlePromise is the JavaScript for a promise that the document has stopped changing, or that two seconds have passed.
const IdlePromise = `new Promise(done => {
	let quiet = 0;
	const observer = new MutationObserver(() => quiet = 0), began = performance.now();
	observer.observe(document, {subtree: true, childList: true, attributes: true, characterData: true});
	const tick = () => ++quiet > 6 || performance.now() - began > 2000
		? done(observer.disconnect())
		: setTimeout(tick, 16);
	tick();
})`

// WaitForIdle waits for [IdlePromise].
func (t *Tab) WaitForIdle() {
	t.reporter.Helper()
	t.Exec(IdlePromise)
}

// Resize sets the size of the window.
func (t *Tab) Resize(width, height int) {
	t.reporter.Helper()
	Run(t, chromedp.EmulateViewport(int64(width), int64(height)))
}

// SetDark emulates the dark or light color scheme.
func (t *Tab) SetDark(isDark bool) {
	t.reporter.Helper()
	t.emulateMediaFeature("prefers-color-scheme", map[bool]string{true: "dark", false: "light"}[isDark])
}

// ReduceMotion emulates the reduced-motion preference.
func (t *Tab) ReduceMotion() {
	t.reporter.Helper()
	t.emulateMediaFeature("prefers-reduced-motion", "reduce")
}

func (t *Tab) emulateMediaFeature(feature, value string) {
	t.reporter.Helper()
	features := []*emulation.MediaFeature{{Name: feature, Value: value}}
	_, err := chromedp.Call(t.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	t.RequireNoError(err)
}

// AddInitScript runs a script at the start of every page that the tab loads.
func (t *Tab) AddInitScript(script string) {
	t.reporter.Helper()
	_, err := chromedp.Call(
		t.ctx,
		page.AddScriptToEvaluateOnNewDocument,
		page.AddScriptToEvaluateOnNewDocumentParams{Source: script},
	)
	t.RequireNoError(err)
}

// Screenshot saves a picture of the window as PNG.
func (t *Tab) Screenshot(path string) {
	t.reporter.Helper()
	t.WaitForIdle()
	t.RequireNoError(os.MkdirAll(filepath.Dir(path), 0o750))
	t.RequireNoError(os.WriteFile(path, Run(t, chromedp.CaptureScreenshot()), 0o600))
}
