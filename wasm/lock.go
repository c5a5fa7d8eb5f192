//go:build js && wasm

package main

import (
	"context"
	"syscall/js"
)

// lockTimeoutMillis covers the delay with which the browser releases a lock.
const lockTimeoutMillis = 250

// LockArchived uses the Web Locks API. An insecure or opaque origin lacks it, and then every request succeeds.
func (a *archive) LockArchived(name string) (unlock func(), isLocked bool) {
	locks := js.Global().Get("navigator").Get("locks")
	if !locks.Truthy() {
		return func() {}, true
	}
	granted, grant := newPromise()
	released, release := newPromise()
	// The browser holds the lock until the promise that the callback returns is resolved.
	callback := js.FuncOf(func(js.Value, []js.Value) any {
		grant.Invoke()
		return released
	})
	defer callback.Release()
	options := js.Global().Get("Object").New()
	options.Set("signal", js.Global().Get("AbortSignal").Call("timeout", lockTimeoutMillis))
	request := locks.Call("request", name, options, callback)
	outcome := js.Global().Get("Promise").Call("race", js.Global().Get("Array").New(granted, request))
	if _, err := await(context.Background(), outcome); hasErrorName(err, "TimeoutError") {
		return nil, false
	}
	return func() { release.Invoke() }, true
}

// newPromise returns a pending promise and the function that resolves it.
func newPromise() (promise, resolve js.Value) {
	executor := js.FuncOf(func(_ js.Value, args []js.Value) any {
		resolve = args[0]
		return nil
	})
	defer executor.Release()
	promise = js.Global().Get("Promise").New(executor)
	return promise, resolve
}
