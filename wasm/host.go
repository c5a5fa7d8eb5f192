//go:build js && wasm

package main

import (
	"context"
	"syscall/js"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
	"github.com/agentic-workflow-viewer/awv/wasm/bytestore"
)

// storagePrefix separates awv's settings from those of other sites on the same origin, as on GitHub Pages.
const storagePrefix = "awv."

// host implements [platform.Host].
type host struct {
	archive
	notifier
	yielder    *yielder
	fileAccess fileAccess
	store      *bytestore.Store
}

func newHost() *host {
	access := newFileAccess()
	return &host{yielder: newYielder(), fileAccess: access, store: bytestore.New(access.acquireBuffer)}
}

func (h *host) Context() context.Context {
	return timeslice.WithYield(context.Background(), h.yielder.yield)
}

func (h *host) NewSpool() source.Spool { return h.store.NewFile() }

func (h *host) WaitForCapacity() error { return h.store.WaitForCapacity() }

func (*host) FetchApp(ctx context.Context) (index, wasm []byte, err error) {
	files, err := await(ctx, js.Global().Get("awv").Call("getAppFiles"))
	if err != nil {
		return nil, nil, err
	}
	wasm, err = readBlob(files.Get("wasm"))
	return []byte(files.Get("index").String()), wasm, err
}

func (h *host) Download(name, mediaType string, content source.Spool) error {
	var parts []any
	for _, part := range content.(*bytestore.File).ToBlobs(h.Context()) {
		parts = append(parts, part.(jsBlob).value)
	}
	blob := js.Global().Get("Blob").New(parts, map[string]any{"type": mediaType})
	// A Blob that exceeded the browser's capacity fails only when it is read.
	if _, err := readBlob(blob.Call("slice", -1)); err != nil {
		return bytestore.ErrNoCapacity
	}
	objectURL := js.Global().Get("URL").Call("createObjectURL", blob)
	link := js.Global().Get("document").Call("createElement", "a")
	link.Set("href", objectURL)
	link.Set("download", name)
	link.Call("click")
	time.AfterFunc(time.Minute, func() { js.Global().Get("URL").Call("revokeObjectURL", objectURL) })
	return nil
}

func (*host) Setting(key string) string {
	if value := js.Global().Get("localStorage").Call("getItem", storagePrefix+key); value.Truthy() {
		return value.String()
	}
	return ""
}

func (*host) SetSetting(key, value string) error {
	return catchJSError(func() { js.Global().Get("localStorage").Call("setItem", storagePrefix+key, value) })
}
