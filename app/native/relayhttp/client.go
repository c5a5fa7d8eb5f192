package relayhttp

import (
	"context"
	"maps"
	"net/url"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

// Client is a [relayapi.Client] of a known relay, together with the URLs of that relay's page.
type Client struct {
	*relayapi.Client
	// URL has no path, as in "http://127.0.0.1:8765".
	URL   string
	Token string
}

// NewClient returns a client that sends token without a handshake. The caller must know that the server at
// baseURL is the relay, for example because the relay's lock file is held.
func NewClient(baseURL, token string) *Client {
	transport := NewTransport(baseURL)
	// A pooled connection could belong to a relay that has since restarted.
	transport.roundTripper.DisableKeepAlives = true
	return &Client{Client: relayapi.NewClient(relayapi.WithToken(transport, token)), URL: baseURL, Token: token}
}

// PageURL returns the URL that opens the page at viewState. It contains the token.
func (c *Client) PageURL(viewState url.Values) string {
	return c.formatPageURL(relayapi.TokenParameter, c.Token, viewState)
}

// CreateLaunchURL is like [Client.PageURL], but the URL contains a single-use launch code instead of the token.
// Use it in a command's arguments, which other users can list.
func (c *Client) CreateLaunchURL(ctx context.Context, viewState url.Values) (string, error) {
	code, err := c.CreateLaunchCode(ctx)
	if err != nil {
		return "", err
	}
	return c.formatPageURL(relayapi.LaunchCodeParameter, code, viewState), nil
}

func (c *Client) formatPageURL(parameter, credential string, viewState url.Values) string {
	fragment := url.Values{parameter: {credential}}
	maps.Copy(fragment, viewState)
	return c.URL + "/#" + fragment.Encode()
}
