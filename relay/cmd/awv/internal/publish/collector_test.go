package publish_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/relay/cmd/awv/internal/publish"
)

func TestSendToCollector_HonorsRetryAfter(t *testing.T) {
	var requestCount atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		retryAfter := "3600" // Beyond the retry timeout, so the second response ends the export.
		if requestCount.Add(1) == 1 {
			retryAfter = "0"
		}
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer server.Close()
	r, logLoader := fixture.LoadRun(t, "codex/*/team-v2/sessions")
	runCopy, err := export.NewDraft(logLoader, r).
		BuildCopy(export.Options{NoRedact: true}, func(float64) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	_, err = publish.SendToCollector(t.Context(), server.URL, http.Header{}, runCopy)
	if err == nil || !strings.Contains(err.Error(), "503 (Retry-After: 3600)") || requestCount.Load() != 2 {
		t.Errorf("error %v after %d requests, expected the 503 after 2", err, requestCount.Load())
	}
}
