package bytestore

import (
	"fmt"
	"slices"
)

// fakeBrowser creates buffers and Blobs, and counts the operations on them.
type fakeBrowser struct {
	rejectsSpills bool
	// readErr, if set, is the result of every Blob read.
	readErr error

	allocationCount, releaseCount int
	spillCount, pendingSpillCount int
	blobReadCount                 int
}

func newTestStore() (*Store, *fakeBrowser) {
	browser := new(fakeBrowser)
	return New(browser.newBuffer), browser
}

func (b *fakeBrowser) newBuffer(capacity int) Buffer {
	b.allocationCount++
	return &fakeBuffer{browser: b, data: make([]byte, capacity)}
}

// fakeBuffer has nil data once it is consumed, like a transferred ArrayBuffer.
type fakeBuffer struct {
	browser *fakeBrowser
	data    []byte
}

func (b *fakeBuffer) mustGetData() []byte {
	if b.data == nil {
		panic("use of a consumed buffer")
	}
	return b.data
}

func (b *fakeBuffer) Len() int { return len(b.mustGetData()) }

func (b *fakeBuffer) CopyTo(destination []byte, offset int) int {
	return copy(destination, b.mustGetData()[offset:])
}

func (b *fakeBuffer) CopyFrom(source []byte, offset int) { copy(b.mustGetData()[offset:], source) }

func (b *fakeBuffer) CopyFromBuffer(source Buffer, offset int) {
	source.CopyTo(b.mustGetData()[offset:], 0)
}

func (b *fakeBuffer) CopyToBlob(start, end int) Blob {
	return &fakeBlob{b.browser, slices.Clone(b.mustGetData()[start:end])}
}

func (b *fakeBuffer) StartSpill(size int) func() (Blob, Buffer) {
	data := b.mustGetData()
	b.data = nil
	b.browser.spillCount++
	b.browser.pendingSpillCount++
	return func() (Blob, Buffer) {
		b.browser.pendingSpillCount--
		if b.browser.rejectsSpills {
			return nil, &fakeBuffer{b.browser, data}
		}
		return &fakeBlob{b.browser, data[:size]}, nil
	}
}

func (b *fakeBuffer) Release() {
	b.mustGetData()
	b.data = nil
	b.browser.releaseCount++
}

type fakeBlob struct {
	browser *fakeBrowser
	data    []byte
}

func (b *fakeBlob) Slice(start, end int64) Blob {
	size := int64(len(b.data))
	return &fakeBlob{b.browser, b.data[min(start, size):min(end, size)]}
}

func (b *fakeBlob) StartRead(capacity int, start, end int64) func() (Buffer, error) {
	b.browser.blobReadCount++
	return func() (Buffer, error) {
		if end-start > int64(capacity) {
			return nil, fmt.Errorf("read of %d bytes exceeds the buffer capacity %d", end-start, capacity)
		}
		if b.browser.readErr != nil {
			return nil, b.browser.readErr
		}
		return &fakeBuffer{b.browser, b.Slice(start, end).(*fakeBlob).data}, nil
	}
}
