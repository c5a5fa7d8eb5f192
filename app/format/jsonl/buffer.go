package jsonl

import (
	"bytes"
	"runtime"
)

// LargeRecordSize is the size above which a record's buffers are a significant part of the process's memory.
const LargeRecordSize = 8 << 20

// growBuffer returns buffer with a capacity of at least size, which must not exceed maxSize.
//
// The capacity is maxSize divided by a power of 4, so all the buffers of one record total at most 4/3 of maxSize.
// That bounds the address space; capacity that is never written needs no physical memory.
func growBuffer[T any](buffer []T, size, maxSize int) []T {
	if size <= cap(buffer) {
		return buffer
	}
	capacity := maxSize
	for capacity/4 >= size {
		capacity /= 4
	}
	if capacity == maxSize {
		// The runtime maps new address space instead of waiting for a collection that would free an earlier buffer.
		runtime.GC()
	}
	return append(make([]T, 0, capacity), buffer...)
}

// reserveTokens sizes the token slice for data. Growing it by append would allocate five times its final size.
func (d *document) reserveTokens(data []byte) {
	// The parser checks maxValues after each value, which a key and an opening bracket per level may precede.
	const maxTokens = maxValues + 2*MaxDepth + 2
	upperBound := 1
	for _, separator := range []byte("{[:,") {
		upperBound += bytes.Count(data, []byte{separator})
	}
	d.tokens = growBuffer(d.tokens[:0], min(upperBound, maxTokens), maxTokens)
}
