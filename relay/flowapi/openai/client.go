// Package openai is the builder's client for OpenAI's Responses API.
package openai

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/retry"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	maxRetries = 4
	// minRedactedKeyLength exempts the dummy keys of local servers, which can be common words, from redaction in replies.
	minRedactedKeyLength = 12
)

// Client implements [flow.Model]. It redacts the API key from replies and errors.
type Client struct {
	settings   Settings
	httpClient *http.Client
}

// NewClient returns a client that does not follow redirects.
func NewClient(settings Settings) *Client {
	// A redirect could send the API key to another port or subdomain.
	rejectRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{settings: settings, httpClient: &http.Client{CheckRedirect: rejectRedirect}}
}

// LoadModel returns a client with the result of [LoadSettings], or nil if there is no API key.
func LoadModel(directory string) (flow.Model, error) {
	settings, err := LoadSettings(directory)
	if err != nil || settings.Key == "" {
		return nil, err
	}
	return NewClient(settings), nil
}

// Respond implements [flow.Model].
func (c *Client) Respond(ctx context.Context, request flow.Request) (flow.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, c.settings.Timeout)
	defer cancel()
	reply, err := c.sendWithRetries(ctx, request)
	if len(c.settings.Key) >= minRedactedKeyLength {
		reply.Text = c.redactKey(reply.Text)
		for i := range reply.Calls {
			reply.Calls[i].Input = c.redactKey(reply.Calls[i].Input)
		}
	}
	switch {
	case err == nil:
		return reply, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return reply, fmt.Errorf("the model did not answer within the timeout of %s (%s)",
			c.settings.Timeout, timeoutVariable)
	}
	return reply, errors.New(c.formatError(err))
}

// formatError returns the message of err, without the key and with a bounded length.
func (c *Client) formatError(err error) string {
	return textfmt.Truncate(c.redactKey(err.Error()), 4000)
}

func (c *Client) redactKey(text string) string {
	return strings.ReplaceAll(text, c.settings.Key, "[key]")
}

func (c *Client) sendWithRetries(ctx context.Context, request flow.Request) (flow.Reply, error) {
	body, err := json.Marshal(newRequestBody(request))
	if err != nil {
		return flow.Reply{}, err
	}
	endpointURL, err := url.JoinPath(c.settings.BaseURL, "responses")
	if err != nil {
		return flow.Reply{}, err
	}
	policy := retry.Policy{MaxRetries: maxRetries, Timeout: c.settings.Timeout}
	if request.OnRetry != nil {
		policy.OnRetry = func(retryNumber int, delay time.Duration, cause error) {
			request.OnRetry(flow.Retry{Number: retryNumber, Limit: maxRetries, Delay: delay, Reason: c.formatError(cause)})
		}
	}
	var responseBody []byte
	err = retry.Do(ctx, policy, func() (err error) {
		responseBody, err = c.postRequest(ctx, endpointURL, body)
		return err
	})
	if err != nil {
		return flow.Reply{}, err
	}
	return parseReply(responseBody, request.Model)
}

// postRequest makes one attempt and returns the body of a 200 response.
// A retryable failure is a [retry.TemporaryError].
func (c *Client) postRequest(ctx context.Context, endpointURL string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpointURL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.settings.Key)
	request.Header.Set("Content-Type", "application/json")
	if c.settings.OrganizationID != "" {
		request.Header.Set("OpenAI-Organization", c.settings.OrganizationID)
	}
	if c.settings.ProjectID != "" {
		request.Header.Set("OpenAI-Project", c.settings.ProjectID)
	}
	response, err := c.httpClient.Do(request)
	if err != nil {
		// Unwrap drops the URL, which may contain a secret.
		return nil, &retry.TemporaryError{Cause: fmt.Errorf("the model's API cannot be reached: %w", errors.Unwrap(err))}
	}
	defer func() { _ = response.Body.Close() }() // Nothing was written.
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, flow.MaxTextBytes))
	if response.StatusCode != http.StatusOK {
		return nil, markRetryable(newHTTPError(response, data), response)
	}
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return nil, fmt.Errorf("the model's reply is over the limit of %d MB", flow.MaxTextBytes>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("the model's reply was truncated: %w", err)
	}
	return data, nil
}
