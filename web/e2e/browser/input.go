package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// PickFiles chooses files in the file picker, without waiting for them to be read.
func (t *Tab) PickFiles(paths ...string) {
	t.reporter.Helper()
	picker := "input#open-files"
	if info, err := os.Stat(paths[0]); err == nil && info.IsDir() {
		picker = "input#open-folder"
	}
	absolute := make([]string, len(paths))
	for i, path := range paths {
		var err error
		absolute[i], err = filepath.Abs(path)
		t.RequireNoError(err)
	}
	// A directory is listed in the background, and until then the page is still "ready" with its previous run.
	t.Exec(`window.picked = false; addEventListener("change", () => window.picked = true, {once: true})`)
	Run(t, chromedp.SetUploadFiles(chromedp.CSS(picker), absolute))
	t.WaitUntil("window.picked")
}

// OpenFiles chooses files, or one directory, and waits until the page is ready.
func (t *Tab) OpenFiles(paths ...string) {
	t.reporter.Helper()
	t.PickFiles(paths...)
	t.WaitForState("ready")
}

// DropFiles drops files and directories on the page, without waiting for them to be read.
func (t *Tab) DropFiles(paths ...string) {
	t.reporter.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		_, err := chromedp.Call(
			t.ctx,
			input.DispatchDragEvent,
			input.DispatchDragEventParams{Type: step, X: 200, Y: 200, Data: data},
		)
		t.RequireNoError(err)
	}
}

// Box is an element's bounding box in the viewport.
type Box struct{ X, Y, Width, Height float64 }

// Center returns the box's centre.
func (b Box) Center() (x, y float64) { return b.X + b.Width/2, b.Y + b.Height/2 }

// FindBox waits for the first element that matches a selector and contains text, and returns its bounding box.
func (t *Tab) FindBox(selector, text string) Box {
	t.reporter.Helper()
	t.WaitForText(selector, text)
	t.WaitForIdle()
	return Eval[Box](t, `{
		const element = `+ElementExpression(selector, text)+`;
		element.scrollIntoView({block: "nearest"});
		const box = element.getBoundingClientRect();
		({X: box.x, Y: box.y, Width: box.width, Height: box.height})
	}`)
}

// Click clicks, with the mouse, the first element that matches a selector and contains text.
func (t *Tab) Click(selector, text string) {
	t.reporter.Helper()
	Run(t, chromedp.MouseClickXY(t.FindBox(selector, text).Center()))
}

// Hover moves the mouse to a point of the window.
func (t *Tab) Hover(x, y float64) {
	t.reporter.Helper()
	Run(t, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
}

// Drag drags with the mouse from one point of the window to another.
func (t *Tab) Drag(fromX, fromY, toX, toY float64) {
	t.reporter.Helper()
	Run(t, chromedp.DragAndDropXY(fromX, fromY, toX, toY, 4))
}

// ScrollWheel turns the mouse wheel over a point.
func (t *Tab) ScrollWheel(x, y, pixels float64) {
	t.reporter.Helper()
	// Chromium requires both deltas, and a delta of 0 is omitted from the message.
	Run(
		t,
		chromedp.MouseEvent(
			input.DispatchMouseEventTypeMouseWheel,
			x,
			y,
			func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1e-9, pixels },
		),
	)
}

// Type presses the keys of a text. Package kb of chromedp names the special ones.
func (t *Tab) Type(keys string, modifiers ...chromedp.Modifier) {
	t.reporter.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down := events[0]
		up := events[len(events)-1]
		chromedp.KeyModifiers(modifiers...)(down)
		chromedp.KeyModifiers(modifiers...)(up)
		// chromedp sends a key's text as an event of its own, which is typed even if the page prevented the default action.
		if len(events) == 3 && down.Modifiers&^int64(kb.ModifierShift) == 0 {
			down.Text = events[1].Text
			down.UnmodifiedText = events[1].UnmodifiedText
		}
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(t.ctx, input.DispatchKeyEvent, *event)
			t.RequireNoError(err)
		}
	}
}

// Download runs start, waits for the file that it saves into the empty directory dir, and returns its path.
func (t *Tab) Download(dir string, start func()) string {
	t.reporter.Helper()
	_, err := chromedp.CallBrowser(t.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: dir, BrowserContextID: chromedp.FromContext(t.ctx).BrowserContextID,
	})
	t.RequireNoError(err)
	start()
	for deadline := time.Now().Add(t.Timeout); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		entries, err := os.ReadDir(dir)
		t.RequireNoError(err)
		if len(entries) == 1 && !strings.HasSuffix(entries[0].Name(), ".crdownload") &&
			!strings.HasPrefix(entries[0].Name(), ".") {
			return filepath.Join(dir, entries[0].Name())
		}
	}
	t.RequireNoError(fmt.Errorf("nothing was saved to %s", dir))
	return ""
}
