// Package bytestore stores the content of files outside the Go heap, in the browser's buffers and Blobs.
//
// A [File] is a sequence of extents in slabs, which a [Store] allocates. Small files share a slab. A slab
// starts as a buffer, and the oldest full slab is spilled to a Blob, which the browser can page to disk.
//
// The package has no locks. It relies on wasm's single thread, in which a goroutine runs until it blocks.
package bytestore

// Buffer is a Uint8Array.
type Buffer interface {
	Len() int
	// CopyTo copies the bytes from offset onwards into destination, and returns their number.
	CopyTo(destination []byte, offset int) int
	// CopyFrom copies source into the buffer at offset.
	CopyFrom(source []byte, offset int)
	// CopyFromBuffer copies source into the buffer at offset.
	CopyFromBuffer(source Buffer, offset int)
	// CopyToBlob returns a copy of the bytes from start to end.
	CopyToBlob(start, end int) Blob
	// StartSpill consumes the buffer and starts converting its first size bytes to a Blob. The returned
	// function blocks for the result. If the browser has no capacity, blob is nil and retained holds the bytes.
	StartSpill(size int) (await func() (blob Blob, retained Buffer))
	// Release consumes the buffer, so that it can be reused.
	Release()
}

// Blob is immutable data that the browser stores in another process or on disk.
type Blob interface {
	Slice(start, end int64) Blob
	// StartRead starts reading the bytes from start to end into a buffer of the given capacity.
	// The returned function blocks for the result.
	StartRead(capacity int, start, end int64) (await func() (Buffer, error))
}
