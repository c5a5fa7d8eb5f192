package hooks

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/userpath"
)

const (
	captureFileName = "offline-capture.jsonl"
	lockTimeout     = 250 * time.Millisecond
)

// saveOffline appends record to $AWV_BUFFER_LOG, else to the capture of the project that contains its cwd.
// If there is neither, or the write fails, it appends to the capture in dataDir.
func saveOffline(dataDir datadir.Dir, clis []*agentdir.CLI, record offlineRecord) {
	path, err := preparePreferredCapture(record.cwd, clis)
	if err == nil && appendLine(dataDir, path, record.line) == nil {
		return
	}
	if dataDir != "" && datadir.MakeDir(dataDir.LogsDirectory()) == nil {
		// A hook cannot report an error; `awv doctor` checks this directory.
		_ = appendLine(dataDir, filepath.Join(dataDir.LogsDirectory(), captureFileName), record.line)
	}
}

// preparePreferredCapture returns the path of the capture that the user chose, or an error if there is no usable one.
func preparePreferredCapture(cwd string, clis []*agentdir.CLI) (string, error) {
	if configuredPath := os.Getenv("AWV_BUFFER_LOG"); configuredPath != "" {
		path, err := userpath.Expand(configuredPath)
		if err != nil {
			return "", err
		}
		return path, datadir.MakeDir(filepath.Dir(path))
	}
	directory, err := datadir.FindProjectLogs(cwd, clis)
	if err != nil {
		return "", err
	}
	path := filepath.Join(directory, captureFileName)
	// A cloned repository can contain a symlink to a file such as ~/.profile.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return "", errors.New(path + " is not a regular file")
	}
	return path, datadir.EnsureGitignore(directory)
}

// appendLine adds line in one write, which local file systems do not interleave, and registers the capture.
// The lock covers network mounts and the repair of a torn line; without it the line is still written.
func appendLine(dataDir datadir.Dir, path string, line []byte) error {
	hasDataDirectory := dataDir != "" && datadir.MakeDir(string(dataDir)) == nil
	if hasDataDirectory {
		ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
		defer cancel()
		lock := flock.New(dataDir.Path("capture.lock"))
		_, _ = lock.TryLockContext(ctx, time.Millisecond)
		defer func() { _ = lock.Close() }() // Process exit also releases the lock.
	}
	file, err := datadir.OpenLog(path)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	err = errors.Join(err, file.Close())
	if hasDataDirectory && err == nil {
		// The first registration waits for a sync, so it follows the write. The next hook retries a failure.
		_ = dataDir.RegisterCapture(path)
	}
	return err
}
