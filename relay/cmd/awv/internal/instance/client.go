package instance

import (
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/relayhttp"
)

// Client is a client of a running relay.
type Client struct {
	*relayhttp.Client
	// PID is the relay's process id.
	PID int
}

func newClient(relay datadir.RelayRegistration, token string) *Client {
	return &Client{Client: relayhttp.NewClient(relay.URL, token), PID: relay.PID}
}
