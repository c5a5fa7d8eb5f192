package otlp_test

import (
	"bytes"
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/export/otlp"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func newSingleCallRun() *run.Run {
	thread := &run.Thread{ID: "root", Events: []run.Event{{Kind: run.KindCall, Time: 1_800_000_000_000}}}
	return run.Reduce(context.Background(), []*run.Thread{thread}, priceAtOneCent)[0]
}

func TestSend_RetriesRetryableStatusCodes(t *testing.T) {
	for _, testCase := range []struct {
		statusCode   int
		retryAfter   string
		failureCount int
		expected     string
	}{
		{429, "7", 1, "2 spans, 2 requests, 7s: <nil>"},
		{502, "7", 2, "2 spans, 3 requests, 14s: <nil>"},
		{503, "Sat, 01 Jan 2000 00:01:00 GMT", 1, "2 spans, 2 requests, 1m0s: <nil>"},
		{504, "1", 99, "0 spans, 6 requests, 5s: the endpoint answered 504 (Retry-After: 1)"},
		{429, "3600", 1, "0 spans, 1 requests, 0s: the endpoint answered 429 (Retry-After: 3600)"},
		{400, "", 1, "0 spans, 1 requests, 0s: the endpoint answered 400"},
		{500, "", 1, "0 spans, 1 requests, 0s: the endpoint answered 500"},
	} {
		// The synctest clock is simulated, and starts at 2000-01-01 00:00 UTC.
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			var bodies [][]byte
			post := func(body []byte) (otlp.Response, error) {
				bodies = append(bodies, bytes.Clone(body))
				if len(bodies) <= testCase.failureCount {
					return otlp.Response{StatusCode: testCase.statusCode, RetryAfter: testCase.retryAfter}, nil
				}
				return otlp.Response{StatusCode: 200}, nil
			}
			spanCount, err := otlp.Send(t.Context(), newSingleCallRun(), priceAtOneCent, post)
			actual := fmt.Sprintf("%d spans, %d requests, %s: %v", spanCount, len(bodies), time.Since(start), err)
			if actual != testCase.expected {
				t.Errorf("result %q, expected %q", actual, testCase.expected)
			}
			if !bytes.Equal(bodies[0], bodies[len(bodies)-1]) {
				t.Errorf("status %d: the retry's body differs from the first", testCase.statusCode)
			}
		})
	}
}
