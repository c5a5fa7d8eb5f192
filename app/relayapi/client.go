package relayapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"
)

// Client calls a relay's HTTP routes.
type Client struct {
	transport Transport
}

// NewClient returns a client that sends its requests through transport.
func NewClient(transport Transport) *Client { return &Client{transport: transport} }

// HTTPError is a response with a status other than 2xx.
type HTTPError struct {
	Status int
	Detail string
}

func (e HTTPError) Error() string { return e.Detail }

// IsUnauthorized reports whether err means that the token is missing or wrong.
func IsUnauthorized(err error) bool {
	httpError, _ := errors.AsType[HTTPError](err)
	return httpError.Status == statusUnauthorized || errors.Is(err, ErrWrongToken)
}

// Call sends a request and returns the response body. A status other than 2xx gives an [HTTPError].
func (c *Client) Call(ctx context.Context, method, route string, body []byte) ([]byte, error) {
	return c.sendRequest(ctx, HTTPRequest{Method: method, Route: route, Body: body})
}

// OpenPaths makes the relay follow paths, which must be absolute, and returns the id of their newest run.
func (c *Client) OpenPaths(ctx context.Context, paths []string) (runID string, err error) {
	response, err := postJSON[OpenResponse](ctx, c, RouteOpen, OpenRequest{Paths: paths})
	return response.RunID, err
}

// StartDemo makes the relay stream its demo run.
func (c *Client) StartDemo(ctx context.Context) error {
	_, err := c.Call(ctx, MethodPost, RouteDemo, nil)
	return err
}

// StopRelay starts the relay's shutdown. It does not wait for the process to exit.
func (c *Client) StopRelay(ctx context.Context) error {
	_, err := c.Call(ctx, MethodPost, RouteStop, nil)
	return err
}

// CreateLaunchCode returns a short-lived code that can be exchanged for the token once.
func (c *Client) CreateLaunchCode(ctx context.Context) (string, error) {
	response, err := postJSON[LaunchCode](ctx, c, RouteLaunchCode, struct{}{})
	return response.Code, err
}

// RedeemLaunchCode exchanges code for the token. An unknown, used or expired code gives status 401.
func (c *Client) RedeemLaunchCode(ctx context.Context, code string) (token string, err error) {
	response, err := postJSON[TokenResponse](ctx, c, RouteLaunchToken, LaunchCode{Code: code})
	return response.Token, err
}

// Hook is one invocation of an agent CLI's hook.
type Hook struct {
	Name string
	// ID and Time are sent as [EventIDHeader] and [EventTimeHeader].
	ID      string
	Time    time.Time
	Payload []byte
}

// PostHook returns nil only if the relay has acknowledged that it stored hook.
func (c *Client) PostHook(ctx context.Context, hook Hook) error {
	body, err := c.sendRequest(ctx, HTTPRequest{
		Method: MethodPost,
		Route:  RouteHookPrefix + url.PathEscape(hook.Name),
		Header: map[string]string{
			"Prefer":        PreferNoState,
			EventIDHeader:   hook.ID,
			EventTimeHeader: hook.Time.UTC().Format(time.RFC3339Nano),
		},
		Body: hook.Payload,
	})
	if err != nil {
		return err
	}
	var acknowledgement Acknowledgement
	if json.Unmarshal(body, &acknowledgement) != nil || !acknowledgement.OK {
		return fmt.Errorf(`the response to hook %s is %q, expected {"ok":true}`, hook.Name, body)
	}
	return nil
}

func (c *Client) sendRequest(ctx context.Context, request HTTPRequest) ([]byte, error) {
	response, err := c.transport.Send(ctx, request)
	if IsUnauthorized(err) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("the relay does not answer: %w", err)
	}
	if response.Status/100 == 2 {
		return response.Body, nil
	}
	var failure Failure
	_ = json.Unmarshal(response.Body, &failure) // The status is reported if the body has no detail.
	detail := cmp.Or(failure.Detail, failure.Error, fmt.Sprint("the relay answered ", response.Status))
	return nil, HTTPError{Status: response.Status, Detail: detail}
}

func postJSON[Result, Body any](ctx context.Context, client *Client, route string, body Body) (Result, error) {
	var result Result
	requestBody, err := json.Marshal(body)
	if err != nil {
		return result, err
	}
	responseBody, err := client.Call(ctx, MethodPost, route, requestBody)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(responseBody, &result); err != nil {
		return result, fmt.Errorf("decoding the response from %s: %w", route, err)
	}
	return result, nil
}
