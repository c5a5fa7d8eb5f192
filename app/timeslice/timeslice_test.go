package timeslice

import (
	"context"
	"testing"
)

func TestYield_CallsTheInnermostYieldFunction(t *testing.T) {
	callCount := 0
	ctx := WithYield(t.Context(), func() { callCount++ })
	derived, cancel := context.WithCancel(ctx)
	defer cancel()

	Yield(derived)
	Yield(WithoutYield(derived))
	Yield(t.Context())

	if callCount != 1 {
		t.Errorf("yield function was called %d times, expected 1", callCount)
	}
}
