package hooks

import (
	"bytes"
	"io"
	"sync"
)

const (
	// largeInputSize is the size above which a truncated copy of the input is prepared as it arrives.
	largeInputSize = 1 << 20
	// maxInputSize keeps a stored line below the size of the largest record that awv reads.
	maxInputSize = 200 << 20
)

// inputBuffer reads standard input in the background, so that the bytes received so far can be stored at any time.
type inputBuffer struct {
	// done is closed at the end of the input.
	done chan struct{}

	mu   sync.Mutex
	size int
	// chunks holds the whole input, or nothing once size exceeds maxInputSize.
	chunks [][]byte
	// truncator has received all of the input if it is not nil.
	truncator *truncator
}

func startReading(stdin io.Reader) *inputBuffer {
	b := &inputBuffer{done: make(chan struct{})}
	go func() {
		defer close(b.done)
		defer ignorePanic()
		_, _ = io.Copy(b, stdin) // After a read error, the received bytes are stored.
	}()
	return b
}

func (b *inputBuffer) Write(chunk []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.size += len(chunk)
	if b.size > largeInputSize {
		b.ensureTruncator()
	}
	if b.truncator != nil {
		b.truncator.writeChunk(chunk)
	}
	if b.size > maxInputSize {
		b.chunks = nil
	} else {
		b.chunks = append(b.chunks, bytes.Clone(chunk))
	}
	return len(chunk), nil
}

func (b *inputBuffer) ensureTruncator() {
	if b.truncator != nil {
		return
	}
	b.truncator = new(truncator)
	for _, chunk := range b.chunks {
		b.truncator.writeChunk(chunk)
	}
}

// receivedSize returns the number of bytes received so far.
func (b *inputBuffer) receivedSize() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.size
}

// joinChunks returns the whole input. It must be called after done is closed.
func (b *inputBuffer) joinChunks() []byte { return bytes.Join(b.chunks, nil) }

// buildTruncated returns the received bytes, reduced to a bounded size.
// The result is valid JSON if the input is a prefix of an object.
func (b *inputBuffer) buildTruncated() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ensureTruncator()
	return b.truncator.buildResult()
}
