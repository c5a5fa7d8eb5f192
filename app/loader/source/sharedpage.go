package source

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"io"
)

// RunPartTag opens each element of a shared page that holds a base64 part of the run's .awv file.
const RunPartTag = `<script type="application/octet-stream" class="awv-run">`

// ErrPageWithoutRun is the error for a page of awv that has no embedded run.
var ErrPageWithoutRun = errors.New("this awv page contains no run, or is truncated before it")

// IsViewerPage reports whether head, the first bytes of a file, starts a page that awv wrote.
func IsViewerPage(head []byte) bool {
	head = bytes.TrimPrefix(head, []byte("\uFEFF"))
	return bytes.HasPrefix(head, []byte("<!")) && bytes.Contains(head, []byte(` data-wasm="app.wasm.gz`))
}

// openEmbeddedRun returns the .awv file that a shared page holds.
func openEmbeddedRun(page io.Reader) (io.Reader, error) {
	parts := &runPartReader{page: bufio.NewReaderSize(page, 64<<10)}
	err := parts.seekNextPart()
	if errors.Is(err, io.EOF) {
		return nil, ErrPageWithoutRun
	}
	return base64.NewDecoder(base64.StdEncoding, parts), err
}

// runPartReader concatenates the text of the elements that start with RunPartTag.
type runPartReader struct {
	page *bufio.Reader
	// pending is the unread part of the current chunk. It aliases the buffer of page.
	pending  []byte
	isInPart bool
}

func (r *runPartReader) Read(buffer []byte) (int, error) {
	for len(r.pending) == 0 {
		if !r.isInPart {
			if err := r.seekNextPart(); err != nil {
				return 0, err
			}
		}
		chunk, err := r.page.ReadSlice('<')
		if len(chunk) == 0 {
			return 0, err
		}
		var hasReachedTag bool
		r.pending, hasReachedTag = bytes.CutSuffix(chunk, []byte("<"))
		r.isInPart = !hasReachedTag
	}
	byteCount := copy(buffer, r.pending)
	r.pending = r.pending[byteCount:]
	return byteCount, nil
}

// seekNextPart advances page to the first byte after the next RunPartTag.
func (r *runPartReader) seekNextPart() error {
	const tagSuffixSize = len(RunPartTag) - len("<")
	for {
		_, err := r.page.ReadSlice('<')
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil {
			return err
		}
		next, err := r.page.Peek(tagSuffixSize)
		if err != nil {
			return err
		}
		if string(next) == RunPartTag[1:] {
			r.isInPart = true
			_, err = r.page.Discard(tagSuffixSize)
			return err
		}
	}
}
