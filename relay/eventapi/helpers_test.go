package eventapi

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

const testToken = "test-token"

// testServer is a server with only the event routes.
type testServer struct {
	t       *testing.T
	dataDir datadir.Dir
	routes  *server.Server
}

func newTestServer(t *testing.T) testServer { return newTestServerIn(t, datadir.Dir(t.TempDir())) }

// newTestServerIn simulates a restart if another server has used dataDir.
func newTestServerIn(t *testing.T, dataDir datadir.Dir) testServer {
	routes := server.New(server.Config{Token: testToken})
	Mount(t.Context(), routes, Config{DataDir: dataDir, NotifyChange: func(string) {}})
	return testServer{t: t, dataDir: dataDir, routes: routes}
}

// newRequest returns a request from loopback with the token. target is a method and a path.
func newRequest(target string, body io.Reader) *http.Request {
	method, path, _ := strings.Cut(target, " ")
	r := httptest.NewRequest(method, "http://127.0.0.1"+path, body)
	r.RemoteAddr = "127.0.0.1:1"
	r.Header.Set("Authorization", "Bearer "+testToken)
	return r
}

func (s testServer) serveRequest(r *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	s.routes.ServeHTTP(response, r)
	return response
}

func (s testServer) sendRequest(target, body string) *httptest.ResponseRecorder {
	return s.serveRequest(newRequest(target, strings.NewReader(body)))
}

// requestJSON asserts that the request succeeds, and returns the decoded response body.
func requestJSON[T any](s testServer, target, body string) (decoded T) {
	s.t.Helper()
	response := s.sendRequest(target, body)
	if err := json.Unmarshal(response.Body.Bytes(), &decoded); err != nil || response.Code != http.StatusOK {
		s.t.Fatalf("%s: response = %d %s (%v), expected 200 with JSON", target, response.Code, response.Body, err)
	}
	return decoded
}

func (s testServer) getState() State { return requestJSON[State](s, "GET /state", "") }

// postEvent sends event without the token, so that the server computes no state.
func (s testServer) postEvent(event string) {
	s.t.Helper()
	r := newRequest("POST /event", strings.NewReader(event))
	r.Header.Del("Authorization")
	const expected = `{"ok":true}` + "\n"
	if actual := s.serveRequest(r).Body.String(); actual != expected {
		s.t.Fatalf("response = %s, expected %s", actual, expected)
	}
}

func formatToolCall(callID int) string {
	return fmt.Sprintf(`{"event_type":"tool_call","data":{"tool":"t","id":%d}}`, callID)
}

type streamFrame struct {
	eventName string
	Kind      string
	State     *State
	Event     struct{ Data struct{ ID int } }
}

// openStream requests /stream over an unbuffered pipe, so the server blocks until readFrame is called.
func (s testServer) openStream() (readFrame func() streamFrame) {
	pipeReader, pipeWriter := io.Pipe()
	context.AfterFunc(s.t.Context(), func() { _ = pipeReader.Close() })
	request := newRequest("GET /stream", nil).WithContext(s.t.Context())
	go s.routes.ServeHTTP(pipeResponse{httptest.NewRecorder(), pipeWriter}, request)
	lineReader := bufio.NewReader(pipeReader)
	return func() streamFrame {
		s.t.Helper()
		eventLine, _ := lineReader.ReadString('\n')
		dataLine, _ := lineReader.ReadString('\n')
		_, _ = lineReader.ReadString('\n')
		frame := streamFrame{eventName: strings.TrimSpace(strings.TrimPrefix(eventLine, "event: "))}
		if err := json.Unmarshal([]byte(strings.TrimPrefix(dataLine, "data: ")), &frame); err != nil {
			s.t.Fatalf("decoding %q: %v", dataLine, err)
		}
		return frame
	}
}

type pipeResponse struct {
	*httptest.ResponseRecorder
	pipe io.Writer
}

func (p pipeResponse) Write(data []byte) (int, error) { return p.pipe.Write(data) }
