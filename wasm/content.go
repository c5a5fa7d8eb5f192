//go:build js && wasm

package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"syscall/js"

	"github.com/agentic-workflow-viewer/awv/wasm/bytestore"
)

const (
	// unknownSize is the size of a file that has not been measured.
	unknownSize = -1
	// maxPendingReads is the number of chunks that are read ahead.
	maxPendingReads = 2
	maxReopenCount  = 5
	// overlapSize is the number of bytes that are compared when a file is reopened.
	overlapSize = 64 << 10
)

// The names of the exceptions from reading a File that was modified and, in Firefox, one that was deleted.
const (
	modifiedFileErrorName = "NotReadableError"
	missingFileErrorName  = "AbortError"
)

var (
	errFileModified = errors.New(
		"the file changed while it was being read: drop it on the page, or follow it with `awv open`")
	errFileRewritten = errors.New("the file was rewritten while it was being read: drop it again")
	errFileMissing   = errors.New("the browser could not read the file: it may have been moved or deleted")
)

// chunkStore receives the chunks of a file in order. [bytestore.File] stores all of them, and [lastChunk] one.
type chunkStore interface {
	io.ReaderAt
	Size() int64
	AppendBuffer(buffer bytestore.Buffer, sourceFile bytestore.Blob)
}

// fileContent implements source.Content for a Blob. It reads chunks ahead of the parser and passes
// them to a store, because a File becomes unreadable once the log is appended to.
type fileContent struct {
	stored chunkStore
	blob   jsBlob
	// reopenFunc, if defined, returns a promise of a new File for the same path.
	reopenFunc js.Value
	// totalSize may be unknownSize until the first chunk has been read.
	totalSize int64
	// pendingReads are the chunks that follow the stored bytes.
	pendingReads []pendingRead
	readOffset   int64
}

type pendingRead struct {
	await func() (bytestore.Buffer, error)
	end   int64
}

func (c *fileContent) ReadAt(destination []byte, offset int64) (int, error) {
	return c.stored.ReadAt(destination, offset)
}

func (c *fileContent) Read(destination []byte) (int, error) {
	for reopenCount := 0; c.readOffset == c.stored.Size(); reopenCount++ {
		if c.readOffset == c.totalSize {
			return 0, io.EOF
		}
		err := c.storeNextChunk()
		if errors.Is(err, errFileModified) && c.reopenFunc.Truthy() && reopenCount < maxReopenCount {
			err = c.reopen()
		}
		if err != nil {
			return 0, err
		}
	}
	size := min(int64(len(destination)), c.stored.Size()-c.readOffset)
	readCount, err := c.ReadAt(destination[:size], c.readOffset)
	c.readOffset += int64(readCount)
	return readCount, err
}

// reopen replaces the Blob by the file's current version, which must start with the stored bytes.
func (c *fileContent) reopen() error {
	c.pendingReads = nil
	blob, err := await(context.Background(), c.reopenFunc.Invoke())
	if err != nil {
		return err
	}
	if c.stored.Size() == 0 {
		c.totalSize = unknownSize
	} else {
		err = c.verifyAppendOnly(blob)
	}
	if hasErrorName(err, modifiedFileErrorName) {
		return nil // The next read of the old Blob fails too, which causes another attempt.
	}
	if err == nil {
		c.blob.value = blob
	}
	return err
}

// verifyAppendOnly returns errFileRewritten if blob differs from the last overlapSize stored bytes.
func (c *fileContent) verifyAppendOnly(blob js.Value) error {
	end := c.stored.Size()
	start := max(end-overlapSize, 0)
	expected := make([]byte, end-start)
	if _, err := c.ReadAt(expected, start); err != nil {
		return err
	}
	actual, err := readBlob(blob.Call("slice", start, end))
	if err == nil && !bytes.Equal(actual, expected) {
		return errFileRewritten
	}
	return err
}

func (c *fileContent) storeNextChunk() error {
	c.startReads()
	next := c.pendingReads[0]
	chunk, err := next.await()
	if err != nil {
		return describeReadError(err)
	}
	end := c.stored.Size() + int64(chunk.Len())
	totalSize := c.totalSize
	if totalSize == unknownSize && end < next.end {
		totalSize = end
	} else if totalSize == unknownSize {
		totalSize = getBlobSize(c.blob.value)
	}
	if end != min(next.end, totalSize) {
		return errFileModified
	}
	c.totalSize = totalSize
	c.pendingReads = c.pendingReads[1:]
	c.stored.AppendBuffer(chunk, c.blob)
	c.startReads()
	return nil
}

// describeReadError replaces the browser's exceptions by errors that name the cause.
func describeReadError(err error) error {
	switch {
	case hasErrorName(err, modifiedFileErrorName):
		return errFileModified
	case hasErrorName(err, missingFileErrorName):
		return errFileMissing
	}
	return err
}

// startReads fills the queue of pending reads. The first chunk is small, because most files are.
func (c *fileContent) startReads() {
	offset := c.stored.Size()
	if len(c.pendingReads) > 0 {
		offset = c.pendingReads[len(c.pendingReads)-1].end
	} else if offset == 0 && c.totalSize != 0 {
		offset = bytestore.SmallBufferSize
		if c.totalSize != unknownSize {
			offset = min(offset, c.totalSize)
		}
		c.pendingReads = append(c.pendingReads, pendingRead{c.blob.startHeadRead(bytestore.SmallBufferSize, offset), offset})
	}
	for len(c.pendingReads) < maxPendingReads && offset < c.totalSize {
		end := min(offset+bytestore.SlabSize, c.totalSize)
		c.pendingReads = append(c.pendingReads, pendingRead{c.blob.StartRead(bytestore.SlabSize, offset, end), end})
		offset = end
	}
}

// Close releases the Blob and the pending reads. ReadAt remains usable.
func (c *fileContent) Close() error {
	*c = fileContent{stored: c.stored}
	return nil
}
