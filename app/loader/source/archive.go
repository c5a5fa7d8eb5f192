package source

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"
)

func (e *Extractor) extractZip(stream Stream, layerCount int) error {
	// The central directory is at the end of a zip file, so it needs random access.
	destination := io.Discard
	if stream.Bytes == nil {
		spool := e.NewSpool()
		destination = spool
		stream.Bytes = spool
	}
	size, err := io.Copy(destination, stream)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(stream.Bytes, size)
	// Entry names are only labels and are never used to create files.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("the archive is damaged: %w", err)
	}
	for _, entry := range archive.File {
		if entry.Mode().IsRegular() {
			e.extractZipEntry(path.Join(stream.Path, strings.ReplaceAll(entry.Name, `\`, "/")), entry, layerCount)
		}
	}
	return nil
}

func (e *Extractor) extractZipEntry(entryPath string, entry *zip.File, layerCount int) {
	remainingBytes := uint64(max(MaxDecompressedSize-e.decompressedSize, 0))
	if entry.UncompressedSize64 > remainingBytes {
		e.OnError(entryPath, ErrTooLarge)
		return
	}
	r, err := entry.Open()
	if err != nil {
		e.OnError(entryPath, err)
		return
	}
	e.extractEntry(entryPath, e.limitSize(r), layerCount)
	_ = r.Close() // Nothing was written.
}

func (e *Extractor) extractTar(stream Stream, layerCount int) error {
	archive := tar.NewReader(stream)
	for {
		entry, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		case entry.Size > MaxDecompressedSize:
			return ErrTooLarge
		case entry.Typeflag == tar.TypeReg:
			e.extractEntry(path.Join(stream.Path, entry.Name), archive, layerCount)
		}
	}
}

func (e *Extractor) extractEntry(entryPath string, r io.Reader, layerCount int) {
	if !IsIgnoredPath(entryPath) {
		e.extractStream(Stream{Path: entryPath, InDirectory: true, Reader: r}, layerCount+1)
	}
}

// IsIgnoredPath reports whether filePath, in a directory or archive, can never be a log:
// macOS metadata, and the contents of .git and node_modules.
func IsIgnoredPath(filePath string) bool {
	for element := range strings.SplitSeq(filePath, "/") {
		isMacOSMetadata := element == "__MACOSX" || element == ".DS_Store" || strings.HasPrefix(element, "._")
		if isMacOSMetadata || element == ".git" || element == "node_modules" {
			return true
		}
	}
	return false
}
