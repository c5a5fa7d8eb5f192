package e2e

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"path"
	"sync/atomic"
	"testing"

	"github.com/agentic-workflow-viewer/awv/web"
)

func TestSite_WorksOfflineAndUpdatesWhenOnline(t *testing.T) {
	tab := newTab(t)
	site, err := web.ReadEmbeddedSite()
	if err != nil {
		t.Fatal(err)
	}
	var updated atomic.Bool
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content := site[r.URL.Path[1:]]
		w.Header().Set("Cache-Control", "max-age=600") // As GitHub Pages sends.
		if path.Ext(r.URL.Path) == ".js" {
			w.Header().Set("Content-Type", "text/javascript")
		}
		if r.URL.Path == "/" {
			content = site[web.IndexFile]
			if updated.Load() {
				content = bytes.Replace(content, []byte("<h1>"), []byte("<h1>New: "), 1)
			}
		}
		_, _ = w.Write(content)
	}))
	defer host.Close()

	tab.Navigate(host.URL)
	tab.WaitUntil("navigator.serviceWorker.controller")
	updated.Store(true)
	tab.Navigate("about:blank")
	tab.Navigate(host.URL)
	tab.WaitForText(".landing h1", "New: ")

	host.Close()
	tab.Navigate("about:blank")
	tab.Navigate(host.URL + "/#demo=team")
	tab.WaitForCount(".card", 8)
}
