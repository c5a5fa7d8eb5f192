package publish

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/otlp"
)

// SendToCollector sends runCopy to an OTLP/HTTP endpoint and returns the number of spans sent.
func SendToCollector(ctx context.Context, endpoint string, header http.Header, runCopy *export.Copy) (int, error) {
	const maxResponseSize = 64 << 10
	client := &http.Client{
		Timeout: time.Minute,
		// A redirect would send the run to a URL that the user did not specify.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return otlp.Send(ctx, runCopy.Run, runCopy.Price, func(body []byte) (otlp.Response, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(body))
		if err != nil {
			return otlp.Response{}, err
		}
		request.Header = header.Clone()
		request.Header.Set("Content-Type", otlp.MediaType)
		response, err := client.Do(request)
		if err != nil {
			return otlp.Response{}, err
		}
		defer func() { _ = response.Body.Close() }() // Closing a response body cannot lose data.
		responseBody, err := io.ReadAll(io.LimitReader(response.Body, maxResponseSize))
		return otlp.Response{
			StatusCode: response.StatusCode,
			RetryAfter: response.Header.Get("Retry-After"),
			Body:       responseBody,
		}, err
	})
}
