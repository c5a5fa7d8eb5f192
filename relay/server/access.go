package server

import (
	"context"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

const (
	forbiddenHostDetail   = "the relay does not accept this Host: use the URL that `awv relay` prints"
	forbiddenOriginDetail = "the relay does not accept requests from another Origin"
	missingTokenDetail    = "this needs the relay's token: " +
		"send the header `Authorization: Bearer TOKEN`; `awv token` prints it"
)

// applyAccessRules returns the request to route. If access is denied, it writes the response and returns nil.
func (s *Server) applyAccessRules(w http.ResponseWriter, r *http.Request) *http.Request {
	hasToken := s.hasValidToken(r)
	isLocalRequest := IsLoopback(s.config.Host) && IsLoopback(stripPort(r.RemoteAddr))
	switch {
	case !s.isAllowedHost(r.Host, hasToken):
		WriteError(w, http.StatusForbidden, forbiddenHostDetail)
	case isCrossOrigin(r):
		WriteError(w, http.StatusForbidden, forbiddenOriginDetail)
	case hasToken:
		return r.WithContext(context.WithValue(r.Context(), authorizedKey{}, true))
	case s.isPublicRequest(r), isLocalRequest && isEventPost(r):
		return r
	default:
		w.Header().Set("WWW-Authenticate", "Bearer")
		WriteError(w, http.StatusUnauthorized, missingTokenDetail)
	}
	return nil
}

type authorizedKey struct{}

// IsAuthorized reports whether r has the token. If an event post does not, the response must be only {"ok":true}.
func IsAuthorized(r *http.Request) bool { return r.Context().Value(authorizedKey{}) != nil }

// isPublicRequest reports whether any client may send r without the token.
func (s *Server) isPublicRequest(r *http.Request) bool {
	path := r.URL.Path
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		_, isSiteFile := s.config.Site[strings.TrimPrefix(path, "/")]
		return isSiteFile || path == "/" || path == relayapi.RouteHealth
	case http.MethodPost:
		return path == relayapi.RouteLaunchToken // The launch code in the body is the credential.
	}
	return false
}

// isEventPost reports whether r is a post that local programs may send without the token.
func isEventPost(r *http.Request) bool {
	path := r.URL.Path
	isHook := strings.HasPrefix(path, relayapi.RouteHookPrefix) || strings.HasPrefix(path, relayapi.RouteCodexHookPrefix)
	isEventRoute := path == relayapi.RouteEvent || path == relayapi.RouteDemo || path == relayapi.RouteReset
	return r.Method == http.MethodPost && (isHook || isEventRoute || path == relayapi.RouteTraces)
}

func (s *Server) hasValidToken(r *http.Request) bool {
	token := extractToken(r)
	return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(s.config.Token)) == 1
}

// extractToken returns the token in the Authorization header or the websocket subprotocols of r, or "".
func extractToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	for protocol := range strings.SplitSeq(r.Header.Get("Sec-WebSocket-Protocol"), ",") {
		if token, ok := strings.CutPrefix(strings.TrimSpace(protocol), relayapi.TokenProtocol); ok {
			return token
		}
	}
	return ""
}

// isAllowedHost prevents DNS rebinding, in which another site's name resolves to this machine.
// It ignores the port in hostHeader, so that port forwarding works.
func (s *Server) isAllowedHost(hostHeader string, hasToken bool) bool {
	host := strings.ToLower(stripPort(hostHeader))
	if host != "" && IsLoopback(host) {
		return true
	}
	if IsLoopback(s.config.Host) {
		return false
	}
	_, parseErr := netip.ParseAddr(host)
	isIPAddress := parseErr == nil
	machineName, _ := os.Hostname() // After an error, the other conditions still apply.
	isMachineName := strings.EqualFold(strings.TrimSuffix(host, ".local"), strings.TrimSuffix(machineName, ".local"))
	return hasToken || isIPAddress || isMachineName || strings.EqualFold(host, s.config.Host)
}

func isCrossOrigin(r *http.Request) bool {
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host) {
			return true
		}
	}
	return false
}

// IsLoopback reports whether host is "localhost", a loopback address, or "", which defaults to loopback.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "" || strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func stripPort(hostAndPort string) string { return (&url.URL{Host: hostAndPort}).Hostname() }
