package console

import (
	"cmp"
	"errors"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/edit"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
)

const (
	runningPollInterval = 120 * time.Millisecond
	// pausedPollInterval applies to a paused run, which a terminal or another tab can resume.
	pausedPollInterval = 2 * time.Second
	// keyPollInterval applies to the relay's API key, which changes with a restart or an edit of .env.
	keyPollInterval = 3 * time.Second
)

// SessionConfig holds the dependencies of a [Session].
type SessionConfig struct {
	Backend  Backend
	Document *edit.Document
	Store    edit.WorkflowStore
	Post     PostFunc
	// OnStorageError is called if the ID of the displayed run cannot be stored.
	OnStorageError func(error)
	// PollsKey enables periodic calls of [Backend.HasKey].
	PollsKey bool
}

// Session starts and controls runs, and polls the run that the console displays.
// It reads only stored records, so a page reload needs no special handling.
type Session struct {
	config    SessionConfig
	providers *ProviderPicker
	notes     *NoteDrafts

	// record and view are nil until a run has been fetched.
	record *flow.Record
	view   *View
	// viewTime is the time at which view was built.
	viewTime time.Time

	// generation is incremented to invalidate the results of pending requests.
	generation int
	// pendingPoll is set when the poll interval has elapsed. Poll calls it.
	pendingPoll   func()
	isKeyCheckDue bool
	isBusy        bool

	commandError  error
	fetchError    error
	keyCheckError error
}

// NewSession returns a session that displays no run.
func NewSession(config SessionConfig) *Session {
	return &Session{
		config:        config,
		providers:     NewProviderPicker(config.Store),
		notes:         NewNoteDrafts(config.Store),
		isKeyCheckDue: config.PollsKey,
	}
}

// Record returns the record of the displayed run, or nil.
func (s *Session) Record() *flow.Record { return s.record }

// View returns the view of the displayed run, or nil. The pointer changes whenever the content does.
func (s *Session) View() *View { return s.view }

// IsActive reports whether the displayed run is running or paused.
func (s *Session) IsActive() bool { return s.record != nil && !s.record.Status.IsTerminal() }

// CanStart reports whether [Session.Start] would start a run.
func (s *Session) CanStart() bool {
	return !s.IsActive() && !s.isBusy && len(s.config.Document.Validated().Problems) == 0
}

// Err returns the error of the latest command, fetch or key check, in that order of priority.
func (s *Session) Err() error { return cmp.Or(s.commandError, s.fetchError, s.keyCheckError) }

// HasKey reports whether the backend had an API key at the latest successful check.
func (s *Session) HasKey() bool { return s.providers.HasKey }

// Provider returns the provider of the next request.
func (s *Session) Provider() Provider { return s.providers.Resolve(s.record) }

// SelectProvider sets and stores the provider of new runs.
func (s *Session) SelectProvider(provider Provider) error { return s.providers.Select(provider) }

// NoteDraft returns the unsubmitted note of the pending approval, or "".
func (s *Session) NoteDraft() string {
	if s.record == nil {
		return ""
	}
	return s.notes.Get(s.record)
}

// SetNoteDraft stores note as the unsubmitted note of the pending approval.
func (s *Session) SetNoteDraft(note string) {
	if s.record != nil {
		s.notes.Set(s.record, note)
	}
}

// Poll sends the requests that are due. The builder calls it once per frame, so polling stops on other screens.
func (s *Session) Poll() {
	if poll := s.pendingPoll; poll != nil {
		s.pendingPoll = nil
		poll()
	}
	if s.isKeyCheckDue {
		s.isKeyCheckDue = false
		runInBackground(s.config.Post, s.config.Backend.HasKey, s.handleKeyCheck)
	}
}

func (s *Session) handleKeyCheck(hasKey bool, err error) {
	s.keyCheckError = err
	if err == nil {
		s.providers.HasKey = hasKey
	}
	postAfterDelay(s.config.Post, keyPollInterval, func() { s.isKeyCheckDue = true })
}

// ShowLastRun displays the run that was last displayed for the open workflow, if any.
func (s *Session) ShowLastRun() { s.ShowRun(s.config.Store.LastRunID(s.config.Document.ID())) }

// ShowRun displays the run runID and polls it until it ends. An empty runID clears the console.
func (s *Session) ShowRun(runID string) {
	if s.record != nil && s.record.RunID != runID {
		s.clearRecord()
		s.commandError = nil
	}
	s.generation++
	s.fetchError = nil
	s.isBusy = runID != ""
	if runID != "" {
		s.fetchRecord(runID, s.generation)
	}
}

func (s *Session) clearRecord() {
	s.record = nil
	s.view = nil
}

func (s *Session) fetchRecord(runID string, generation int) {
	startTime := time.Now()
	getRecord := func() (*flow.Record, error) { return s.config.Backend.GetRecord(runID) }
	runInBackground(s.config.Post, getRecord, func(record *flow.Record, err error) {
		if generation != s.generation {
			return
		}
		s.isBusy = false
		s.fetchError = nil
		if errors.Is(err, runner.ErrNotFound) {
			s.clearRecord()
			return
		}
		if err != nil {
			s.fetchError = err
			s.schedulePoll(runID, pausedPollInterval)
			return
		}
		s.applyRecord(record)
		if record.Status == flow.Running {
			// The interval grows with the fetch time, so that a large record does not saturate the UI thread.
			s.schedulePoll(runID, max(runningPollInterval, 2*time.Since(startTime)))
		} else if !record.Status.IsTerminal() {
			s.schedulePoll(runID, pausedPollInterval)
		}
	})
}

func (s *Session) schedulePoll(runID string, delay time.Duration) {
	generation := s.generation
	postAfterDelay(s.config.Post, delay, func() {
		if generation == s.generation {
			s.pendingPoll = func() { s.fetchRecord(runID, generation) }
		}
	})
}

func (s *Session) applyRecord(record *flow.Record) {
	now := time.Now()
	isChanged := s.record == nil || s.record.Status != record.Status || len(s.record.Logs) != len(record.Logs)
	isElapsedTimeStale := record.Status == flow.Running && now.Sub(s.viewTime) >= time.Second
	if !isChanged && !isElapsedTimeStale {
		return
	}
	if s.record == nil {
		if err := s.config.Store.SetLastRunID(s.config.Document.ID(), record.RunID); err != nil {
			s.config.OnStorageError(err)
		}
	}
	s.notes.DeleteStale(record)
	s.record = record
	s.view = NewView(record, now)
	s.viewTime = now
}

// Start starts a run of the open workflow if [Session.CanStart] is true.
func (s *Session) Start() {
	if !s.CanStart() {
		return
	}
	workflowID := s.config.Document.ID()
	graph := *s.config.Document.Graph()
	provider := s.Provider()
	s.runCommand(func() (string, error) {
		runID, err := s.config.Backend.Start(graph, provider)
		if err != nil {
			return "", err
		}
		return runID, s.config.Store.AddRun(workflowID, runID)
	})
}

// SubmitDecision applies decision to the approval stepID of the displayed run, if any.
func (s *Session) SubmitDecision(stepID flow.StepID, decision flow.Decision) {
	if record := s.record; record != nil {
		s.runCommand(func() (string, error) {
			return record.RunID, s.config.Backend.Resume(record.RunID, stepID, decision)
		})
	}
}

// Cancel cancels the displayed run, if any.
func (s *Session) Cancel() {
	if record := s.record; record != nil {
		s.runCommand(func() (string, error) { return record.RunID, s.config.Backend.Cancel(record.RunID) })
	}
}

// runCommand runs command in the background and then displays the run whose ID it returns.
// Further commands are ignored until that run has been fetched.
func (s *Session) runCommand(command func() (runID string, err error)) {
	if s.isBusy {
		return
	}
	s.generation++
	s.isBusy = true
	s.commandError = nil
	generation := s.generation
	runInBackground(s.config.Post, command, func(runID string, err error) {
		if generation != s.generation {
			return
		}
		if runID == "" && s.record != nil {
			runID = s.record.RunID
		}
		s.ShowRun(runID)
		s.commandError = err
	})
}
