package diskfs

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"sort"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// maxHeapBytes limits the memory of the spools of one factory. Most inputs are smaller and need no temporary file.
const maxHeapBytes = 32 << 20

// NewSpoolFactory returns a factory of spools that share one temporary file, so that
// an archive can exhaust neither the memory nor the file descriptors.
func NewSpoolFactory() func() source.Spool {
	store := new(chunkStore)
	return func() source.Spool { return &spool{store: store} }
}

// chunkStore stores chunks in memory up to maxHeapBytes, and the remainder in a temporary file.
type chunkStore struct {
	mu        sync.Mutex
	heapBytes int64
	fileBytes int64
	file      *os.File
}

// storeChunk copies data and returns a reader of the copy.
func (s *chunkStore) storeChunk(data []byte) (*io.SectionReader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := int64(len(data))
	if s.heapBytes+size <= maxHeapBytes {
		s.heapBytes += size
		return io.NewSectionReader(bytes.NewReader(bytes.Clone(data)), 0, size), nil
	}
	if s.file == nil {
		file, err := createUnlinkedFile()
		if err != nil {
			return nil, err
		}
		s.file = file
	}
	offset := s.fileBytes
	if _, err := s.file.WriteAt(data, offset); err != nil {
		return nil, err
	}
	s.fileBytes += size
	return io.NewSectionReader(s.file, offset, size), nil
}

// createUnlinkedFile returns a temporary file without a directory entry, so that even a crash leaves no file.
// It uses an os.Root because Windows can remove an open file only through one.
func createUnlinkedFile() (*os.File, error) {
	tempRoot, err := os.OpenRoot(os.TempDir())
	if err != nil {
		return nil, err
	}
	defer func() { _ = tempRoot.Close() }() // Closing a directory handle cannot lose data.
	name := "awv-" + rand.Text()
	file, err := tempRoot.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return file, tempRoot.Remove(name)
}

// spool is safe for concurrent use.
type spool struct {
	store  *chunkStore
	mu     sync.Mutex
	chunks []spoolChunk
	size   int64
}

type spoolChunk struct {
	*io.SectionReader
	endOffset int64
}

func (s *spool) Write(data []byte) (int, error) {
	if len(data) == 0 {
		return 0, nil
	}
	reader, err := s.store.storeChunk(data)
	if err != nil {
		return 0, fmt.Errorf("writing a temporary copy to %s: %w", os.TempDir(), UnwrapPathError(err))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.size += int64(len(data))
	s.chunks = append(s.chunks, spoolChunk{reader, s.size})
	return len(data), nil
}

func (s *spool) ReadAt(buffer []byte, offset int64) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	firstIndex := sort.Search(len(s.chunks), func(i int) bool { return s.chunks[i].endOffset > offset })
	totalCount := 0
	for _, chunk := range s.chunks[firstIndex:] {
		position := offset + int64(totalCount)
		chunkStart := chunk.endOffset - chunk.Size()
		destination := buffer[totalCount:][:min(int64(len(buffer)-totalCount), chunk.endOffset-position)]
		readCount, err := chunk.ReadAt(destination, position-chunkStart)
		totalCount += readCount
		if readCount < len(destination) {
			return totalCount, err
		}
		if totalCount == len(buffer) {
			return totalCount, nil
		}
	}
	return totalCount, io.EOF
}
