package tail

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

const (
	chunkSize = 256 << 10
	// A prefix of up to maxChecksumSize bytes is always verified by its checksum, because small files are rewritten
	// in place. For a larger file that has grown, only the last overlapSize bytes of the prefix are compared.
	maxChecksumSize = 256 << 10
	overlapSize     = 256
)

var bufferPool = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// cursor is the end of the prefix of a stream that the copy has.
type cursor struct {
	relayapi.Position
	// overlap holds the last bytes of the prefix. It is empty until this cursor has emitted some.
	overlap []byte
}

// skipPrefix returns the bytes of stream after c, and whether stream still starts with the bytes before c.
func (c *cursor) skipPrefix(stream source.Stream, hasGrown bool) (newBytes io.Reader, isPrefixIntact bool) {
	canSeek := stream.Bytes != nil
	if hasGrown && canSeek && c.Size > maxChecksumSize && len(c.overlap) > 0 {
		overlap := make([]byte, len(c.overlap))
		byteCount, _ := stream.Bytes.ReadAt(overlap, c.Size-int64(len(overlap))) // A short read is a mismatch.
		newBytes = io.NewSectionReader(stream.Bytes, c.Size, source.MaxDecompressedSize)
		return newBytes, bytes.Equal(overlap[:byteCount], c.overlap)
	}
	checksum := crc32.NewIEEE()
	buffer := bufferPool.Get().(*[chunkSize]byte)
	defer bufferPool.Put(buffer)
	byteCount, _ := io.CopyBuffer(checksum, io.LimitReader(stream, c.Size), buffer[:]) // A short read is a mismatch.
	return stream, byteCount == c.Size && checksum.Sum32() == c.Checksum
}

// emitChunks passes newBytes to emit and advances c.
// If isNewStream is set, it emits at least one chunk, because an empty stream may replace a non-empty one.
func (c *cursor) emitChunks(newBytes io.Reader, isNewStream bool, emit func(relayapi.Chunk) error) error {
	buffer := bufferPool.Get().(*[chunkSize]byte)
	defer bufferPool.Put(buffer)
	for {
		byteCount, readErr := source.ReadFull(newBytes, buffer[:])
		if byteCount > 0 || isNewStream {
			isNewStream = false
			data := buffer[:byteCount]
			c.advance(data)
			if err := emit(relayapi.Chunk{Position: c.Position, Data: data}); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil {
			return readErr
		}
	}
}

func (c *cursor) advance(data []byte) {
	c.Size += int64(len(data))
	c.Checksum = crc32.Update(c.Checksum, crc32.IEEETable, data)
	c.overlap = append(c.overlap, data[max(len(data)-overlapSize, 0):]...)
	c.overlap = c.overlap[max(len(c.overlap)-overlapSize, 0):]
}
