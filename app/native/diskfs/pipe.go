package diskfs

import (
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// StdinPath is the path that names standard input.
const StdinPath = "-"

// newPipeFile returns a source for input that can be read only once. Each Open starts at its first byte.
func newPipeFile(path string, openPipe func() (*os.File, error)) source.File {
	openShared := sync.OnceValues(func() (*spooledPipe, error) {
		file, err := openPipe()
		newSpool := NewSpoolFactory()
		return &spooledPipe{file: file, spool: newSpool()}, UnwrapPathError(err)
	})
	openContent := func() (source.Content, error) {
		pipe, err := openShared()
		return &pipeContent{spooledPipe: pipe}, err
	}
	return source.File{Path: filepath.ToSlash(path), Open: openContent}
}

// spooledPipe retains the bytes that have been read from a pipe.
type spooledPipe struct {
	mutex sync.Mutex
	file  *os.File
	spool source.Spool
	size  int64
	// err is the error that ended the pipe, usually io.EOF.
	err error
}

func (p *spooledPipe) ReadAt(buffer []byte, offset int64) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.spool.ReadAt(buffer, offset)
}

// readFrom reads the bytes at offset, which must not exceed p.size, from the spool or else from the pipe.
func (p *spooledPipe) readFrom(buffer []byte, offset int64) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if offset < p.size {
		return io.NewSectionReader(p.spool, offset, p.size-offset).Read(buffer)
	}
	if p.err != nil {
		return 0, p.err
	}
	byteCount, err := p.file.Read(buffer)
	if _, writeErr := p.spool.Write(buffer[:byteCount]); writeErr != nil {
		byteCount = 0
		err = writeErr
	}
	p.size += int64(byteCount)
	p.err = err
	if err != nil {
		_ = p.file.Close() // The pipe was only read.
	}
	return byteCount, err
}

type pipeContent struct {
	*spooledPipe
	offset int64
}

func (c *pipeContent) Read(buffer []byte) (int, error) {
	byteCount, err := c.readFrom(buffer, c.offset)
	c.offset += int64(byteCount)
	return byteCount, err
}

func (c *pipeContent) Close() error { return nil }
