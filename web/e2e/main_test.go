// Package e2e tests the built page in a real browser.
package e2e

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentic-workflow-viewer/awv/web"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

var (
	chromium *browser.Browser
	// siteURL is where the static site is served, under a sub-path.
	siteURL string
	// skipReason is why the tests cannot run, or nil.
	skipReason error
)

func TestMain(m *testing.M) {
	site, err := web.ReadEmbeddedSite()
	if err == nil {
		chromium, err = browser.Start()
	}
	if err != nil {
		// AWV_NEED_BROWSER makes sure that CI cannot pass by skipping.
		if os.Getenv("AWV_NEED_BROWSER") != "" || !errors.Is(err, web.ErrNoPage) && !errors.Is(err, browser.ErrNoChromium) {
			log.Fatal(err)
		}
		skipReason = err
		m.Run()
		return
	}
	defer chromium.Close()
	var stop func()
	siteURL, stop = browser.Serve(site)
	defer stop()
	m.Run()
}

// newUncheckedTab returns an empty tab whose page may throw or panic.
func newUncheckedTab(t *testing.T) *browser.Tab {
	t.Helper()
	if skipReason != nil {
		t.Skip(skipReason)
	}
	tab := chromium.NewTab(t)
	t.Cleanup(tab.Close)
	return tab
}

// newTab returns an empty tab. The test fails if the page throws or panics.
func newTab(t *testing.T) *browser.Tab {
	t.Helper()
	tab := newUncheckedTab(t)
	t.Cleanup(func() {
		if problems := tab.Errors(); len(problems) > 0 {
			t.Errorf("the page reported: %.3000q", problems)
		}
	})
	return tab
}

// openSite returns a tab with the static site, at a fragment such as "#demo=team" or "".
func openSite(t *testing.T, fragment string) *browser.Tab {
	t.Helper()
	tab := newTab(t)
	tab.Navigate(siteURL + fragment)
	return tab
}

// findFixtures returns the paths that match a pattern under the fixtures, such as "codex/*/team-v2/sessions".
func findFixtures(t *testing.T, pattern string) []string {
	t.Helper()
	root, err := filepath.Abs("../../app/fixture/testdata")
	paths, _ := filepath.Glob(filepath.Join(root, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixture matches %s (%v)", pattern, err)
	}
	return paths
}

// writeTempFile writes a file that is removed after the test, and returns its path.
func writeTempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
