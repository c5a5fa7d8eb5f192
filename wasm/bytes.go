//go:build js && wasm

package main

import (
	"context"
	"slices"
	"syscall/js"
)

// copyToJS copies data into a new Uint8Array.
func copyToJS(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// moveToGo copies an ArrayBuffer into the Go heap and detaches it. It reuses scratch if that has the capacity.
func moveToGo(buffer js.Value, scratch []byte) []byte {
	size := buffer.Get("byteLength").Int()
	data := slices.Grow(scratch[:0], size)[:size]
	js.CopyBytesToGo(data, js.Global().Get("Uint8Array").New(buffer))
	// Otherwise its memory stays allocated until both Go's and the browser's garbage collectors have run.
	if buffer.Get("transfer").Truthy() {
		buffer.Call("transfer", 0)
	}
	return data
}

// readBlob returns the content of blob. It blocks.
func readBlob(blob js.Value) ([]byte, error) {
	buffer, err := await(context.Background(), blob.Call("arrayBuffer"))
	if err != nil {
		return nil, err
	}
	return moveToGo(buffer, nil), nil
}

func getBlobSize(blob js.Value) int64 { return int64(blob.Get("size").Float()) }
