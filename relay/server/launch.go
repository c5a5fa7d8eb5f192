package server

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

const (
	// launchCodeLifetime must cover a browser's cold start.
	launchCodeLifetime = time.Minute
	maxLaunchBodyBytes = 1 << 10
)

// launchCodeStore holds the unused launch codes. A launch code replaces the token in the arguments of the
// browser command, which other users can list.
type launchCodeStore struct {
	mu           sync.Mutex
	expiryByCode map[string]time.Time
}

func newLaunchCodeStore() *launchCodeStore {
	return &launchCodeStore{expiryByCode: map[string]time.Time{}}
}

func (s *launchCodeStore) issueCode(now time.Time) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.expiryByCode, func(_ string, expiry time.Time) bool { return !now.Before(expiry) })
	code := rand.Text()
	s.expiryByCode[code] = now.Add(launchCodeLifetime)
	return code
}

// consumeCode invalidates code, and reports whether it was valid at now.
func (s *launchCodeStore) consumeCode(code string, now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	expiry, isIssued := s.expiryByCode[code]
	delete(s.expiryByCode, code)
	return isIssued && now.Before(expiry)
}

func (s *Server) handleLaunchCode(w http.ResponseWriter, _ *http.Request) {
	WriteJSON(w, http.StatusOK, relayapi.LaunchCode{Code: s.launchCodes.issueCode(time.Now())})
}

func (s *Server) handleLaunchToken(w http.ResponseWriter, r *http.Request) {
	var request relayapi.LaunchCode
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxLaunchBodyBytes)).Decode(&request)
	if err != nil || !s.launchCodes.consumeCode(request.Code, time.Now()) {
		const detail = "the launch code is unknown, used or expired: open the URL that `awv relay` prints"
		WriteError(w, http.StatusUnauthorized, detail)
		return
	}
	WriteJSON(w, http.StatusOK, relayapi.TokenResponse{Token: s.config.Token})
}
