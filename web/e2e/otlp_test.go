package e2e

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestShareDialog_RetriesOTLPWithRetryAfter(t *testing.T) {
	var postCount atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
		if r.Method != http.MethodPost {
			return
		}
		// The first response has no Retry-After. The second asks for a delay beyond the retry timeout.
		if postCount.Add(1) > 1 {
			w.Header().Set("Retry-After", "3600")
		}
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()

	tab := openSite(t, "")
	tab.OpenFiles(findFixtures(t, "builder/awv1/completed/run_*")...)
	openShareDialog(tab)
	tab.Click("#share-as-otlp", "")
	tab.Click("#share-endpoint", "")
	tab.Type(server.URL + "\r")
	tab.WaitForText("dialog", "429 (Retry-After: 3600)")
	if postCount.Load() != 2 {
		t.Errorf("the endpoint received %d requests, expected 2", postCount.Load())
	}
}
