package sessionstore

import (
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	_ "modernc.org/sqlite" // Registers the driver.
	"modernc.org/sqlite/vfs"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

const (
	// walHeaderSize covers the salts, which change whenever SQLite starts to overwrite the write-ahead log.
	walHeaderSize = 32
	// mtimeResolution is the period after a write in which another write may leave the modification time unchanged.
	mtimeResolution = 50 * time.Millisecond
	// idleTimeout closes the files soon after a read, because Windows cannot delete an open file.
	idleTimeout     = time.Second
	maxReadAttempts = 5
)

var errConcurrentWrites = errors.New("OpenCode rewrote the database during each attempt to read it")

// registerVFS returns the name of a SQLite file system that can neither write nor lock. SQLite's own
// read-only mode creates -wal and -shm files beside a database, and writes to the latter.
var registerVFS = sync.OnceValues(func() (string, error) {
	name, _, err := vfs.New(hostFS{})
	return name, err
})

// hostFS opens operating system paths.
type hostFS struct{}

func (hostFS) Open(path string) (fs.File, error) { return os.Open(path) }

// sqliteFile reads a database that another process writes. It takes no locks, so a connection is a snapshot
// that stays valid until the writer checkpoints or restarts the write-ahead log.
type sqliteFile struct {
	path string
	pool *sql.DB
	// poolState is the state of the files when pool was opened.
	poolState fileState
}

// fileState identifies the content of a database and of its write-ahead log.
type fileState struct {
	main, wal fileStamp
	walHeader string
	// recentWriteTime is the time of the stat call if a file had just been written, so that no later state is equal.
	recentWriteTime time.Time
}

type fileStamp struct{ size, modifiedNanos int64 }

func (f *sqliteFile) readState() fileState {
	walPath := f.path + source.WALSuffix
	state := fileState{main: readStamp(f.path), wal: readStamp(walPath), walHeader: readHeader(walPath, walHeaderSize)}
	lastWrite := time.Unix(0, max(state.main.modifiedNanos, state.wal.modifiedNanos))
	if time.Since(lastWrite).Abs() < mtimeResolution {
		state.recentWriteTime = time.Now()
	}
	return state
}

// readStamp returns the zero value for a missing file.
func readStamp(path string) fileStamp {
	info, err := os.Stat(path)
	if err != nil {
		return fileStamp{}
	}
	return fileStamp{info.Size(), info.ModTime().UnixNano()}
}

// readHeader returns at most size bytes of the file at path, or "" if it cannot be read.
func readHeader(path string, size int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()                 // The file was only read.
	header, _ := io.ReadAll(io.LimitReader(file, size)) // SQLite reports the error when it reads the file.
	return string(header)
}

func hasDatabaseHeader(path string) bool {
	return readHeader(path, int64(len(source.DatabaseMagic))) == source.DatabaseMagic
}

// readSnapshot calls read with a transaction on the current content, and again if the snapshot became invalid.
func (f *sqliteFile) readSnapshot(read func(*sql.Tx) error) error {
	for range maxReadAttempts {
		before := f.readState()
		err := f.runTransaction(before, read)
		if after := f.readState(); after.main == before.main && after.walHeader == before.walHeader {
			return err
		}
	}
	return errConcurrentWrites
}

func (f *sqliteFile) runTransaction(state fileState, read func(*sql.Tx) error) error {
	if f.pool == nil || state != f.poolState {
		if err := f.reopen(state); err != nil {
			return err
		}
	}
	transaction, err := f.pool.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = transaction.Rollback() }() // Nothing was written.
	return read(transaction)
}

func (f *sqliteFile) reopen(state fileState) error {
	if f.pool != nil {
		_ = f.pool.Close() // Nothing was written.
		f.pool = nil
	}
	vfsName, err := registerVFS()
	if err != nil {
		return err
	}
	// In exclusive mode, SQLite indexes the write-ahead log in memory instead of in the -shm file.
	options := url.Values{"vfs": {vfsName}, "mode": {"ro"}, "_pragma": {"locking_mode(exclusive)", "temp_store(memory)"}}
	if state.walHeader == "" {
		options.Set("immutable", "1")
	}
	f.pool, err = sql.Open("sqlite", "file:"+url.PathEscape(filepath.ToSlash(f.path))+"?"+options.Encode())
	if err != nil {
		return err
	}
	f.pool.SetConnMaxIdleTime(idleTimeout)
	f.poolState = state
	return nil
}
