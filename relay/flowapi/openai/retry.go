package openai

import (
	"cmp"
	"net/http"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/retry"
)

// markRetryable wraps err in a [retry.TemporaryError] if OpenAI's SDKs would retry response.
func markRetryable(err error, response *http.Response) error {
	if !isRetryable(response) {
		return err
	}
	delay := cmp.Or(
		retry.ParseDelay(response.Header.Get("Retry-After-Ms"), time.Millisecond),
		retry.ParseRetryAfter(response.Header.Get("Retry-After")))
	return &retry.TemporaryError{Cause: err, Delay: delay}
}

func isRetryable(response *http.Response) bool {
	switch response.Header.Get("X-Should-Retry") {
	case "true":
		return true
	case "false":
		return false
	}
	switch response.StatusCode {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return response.StatusCode >= http.StatusInternalServerError
}
