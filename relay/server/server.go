// Package server is the relay's HTTP handler. It serves the page and controls access
// to the routes that other packages register on it.
package server

import (
	"bytes"
	"net"
	"net/http"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/relayapi/handshake"
)

const indexFile = "index.html"

// Config configures a [Server].
type Config struct {
	Token string
	// Host is the address that the relay listens on. "" means loopback.
	Host string
	// Site holds the page's files by path. If it is nil, a request for the page returns SiteErr.
	Site    map[string][]byte
	SiteErr error
}

// Server is an [http.ServeMux] with access control. A registered route requires the token
// unless access.go exempts it.
type Server struct {
	*http.ServeMux
	config      Config
	launchCodes *launchCodeStore
}

// New returns a server with the page, the health check and the launch code routes.
func New(config Config) *Server {
	s := &Server{ServeMux: http.NewServeMux(), config: config, launchCodes: newLaunchCodeStore()}
	s.HandleFunc("GET "+relayapi.RouteHealth, handleHealth)
	s.HandleFunc("POST "+relayapi.RouteLaunchCode, s.handleLaunchCode)
	s.HandleFunc("POST "+relayapi.RouteLaunchToken, s.handleLaunchToken)
	s.HandleFunc("GET /{$}", s.servePage)
	for name, content := range config.Site {
		s.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) {
			if name == indexFile {
				s.servePage(w, r)
			} else {
				http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
			}
		})
	}
	return s
}

// ServeHTTP applies the access rules and then routes the request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Security-Policy", "frame-ancestors 'none'")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	// The proof precedes the access rules, because a client withholds the token until it has the proof.
	if challenge := r.Header.Get(handshake.ChallengeHeader); challenge != "" {
		header.Set(handshake.ProofHeader, handshake.ComputeProof(s.config.Token, challenge, getLocalPort(r)))
	}
	if allowedRequest := s.applyAccessRules(w, r); allowedRequest != nil {
		s.ServeMux.ServeHTTP(w, allowedRequest)
	}
}

// getLocalPort returns the port that accepted r. Unlike the Host header, the client cannot choose it.
func getLocalPort(r *http.Request) int {
	if address, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok {
		return address.Port
	}
	return 0
}

func handleHealth(w http.ResponseWriter, _ *http.Request) {
	WriteJSON(w, http.StatusOK, relayapi.HealthResponse{Status: "ok"})
}

func (s *Server) servePage(w http.ResponseWriter, r *http.Request) {
	if s.config.Site == nil {
		http.Error(w, s.config.SiteErr.Error(), http.StatusNotFound)
		return
	}
	// The page connects to a relay only if it has the data-relay attribute.
	page := bytes.Replace(s.config.Site[indexFile], []byte("<html"), []byte("<html data-relay"), 1)
	http.ServeContent(w, r, indexFile, time.Time{}, bytes.NewReader(page))
}
