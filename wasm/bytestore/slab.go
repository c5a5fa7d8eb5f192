package bytestore

import (
	"io"
	"runtime"
	"sync"
	"sync/atomic"
)

// slab holds up to SlabSize bytes of one or more files.
type slab struct {
	store *Store
	size  int
	// Exactly one of buffer and blob is set, except that both are nil until a spill has been awaited.
	buffer Buffer
	blob   Blob
	// spillOnce is nil until the spill starts.
	spillOnce        *sync.Once
	awaitSpillResult func() (Blob, Buffer)
	// sourceFile, if set, is the file from which the bytes were read, starting at sourceOffset.
	sourceFile   Blob
	sourceOffset int64
}

func (s *slab) startSpill() {
	s.awaitSpillResult = s.buffer.StartSpill(s.size)
	s.spillOnce = new(sync.Once)
	s.buffer = nil
}

// awaitSpill blocks until the slab's spill, if one was started, is complete.
func (s *slab) awaitSpill() {
	if s.spillOnce != nil {
		s.spillOnce.Do(s.finishSpill)
	}
}

// finishSpill stores the result of the spill. A private window accepts about 2 GB of Blobs.
// Beyond that a slab refers to its source file, which stays readable as long as it does not change.
func (s *slab) finishSpill() {
	blob, retained := s.awaitSpillResult()
	s.awaitSpillResult = nil
	switch {
	case blob != nil:
		s.blob = blob
	case s.sourceFile != nil:
		s.blob = s.sourceFile.Slice(s.sourceOffset, s.sourceOffset+int64(s.size))
		retained.Release()
	default:
		s.buffer = retained
		s.store.retainedCount.Add(1)
		runtime.AddCleanup(s, func(retainedCount *atomic.Int32) { retainedCount.Add(-1) }, &s.store.retainedCount)
	}
}

// startRead starts filling destination from offset. The returned function blocks until that is complete.
func (s *slab) startRead(destination []byte, offset int) (await func() error) {
	s.awaitSpill()
	switch {
	case s.blob == nil:
		s.buffer.CopyTo(destination, offset)
		return func() error { return nil }
	case len(destination) <= maxCachedReadSize:
		return func() error { return s.store.blocks.read(s, destination, offset) }
	}
	return s.startBlobRead(destination, offset)
}

func (s *slab) startBlobRead(destination []byte, offset int) (await func() error) {
	capacity := SmallBufferSize
	if len(destination) > capacity {
		capacity = SlabSize
	}
	awaitBuffer := s.blob.StartRead(capacity, int64(offset), int64(offset+len(destination)))
	return func() error {
		buffer, err := awaitBuffer()
		if err != nil {
			return err
		}
		defer buffer.Release()
		if buffer.CopyTo(destination, 0) < len(destination) {
			return io.ErrUnexpectedEOF
		}
		return nil
	}
}

// sliceToBlob returns the bytes from start to end. It may block.
func (s *slab) sliceToBlob(start, end int) Blob {
	s.awaitSpill()
	if s.blob == nil {
		return s.buffer.CopyToBlob(start, end)
	}
	return s.blob.Slice(int64(start), int64(end))
}
