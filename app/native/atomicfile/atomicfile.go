// Package atomicfile replaces files atomically: a reader sees either the old or the new content, even after a crash.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/native/fileowner"
)

const (
	writeBufferSize = 64 << 10
	maxSymlinkDepth = 255
)

// WriteBytes is [Write] for content that is already in memory.
func WriteBytes(path string, perm fs.FileMode, content []byte) error {
	return Write(path, perm, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Write replaces the file at path with the output of writeContent. If writeContent fails, the file is unchanged.
// The directory must exist. If path is a symlink, its target is replaced.
// An existing file retains its owner and permissions; a new file gets perm, masked by the umask.
// A device or pipe, such as /dev/stdout, is written directly.
func Write(path string, perm fs.FileMode, writeContent func(io.Writer) error) error {
	existing, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if existing != nil && !existing.Mode().IsRegular() {
		return writeDevice(path, writeContent)
	}
	if existing != nil {
		perm = existing.Mode().Perm()
	}
	targetPath := resolveSymlinks(path)
	directory, _ := filepath.Split(targetPath)
	tempPath := directory + ".awv-" + rand.Text()[:8] + ".tmp"
	tempFile, err := os.OpenFile(tempPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	replaceFile := renameWithRetry
	if existing != nil {
		if err := fileowner.Of(existing).Assign(tempFile); err != nil {
			replaceFile = overwriteInPlace
		}
		_ = tempFile.Chmod(perm) // Restores the bits that the umask cleared. Some file systems have no permissions.
	}
	err = cmp.Or(writeBuffered(tempFile, writeContent), tempFile.Sync(), tempFile.Close())
	if err == nil {
		err = replaceFile(tempPath, targetPath)
	}
	if err != nil {
		_ = os.Remove(tempPath) // The earlier error is the one to report.
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == tempPath {
		pathErr.Path = path // The user does not know the temporary path.
	}
	return err
}

func writeDevice(path string, writeContent func(io.Writer) error) error {
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(writeBuffered(device, writeContent), device.Close())
}

func writeBuffered(file *os.File, writeContent func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(file, writeBufferSize)
	if err := writeContent(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// overwriteInPlace moves the content of sourcePath into targetPath. It is not atomic, but it is
// the only way for a process that cannot change ownership to preserve the target's owner.
func overwriteInPlace(sourcePath, targetPath string) error {
	content, err := os.ReadFile(sourcePath)
	if err != nil {
		return err
	}
	// Removing the source first frees the disk space that the write needs.
	if err := os.Remove(sourcePath); err != nil {
		return err
	}
	return os.WriteFile(targetPath, content, 0)
}

// renameWithRetry retries on Windows, where a rename fails while the relay or a virus scanner has targetPath open.
func renameWithRetry(sourcePath, targetPath string) error {
	err := os.Rename(sourcePath, targetPath)
	if runtime.GOOS != "windows" {
		return err
	}
	for delay := time.Millisecond; err != nil && delay < time.Second; delay *= 2 {
		time.Sleep(delay)
		err = os.Rename(sourcePath, targetPath)
	}
	return err
}

// resolveSymlinks returns the final target of path. Unlike filepath.EvalSymlinks, it accepts a missing target.
// It does not clean the result, because only the OS can resolve ".." after a symlinked directory.
func resolveSymlinks(path string) string {
	for range maxSymlinkDepth {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			directory, _ := filepath.Split(path)
			target = directory + target
		}
		path = target
	}
	return path
}
