package loader

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	// batchSize is the number of record bytes that are prefetched.
	batchSize = 4 << 20
	// firstBatchSize is smaller, to reduce the latency of the first results.
	firstBatchSize = 512 << 10
	// maxBatchFiles caps the number of files that are read concurrently.
	maxBatchFiles = 64
	// maxGapSize is the largest gap between two records that is read to save a round trip to storage.
	maxGapSize = 256 << 10
)

// batch is a group of events whose records are read asynchronously. Its buffer is reused by the next fetch.
type batch struct {
	loader       *Loader
	events       []StoredEvent
	buffer       []byte
	pendingReads sync.WaitGroup
	setErrOnce   sync.Once
	err          error
}

// bufferPool holds the buffers of finished batches, because a list of runs reads each of thousands of runs.
var bufferPool = sync.Pool{New: func() any { return new([]byte) }}

func newBatch(l *Loader) *batch { return &batch{loader: l, buffer: *bufferPool.Get().(*[]byte)} }

// release waits for the pending reads, and returns the buffer to the pool.
func (b *batch) release() {
	b.pendingReads.Wait()
	buffer := b.buffer
	bufferPool.Put(&buffer)
}

// recordSlot is a record to read and the field of a [StoredEvent] that receives it.
type recordSlot struct {
	run.Ref
	target **format.CachedRecord
}

// wait blocks until all reads have finished and returns the first error.
func (b *batch) wait() error {
	b.pendingReads.Wait()
	return b.err
}

// startFetch starts to read about targetSize bytes of records for the first of ids, and returns the remaining ids.
func (b *batch) startFetch(r *run.Run, ids []run.EventID, targetSize int) []run.EventID {
	b.selectEvents(r, ids, targetSize)
	b.startReads(b.listSlots())
	// On the page's single thread, the reads cannot start until this goroutine yields.
	runtime.Gosched()
	return ids[len(b.events):]
}

// selectEvents replaces b.events with the first events of ids, until targetSize or maxBatchFiles is reached.
func (b *batch) selectEvents(r *run.Run, ids []run.EventID, targetSize int) {
	b.events = b.events[:0]
	var previous StoredEvent
	remainingBytes := targetSize
	fileCount := 0
	for i, id := range ids {
		_, event := r.Event(id)
		addedBytes := countAddedBytes(previous.Event.InputRef, event.InputRef) +
			countAddedBytes(previous.Event.OutputRef, event.OutputRef)
		isFull := remainingBytes <= 0 || fileCount >= maxBatchFiles
		if addedBytes > 0 && isFull {
			return
		}
		stored := StoredEvent{ID: id, Event: *event, format: previous.format}
		if i == 0 || previous.Event.InputRef.Source != event.InputRef.Source {
			// For a removed source, the read fails before any event is decoded.
			if s := b.loader.Source(event.InputRef.Source); s != nil {
				stored.format = s.format
			}
			fileCount++
		}
		b.events = append(b.events, stored)
		remainingBytes -= addedBytes + measureGap(&previous.Event, event)
		previous = stored
	}
}

// listSlots gives every event empty records, and returns the slots to read, sorted by source and offset.
func (b *batch) listSlots() []recordSlot {
	slots := make([]recordSlot, 0, 2*len(b.events))
	emptyRecord := new(format.CachedRecord)
	for i := range b.events {
		stored := &b.events[i]
		stored.Input = emptyRecord
		stored.Output = emptyRecord
		slots = append(
			slots,
			recordSlot{stored.Event.InputRef, &stored.Input},
			recordSlot{stored.Event.OutputRef, &stored.Output},
		)
	}
	slots = slices.DeleteFunc(slots, func(slot recordSlot) bool { return slot.Source == 0 })
	slices.SortFunc(slots, func(a, b recordSlot) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Offset, b.Offset))
	})
	return slots
}

// startReads starts one read for each range of adjacent slots.
func (b *batch) startReads(slots []recordSlot) {
	if size := measureReads(slots); len(b.buffer) < size {
		b.buffer = make([]byte, max(size, 2*len(b.buffer)))
	}
	freeSpace := b.buffer
	for len(slots) > 0 {
		byteRange, slotCount := mergeAdjacentSlots(slots)
		data := freeSpace[:byteRange.Size]
		assignRecords(slots[:slotCount], data)
		b.pendingReads.Go(func() {
			if err := b.loader.readInto(data, byteRange); err != nil {
				b.setErrOnce.Do(func() { b.err = err })
			}
		})
		freeSpace = freeSpace[byteRange.Size:]
		slots = slots[slotCount:]
	}
}

// measureReads returns the number of bytes to read for slots, including the gaps between adjacent records.
func measureReads(slots []recordSlot) int {
	size := 0
	for len(slots) > 0 {
		byteRange, slotCount := mergeAdjacentSlots(slots)
		size += int(byteRange.Size)
		slots = slots[slotCount:]
	}
	return size
}

// assignRecords points each slot at its part of data, which starts at the first slot.
// Slots of the same record share one [format.CachedRecord], so that it is parsed once.
func assignRecords(slots []recordSlot, data []byte) {
	for i, slot := range slots {
		isSameRecord := i > 0 && slot.Size > 0 && countAddedBytes(slots[i-1].Ref, slot.Ref) == 0
		if isSameRecord {
			*slot.target = *slots[i-1].target
			continue
		}
		start := slot.Offset - slots[0].Offset
		*slot.target = &format.CachedRecord{Bytes: data[start:][:slot.Size:slot.Size]}
	}
}

// countAddedBytes returns the size of ref, or 0 if it is the same record as previous.
func countAddedBytes(previous, ref run.Ref) int {
	previous.Part = ref.Part
	if previous == ref {
		return 0
	}
	return int(ref.Size)
}

// measureGap returns the number of bytes between the records of previous and next that are read along with them.
// They dominate a batch that selects few of a log's events.
func measureGap(previous, next *run.Event) int {
	last := previous.InputRef
	if previous.OutputRef.Source == last.Source && previous.OutputRef.Offset > last.Offset {
		last = previous.OutputRef
	}
	gap := next.InputRef.Offset - last.Offset - int64(last.Size)
	if next.InputRef.Source != last.Source || gap < 0 || gap > maxGapSize {
		return 0
	}
	return int(gap)
}

// mergeAdjacentSlots returns the range that covers the first slotCount slots, which one read can fetch.
func mergeAdjacentSlots(slots []recordSlot) (byteRange run.Ref, slotCount int) {
	byteRange = slots[0].Ref
	for slotCount = 1; slotCount < len(slots); slotCount++ {
		slot := slots[slotCount]
		start := slot.Offset - byteRange.Offset
		isTooFar := start > int64(byteRange.Size)+maxGapSize || start > batchSize
		if slot.Source != byteRange.Source || isTooFar {
			break
		}
		byteRange.Size = max(byteRange.Size, int32(start)+slot.Size)
	}
	return byteRange, slotCount
}
