package relayapi

import (
	"context"
	"maps"
)

// HTTP methods and status codes. Importing net/http for them would add it to the wasm.
const (
	MethodGet    = "GET"
	MethodPost   = "POST"
	MethodPut    = "PUT"
	MethodDelete = "DELETE"

	statusUnauthorized = 401
)

// HTTPRequest is a request to a relay.
type HTTPRequest struct {
	Method string
	// Route is the path and the query.
	Route  string
	Header map[string]string
	// Body is JSON, or nil.
	Body []byte
}

// HTTPResponse is a relay's complete response.
type HTTPResponse struct {
	Status int
	// Proof is the value of the handshake's proof header, or "".
	Proof string
	Body  []byte
}

// Transport sends HTTP requests to one relay.
type Transport interface {
	// Send blocks until the response has been read. It does not follow redirects.
	Send(ctx context.Context, request HTTPRequest) (HTTPResponse, error)
}

// WithToken returns a transport that adds token, unless it is empty, to every request.
// The caller must already know that transport reaches the relay, by its lock file or by [VerifyRelay].
func WithToken(transport Transport, token string) Transport {
	if token == "" {
		return transport
	}
	return bearerTransport{next: transport, token: token}
}

type bearerTransport struct {
	next  Transport
	token string
}

func (t bearerTransport) Send(ctx context.Context, request HTTPRequest) (HTTPResponse, error) {
	header := map[string]string{"Authorization": "Bearer " + t.token}
	maps.Copy(header, request.Header)
	request.Header = header
	return t.next.Send(ctx, request)
}
