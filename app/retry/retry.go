// Package retry repeats HTTP requests that fail temporarily.
// It is independent of the transport, so the page uses it too.
package retry

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Policy bounds the retries of one request.
type Policy struct {
	MaxRetries int
	// Timeout ends the retries early: the last error is returned if the next attempt would start after it.
	Timeout time.Duration
	// OnRetry, if not nil, is called before each delay. retryNumber counts from 1.
	OnRetry func(retryNumber int, delay time.Duration, cause error)
}

// TemporaryError marks a failure that [Do] retries.
type TemporaryError struct {
	Cause error
	// Delay is the delay that the server requested. Nil selects exponential backoff.
	Delay *time.Duration
}

func (e *TemporaryError) Error() string { return e.Cause.Error() }

// Unwrap returns Cause and, if there is a Delay, the error through which backoff.Retry receives it.
func (e *TemporaryError) Unwrap() []error {
	if e.Delay == nil {
		return []error{e.Cause}
	}
	return []error{e.Cause, &backoff.RetryAfterError{Duration: *e.Delay}}
}

// Do calls attempt until it returns anything but a [TemporaryError], policy is exhausted, or ctx ends.
func Do(ctx context.Context, policy Policy, attempt func() error) error {
	operation := func() (struct{}, error) {
		err := attempt()
		if _, isTemporary := errors.AsType[*TemporaryError](err); isTemporary {
			return struct{}{}, err
		}
		return struct{}{}, backoff.Permanent(err)
	}
	retryCount := 0
	notify := func(cause error, delay time.Duration) {
		retryCount++
		if policy.OnRetry != nil {
			policy.OnRetry(retryCount, delay, cause)
		}
	}
	delays := &backoff.ExponentialBackOff{
		InitialInterval: 500 * time.Millisecond, MaxInterval: 8 * time.Second, Multiplier: 2, RandomizationFactor: 0.25,
	}
	_, err := backoff.Retry(ctx, operation, backoff.WithBackOff(delays), backoff.WithNotify(notify),
		backoff.WithMaxTries(uint(policy.MaxRetries)+1), backoff.WithMaxElapsedTime(policy.Timeout))
	return err
}
