//go:build js && wasm

package main

import (
	"context"
	"syscall/js"

	"github.com/agentic-workflow-viewer/awv/wasm/bytestore"
)

// fileAccess wraps the object of the same name in web/static/files.js, which pools buffers and reads in a worker.
type fileAccess struct{ value js.Value }

func newFileAccess() fileAccess { return fileAccess{js.Global().Get("awv").Get("files")} }

func (f fileAccess) acquireBuffer(capacity int) bytestore.Buffer {
	return jsBuffer{f, f.value.Call("acquireBuffer", capacity)}
}

// awaitBuffer blocks until a promise of one of the read functions resolves.
func (f fileAccess) awaitBuffer(promise js.Value) (bytestore.Buffer, error) {
	reply, err := await(context.Background(), promise)
	if err != nil {
		return nil, err
	}
	if failure := reply.Get("failure"); failure.Truthy() {
		return nil, newJSError(failure)
	}
	return jsBuffer{f, reply.Get("result")}, nil
}

// jsBuffer implements [bytestore.Buffer].
type jsBuffer struct {
	access fileAccess
	array  js.Value
}

func (b jsBuffer) Len() int { return b.array.Length() }

func (b jsBuffer) viewFrom(offset int) js.Value {
	if offset == 0 {
		return b.array
	}
	return b.array.Call("subarray", offset)
}

func (b jsBuffer) CopyTo(destination []byte, offset int) int {
	return js.CopyBytesToGo(destination, b.viewFrom(offset))
}

func (b jsBuffer) CopyFrom(data []byte, offset int) { js.CopyBytesToJS(b.viewFrom(offset), data) }

func (b jsBuffer) CopyFromBuffer(other bytestore.Buffer, offset int) {
	b.array.Call("set", other.(jsBuffer).array, offset)
}

func (b jsBuffer) CopyToBlob(start, end int) bytestore.Blob {
	return jsBlob{b.access, js.Global().Get("Blob").New([]any{b.array.Call("subarray", start, end)})}
}

func (b jsBuffer) StartSpill(size int) func() (bytestore.Blob, bytestore.Buffer) {
	access := b.access
	promise := access.value.Call("spill", b.array, size)
	return func() (bytestore.Blob, bytestore.Buffer) {
		reply, _ := await(context.Background(), promise) // The promise is never rejected.
		if blob := reply.Get("result"); blob.Truthy() {
			return jsBlob{access, blob}, nil
		}
		return nil, jsBuffer{access, reply.Get("unspilled")}
	}
}

func (b jsBuffer) Release() { b.access.value.Call("releaseBuffer", b.array) }

// jsBlob implements [bytestore.Blob].
type jsBlob struct {
	access fileAccess
	value  js.Value
}

func (b jsBlob) Slice(start, end int64) bytestore.Blob {
	return jsBlob{b.access, b.value.Call("slice", start, end)}
}

func (b jsBlob) StartRead(capacity int, start, end int64) func() (bytestore.Buffer, error) {
	promise := b.access.value.Call("read", capacity, b.value, start, end)
	return func() (bytestore.Buffer, error) { return b.access.awaitBuffer(promise) }
}

// startHeadRead is like StartRead from offset 0, but does not block on the file system.
func (b jsBlob) startHeadRead(capacity int, end int64) func() (bytestore.Buffer, error) {
	promise := b.access.value.Call("readHead", capacity, b.value, end)
	return func() (bytestore.Buffer, error) { return b.access.awaitBuffer(promise) }
}
