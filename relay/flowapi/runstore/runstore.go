// Package runstore stores the builder's run records in a directory that several processes can share.
package runstore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
)

// Dir is a [runner.Store]. The first run creates the directory.
type Dir string

// Path returns the path of the record of runID.
func (d Dir) Path(runID string) string { return filepath.Join(string(d), flow.FileName(runID)) }

// Read implements [runner.Store].
func (d Dir) Read(runID string) ([]byte, error) {
	data, err := os.ReadFile(d.Path(runID))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, runner.ErrNotFound
	}
	return data, err
}

// Write implements [runner.Store].
func (d Dir) Write(runID string, data []byte) error { return datadir.WriteFile(d.Path(runID), data) }

// IDs implements [runner.Store].
func (d Dir) IDs() ([]string, error) {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var runIDs []string
	for _, entry := range entries {
		if runID, ok := flow.ParseFileName(entry.Name()); ok {
			runIDs = append(runIDs, runID)
		}
	}
	return runIDs, err
}

// Lock implements [runner.Store] with a lock file that is removed on unlock.
func (d Dir) Lock(runID string) (func(), error) {
	if err := datadir.MakeDir(string(d)); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(string(d), "."+runID+".lock"), flock.SetPermissions(datadir.FilePerm))
	isLocked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !isLocked || !isLockFileLinked(lock) {
		_ = lock.Close() // Nothing was written.
		return nil, runner.ErrBusy
	}
	// Removing the file before unlocking lets the next holder detect a stale handle. On Windows, the removal fails.
	unlock := func() {
		_ = os.Remove(lock.Path())
		_ = lock.Close()
	}
	return unlock, nil
}

// isLockFileLinked reports whether the locked file is still at its path. The previous holder may have removed it.
func isLockFileLinked(lock *flock.Flock) bool {
	handleInfo, handleErr := lock.Stat()
	pathInfo, pathErr := os.Stat(lock.Path())
	return handleErr == nil && pathErr == nil && os.SameFile(handleInfo, pathInfo)
}
