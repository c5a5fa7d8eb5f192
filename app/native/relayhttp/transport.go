// Package relayhttp connects native programs to a relay through net/http.
package relayhttp

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/relayapi/handshake"
)

// Transport is the native [relayapi.Transport].
// It uses no proxy and follows no redirect, either of which would receive the token.
type Transport struct {
	// MaxResponseBytes truncates response bodies. Zero means no limit.
	MaxResponseBytes int64

	baseURL      string
	roundTripper http.Transport
}

// NewTransport returns a transport to the server at baseURL, such as "http://127.0.0.1:8765".
func NewTransport(baseURL string) *Transport {
	return &Transport{baseURL: baseURL, roundTripper: http.Transport{DisableCompression: true}}
}

// Send implements [relayapi.Transport].
func (t *Transport) Send(ctx context.Context, request relayapi.HTTPRequest) (relayapi.HTTPResponse, error) {
	httpRequest, err := http.NewRequestWithContext(
		ctx, request.Method, t.baseURL+request.Route, bytes.NewReader(request.Body))
	if err != nil {
		return relayapi.HTTPResponse{}, err
	}
	if request.Body != nil {
		httpRequest.Header.Set("Content-Type", "application/json")
	}
	for name, value := range request.Header {
		httpRequest.Header.Set(name, value)
	}
	response, err := t.roundTripper.RoundTrip(httpRequest)
	if err != nil {
		return relayapi.HTTPResponse{}, err
	}
	defer func() { _ = response.Body.Close() }() // Closing a response body cannot lose data.
	var bodyReader io.Reader = response.Body
	if t.MaxResponseBytes > 0 {
		bodyReader = io.LimitReader(bodyReader, t.MaxResponseBytes)
	}
	body, err := io.ReadAll(bodyReader)
	proof := response.Header.Get(handshake.ProofHeader)
	return relayapi.HTTPResponse{Status: response.StatusCode, Proof: proof, Body: body}, err
}
