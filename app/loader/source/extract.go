package source

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

// Limits on the decompression of one file.
const (
	MaxDecompressedSize = 4 << 30
	maxLayerCount       = 5
	maxZstdWindowSize   = 128 << 20
)

// Errors for compressed files and archives that cannot be read in full.
var (
	ErrTooLarge      = errors.New("its extracted size exceeds the limit of 4 GB")
	ErrTooManyLayers = errors.New("it has more than 5 layers of compression or archiving")
	ErrTruncated     = errors.New("the compressed file or archive is truncated")
)

// Magic numbers that identify a layer.
const (
	gzipMagic      = "\x1f\x8b"
	zstdMagic      = "\x28\xb5\x2f\xfd"
	zipMagic       = "PK\x03\x04"
	utf16LEMagic   = "\xff\xfe"
	utf16BEMagic   = "\xfe\xff"
	tarMagic       = "ustar"
	tarMagicOffset = 257
	// headerSize is the number of bytes that are read to identify a layer.
	headerSize = tarMagicOffset + len(tarMagic) + 1
)

// Stream is the UTF-8 text of one file, or of one entry of an archive.
type Stream struct {
	Path        string
	InDirectory bool
	io.Reader
	// Bytes provides random access to the text that has been read. It is nil if the text had to be decoded.
	Bytes io.ReaderAt
}

// Extractor finds the streams in files. It detects compression and archives by content, not by file name.
type Extractor struct {
	NewSpool func() Spool
	// OnStream reads one stream. It may stop before the end.
	OnStream func(Stream) error
	// OnError is called for each file or entry that could not be read. Extraction continues with the next one.
	OnError func(path string, err error)

	// decompressedSize sums the output of all layers of the current file.
	decompressedSize int64
}

// Extract calls OnStream for each stream in file.
func (e *Extractor) Extract(file File) {
	content, err := file.Open()
	if err != nil {
		e.OnError(file.Path, err)
		return
	}
	defer func() { _ = content.Close() }() // Nothing was written.
	e.decompressedSize = 0
	e.extractStream(Stream{Path: file.Path, InDirectory: file.InDirectory, Reader: content, Bytes: content}, 0)
}

// extractStream unpacks stream and reports a failure to OnError.
func (e *Extractor) extractStream(stream Stream, layerCount int) {
	err := e.unpackLayer(stream, layerCount)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = ErrTruncated
	}
	if err != nil {
		e.OnError(stream.Path, err)
	}
}

// unpackLayer recursively removes the compression, archive and encoding layers of stream, and passes
// the results to OnStream. layerCount is the number of layers already removed.
func (e *Extractor) unpackLayer(stream Stream, layerCount int) error {
	if layerCount > maxLayerCount {
		return ErrTooManyLayers
	}
	// A read error recurs after the header, once the bytes before it have been consumed.
	header, _ := io.ReadAll(io.LimitReader(stream.Reader, int64(headerSize)))
	stream.Reader = io.MultiReader(bytes.NewReader(header), stream.Reader)
	hasMagic := func(magic string) bool { return bytes.HasPrefix(header, []byte(magic)) }
	unpackInner := func(path string, r io.Reader) error {
		return e.unpackLayer(Stream{Path: path, InDirectory: stream.InDirectory, Reader: e.limitSize(r)}, layerCount+1)
	}

	switch {
	case isDatabaseFile(stream.Path, header):
		return refuseDatabase(stream)
	case hasMagic(gzipMagic):
		r, err := gzip.NewReader(stream)
		if err != nil {
			return err
		}
		return unpackInner(strings.TrimSuffix(stream.Path, ".gz"), r)
	case hasMagic(zstdMagic):
		r, err := zstd.NewReader(stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxZstdWindowSize))
		if err != nil {
			return err
		}
		defer r.Close()
		return unpackInner(strings.TrimSuffix(stream.Path, ".zst"), r)
	case hasMagic(utf16LEMagic), hasMagic(utf16BEMagic):
		return unpackInner(stream.Path, unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(stream))
	case IsViewerPage(header):
		r, err := openEmbeddedRun(stream)
		if errors.Is(err, ErrPageWithoutRun) && stream.InDirectory {
			return nil
		}
		if err != nil {
			return err
		}
		return unpackInner(stream.Path, r)
	case hasMagic(zipMagic):
		return e.extractZip(stream, layerCount)
	case isTarHeader(header):
		return e.extractTar(stream, layerCount)
	}
	return e.OnStream(stream)
}

// isTarHeader also requires a NUL byte, because text can contain the magic string at the same offset.
func isTarHeader(header []byte) bool {
	hasMagic := len(header) == headerSize && bytes.HasPrefix(header[tarMagicOffset:], []byte(tarMagic))
	return hasMagic && bytes.IndexByte(header, 0) >= 0
}

func (e *Extractor) limitSize(r io.Reader) io.Reader {
	return &sizeLimitedReader{reader: r, totalSize: &e.decompressedSize}
}

// sizeLimitedReader fails once totalSize, which all readers of one file share, exceeds [MaxDecompressedSize].
type sizeLimitedReader struct {
	reader    io.Reader
	totalSize *int64
}

func (r *sizeLimitedReader) Read(buffer []byte) (int, error) {
	if *r.totalSize > MaxDecompressedSize {
		return 0, ErrTooLarge
	}
	byteCount, err := r.reader.Read(buffer)
	*r.totalSize += int64(byteCount)
	return byteCount, err
}
