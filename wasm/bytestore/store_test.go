package bytestore

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"testing"
)

// generateData returns pseudo-random bytes, so that a read at a wrong offset cannot match.
func generateData(size int, seed uint32) []byte {
	data := make([]byte, size)
	for i := range data {
		seed = seed*1664525 + 1013904223
		data[i] = byte(seed >> 24)
	}
	return data
}

func mustWrite(t *testing.T, file *File, data []byte) {
	t.Helper()
	if writtenCount, err := file.Write(data); writtenCount != len(data) || err != nil {
		t.Fatalf("Write returned %d, %v; expected %d, nil", writtenCount, err, len(data))
	}
}

func assertRange(t *testing.T, file *File, content []byte, offset, size int) {
	t.Helper()
	actual := make([]byte, size)
	if readCount, err := file.ReadAt(actual, int64(offset)); readCount != size || err != nil {
		t.Fatalf("ReadAt at offset %d returned %d, %v; expected %d, nil", offset, readCount, err, size)
	}
	if !bytes.Equal(actual, content[offset:offset+size]) {
		t.Fatalf("the %d bytes at offset %d differ from those written", size, offset)
	}
}

func assertCount(t *testing.T, name string, actual, expected int) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s is %d, expected %d", name, actual, expected)
	}
}

// newSpilledFile returns a file whose first two slabs are spilled, and whose last slab is partly filled.
func newSpilledFile(t *testing.T) (*File, []byte, *fakeBrowser) {
	t.Helper()
	store, browser := newTestStore()
	file := store.NewFile()
	content := generateData((maxResidentSlabs+2)*SlabSize+1000, 1)
	mustWrite(t, file, content)
	assertCount(t, "spill count", browser.spillCount, 2)
	return file, content, browser
}

// appendSourceFile appends content in slabs, as the reader of a dropped file does.
func appendSourceFile(file *File, browser *fakeBrowser, content []byte) *fakeBlob {
	sourceFile := &fakeBlob{browser, content}
	for chunk := range slices.Chunk(content, SlabSize) {
		file.AppendBuffer(&fakeBuffer{browser, chunk}, sourceFile)
	}
	return sourceFile
}

func TestFile_InterleavedWritesShareOneBuffer(t *testing.T) {
	store, browser := newTestStore()
	files := []*File{store.NewFile(), store.NewFile()}
	contents := [][]byte{generateData(5000, 1), generateData(5000, 2)}
	for offset := 0; offset < 5000; offset += 100 {
		for i, file := range files {
			mustWrite(t, file, contents[i][offset:offset+100])
		}
	}
	for i, file := range files {
		assertRange(t, file, contents[i], 0, 5000)
		assertRange(t, file, contents[i], 150, 777)
	}
	assertCount(t, "allocation count", browser.allocationCount, 1)
}

func TestFile_ReadsAcrossSpilledAndResidentSlabs(t *testing.T) {
	file, content, _ := newSpilledFile(t)
	assertCount(t, "extent count", len(file.extents), maxResidentSlabs+3)
	assertRange(t, file, content, 0, len(content))
	for _, boundary := range []int{SlabSize, 2 * SlabSize, 3 * SlabSize} {
		for _, size := range []int{2, maxCachedReadSize, SmallBufferSize, 3 * SmallBufferSize} {
			assertRange(t, file, content, boundary-size/2, size)
		}
	}
}

func TestFile_ReadAtReturnsEOFAtEnd(t *testing.T) {
	store, _ := newTestStore()
	file := store.NewFile()
	mustWrite(t, file, []byte("0123456789"))
	for offset, expectedCount := range map[int64]int{7: 3, 10: 0, 99: 0} {
		readCount, err := file.ReadAt(make([]byte, 5), offset)
		if readCount != expectedCount || !errors.Is(err, io.EOF) {
			t.Errorf("ReadAt at offset %d returned %d, %v; expected %d, EOF", offset, readCount, err, expectedCount)
		}
	}
}

func TestFile_CachesRecentlyUsedBlocks(t *testing.T) {
	file, content, browser := newSpilledFile(t)
	assertRange(t, file, content, 10, 100)
	assertRange(t, file, content, blockSize-50, 100)
	assertCount(t, "read count for two blocks", browser.blobReadCount, 2)

	for blockIndex := 2; blockIndex <= maxBlockCount; blockIndex++ {
		assertRange(t, file, content, 0, 1)
		assertRange(t, file, content, blockIndex*blockSize, 1)
	}
	assertCount(t, "read count with block 0 in use", browser.blobReadCount, maxBlockCount+1)
	assertRange(t, file, content, blockSize, 1)
	assertCount(t, "read count after block 1 was evicted", browser.blobReadCount, maxBlockCount+2)
	assertCount(t, "release count", browser.releaseCount, browser.blobReadCount)
}

func TestFile_ReadAtReturnsBlobError(t *testing.T) {
	file, _, browser := newSpilledFile(t)
	browser.readErr = errors.New("unreadable")
	for _, size := range []int{10, SmallBufferSize} {
		if readCount, err := file.ReadAt(make([]byte, size), 0); readCount != 0 || !errors.Is(err, browser.readErr) {
			t.Errorf("ReadAt of %d bytes returned %d, %v; expected 0, %v", size, readCount, err, browser.readErr)
		}
	}
}

func TestFile_AppendBufferCopiesOnlySmallBuffers(t *testing.T) {
	store, browser := newTestStore()
	file := store.NewFile()
	content := generateData(2*SlabSize+300, 1)
	appendSourceFile(file, browser, content)
	assertRange(t, file, content, 0, len(content))
	assertCount(t, "allocation count", browser.allocationCount, 1)
	assertCount(t, "release count", browser.releaseCount, 1)
}

func TestFile_ToBlobsReturnsWholeContent(t *testing.T) {
	file, expected, _ := newSpilledFile(t)
	var actual []byte
	for _, blob := range file.ToBlobs(t.Context()) {
		actual = append(actual, blob.(*fakeBlob).data...)
	}
	if !bytes.Equal(actual, expected) {
		t.Errorf("the Blobs hold %d bytes that differ from the %d written", len(actual), len(expected))
	}
}

func TestStore_WaitForCapacityAwaitsOldestSpills(t *testing.T) {
	store, browser := newTestStore()
	appendSourceFile(store.NewFile(), browser, make([]byte, (maxResidentSlabs+8)*SlabSize))
	assertCount(t, "pending spill count before", browser.pendingSpillCount, 8)
	if err := store.WaitForCapacity(); err != nil {
		t.Fatal(err)
	}
	assertCount(t, "pending spill count after", browser.pendingSpillCount, maxPendingSpills)
}

func TestStore_FailedSpillFallsBackToSourceFile(t *testing.T) {
	store, browser := newTestStore()
	browser.rejectsSpills = true
	file := store.NewFile()
	content := generateData((maxResidentSlabs+3)*SlabSize, 1)
	sourceFile := appendSourceFile(file, browser, content)

	assertRange(t, file, content, SlabSize-100, SlabSize)
	assertCount(t, "Blob read count", browser.blobReadCount, 2)
	assertCount(t, "retained slab count", int(store.retainedCount.Load()), 0)

	sourceFile.data = content[:2*SlabSize+10]
	if _, err := file.ReadAt(make([]byte, 100), 2*SlabSize); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("ReadAt of a truncated source file returned %v, expected %v", err, io.ErrUnexpectedEOF)
	}
}

func TestStore_FailedSpillRetainsWrittenBytes(t *testing.T) {
	file, content, browser := newSpilledFile(t)
	browser.rejectsSpills = true
	assertRange(t, file, content, 0, len(content))
	assertCount(t, "retained slab count", int(file.store.retainedCount.Load()), 2)
	runtime.KeepAlive(file)
}

func TestStore_WaitForCapacityFailsAboveRetainedLimit(t *testing.T) {
	// All buffers alias one array, so that the test does not need 1 GiB.
	browser := &fakeBrowser{rejectsSpills: true}
	memory := make([]byte, SlabSize)
	store := New(func(int) Buffer { return &fakeBuffer{browser, memory} })
	file := store.NewFile()

	// The last slab is still shared, and the one before the pending spills exceeds the limit.
	const expectedSlabCount = maxRetainedSlabs + 1 + maxPendingSpills + maxResidentSlabs + 1
	var err error
	for err == nil && file.Size() <= expectedSlabCount*SlabSize {
		mustWrite(t, file, memory)
		err = store.WaitForCapacity()
	}
	if !errors.Is(err, ErrNoCapacity) {
		t.Errorf("WaitForCapacity returned %v, expected %v", err, ErrNoCapacity)
	}
	assertCount(t, "slab count", len(file.extents), expectedSlabCount)
}
