//go:build js && wasm

package main

import (
	"context"
	"errors"
	"strings"
	"syscall/js"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/relayapi/handshake"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// relay is the page's [viewer.Relay].
type relay struct{ *relayapi.Authenticator }

// findRelay returns nil unless a relay served the page.
func findRelay() viewer.Relay {
	if !js.Global().Get("document").Get("documentElement").Call("hasAttribute", "data-relay").Bool() {
		return nil
	}
	authenticator := relayapi.NewAuthenticator(fetchTransport{})
	authenticator.SetToken(readStoredToken())
	return relay{authenticator}
}

// HasToken also considers a token that another tab has stored since this page started.
func (r relay) HasToken() bool { return r.Authenticator.HasToken() || readStoredToken() != "" }

// authenticate performs the handshake and updates the stored token from its result. It blocks.
func (r relay) authenticate(ctx context.Context) (token string, err error) {
	token, err = r.Authenticate(ctx)
	storedToken := readStoredToken()
	if errors.Is(err, relayapi.ErrWrongToken) && storedToken != "" && storedToken != r.Token() {
		r.SetToken(storedToken)
		token, err = r.Authenticate(ctx)
	}
	switch {
	case err == nil:
		storeToken(token)
	case errors.Is(err, relayapi.ErrWrongToken), errors.Is(err, relayapi.ErrNotRelay):
		// Another program has the port, and its page would share this origin's storage.
		removeStoredToken(r.Token())
	}
	return token, err
}

// fetchTransport is a [relayapi.Transport] to the page's origin.
type fetchTransport struct{}

func (fetchTransport) Send(ctx context.Context, request relayapi.HTTPRequest) (relayapi.HTTPResponse, error) {
	headers := map[string]any{}
	for name, value := range request.Header {
		headers[name] = value
	}
	options := map[string]any{"method": request.Method, "headers": headers, "redirect": "error"}
	if request.Body != nil {
		headers["Content-Type"] = "application/json"
		options["body"] = string(request.Body)
	}
	response, blob, err := fetchResponse(ctx, request.Route, options)
	if err != nil {
		return relayapi.HTTPResponse{}, err
	}
	result := relayapi.HTTPResponse{Status: response.Get("status").Int()}
	if proof := response.Get("headers").Call("get", handshake.ProofHeader); proof.Truthy() {
		result.Proof = proof.String()
	}
	result.Body, err = readBlob(blob)
	return result, err
}

// socket is a [viewer.Socket]. Its webSocket is undefined until the handshake has succeeded.
type socket struct {
	handler         viewer.SocketHandler
	cancelHandshake context.CancelFunc
	webSocket       js.Value
	listeners       map[string]js.Func
}

// Dial opens the websocket after a handshake, because the opening request carries the token.
func (r relay) Dial(handler viewer.SocketHandler) viewer.Socket {
	ctx, cancel := context.WithCancel(context.Background())
	s := &socket{handler: handler, cancelHandshake: cancel, listeners: map[string]js.Func{}}
	go func() {
		token, err := r.authenticate(ctx)
		dom.Post(func() {
			if ctx.Err() != nil {
				return
			}
			if err != nil || s.connect(token) != nil {
				s.handleClose()
			}
		})
	}()
	return s
}

// connect fails if token contains characters that are invalid in a subprotocol.
func (s *socket) connect(token string) error {
	origin := js.Global().Get("location").Get("origin").String()
	socketURL := "ws" + strings.TrimPrefix(origin, "http") + relayapi.RouteLive
	protocols := []any{relayapi.Protocol, relayapi.TokenProtocol + token}
	if err := catchJSError(func() { s.webSocket = js.Global().Get("WebSocket").New(socketURL, protocols) }); err != nil {
		return err
	}
	s.webSocket.Set("binaryType", "arraybuffer")
	var message []byte
	s.setListener("onopen", func(js.Value) { s.handler.HandleOpen() })
	s.setListener("onmessage", func(event js.Value) {
		message = moveToGo(event.Get("data"), message)
		s.handler.HandleMessage(message)
	})
	s.setListener("onclose", func(js.Value) { s.handleClose() })
	return nil
}

func (s *socket) setListener(property string, listener func(event js.Value)) {
	s.listeners[property] = js.FuncOf(func(_ js.Value, args []js.Value) any {
		listener(args[0])
		return nil
	})
	s.webSocket.Set(property, s.listeners[property])
}

func (s *socket) handleClose() {
	s.Close()
	s.handler.HandleClose()
}

func (s *socket) Send(message []byte) { s.webSocket.Call("send", string(message)) }

func (s *socket) Close() {
	s.cancelHandshake()
	if s.webSocket.IsUndefined() {
		return
	}
	for property, listener := range s.listeners {
		s.webSocket.Set(property, nil)
		listener.Release()
	}
	clear(s.listeners)
	s.webSocket.Call("close")
}
