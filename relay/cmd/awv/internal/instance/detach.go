package instance

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/userpath"
)

const maxStartupOutputSize = 64 << 10

// StartDetached starts this executable with args, detached from the terminal, and waits until a relay is registered.
func StartDetached(ctx context.Context, dataDir datadir.Dir, args []string) (*Client, error) {
	token, err := dataDir.EnsureToken()
	if err != nil {
		return nil, err
	}
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	logFile, err := openLogFile(dataDir)
	if err != nil {
		return nil, fmt.Errorf("opening the relay's log (AWV_LOG): %w", err)
	}
	defer func() { _ = logFile.Close() }() // Only the child writes to it.
	startOffset, _ := logFile.Seek(0, io.SeekEnd)

	child := exec.Command(executable, args...)
	child.Stdout = logFile
	child.Stderr = logFile
	child.SysProcAttr = newDetachedProcessAttributes()
	if err := child.Start(); err != nil {
		return nil, err
	}
	exitResult := make(chan error, 1)
	go func() { exitResult <- child.Wait() }()
	deadline := time.After(lifecycleTimeout)
	for {
		if registration, err := dataDir.ReadRegistration(); err == nil {
			return newClient(registration, token), nil
		}
		select {
		case <-time.After(pollInterval):
		case err := <-exitResult:
			// The child exits with status 0 if another relay started concurrently. The next iteration finds that one.
			if err != nil {
				return nil, fmt.Errorf("the relay did not start: %s", cmp.Or(readMessage(logFile, startOffset), err.Error()))
			}
		case <-deadline:
			return nil, fmt.Errorf("the relay has not started within %s: see %s", lifecycleTimeout, logFile.Name())
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// openLogFile opens the file for a detached relay's output: $AWV_LOG, by default relay.log in dataDir.
func openLogFile(dataDir datadir.Dir) (*os.File, error) {
	path, err := userpath.Expand(cmp.Or(os.Getenv("AWV_LOG"), dataDir.Path("relay.log")))
	if err != nil {
		return nil, err
	}
	if err := datadir.MakeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, datadir.FilePerm)
}

// readMessage returns the child's output from startOffset, without the program name that prefixes an error.
func readMessage(logFile *os.File, startOffset int64) string {
	output, _ := io.ReadAll(io.NewSectionReader(logFile, startOffset, maxStartupOutputSize))
	return strings.TrimPrefix(strings.TrimSpace(string(output)), "awv: ")
}
