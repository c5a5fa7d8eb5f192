package relayhttp_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/relayhttp"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

func TestTransport_DoesNotFollowRedirectAndTruncatesBody(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != relayapi.RouteHealth {
			t.Errorf("request for %s, expected only %s", r.URL.Path, relayapi.RouteHealth)
		}
		w.Header().Set("Location", "/redirected")
		w.WriteHeader(http.StatusTemporaryRedirect)
		_, _ = w.Write([]byte("0123456789"))
	}))
	defer server.Close()
	transport := relayhttp.NewTransport(server.URL)
	transport.MaxResponseBytes = 4
	request := relayapi.HTTPRequest{Method: relayapi.MethodGet, Route: relayapi.RouteHealth}
	response, err := transport.Send(t.Context(), request)
	if err != nil || response.Status != http.StatusTemporaryRedirect || string(response.Body) != "0123" {
		t.Errorf("response = %d %q (%v), expected 307 with 4 bytes", response.Status, response.Body, err)
	}
}
