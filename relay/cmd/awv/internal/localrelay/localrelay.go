// Package localrelay gives a front end in the same process the runs of a catalog, without a listener.
// It speaks the relay's protocol, so that discovery, tailing and following are the same as for the page.
package localrelay

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
	"github.com/agentic-workflow-viewer/awv/relay"
	"github.com/agentic-workflow-viewer/awv/relay/catalog"
	"github.com/agentic-workflow-viewer/awv/relay/socket"
)

const (
	statusOK = 200
	// requestQueueSize lets the front end send without waiting for the session, which reads requests continuously.
	requestQueueSize = 64
)

// Relay implements [viewer.Relay]. It needs no token.
type Relay struct {
	Catalog   *catalog.Catalog
	DataDir   datadir.Dir
	Scheduler viewer.Scheduler
	// AwaitsNewestRuns delays the first run list until it holds the most recently active run.
	AwaitsNewestRuns bool
}

// Send implements [relayapi.Transport] for the only route that a read-only front end needs, the prices.
func (r Relay) Send(_ context.Context, request relayapi.HTTPRequest) (relayapi.HTTPResponse, error) {
	if request.Method != relayapi.MethodGet || request.Route != relayapi.RoutePrices {
		return relayapi.HTTPResponse{}, fmt.Errorf("%s %s requires a running relay", request.Method, request.Route)
	}
	body, err := json.Marshal(relay.ReadPrices(r.DataDir))
	return relayapi.HTTPResponse{Status: statusOK, Body: body}, err
}

// SetToken implements [viewer.Relay].
func (Relay) SetToken(string) {}

// SetLaunchCode implements [viewer.Relay].
func (Relay) SetLaunchCode(string) {}

// HasToken implements [viewer.Relay].
func (Relay) HasToken() bool { return true }

// Dial starts a protocol session that lasts until the socket is closed.
func (r Relay) Dial(handler viewer.SocketHandler) viewer.Socket {
	ctx, cancel := context.WithCancel(r.Scheduler.Context())
	conn := &connection{
		ctx:       ctx,
		cancel:    cancel,
		scheduler: r.Scheduler,
		handler:   handler,
		requests:  make(chan []byte, requestQueueSize),
	}
	conn.deliver(handler.HandleOpen)
	go func() {
		if r.AwaitsNewestRuns {
			r.Catalog.WaitForNewestFiles(ctx)
		}
		socket.Serve(ctx, conn, r.Catalog)
		conn.deliver(handler.HandleClose)
	}()
	return conn
}

// connection is both ends of a session: a [viewer.Socket] and a [socket.MessageConn].
type connection struct {
	ctx       context.Context
	cancel    context.CancelFunc
	scheduler viewer.Scheduler
	handler   viewer.SocketHandler
	requests  chan []byte
}

// deliver runs callback on the front end's goroutine, unless the socket has been closed by then.
func (c *connection) deliver(callback func()) {
	c.scheduler.Post(func() {
		if c.ctx.Err() == nil {
			callback()
		}
	})
}

func (c *connection) Send(message []byte) {
	select {
	case c.requests <- message:
	case <-c.ctx.Done():
	}
}

func (c *connection) Close() { c.cancel() }

func (c *connection) Read(ctx context.Context) ([]byte, error) {
	select {
	case message := <-c.requests:
		return message, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Write does not block: the protocol's flow control bounds the queued messages.
func (c *connection) Write(ctx context.Context, message []byte) error {
	c.deliver(func() { c.handler.HandleMessage(message) })
	return ctx.Err()
}
