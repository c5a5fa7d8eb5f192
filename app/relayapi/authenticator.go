package relayapi

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/relayapi/handshake"
)

// Errors of [VerifyRelay].
var (
	ErrNotRelay   = errors.New("the server is not an awv relay")
	ErrWrongToken = errors.New("the relay has a different token")
)

// VerifyRelay checks that transport reaches a relay and, unless token is empty, that the relay has that token.
// It sends only a random challenge, and returns the port that the relay listens on.
func VerifyRelay(ctx context.Context, transport Transport, token string) (port int, err error) {
	challenge := rand.Text()
	response, err := transport.Send(ctx, HTTPRequest{
		Method: MethodGet,
		Route:  RouteHealth,
		Header: map[string]string{handshake.ChallengeHeader: challenge},
	})
	if err != nil {
		return 0, err
	}
	port, isWellFormed := handshake.ParsePort(response.Proof)
	if !isWellFormed {
		return 0, ErrNotRelay
	}
	if token != "" && !handshake.IsValid(response.Proof, token, challenge) {
		return 0, ErrWrongToken
	}
	return port, nil
}

// Authenticator is the [Transport] of a client that can outlive its relay, such as the page. Another program
// may bind the port at any time, so it repeats the handshake before every use of the token.
// It is safe for concurrent use.
type Authenticator struct {
	transport Transport
	// redeemMu serializes the exchange of a launch code, which succeeds only once.
	redeemMu sync.Mutex
	// mu guards credentials. It is never held during a request.
	mu          sync.Mutex
	credentials *credentials
}

// credentials are replaced as a whole, so that a request in flight cannot modify newer ones.
type credentials struct {
	token      string
	launchCode string
	// relayPort is the port in the first valid proof, or 0.
	relayPort int
}

// NewAuthenticator returns an authenticator without credentials that sends its requests through transport.
func NewAuthenticator(transport Transport) *Authenticator {
	return &Authenticator{transport: transport, credentials: &credentials{}}
}

// SetToken replaces the credentials with token.
func (a *Authenticator) SetToken(token string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.credentials = &credentials{token: token}
}

// SetLaunchCode makes the next request exchange code for the token. The current token stays if code is rejected.
func (a *Authenticator) SetLaunchCode(code string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	updated := *a.credentials
	updated.launchCode = code
	a.credentials = &updated
}

// HasToken reports whether there is a token or a launch code, whether or not it is valid.
func (a *Authenticator) HasToken() bool {
	_, current := a.readCredentials()
	return current.token != "" || current.launchCode != ""
}

// Token returns the current token, whether or not it is valid, or "".
func (a *Authenticator) Token() string {
	_, current := a.readCredentials()
	return current.token
}

// Send sends request with the token, after [Authenticator.Authenticate] has succeeded.
func (a *Authenticator) Send(ctx context.Context, request HTTPRequest) (HTTPResponse, error) {
	token, err := a.Authenticate(ctx)
	if err != nil {
		return HTTPResponse{}, err
	}
	return WithToken(a.transport, token).Send(ctx, request)
}

// Authenticate returns the token once the server has proved that it has the same one. It blocks.
func (a *Authenticator) Authenticate(ctx context.Context) (token string, err error) {
	if err := a.redeemLaunchCode(ctx); err != nil {
		return "", err
	}
	shared, current := a.readCredentials()
	if current.token == "" {
		return "", ErrWrongToken
	}
	port, err := VerifyRelay(ctx, a.transport, current.token)
	if err != nil {
		return "", err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if shared.relayPort == 0 {
		shared.relayPort = port
	}
	// The program on the old port could forward the challenge to a relay that has restarted on another port.
	if port != shared.relayPort {
		return "", fmt.Errorf("%w: its proof is for port %d, expected %d", ErrNotRelay, port, shared.relayPort)
	}
	return current.token, nil
}

// redeemLaunchCode exchanges a pending launch code. After a network error the code stays pending.
func (a *Authenticator) redeemLaunchCode(ctx context.Context) error {
	a.redeemMu.Lock()
	defer a.redeemMu.Unlock()
	shared, current := a.readCredentials()
	if current.launchCode == "" {
		return nil
	}
	token, err := NewClient(a.transport).RedeemLaunchCode(ctx, current.launchCode)
	if err != nil && !IsUnauthorized(err) {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	shared.launchCode = ""
	if err == nil {
		shared.token = token
		shared.relayPort = 0
	}
	return nil
}

// readCredentials returns the current credentials, both as the pointer that mu guards and as a copy.
func (a *Authenticator) readCredentials() (shared *credentials, current credentials) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.credentials, *a.credentials
}
