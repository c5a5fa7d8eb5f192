package server_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

const testToken = "s3cret"

// testRequest defaults to a request from loopback to a relay that listens on loopback.
type testRequest struct {
	// target is a method and a path.
	target     string
	listenHost string
	hostHeader string
	remoteAddr string
	header     http.Header
}

// sendRequest uses a server whose unknown routes respond with the result of [server.IsAuthorized].
func sendRequest(request testRequest) *httptest.ResponseRecorder {
	site := map[string][]byte{"index.html": []byte(`<html lang="en">`), "demos/team.zip": []byte("PK")}
	handler := server.New(server.Config{Token: testToken, Host: request.listenHost, Site: site})
	handler.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, server.IsAuthorized(r)) })
	method, path, _ := strings.Cut(request.target, " ")
	r := httptest.NewRequest(method, path, nil)
	r.Host = cmp.Or(request.hostHeader, "127.0.0.1:8765")
	r.RemoteAddr = cmp.Or(request.remoteAddr, "127.0.0.1:5000")
	r.Header = request.header
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, r)
	return response
}

func assertResponse(t *testing.T, request testRequest, expectedStatus int, expectedText string) {
	t.Helper()
	actual := sendRequest(request)
	if actual.Code != expectedStatus || !strings.Contains(actual.Body.String(), expectedText) {
		t.Errorf("%+v: response = %d %s, expected %d with %q",
			request, actual.Code, actual.Body, expectedStatus, expectedText)
	}
}

func newBearerHeader(token string) http.Header {
	return http.Header{"Authorization": {"Bearer " + token}}
}

func newSubprotocolHeader(token string) http.Header {
	return http.Header{"Sec-Websocket-Protocol": {"awv, " + relayapi.TokenProtocol + token}}
}

func newOriginHeader(origin string) http.Header { return http.Header{"Origin": {origin}} }

func TestAccess_AllowsPublicRoutes(t *testing.T) {
	assertResponse(t, testRequest{target: "GET /"}, 200, `<html data-relay lang="en">`)
	assertResponse(t, testRequest{target: "GET /demos/team.zip"}, 200, "PK")
	assertResponse(t, testRequest{target: "GET /health"}, 200, `{"status":"ok"}`)
}

func TestAccess_RequiresToken(t *testing.T) {
	assertResponse(t, testRequest{target: "GET /state"}, 401, "awv token")
	assertResponse(t, testRequest{target: "POST /anything"}, 401, "Bearer")
	assertResponse(t, testRequest{target: "POST /launch/code"}, 401, "Bearer")
	assertResponse(t, testRequest{target: "GET /state", header: newBearerHeader("s3cre")}, 401, "")
	assertResponse(t, testRequest{target: "GET /state", header: newBearerHeader("")}, 401, "")
	assertResponse(t, testRequest{target: "GET /state?token=" + testToken}, 401, "")
	assertResponse(t, testRequest{target: "GET /state", header: newBearerHeader(testToken)}, 200, "true")
	assertResponse(t, testRequest{target: "GET /live", header: newSubprotocolHeader(testToken)}, 200, "true")
	assertResponse(t, testRequest{target: "GET /live", header: newSubprotocolHeader("x")}, 401, "")
}

func TestAccess_AllowsLocalEventPostsWithoutToken(t *testing.T) {
	for _, path := range []string{"/event", "/hook/Stop", "/codex-hook/Stop", "/demo", "/reset"} {
		assertResponse(t, testRequest{target: "POST " + path}, 200, "false")
	}
	assertResponse(t, testRequest{target: "GET /event"}, 401, "")
	assertResponse(t, testRequest{target: "POST /replay-log"}, 401, "")
	assertResponse(t, testRequest{target: "POST /hook/../replay-log"}, 307, "")
}

func TestAccess_ChecksHost(t *testing.T) {
	assertResponse(t, testRequest{target: "GET /", hostHeader: "LocalHost:9000"}, 200, "")
	assertResponse(t, testRequest{target: "POST /event", hostHeader: "[::1]:8765", remoteAddr: "[::1]:5000"}, 200, "")
	assertResponse(t, testRequest{target: "GET /", hostHeader: "example.com:8765"}, 403, "Host")
	assertResponse(t, testRequest{target: "POST /event", hostHeader: "127.0.0.1.example.com"}, 403, "Host")
	withToken := testRequest{target: "GET /state", hostHeader: "example.com", header: newBearerHeader(testToken)}
	assertResponse(t, withToken, 403, "Host")
}

func TestAccess_ChecksOrigin(t *testing.T) {
	assertResponse(t, testRequest{target: "POST /reset", header: newOriginHeader("http://127.0.0.1:8765")}, 200, "")
	assertResponse(t, testRequest{target: "POST /reset", header: newOriginHeader("https://example.com")}, 403, "Origin")
	for _, origin := range []string{"http://127.0.0.1:3000", "null"} {
		assertResponse(t, testRequest{target: "POST /event", header: newOriginHeader(origin)}, 403, "Origin")
		assertResponse(t, testRequest{target: "POST /launch/token", header: newOriginHeader(origin)}, 403, "Origin")
	}
}

func TestAccess_OnAllInterfaces(t *testing.T) {
	newRemoteRequest := func(target, hostHeader string) testRequest {
		return testRequest{target: target, listenHost: "0.0.0.0", hostHeader: hostHeader, remoteAddr: "192.0.2.7:5000"}
	}
	assertResponse(t, newRemoteRequest("GET /", "192.0.2.1:8765"), 200, "")
	assertResponse(t, newRemoteRequest("GET /health", "192.0.2.1"), 200, "")
	assertResponse(t, newRemoteRequest("POST /event", "192.0.2.1"), 401, "")
	assertResponse(t, testRequest{target: "POST /event", listenHost: "0.0.0.0"}, 401, "")
	assertResponse(t, newRemoteRequest("GET /", "example.com"), 403, "Host")
	withToken := newRemoteRequest("POST /event", "example.com")
	withToken.header = newBearerHeader(testToken)
	assertResponse(t, withToken, 200, "true")
}

func TestServer_ForbidsFraming(t *testing.T) {
	const expected = "frame-ancestors 'none'"
	if actual := sendRequest(testRequest{target: "GET /"}).Header().Get("Content-Security-Policy"); actual != expected {
		t.Errorf("Content-Security-Policy = %q, expected %q", actual, expected)
	}
}

func TestServer_ReportsMissingSite(t *testing.T) {
	response := httptest.NewRecorder()
	handler := server.New(server.Config{SiteErr: errors.New("not built")})
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost/", nil))
	if response.Code != http.StatusNotFound || !strings.Contains(response.Body.String(), "not built") {
		t.Errorf("response = %d %s, expected 404 with the site error", response.Code, response.Body)
	}
}
