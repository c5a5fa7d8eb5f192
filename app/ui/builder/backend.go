package builder

import (
	"context"
	"errors"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/app/ui/platform"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

// mockDelay makes each agent's running state visible.
const mockDelay = 400 * time.Millisecond

// newBackend returns the relay's backend if the page is served by a relay, and otherwise a local one.
func newBackend(workspace *viewer.Workspace, host platform.Host) console.Backend {
	if workspace.RelayClient() != nil {
		return console.RelayBackend(func(path string, body []byte) ([]byte, error) {
			return callRelay(workspace, path, body)
		})
	}
	return console.LocalBackend{Runner: &runner.Runner{
		Store: browserStore{archive: host, lockedIDs: map[string]bool{}},
		Mock:  flow.Mock{Delay: mockDelay},
		Now:   time.Now,
	}}
}

func callRelay(workspace *viewer.Workspace, path string, body []byte) ([]byte, error) {
	method := "POST"
	if body == nil {
		method = "GET"
	}
	response, err := workspace.RelayClient().Call(context.Background(), method, path, body)
	if httpError, _ := errors.AsType[relayapi.HTTPError](err); httpError.Detail == runner.ErrNotFound.Error() {
		return nil, runner.ErrNotFound
	}
	if relayapi.IsUnauthorized(err) {
		return nil, errors.New("this page does not have the relay's token: open the URL that awv relay prints")
	}
	return response, err
}

// browserStore implements [runner.Store] on browser storage.
type browserStore struct {
	archive   platform.Archive
	lockedIDs map[string]bool
}

func (s browserStore) Read(runID string) ([]byte, error) {
	data, err := s.archive.ReadArchived(flow.FileName(runID))
	if data == nil && err == nil {
		return nil, runner.ErrNotFound
	}
	return data, err
}

func (s browserStore) Write(runID string, data []byte) error {
	return s.archive.WriteArchived(flow.FileName(runID), data)
}

func (s browserStore) IDs() ([]string, error) {
	fileNames, err := s.archive.ListArchived()
	var runIDs []string
	for _, fileName := range fileNames {
		if runID, ok := flow.ParseFileName(fileName); ok {
			runIDs = append(runIDs, runID)
		}
	}
	return runIDs, err
}

func (s browserStore) Lock(runID string) (func(), error) {
	if s.lockedIDs[runID] {
		return nil, runner.ErrBusy
	}
	unlock, isLocked := s.archive.LockArchived(flow.FileName(runID))
	if !isLocked {
		return nil, runner.ErrBusy
	}
	s.lockedIDs[runID] = true
	return func() {
		delete(s.lockedIDs, runID)
		unlock()
	}, nil
}
