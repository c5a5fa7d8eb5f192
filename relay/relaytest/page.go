// Package relaytest gives tests and benchmarks a relay in a temporary directory, and pages that need no browser.
package relaytest

import (
	"context"
	"sync"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/relay/socket"
)

const reconnectDelay = 5 * time.Millisecond

// Page is a [relayapi.Subscription] on a native websocket. It reconnects automatically.
type Page struct {
	// updated receives a value after a message has been applied.
	updated chan struct{}

	// mu guards conn and state.
	mu    sync.Mutex
	conn  *socket.Conn
	state PageState
}

// PageState is the data that a [Page] has received.
type PageState struct {
	*relayapi.Subscription
	// Loader holds the sources of the watched run.
	Loader *loader.Loader
	// HasRunList is set once the run list has been received.
	HasRunList bool
	// IsSynced is set once the watched run has been received completely.
	IsSynced bool
	// ConnectionCount counts the connections that have been opened.
	ConnectionCount int
	// Err is the error for the last message that the subscription rejected.
	Err error
}

// BuildWatchedRun builds the watched run from the received sources, or returns nil.
func (s PageState) BuildWatchedRun() *run.Run {
	if s.Loader == nil {
		return nil
	}
	for _, r := range s.Loader.ListedRuns() {
		if r.ID == s.WatchedID() {
			return r
		}
	}
	return nil
}

// ConnectPage returns a page that stays connected until ctx is canceled. It calls getRelayURL before each attempt.
func ConnectPage(ctx context.Context, getRelayURL func() string, token string) *Page {
	p := &Page{updated: make(chan struct{}, 1), state: PageState{Subscription: new(relayapi.Subscription)}}
	go func() {
		for ctx.Err() == nil {
			if conn, err := socket.Dial(ctx, getRelayURL(), token); err == nil {
				p.runReceiveLoop(ctx, conn)
			}
			time.Sleep(reconnectDelay)
		}
	}()
	return p
}

func (p *Page) runReceiveLoop(ctx context.Context, conn socket.Conn) {
	defer conn.Close()
	defer p.WithState(func(state PageState) { state.Disconnect() })
	p.mu.Lock()
	p.conn = &conn
	p.state.ConnectionCount++
	p.state.Connect(func(message []byte) { _ = conn.Write(ctx, message) }) // After an error, the next read fails.
	p.mu.Unlock()
	for {
		message, err := conn.Read(ctx)
		if err != nil || p.handleMessage(message) != nil {
			return
		}
		select {
		case p.updated <- struct{}{}:
		default:
		}
	}
}

func (p *Page) handleMessage(message []byte) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	result, err := p.state.Receive(message)
	if err != nil {
		p.state.Err = err
	}
	p.state.HasRunList = p.state.HasRunList || result.RunsChanged
	p.state.IsSynced = p.state.IsSynced || result.IsSynced
	return err
}

// WithState calls callback with the state. Until it returns, the page neither applies nor acknowledges messages.
func (p *Page) WithState(callback func(PageState)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	callback(p.state)
}

// WatchRun makes runID the watched run.
func (p *Page) WatchRun(runID string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state.Loader = builtin.NewLoader()
	p.state.IsSynced = false
	p.state.Watch(runID, p.state.Loader)
}

// DropConnection closes the current connection, so that the page reconnects.
func (p *Page) DropConnection() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conn != nil {
		p.conn.Close()
	}
}

// WaitUntil blocks until check returns nil. If ctx is canceled first, it returns the last error.
func (p *Page) WaitUntil(ctx context.Context, check func(PageState) error) error {
	for {
		var err error
		p.WithState(func(state PageState) {
			err = state.Err
			if err == nil {
				err = check(state)
			}
		})
		if err == nil {
			return nil
		}
		select {
		case <-p.updated:
		case <-ctx.Done():
			return err
		}
	}
}
