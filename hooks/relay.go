package hooks

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/relayhttp"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

const maxResponseSize = 1 << 10

// Relay identifies the relay that hooks post to.
type Relay struct {
	URL   string
	token string
	// isVerified is set if the lock file shows that the server at URL is the relay.
	isVerified bool
}

// FindRelay uses $AWV_URL, else $AWV_PORT, else the user's running relay, and returns nil if there is none.
// It tries no default port, and uses the saved token only for the user's own relay.
func FindRelay(dataDir datadir.Dir) *Relay {
	relay := &Relay{URL: strings.TrimRight(os.Getenv("AWV_URL"), "/"), token: os.Getenv("AWV_TOKEN")}
	if port := os.Getenv("AWV_PORT"); port != "" {
		relay.URL = cmp.Or(relay.URL, "http://127.0.0.1:"+port)
	}
	if dataDir != "" {
		localRelay, isRunning := dataDir.FindRunningRelay()
		if isRunning && (relay.URL == "" || relay.URL == localRelay.URL) {
			relay.URL = localRelay.URL
			relay.token, _ = dataDir.ReadToken() // A relay on loopback accepts hooks without it.
			relay.isVerified = true
		}
	}
	if relay.URL == "" {
		return nil
	}
	return relay
}

// Connect returns a client that sends the token. Unless the lock file has identified the server,
// it first performs the handshake of [relayapi.VerifyRelay].
func (r *Relay) Connect(ctx context.Context) (*relayapi.Client, error) {
	transport := relayhttp.NewTransport(r.URL)
	transport.MaxResponseBytes = maxResponseSize
	if !r.isVerified {
		if _, err := relayapi.VerifyRelay(ctx, transport, r.token); err != nil {
			return nil, err
		}
	}
	return relayapi.NewClient(relayapi.WithToken(transport, r.token)), nil
}
