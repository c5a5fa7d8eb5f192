// Package diskfs provides local files and directories as loader sources, and reads and writes the price files.
package diskfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// NewFile returns a source for the file at path.
func NewFile(path string, info fs.FileInfo) source.File {
	if !info.Mode().IsRegular() {
		return newPipeFile(path, func() (*os.File, error) { return os.Open(path) })
	}
	openContent := func() (source.Content, error) {
		if virtual, isVirtual := info.(source.VirtualFile); isVirtual {
			return virtual.Open()
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, UnwrapPathError(err)
		}
		return fileContent{file}, nil
	}
	return source.File{
		Path:     filepath.ToSlash(path),
		Size:     info.Size(),
		Modified: info.ModTime(),
		Revision: getRevision(info),
		Open:     openContent,
	}
}

// newUnreadableFile returns a source whose Open fails with err.
func newUnreadableFile(path string, err error) source.File {
	return source.File{
		Path: filepath.ToSlash(path),
		Open: func() (source.Content, error) { return nil, UnwrapPathError(err) },
	}
}

// UnwrapPathError removes the operation and the path from err, for messages that already name the file.
func UnwrapPathError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

type fileContent struct{ *os.File }

func (c fileContent) ReadAt(buffer []byte, offset int64) (int, error) {
	return pathReader(c.Name()).ReadAt(buffer, offset)
}

// IsVerbatim reports whether stream is the content of a regular file, which [OpenFile] can read again.
func IsVerbatim(stream source.Stream) bool {
	_, isFileContent := stream.Bytes.(fileContent)
	return isFileContent
}

// OpenFile returns a reader of the file at path, which has forward slashes.
func OpenFile(path string) io.ReaderAt { return pathReader(filepath.FromSlash(path)) }

// pathReader reopens its file for each ReadAt, so that loaded logs hold no file descriptors.
type pathReader string

func (path pathReader) ReadAt(buffer []byte, offset int64) (int, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }() // The file was only read.
	return file.ReadAt(buffer, offset)
}
