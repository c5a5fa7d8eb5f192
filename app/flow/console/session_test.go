package console_test

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/console"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
)

// memoryStore is an in-memory [runner.Store].
type memoryStore struct {
	mutex     sync.Mutex
	records   map[string][]byte
	lockedIDs sync.Map
}

func (s *memoryStore) Read(runID string) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if data, ok := s.records[runID]; ok {
		return data, nil
	}
	return nil, runner.ErrNotFound
}

func (s *memoryStore) Write(runID string, data []byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.records[runID] = data
	return nil
}

func (s *memoryStore) IDs() ([]string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Collect(maps.Keys(s.records)), nil
}

func (s *memoryStore) Lock(runID string) (func(), error) {
	if _, isLocked := s.lockedIDs.LoadOrStore(runID, true); isLocked {
		return nil, runner.ErrBusy
	}
	return func() { s.lockedIDs.Delete(runID) }, nil
}

// testConsole is a session on the mock model with a simulated frame loop. It must be used inside synctest.Test.
type testConsole struct {
	config    console.SessionConfig
	session   *console.Session
	callbacks chan func()
}

func newTestConsole(t *testing.T, path string) *testConsole {
	callbacks := make(chan func(), 16)
	store := edit.WorkflowStore{Settings: flowtest.Settings{}}
	document := edit.NewDocument(store)
	document.Open("A", flowtest.NewGraph(path))
	localRunner := &runner.Runner{Store: &memoryStore{records: map[string][]byte{}}, Now: time.Now}
	config := console.SessionConfig{
		Backend:        console.LocalBackend{Runner: localRunner},
		Document:       document,
		Store:          store,
		Post:           func(callback func()) { callbacks <- callback },
		OnStorageError: func(err error) { t.Error(err) },
	}
	return &testConsole{config: config, session: console.NewSession(config), callbacks: callbacks}
}

// runFrames runs the frame loop for 5 seconds of simulated time, which exceeds every poll interval.
func (c *testConsole) runFrames() {
	deadline := time.After(5 * time.Second)
	for {
		select {
		case callback := <-c.callbacks:
			callback()
			c.session.Poll()
		case <-deadline:
			return
		}
	}
}

func (c *testConsole) assertStatus(t *testing.T, expected flow.Status) {
	t.Helper()
	c.runFrames()
	if record := c.session.Record(); record == nil || record.Status != expected {
		t.Fatalf("record = %+v, error %v; expected status %s", record, c.session.Err(), expected)
	}
}

func TestSession_RestoresPausedRunAfterReload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestConsole(t, "start > approval:approve > a")
		c.session.Start()
		c.assertStatus(t, flow.Paused)
		if c.session.CanStart() {
			t.Error("CanStart = true while a run is paused")
		}

		c.session = console.NewSession(c.config)
		c.session.ShowLastRun()
		c.assertStatus(t, flow.Paused)
		c.session.SubmitDecision(c.session.Record().PendingApproval(), flow.Decision{Port: flow.Approve})
		c.assertStatus(t, flow.Completed)
	})
}

func TestSession_DetectsExternalCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestConsole(t, "start > approval:approve > a")
		c.session.Start()
		c.assertStatus(t, flow.Paused)
		if err := c.config.Backend.Cancel(c.session.Record().RunID); err != nil {
			t.Fatal(err)
		}
		c.assertStatus(t, flow.Cancelled)
	})
}

func TestSession_ReportsCommandError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestConsole(t, "start > a")
		c.session.Start()
		c.assertStatus(t, flow.Completed)
		c.session.Cancel()
		c.assertStatus(t, flow.Completed)
		if err := c.session.Err(); !errors.Is(err, runner.ErrEnded) {
			t.Errorf("Err = %v, expected %v", err, runner.ErrEnded)
		}
	})
}

func TestSession_DiscardsStaleResponse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestConsole(t, "start > a")
		c.session.Start()
		c.session.ShowRun("")
		c.runFrames()
		if record := c.session.Record(); record != nil {
			t.Errorf("record = %+v, expected nil after ShowRun with an empty ID", record)
		}
	})
}

func TestRunHistory_PaginatesAndDeletes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestConsole(t, "start > a")
		for range runner.PageSize + 2 {
			if _, err := c.config.Backend.Start(*c.config.Document.Graph(), console.ProviderMock); err != nil {
				t.Fatal(err)
			}
		}
		history := console.NewRunHistory(c.config.Backend, c.config.Post)
		assertRunCount := func(expected int, hasMore bool) {
			t.Helper()
			c.runFrames()
			if actual := len(history.Runs()); actual != expected || history.HasMore() != hasMore {
				t.Fatalf("%d runs, HasMore = %t; expected %d and %t", actual, history.HasMore(), expected, hasMore)
			}
		}
		history.Reload()
		assertRunCount(runner.PageSize, true)
		history.LoadNextPage()
		assertRunCount(runner.PageSize+2, false)

		runID := history.Runs()[0].RunID
		history.DeleteRun(runID, func(string) error { return errors.New("read-only storage") }, func() {})
		assertRunCount(runner.PageSize+2, false)
		history.DeleteRun(runID, func(string) error { return nil }, func() {})
		assertRunCount(runner.PageSize+1, false)
	})
}
