// Package timeslice lets long computations share the browser's single thread.
//
// A function that may run for long takes a context and calls [Yield] in its loops. The page
// supplies a context whose yield function pauses the goroutine; elsewhere Yield does nothing.
package timeslice

import "context"

type yieldKey struct{}

// WithYield returns a copy of ctx for which [Yield] calls yield.
func WithYield(ctx context.Context, yield func()) context.Context {
	return context.WithValue(ctx, yieldKey{}, yield)
}

// WithoutYield returns a copy of ctx for which [Yield] does nothing. It is for callers that must not block.
func WithoutYield(ctx context.Context) context.Context { return WithYield(ctx, func() {}) }

// Yield lets the front end render and handle input if the current time slice is used up.
func Yield(ctx context.Context) {
	if yield, ok := ctx.Value(yieldKey{}).(func()); ok {
		yield()
	}
}
