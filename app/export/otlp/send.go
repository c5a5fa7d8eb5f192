package otlp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/retry"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// MediaType is the Content-Type of a request.
const MediaType = "application/json"

// batchSize is the number of spans per request. It keeps a request near 1 MB, which collectors accept by default.
const batchSize = 1000

// Retry limits of one batch.
const (
	maxRetries   = 5
	retryTimeout = 5 * time.Minute
)

// Response is the endpoint's response to one request.
type Response struct {
	StatusCode int
	// RetryAfter is the value of the Retry-After header, or "".
	RetryAfter string
	Body       []byte
}

// PostFunc sends one request to the endpoint.
type PostFunc func(body []byte) (Response, error)

// ResolveEndpoint returns the traces URL for rawURL, which is either that URL or a collector's base URL.
func ResolveEndpoint(rawURL string) (string, error) {
	const tracesPath = "/v1/traces"
	endpoint, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" {
		return "", errors.New("the endpoint must be an http or https address, such as http://localhost:4318")
	}
	endpoint.Path = strings.TrimSuffix(strings.TrimRight(endpoint.Path, "/"), tracesPath) + tracesPath
	return endpoint.String(), nil
}

// Send posts the trace of r in batches and returns the number of spans that the endpoint accepted.
func Send(ctx context.Context, r *run.Run, price run.Pricer, post PostFunc) (int, error) {
	if r.Untimed {
		return 0, errors.New("this log has no timestamps, which a trace requires: " +
			"export the session's own log instead")
	}
	sentCount := 0
	var batch []*span
	flushBatch := func() error {
		var body bytes.Buffer
		if err := writeRequest(&body, slices.Values(batch)); err != nil {
			return err
		}
		if err := postWithRetries(ctx, post, body.Bytes()); err != nil && sentCount > 0 {
			return fmt.Errorf("after %s: %w", textfmt.Count(sentCount, "span"), err)
		} else if err != nil {
			return err
		}
		sentCount += len(batch)
		batch = batch[:0]
		return nil
	}
	for s := range newTrace(r, price).spans {
		if len(batch) == batchSize {
			if err := flushBatch(); err != nil {
				return sentCount, err
			}
		}
		batch = append(batch, s)
	}
	err := flushBatch()
	return sentCount, err
}

func postWithRetries(ctx context.Context, post PostFunc, body []byte) error {
	return retry.Do(ctx, retry.Policy{MaxRetries: maxRetries, Timeout: retryTimeout}, func() error {
		response, err := post(body)
		if err != nil {
			return err
		}
		err = checkResponse(response)
		// The OTLP/HTTP specification allows retries for these status codes only.
		switch response.StatusCode {
		case 429, 502, 503, 504: //nolint:usestdlibvars // Packages under app may not import net/http.
			return &retry.TemporaryError{Cause: err, Delay: retry.ParseRetryAfter(response.RetryAfter)}
		}
		return err
	})
}

func checkResponse(response Response) error {
	if response.StatusCode/100 != 2 {
		detail := strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", textfmt.SingleLine(string(response.Body))))
		if response.RetryAfter != "" {
			detail += " (Retry-After: " + textfmt.SingleLine(response.RetryAfter) + ")"
		}
		return fmt.Errorf("the endpoint answered %s", detail)
	}
	// OTLP allows a 64-bit integer to be encoded as a number or as a string.
	partial := jsonl.Parse(response.Body).Get("partialSuccess")
	if rejectedCount := partial.Get("rejectedSpans").ParseEmbedded().Int(); rejectedCount > 0 {
		return fmt.Errorf(
			"the endpoint rejected %s: %s", textfmt.Count(int(rejectedCount), "span"),
			textfmt.SingleLine(partial.Get("errorMessage").Text()),
		)
	}
	return nil
}

// ParseHeader parses a request header in the form "Name: value" or "Name=value".
func ParseHeader(line string) (name, value string, err error) {
	separatorIndex := strings.IndexAny(line, ":=")
	if separatorIndex <= 0 {
		return "", "", errors.New(`a header must have the form "Name: value" or "Name=value"`)
	}
	return strings.TrimSpace(line[:separatorIndex]), strings.TrimSpace(line[separatorIndex+1:]), nil
}
