// Package socket streams the run list and log bytes to pages over websockets. Each connection reads
// the files itself, at the rate of its page, so a slow page does not delay the others.
//
//nolint:staticcheck // The websocket library has moved, with the same API. This file is its only importer.
package socket

import (
	"context"
	"net/http"

	"nhooyr.io/websocket"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/catalog"
)

// maxMessageBytes fits a watch request with the positions of about 50,000 files.
const maxMessageBytes = 16 << 20

// NewHandler returns the handler of [relayapi.RouteLive]. It performs no access control itself.
func NewHandler(runCatalog *catalog.Catalog) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		webSocket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{relayapi.Protocol}})
		if err != nil {
			return // Accept has written the error response.
		}
		conn := newConn(webSocket)
		defer conn.Close()
		Serve(r.Context(), conn, runCatalog)
	}
}

// MessageConn is the relay's end of a connection that carries whole messages.
type MessageConn interface {
	Read(ctx context.Context) ([]byte, error)
	// Write may retain message.
	Write(ctx context.Context, message []byte) error
}

// Serve speaks the protocol of package relayapi on conn, until conn fails or ctx is canceled.
func Serve(ctx context.Context, conn MessageConn, runCatalog *catalog.Catalog) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	subscription := runCatalog.Subscribe()
	defer subscription.Close()
	pageSession := newSession(conn, subscription)
	// Both loops end only when the page disconnects or the relay stops.
	go func() {
		defer cancel()
		_ = pageSession.runReceiveLoop(ctx)
	}()
	_ = pageSession.runSendLoop(ctx, runCatalog.Ready())
}

// Conn is either end of a websocket.
type Conn struct{ webSocket *websocket.Conn }

func newConn(webSocket *websocket.Conn) Conn {
	webSocket.SetReadLimit(maxMessageBytes)
	return Conn{webSocket}
}

// Dial connects to the relay at relayURL with the subprotocols that a page uses.
func Dial(ctx context.Context, relayURL, token string) (Conn, error) {
	options := &websocket.DialOptions{Subprotocols: []string{relayapi.Protocol, relayapi.TokenProtocol + token}}
	//nolint:bodyclose // The library closes the response body.
	webSocket, _, err := websocket.Dial(ctx, relayURL+relayapi.RouteLive, options)
	if err != nil {
		return Conn{}, err
	}
	return newConn(webSocket), nil
}

func (c Conn) Read(ctx context.Context) ([]byte, error) {
	_, message, err := c.webSocket.Read(ctx)
	return message, err
}

func (c Conn) Write(ctx context.Context, message []byte) error {
	return c.webSocket.Write(ctx, websocket.MessageBinary, message)
}

// Close skips the closing handshake, because a page reconnects regardless of the close status.
func (c Conn) Close() { _ = c.webSocket.CloseNow() }
