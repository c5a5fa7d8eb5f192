// Package browser drives a real Chromium, for the page's tests and benchmarks.
package browser

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing/fstest"

	"github.com/chromedp/chromedp"
)

// ErrNoChromium is returned if no browser is installed.
var ErrNoChromium = errors.New(
	"no Chromium was found: install it (on Debian, `apt-get install chromium`) or set AWV_CHROMIUM to its path",
)

// Browser is one running Chromium, with a profile of its own.
type Browser struct {
	ctx  context.Context
	stop func()
}

// FindChromium returns the path of Chromium or Chrome.
func FindChromium() (string, error) {
	for _, name := range []string{
		os.Getenv("AWV_CHROMIUM"), "chromium", "chromium-browser", "google-chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		`C:\Program Files\Google\Chrome\Application\chrome.exe`,
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNoChromium
}

// Start runs a headless browser that can reach loopback only.
func Start() (*Browser, error) {
	path, err := FindChromium()
	if err != nil {
		return nil, err
	}
	options := append([]chromedp.ExecAllocatorOption{}, chromedp.DefaultExecAllocatorOptions[:]...)
	options = append(options, chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		// Chromium refuses to start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stopContext := chromedp.NewContext(allocator)
	b := &Browser{ctx, func() {
		stopContext()
		stopAllocator()
	}}
	if err := chromedp.Do(ctx); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Context is the browser's chromedp context.
func (b *Browser) Context() context.Context { return b.ctx }

// Close stops the browser.
func (b *Browser) Close() { b.stop() }

// Serve hosts a site's files on loopback as a static host would, under a sub-path, and returns their URL.
func Serve(site map[string][]byte) (url string, stop func()) {
	const subPath = "/some/sub-path/"
	files := fstest.MapFS{}
	for name, content := range site {
		files[name] = &fstest.MapFile{Data: content}
	}
	server := httptest.NewServer(http.StripPrefix(subPath, http.FileServerFS(files)))
	return server.URL + subPath, server.Close
}
