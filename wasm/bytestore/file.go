package bytestore

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sort"

	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// File is an append-only byte sequence in a [Store]. It implements [io.Writer] and [io.ReaderAt].
type File struct {
	store   *Store
	extents []extent
	size    int64
}

// extent is a range of a file that is contiguous in one slab.
type extent struct {
	slab       *slab
	slabOffset int
	fileOffset int64
	size       int
}

// Size returns the number of bytes in the file.
func (f *File) Size() int64 { return f.size }

// Write appends a copy of data. It never fails; see [Store.WaitForCapacity].
func (f *File) Write(data []byte) (int, error) {
	for chunk := range slices.Chunk(data, SmallBufferSize) {
		target, offset := f.store.allocate(len(chunk))
		target.buffer.CopyFrom(chunk, offset)
		f.appendExtent(target, offset, len(chunk))
	}
	return len(data), nil
}

// AppendBuffer appends and consumes buffer, which was read from sourceFile at the offset [File.Size].
// A large buffer becomes a slab without being copied.
func (f *File) AppendBuffer(buffer Buffer, sourceFile Blob) {
	size := buffer.Len()
	if size > SlabSize/2 {
		full := &slab{store: f.store, size: size, buffer: buffer, sourceFile: sourceFile, sourceOffset: f.size}
		f.store.addFullSlab(full)
		f.appendExtent(full, 0, size)
		return
	}
	target, offset := f.store.allocate(size)
	target.buffer.CopyFromBuffer(buffer, offset)
	f.appendExtent(target, offset, size)
	buffer.Release()
}

func (f *File) appendExtent(target *slab, slabOffset, size int) {
	fileOffset := f.size
	f.size += int64(size)
	if len(f.extents) > 0 {
		last := &f.extents[len(f.extents)-1]
		if last.slab == target && last.slabOffset+last.size == slabOffset {
			last.size += size
			return
		}
	}
	f.extents = append(f.extents, extent{slab: target, slabOffset: slabOffset, fileOffset: fileOffset, size: size})
}

// ReadAt implements [io.ReaderAt]. It may block. Reads of several Blobs run concurrently.
func (f *File) ReadAt(destination []byte, offset int64) (readCount int, err error) {
	firstIndex := sort.Search(len(f.extents), func(i int) bool {
		return f.extents[i].fileOffset+int64(f.extents[i].size) > offset
	})
	var pendingReads []func() error
	for i := firstIndex; readCount < len(destination) && i < len(f.extents); i++ {
		current := f.extents[i]
		skipCount := int(offset + int64(readCount) - current.fileOffset)
		size := min(len(destination)-readCount, current.size-skipCount)
		await := current.slab.startRead(destination[readCount:readCount+size], current.slabOffset+skipCount)
		pendingReads = append(pendingReads, await)
		readCount += size
	}
	for _, await := range pendingReads {
		err = cmp.Or(err, await())
	}
	switch {
	case err != nil:
		return 0, err
	case readCount < len(destination):
		return readCount, io.EOF
	}
	return readCount, nil
}

// ToBlobs returns the file's content as consecutive Blobs. It may block, and yields through ctx.
func (f *File) ToBlobs(ctx context.Context) []Blob {
	var blobs []Blob
	for _, current := range f.extents {
		timeslice.Yield(ctx)
		blobs = append(blobs, current.slab.sliceToBlob(current.slabOffset, current.slabOffset+current.size))
	}
	return blobs
}
