// Package source converts input files, which may be compressed, archived or re-encoded, to named UTF-8 streams.
package source

import (
	"bytes"
	"io"
	"io/fs"
	"sync"
	"time"
)

// File is an input that no longer grows.
type File struct {
	// Path has forward slashes.
	Path string
	// Size and Modified are zero if unknown.
	Size     int64
	Modified time.Time
	// Revision, unless it is 0, changes with the file's content or permissions even if Size and Modified do not.
	Revision uint64
	// InDirectory is set for a file that was found in a directory or archive.
	// If it is not a log, it is skipped without a problem report.
	InDirectory bool
	Open        func() (Content, error)
	// OpenTransient, if set, is an Open that makes no copy of the file. Its ReadAt fails once the file is deleted.
	OpenTransient func() (Content, error)
}

// Content is an open file. ReadAt must keep working after Close, for every byte that Read has returned.
type Content interface {
	io.ReadCloser
	io.ReaderAt
}

// VirtualFile is a log that is generated from other data, so that its path does not exist on disk.
// Its Size is 0, meaning unknown, and its ModTime changes with its content.
type VirtualFile interface {
	fs.FileInfo
	Open() (Content, error)
}

// Spool stores bytes that exist in no file, such as those of a decompressed archive or a live feed.
type Spool interface {
	io.Writer
	io.ReaderAt
}

// MemorySpool is a [Spool] on the Go heap. It is safe for concurrent use.
type MemorySpool struct {
	mutex sync.Mutex
	data  []byte
}

func (s *MemorySpool) Write(data []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.data = append(s.data, data...)
	return len(data), nil
}

// ReadAt implements [io.ReaderAt].
func (s *MemorySpool) ReadAt(buffer []byte, offset int64) (int, error) {
	s.mutex.Lock()
	data := s.data
	s.mutex.Unlock()
	return bytes.NewReader(data).ReadAt(buffer, offset)
}

// ReadFull reads until buffer is full, because decompressors return small reads and each chunk has a fixed cost.
// Unlike [io.ReadFull], it returns the reader's error unchanged, so that io.ErrUnexpectedEOF means truncation.
func ReadFull(r io.Reader, buffer []byte) (filledSize int, err error) {
	for filledSize < len(buffer) && err == nil {
		var byteCount int
		byteCount, err = r.Read(buffer[filledSize:])
		filledSize += byteCount
	}
	return filledSize, err
}

// FromBytes returns a file whose content is data.
func FromBytes(path string, data []byte) File {
	open := func() (Content, error) { return memoryContent{bytes.NewReader(data)}, nil }
	return File{Path: path, Size: int64(len(data)), Open: open}
}

type memoryContent struct{ *bytes.Reader }

func (memoryContent) Close() error { return nil }
