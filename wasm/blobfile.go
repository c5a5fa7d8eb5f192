//go:build js && wasm

package main

import (
	"bytes"
	"context"
	"io"
	"syscall/js"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/wasm/bytestore"
)

// blobFile opens the content of a Blob, which may be a File on disk.
type blobFile struct {
	host *host
	// blob may be undefined if reopenFunc is defined.
	blob js.Value
	// reopenFunc, if defined, returns a promise of a new File for the same path.
	reopenFunc js.Value
	size       int64
}

func (h *host) newBlobFile(filePath string, blob, reopenFunc js.Value, size int64) source.File {
	f := &blobFile{host: h, blob: blob, reopenFunc: reopenFunc, size: size}
	return source.File{Path: filePath, Size: max(size, 0), Open: f.open, OpenTransient: f.openTransient}
}

func (f *blobFile) open() (source.Content, error) { return f.openInto(f.host.store.NewFile()) }

func (f *blobFile) openTransient() (source.Content, error) {
	chunk := new(lastChunk)
	content, err := f.openInto(chunk)
	return &transientContent{fileContent: content, chunk: chunk}, err
}

func (f *blobFile) openInto(store chunkStore) (*fileContent, error) {
	content := &fileContent{
		stored:     store,
		blob:       jsBlob{f.host.fileAccess, f.blob},
		reopenFunc: f.reopenFunc,
		totalSize:  f.size,
	}
	if f.blob.IsUndefined() {
		return content, content.reopen()
	}
	return content, nil
}

// lastChunk is a [chunkStore] that retains only the most recent chunk.
type lastChunk struct {
	// buffer is nil if no chunk is retained.
	buffer     bytestore.Buffer
	start, end int64
}

func (c *lastChunk) Size() int64 { return c.end }

func (c *lastChunk) AppendBuffer(buffer bytestore.Buffer, _ bytestore.Blob) {
	c.release()
	c.buffer = buffer
	c.end += int64(buffer.Len())
}

// ReadAt requires a range within the retained chunk.
func (c *lastChunk) ReadAt(destination []byte, offset int64) (int, error) {
	if offset < c.start || c.buffer == nil {
		return 0, errFileModified
	}
	return c.buffer.CopyTo(destination, int(offset-c.start)), nil
}

func (c *lastChunk) release() {
	if c.buffer != nil {
		c.buffer.Release()
	}
	c.buffer = nil
	c.start = c.end
}

// transientContent reads a file without storing it. Its ReadAt reads from the disk, except for a small file.
type transientContent struct {
	*fileContent
	chunk *lastChunk
	// smallContent is the whole file, if it fitted in one small chunk. It saves a round trip for each body.
	smallContent []byte
}

func (c *transientContent) ReadAt(destination []byte, offset int64) (readCount int, err error) {
	if c.smallContent != nil {
		return bytes.NewReader(c.smallContent).ReadAt(destination, offset)
	}
	for reopenCount := 0; readCount < len(destination); {
		start := offset + int64(readCount)
		size := min(len(destination)-readCount, bytestore.SlabSize)
		buffer, err := c.blob.StartRead(chooseBufferCapacity(size), start, start+int64(size))()
		if hasErrorName(err, modifiedFileErrorName) && c.reopenFunc.Truthy() && reopenCount < maxReopenCount {
			reopenCount++
			if c.blob.value, err = await(context.Background(), c.reopenFunc.Invoke()); err == nil {
				continue
			}
		}
		if err != nil {
			return readCount, describeReadError(err)
		}
		copiedCount := buffer.CopyTo(destination[readCount:readCount+size], 0)
		buffer.Release()
		readCount += copiedCount
		if copiedCount < size {
			return readCount, io.EOF
		}
	}
	return readCount, nil
}

func chooseBufferCapacity(size int) int {
	if size <= bytestore.SmallBufferSize {
		return bytestore.SmallBufferSize
	}
	return bytestore.SlabSize
}

// Close releases the buffers. ReadAt remains usable.
func (c *transientContent) Close() error {
	if c.chunk.buffer != nil && c.chunk.end == c.totalSize && c.chunk.start == 0 {
		c.smallContent = make([]byte, c.totalSize)
		c.chunk.buffer.CopyTo(c.smallContent, 0)
	}
	c.chunk.release()
	c.pendingReads = nil
	return nil
}
