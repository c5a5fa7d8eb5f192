package viewer

import (
	"context"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

// ConnectionState is the state of the websocket to the relay. The page shows it as data-connection.
type ConnectionState string

// The connection states.
const (
	Connecting ConnectionState = "connecting"
	Connected  ConnectionState = "connected"
	Offline    ConnectionState = "offline"
	// Unauthorized means that the token is missing or wrong.
	Unauthorized ConnectionState = "refused"
)

const (
	minRetryDelay = 100 * time.Millisecond
	maxRetryDelay = 2 * time.Second
	// heartbeatTimeout detects a connection that died without closing, as when the machine sleeps.
	heartbeatTimeout = 4 * relayapi.HeartbeatInterval
)

// connectionListener receives what a connection delivers.
type connectionListener interface {
	handleConnect()
	handleUpdate(result relayapi.UpdateResult)
}

// connection keeps a subscription connected to the relay. It implements [SocketHandler].
type connection struct {
	env          Environment
	listener     connectionListener
	subscription relayapi.Subscription
	state        ConnectionState
	socket       Socket
	// timer is the heartbeat timeout while there is a socket, and the retry delay otherwise.
	timer      timer
	retryDelay time.Duration
}

// dial opens a new socket. The relay verifies what the subscription already has and resumes from there.
func (c *connection) dial() {
	c.disconnect()
	if !c.env.Relay.HasToken() {
		c.state = Unauthorized
		// Another tab may store the token.
		c.timer.start(c.env.Scheduler, maxRetryDelay, c.dial)
		return
	}
	c.socket = c.env.Relay.Dial(c)
	c.timer.start(c.env.Scheduler, heartbeatTimeout, c.HandleClose)
}

func (c *connection) disconnect() {
	c.timer.stop()
	if c.socket != nil {
		c.socket.Close()
	}
	c.socket = nil
	c.subscription.Disconnect()
}

func (c *connection) HandleOpen() {
	c.state = Connected
	c.listener.handleConnect()
	c.subscription.Connect(c.socket.Send)
	c.env.Scheduler.RequestFrame()
}

func (c *connection) HandleMessage(message []byte) {
	result, err := c.subscription.Receive(message)
	if err != nil {
		c.HandleClose()
		return
	}
	if result.RunsChanged {
		c.retryDelay = 0
	}
	c.timer.start(c.env.Scheduler, heartbeatTimeout, c.HandleClose)
	c.listener.handleUpdate(result)
}

func (c *connection) HandleClose() {
	c.disconnect()
	c.retryDelay = min(max(2*c.retryDelay, minRetryDelay), maxRetryDelay)
	c.timer.start(c.env.Scheduler, c.retryDelay, c.dial)
	runInBackground(c.env.Scheduler, c.probe, func(state ConnectionState, _ error) {
		if !c.subscription.IsConnected() {
			c.state = state
		}
	})
}

// probe finds out over HTTP why the socket closed, which a browser does not reveal. It blocks.
func (c *connection) probe(ctx context.Context) (ConnectionState, error) {
	ctx, cancel := context.WithTimeout(ctx, maxRetryDelay)
	defer cancel()
	_, err := relayapi.NewClient(c.env.Relay).Call(ctx, relayapi.MethodGet, relayapi.RouteLive, nil)
	if relayapi.IsUnauthorized(err) {
		return Unauthorized, err
	}
	return Offline, err
}
