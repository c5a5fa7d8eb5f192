package relay_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/relayhttp"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/relayapi/handshake"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

// recordingTransport represents a port whose server can change. It records the requests that it forwards.
type recordingTransport struct {
	server   relayapi.Transport
	requests []string
}

func (r *recordingTransport) Send(ctx context.Context, request relayapi.HTTPRequest) (relayapi.HTTPResponse, error) {
	r.requests = append(r.requests, fmt.Sprint(request.Route, request.Header, string(request.Body)))
	return r.server.Send(ctx, request)
}

// fixedProofServer accepts every request and responds with its own value as the proof.
type fixedProofServer string

func (proof fixedProofServer) Send(context.Context, relayapi.HTTPRequest) (relayapi.HTTPResponse, error) {
	return relayapi.HTTPResponse{Status: 200, Proof: string(proof), Body: []byte("{}")}, nil
}

func fetchPrices(t *testing.T, transport relayapi.Transport) error {
	_, err := relayapi.NewClient(transport).Call(t.Context(), relayapi.MethodGet, relayapi.RoutePrices, nil)
	return err
}

func TestAuthenticator_WithholdsTokenFromNextServerOnPort(t *testing.T) {
	config := relaytest.NewConfig(t.TempDir())
	originalRelay, _ := relaytest.StartRelay(t, "127.0.0.1:0", config)
	relayOnOtherPort, _ := relaytest.StartRelay(t, "127.0.0.1:0", config)
	for name, test := range map[string]struct {
		server      relayapi.Transport
		expectedErr error
	}{
		"unrelated program":     {fixedProofServer(""), relayapi.ErrNotRelay},
		"another token":         {fixedProofServer(handshake.ComputeProof("other", "", 1)), relayapi.ErrWrongToken},
		"replayed proof":        {fixedProofServer(handshake.ComputeProof(config.Token, "old", 1)), relayapi.ErrWrongToken},
		"proxy to another port": {relayhttp.NewTransport(relayOnOtherPort.URL), relayapi.ErrNotRelay},
	} {
		t.Run(name, func(t *testing.T) {
			port := &recordingTransport{server: relayhttp.NewTransport(originalRelay.URL)}
			authenticator := relayapi.NewAuthenticator(port)
			authenticator.SetToken(config.Token)
			assertNoError(t, fetchPrices(t, authenticator))

			port.server = test.server
			port.requests = nil
			if err := fetchPrices(t, authenticator); !errors.Is(err, test.expectedErr) {
				t.Errorf("error = %v, expected %v", err, test.expectedErr)
			}
			if len(port.requests) != 1 || strings.Contains(port.requests[0], config.Token) {
				t.Errorf("requests = %q, expected only a challenge", port.requests)
			}

			port.server = relayhttp.NewTransport(originalRelay.URL)
			assertNoError(t, fetchPrices(t, authenticator))
		})
	}
}

func TestAuthenticator_ReportsWrongTokenAsUnauthorized(t *testing.T) {
	client, _ := relaytest.StartRelay(t, "127.0.0.1:0", relaytest.NewConfig(t.TempDir()))
	for _, token := range []string{"", "wrong", "a b\n"} {
		authenticator := relayapi.NewAuthenticator(relayhttp.NewTransport(client.URL))
		authenticator.SetToken(token)
		if err := fetchPrices(t, authenticator); !relayapi.IsUnauthorized(err) {
			t.Errorf("token %q: error = %v, expected an authorization error", token, err)
		}
	}
}

func TestLaunchURL_AuthenticatesOnePage(t *testing.T) {
	client, _ := relaytest.StartRelay(t, "127.0.0.1:0", relaytest.NewConfig(t.TempDir()))
	launchURL, err := client.CreateLaunchURL(t.Context(), url.Values{"run": {"a"}})
	assertNoError(t, err)
	fragment, err := url.ParseQuery(strings.TrimPrefix(launchURL, client.URL+"/#"))
	assertNoError(t, err)
	if strings.Contains(launchURL, client.Token) || fragment.Get("run") != "a" {
		t.Fatalf("launch URL = %s, expected run=a and no token", launchURL)
	}
	openPage := func(storedToken string) *relayapi.Authenticator {
		authenticator := relayapi.NewAuthenticator(relayhttp.NewTransport(client.URL))
		authenticator.SetToken(storedToken)
		authenticator.SetLaunchCode(fragment.Get(relayapi.LaunchCodeParameter))
		return authenticator
	}

	firstPage := openPage("")
	for range 2 {
		assertNoError(t, fetchPrices(t, firstPage))
	}
	if err := fetchPrices(t, openPage("")); !relayapi.IsUnauthorized(err) {
		t.Errorf("second use of the launch code: error = %v, expected an authorization error", err)
	}
	// A used code does not invalidate a token that the tab already has.
	assertNoError(t, fetchPrices(t, openPage(client.Token)))
}
