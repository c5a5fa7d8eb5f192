// Package datadir manages awv's private data directory ($AWV_HOME) and a project's offline capture directory.
package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/agentic-workflow-viewer/awv/app/native/atomicfile"
	"github.com/agentic-workflow-viewer/awv/app/native/userpath"
)

// The permissions of stored files are private, because logs contain source code and secrets.
const (
	DirPerm  fs.FileMode = 0o700
	FilePerm fs.FileMode = 0o600
)

// Dir is the path of the data directory. The first write creates the directory.
type Dir string

// Locate returns $AWV_HOME, by default ~/.awv.
func Locate() (Dir, error) {
	path, err := userpath.ExpandEnv("AWV_HOME", "~/.awv")
	return Dir(path), err
}

// Path returns the path of the entry name in the data directory.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// LogsDirectory returns the directory of the relay's journals and of the default offline capture.
func (d Dir) LogsDirectory() string { return d.Path("logs") }

// RunsDirectory returns the directory of the builder's run records.
func (d Dir) RunsDirectory() string { return d.Path("runs") }

// CacheDirectory returns the directory of the disposable run summaries.
func (d Dir) CacheDirectory() string { return d.Path("cache") }

// AcquireLock blocks until it holds the lock file name, which excludes other processes and goroutines.
func (d Dir) AcquireLock(name string) (release func(), err error) {
	if err := MakeDir(string(d)); err != nil {
		return nil, err
	}
	lock := flock.New(d.Path(name))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil // Process exit also releases the lock.
}

// MakeDir creates path and its missing ancestors as private directories.
func MakeDir(path string) error { return os.MkdirAll(path, DirPerm) }

// WriteFile atomically replaces the private file at path, and creates its directory if necessary.
func WriteFile(path string, content []byte) error {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, FilePerm, content)
}

// OpenLog opens the private log at path for appending.
// It terminates an incomplete last line, which would otherwise corrupt the next record.
func OpenLog(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, FilePerm)
	if err != nil {
		return nil, err
	}
	if !hasIncompleteLastLine(file) {
		return file, nil
	}
	if _, err := file.WriteString("\n"); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// hasIncompleteLastLine returns false if file is empty or unreadable.
func hasIncompleteLastLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var lastByte [1]byte
	_, err = file.ReadAt(lastByte[:], info.Size()-1)
	return err == nil && lastByte[0] != '\n'
}

func ignoreNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
