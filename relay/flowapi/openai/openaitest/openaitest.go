// Package openaitest provides a fake Responses API server on loopback.
package openaitest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Key is the API key that [Start] sets.
const Key = "stand-in-key-0123456789"

// Server records request bodies and responds with predefined handlers.
type Server struct {
	URL string

	mutex  sync.Mutex
	bodies []string
}

// Start starts a server and sets the OpenAI environment variables to it.
// The nth request is served by the nth handler. The last handler serves all further requests.
func Start(t *testing.T, handlers ...http.HandlerFunc) *Server {
	t.Helper()
	s := new(Server)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		authorization := r.Header.Get("Authorization")
		if r.Method != http.MethodPost || r.URL.Path != "/v1/responses" || authorization != "Bearer "+Key {
			t.Errorf("unexpected request %s %s with Authorization %q", r.Method, r.URL, authorization)
		}
		s.mutex.Lock()
		handler := handlers[min(len(s.bodies), len(handlers)-1)]
		s.bodies = append(s.bodies, string(body))
		s.mutex.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	t.Setenv("OPENAI_API_KEY", Key)
	t.Setenv("OPENAI_BASE_URL", s.URL)
	t.Setenv("AWV_MODEL_TIMEOUT", "")
	t.Setenv("OPENAI_ORG_ID", "")
	t.Setenv("OPENAI_PROJECT_ID", "")
	return s
}

// Bodies returns the bodies of the requests received so far.
func (s *Server) Bodies() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.bodies)
}

// Respond returns a handler that writes statusCode and body. headers alternates names and values.
func Respond(statusCode int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(statusCode)
		_, _ = io.WriteString(w, body)
	}
}

// Usage is the usage field that [RespondWithItems] includes in each response.
const Usage = `"usage":{"input_tokens":1200,"input_tokens_details":{"cached_tokens":200},"output_tokens":300}`

// RespondWithItems returns a handler for a completed response. items is a comma-separated list of JSON output items.
func RespondWithItems(items string) http.HandlerFunc {
	return Respond(http.StatusOK, `{"status":"completed","error":null,"output":[`+items+`],`+Usage+`}`)
}

// FormatMessage returns the JSON of a message item that contains text.
func FormatMessage(text string) string {
	return fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":%q}]}`, text)
}

// Hang returns a handler that never responds. It closes requestStarted on entry and requestAborted on disconnection.
func Hang(requestStarted, requestAborted chan<- struct{}) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		close(requestStarted)
		<-r.Context().Done()
		close(requestAborted)
	}
}
