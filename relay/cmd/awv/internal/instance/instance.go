// Package instance ensures that at most one relay runs per data directory, and starts, finds and stops that relay.
//
// A relay holds a file lock until it exits. A registration in relay.json without the lock is therefore stale,
// and the token is never sent to a process that has reused the port.
package instance

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
)

const (
	// lifecycleTimeout limits the wait for a relay to start or to stop.
	lifecycleTimeout = 10 * time.Second
	pollInterval     = 20 * time.Millisecond
)

// Lock is the exclusive lock that permits a process to run the relay of a data directory.
type Lock struct {
	dataDir      datadir.Dir
	fileLock     *flock.Flock
	registration datadir.RelayRegistration
}

// AcquireOrConnect returns the lock if no relay is running, and otherwise a client of the running relay.
func AcquireOrConnect(ctx context.Context, dataDir datadir.Dir) (*Lock, *Client, error) {
	token, err := dataDir.EnsureToken()
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lifecycleTimeout)
	defer cancel()
	fileLock := dataDir.NewRelayLock()
	for {
		isAcquired, err := fileLock.TryLock()
		if err != nil {
			return nil, nil, err
		}
		registration, readErr := dataDir.ReadRegistration()
		if isAcquired {
			_ = dataDir.RemoveRegistration(registration) // Listen overwrites an unreadable registration.
			return &Lock{dataDir: dataDir, fileLock: fileLock}, nil, nil
		}
		if readErr == nil {
			return nil, newClient(registration, token), nil
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return nil, nil, fmt.Errorf("another relay holds %s but has not started", fileLock.Path())
		}
	}
}

// Listen opens the relay's port and registers its URL in the data directory.
func (l *Lock) Listen(host string, port int) (net.Listener, *Client, error) {
	token, err := l.dataDir.EnsureToken()
	if err != nil {
		return nil, nil, err
	}
	address := net.JoinHostPort(host, strconv.Itoa(port))
	listener, err := net.Listen("tcp", address)
	if syscallErr, ok := errors.AsType[*os.SyscallError](err); ok {
		const hint = "If another program has the port, stop it, or choose another with --port (0 picks a free one)"
		return nil, nil, fmt.Errorf("cannot listen on %s (%w). %s", address, syscallErr.Err, hint)
	}
	if err != nil {
		return nil, nil, err
	}
	boundAddress := *listener.Addr().(*net.TCPAddr)
	if boundAddress.IP.IsUnspecified() {
		boundAddress.IP = net.IPv4(127, 0, 0, 1)
	}
	l.registration = datadir.RelayRegistration{URL: "http://" + boundAddress.String(), PID: os.Getpid()}
	if err := l.dataDir.SaveRegistration(l.registration); err != nil {
		return nil, nil, errors.Join(err, listener.Close())
	}
	return listener, newClient(l.registration, token), nil
}

// Release removes the registration and releases the lock.
func (l *Lock) Release() {
	// Errors are harmless: process exit releases the lock, which marks the registration as stale.
	_ = l.dataDir.RemoveRegistration(l.registration)
	_ = l.fileLock.Close()
}

// StopRelay stops the relay of dataDir and waits until it has released its lock.
func StopRelay(ctx context.Context, dataDir datadir.Dir) (wasRunning bool, err error) {
	lock, client, err := AcquireOrConnect(ctx, dataDir)
	if err != nil {
		return false, err
	}
	if lock != nil {
		lock.Release()
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lifecycleTimeout)
	defer cancel()
	requestErr := client.StopRelay(ctx)
	fileLock := dataDir.NewRelayLock()
	if _, err := fileLock.TryLockContext(ctx, pollInterval); err != nil {
		return true, errors.Join(fmt.Errorf("the relay did not stop: end process %d", client.PID), requestErr)
	}
	return true, fileLock.Close()
}
