package retry_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/retry"
)

func TestParseRetryAfter(t *testing.T) {
	// The synctest clock starts at 2000-01-01 00:00 UTC.
	synctest.Test(t, func(t *testing.T) {
		for value, expected := range map[string]string{
			"0": "0s", " 2 ": "2s", "1.5": "1.5s", "1e999": "8760h0m0s",
			"Sat, 01 Jan 2000 00:00:30 GMT": "30s", "Fri, 31 Dec 1999 00:00:00 GMT": "0s",
			"": "invalid", "-1": "invalid", "NaN": "invalid", "soon": "invalid",
		} {
			actual := "invalid"
			if delay := retry.ParseRetryAfter(value); delay != nil {
				actual = delay.String()
			}
			if actual != expected {
				t.Errorf("ParseRetryAfter(%q) = %s, expected %s", value, actual, expected)
			}
		}
	})
}

func TestDo_BacksOffUntilMaxRetries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cause := errors.New("unavailable")
		var delays []time.Duration
		policy := retry.Policy{MaxRetries: 3, Timeout: time.Minute}
		policy.OnRetry = func(_ int, delay time.Duration, _ error) { delays = append(delays, delay) }
		err := retry.Do(t.Context(), policy, func() error { return &retry.TemporaryError{Cause: cause} })
		if !errors.Is(err, cause) || len(delays) != 3 || delays[0] <= 0 || !slices.IsSorted(delays) {
			t.Errorf("error %v after delays %v, expected the cause after 3 increasing delays", err, delays)
		}
	})
}

func TestDo_StopsWhenCancelledDuringDelay(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	policy := retry.Policy{MaxRetries: 1, Timeout: 2 * time.Hour, OnRetry: func(int, time.Duration, error) { cancel() }}
	err := retry.Do(ctx, policy, func() error {
		return &retry.TemporaryError{Cause: errors.New("unavailable"), Delay: new(time.Hour)}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, expected context.Canceled", err)
	}
}
