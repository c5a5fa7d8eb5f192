//go:build js && wasm

package main

import (
	"syscall/js"
	"time"
)

// timeSliceDuration is how long Go may occupy the thread before it yields to the browser.
const timeSliceDuration = 12 * time.Millisecond

// yielder ends the browser's current task by posting a message, which unlike a timer is not throttled.
type yielder struct {
	port js.Value
	// resumed is closed when the pending message arrives. It is nil if none is pending.
	resumed        chan struct{}
	sliceStartTime time.Time
}

func newYielder() *yielder {
	channel := js.Global().Get("MessageChannel").New()
	y := &yielder{port: channel.Get("port2")}
	channel.Get("port1").Set("onmessage", js.FuncOf(func(js.Value, []js.Value) any {
		close(y.resumed)
		y.resumed = nil
		y.sliceStartTime = time.Now()
		return nil
	}))
	return y
}

// yield blocks until the browser's next task if the current time slice has expired.
func (y *yielder) yield() {
	if y.resumed == nil {
		if time.Since(y.sliceStartTime) < timeSliceDuration {
			return
		}
		y.resumed = make(chan struct{})
		y.port.Call("postMessage", 0)
	}
	<-y.resumed
}
