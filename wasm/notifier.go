//go:build js && wasm

package main

import (
	"context"
	"errors"
	"syscall/js"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
)

const permissionGranted = "granted"

// notifier implements [platform.Notifier].
type notifier struct {
	// clickListeners holds the listener of the latest notification of each tag.
	clickListeners map[string]js.Func
}

func (*notifier) CanNotify() bool {
	api := js.Global().Get("Notification")
	return api.Truthy() && api.Get("permission").String() == permissionGranted
}

func (*notifier) RequestNotifications() error {
	api := js.Global().Get("Notification")
	if !api.Truthy() {
		return errors.New("this browser does not support them")
	}
	permission, err := await(context.Background(), api.Call("requestPermission"))
	if err == nil && permission.String() != permissionGranted {
		return errors.New("the browser has not allowed them for this site")
	}
	return err
}

func (n *notifier) Notify(notification platform.Notification) {
	if n.clickListeners == nil {
		n.clickListeners = map[string]js.Func{}
	}
	n.clickListeners[notification.Tag].Release()
	listener := js.FuncOf(func(shown js.Value, _ []js.Value) any {
		js.Global().Call("focus")
		shown.Call("close")
		dom.Post(notification.OnClick)
		return nil
	})
	n.clickListeners[notification.Tag] = listener
	options := map[string]any{"body": notification.Body, "tag": notification.Tag, "renotify": true}
	// Mobile browsers throw, because they allow notifications only from a service worker.
	_ = catchJSError(func() {
		js.Global().Get("Notification").New(notification.Title, options).Set("onclick", listener)
	})
}
