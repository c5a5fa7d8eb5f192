//go:build js && wasm

package main

import (
	"context"
	"errors"
	"syscall/js"
)

// jsError is a JavaScript error or DOMException.
type jsError struct{ name, message string }

func newJSError(reason js.Value) jsError {
	object := js.Global().Call("Object", reason) // reason may be a primitive, which has no properties.
	return jsError{name: object.Get("name").String(), message: object.Get("message").String()}
}

func (e jsError) Error() string { return e.message }

func hasErrorName(err error, name string) bool {
	cause, _ := errors.AsType[jsError](err)
	return cause.name == name
}

// await blocks until promise is fulfilled or rejected. It must not be called from an event handler.
func await(ctx context.Context, promise js.Value) (js.Value, error) {
	type result struct {
		value js.Value
		err   error
	}
	results := make(chan result, 1)
	var onFulfilled, onRejected js.Func
	sendResult := func(outcome result) {
		onFulfilled.Release()
		onRejected.Release()
		results <- outcome
	}
	onFulfilled = js.FuncOf(func(_ js.Value, args []js.Value) any {
		sendResult(result{value: args[0]})
		return nil
	})
	onRejected = js.FuncOf(func(_ js.Value, args []js.Value) any {
		sendResult(result{err: newJSError(args[0])})
		return nil
	})
	promise.Call("then", onFulfilled, onRejected)
	select {
	case outcome := <-results:
		return outcome.value, outcome.err
	case <-ctx.Done():
		return js.Undefined(), ctx.Err()
	}
}

// catchJSError runs call and returns the JavaScript exception that it throws, if any.
func catchJSError(call func()) (err error) {
	defer func() {
		recovered := recover()
		if exception, ok := recovered.(js.Error); ok {
			err = exception
		} else if recovered != nil {
			panic(recovered)
		}
	}()
	call()
	return nil
}
