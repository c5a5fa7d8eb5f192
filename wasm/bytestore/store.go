package bytestore

import (
	"errors"
	"slices"
	"sync/atomic"
)

// Buffers have only these two capacities, so that each can be reused.
const (
	SlabSize        = 4 << 20
	SmallBufferSize = 1 << 20
)

const (
	// maxResidentSlabs is the number of full slabs that stay buffers, because creating a Blob is expensive.
	maxResidentSlabs = 11
	// maxPendingSpills is the number of unconfirmed spills above which [Store.WaitForCapacity] blocks.
	maxPendingSpills = 3
	// maxRetainedSlabs limits the slabs that stay buffers because their spill failed to 1 GiB.
	maxRetainedSlabs = 1 << 30 / SlabSize
)

// ErrNoCapacity means that the browser accepts no more Blobs and that the fallback to buffers is exhausted.
var ErrNoCapacity = errors.New("the browser has no storage capacity for more data")

// Store allocates and spills the slabs of its files.
type Store struct {
	newBuffer func(capacity int) Buffer
	// sharedSlab is the slab to which small writes are appended, or nil.
	sharedSlab *slab
	// residentSlabs are full and not yet spilled. spillingSlabs are the most recently spilled. Both are oldest first.
	residentSlabs, spillingSlabs []*slab
	// retainedCount is the number of reachable slabs whose spill failed.
	retainedCount atomic.Int32
	blocks        blockCache
}

// New returns an empty store that allocates buffers with newBuffer.
func New(newBuffer func(capacity int) Buffer) *Store { return &Store{newBuffer: newBuffer} }

// NewFile returns an empty file.
func (s *Store) NewFile() *File { return &File{store: s} }

// WaitForCapacity blocks while more than maxPendingSpills buffers await conversion to Blobs.
// It returns [ErrNoCapacity] if no more data should be added.
func (s *Store) WaitForCapacity() error {
	for len(s.spillingSlabs) > maxPendingSpills {
		oldest := s.spillingSlabs[0]
		s.spillingSlabs = slices.Delete(s.spillingSlabs, 0, 1)
		oldest.awaitSpill()
		if oldest.blob == nil && s.retainedCount.Load() > maxRetainedSlabs {
			return ErrNoCapacity
		}
	}
	return nil
}

// allocate reserves size bytes, at most SlabSize, in the shared slab.
func (s *Store) allocate(size int) (target *slab, offset int) {
	if s.sharedSlab != nil && s.sharedSlab.size+size > SlabSize {
		s.addFullSlab(s.sharedSlab)
		s.sharedSlab = nil
	}
	if s.sharedSlab == nil {
		s.sharedSlab = &slab{store: s, buffer: s.newBuffer(SlabSize)}
	}
	offset = s.sharedSlab.size
	s.sharedSlab.size += size
	return s.sharedSlab, offset
}

// addFullSlab registers a slab that receives no more writes, and spills the oldest if there are too many.
func (s *Store) addFullSlab(full *slab) {
	s.residentSlabs = append(s.residentSlabs, full)
	if len(s.residentSlabs) <= maxResidentSlabs {
		return
	}
	oldest := s.residentSlabs[0]
	s.residentSlabs = slices.Delete(s.residentSlabs, 0, 1)
	oldest.startSpill()
	// The queue is bounded, so that it does not retain every slab if WaitForCapacity is never called.
	excessCount := max(len(s.spillingSlabs)-maxResidentSlabs, 0)
	s.spillingSlabs = append(slices.Delete(s.spillingSlabs, 0, excessCount), oldest)
}
