// Package runner starts, resumes and cancels runs and persists their records.
// The relay, the CLI and the page use it with different stores and models.
package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Errors for operations that the state of a run does not allow.
var (
	ErrNotFound = errors.New("there is no such run")
	ErrBusy     = errors.New("the run is already in progress")
	ErrEnded    = errors.New("the run has ended")
	ErrDecided  = errors.New("that approval has been decided already")
)

// NoModelError is returned if a run requires a real model and none is available.
type NoModelError struct{ Cause error }

func (e NoModelError) Error() string { return e.Cause.Error() }

// OpenAI is the provider of a run that uses a real model.
const OpenAI = "openai"

// MockProvider selects the mock in a [RunRequest].
const MockProvider = "mock"

// Store persists records by run ID. A run ID consists of digits.
type Store interface {
	// Read returns ErrNotFound for an unknown runID.
	Read(runID string) ([]byte, error)
	// Write replaces a record atomically.
	Write(runID string, data []byte) error
	IDs() ([]string, error)
	// Lock acquires exclusive write access until unlock is called or the process exits. It returns ErrBusy if locked.
	Lock(runID string) (unlock func(), err error)
}

// Runner manages the runs in Store. It is safe for concurrent use.
type Runner struct {
	Store Store
	// Model returns the real model, or nil if there is no API key. If the field is nil, every run uses Mock.
	Model func() (flow.Model, error)
	Mock  flow.Mock
	Price run.Pricer
	Now   func() time.Time

	mutex      sync.Mutex
	activeJobs map[string]*Job
	// saveErrors holds the error of each run whose final save failed.
	saveErrors map[string]error
	lastRunID  int64
}

// Start creates a job for a new run of graph. Cancelling ctx cancels the run.
// The run uses the mock if useMock is true or there is no API key.
func (r *Runner) Start(ctx context.Context, graph flow.Graph, useMock bool) (*Job, error) {
	record := flow.NewRecord("", graph, r.Now())
	record.Mock = useMock
	return r.createRun(ctx, record)
}

// StartOnOpenAI is [Runner.Start] without the fallback to the mock: with no API key, it returns a [NoModelError].
func (r *Runner) StartOnOpenAI(ctx context.Context, graph flow.Graph) (*Job, error) {
	record := flow.NewRecord("", graph, r.Now())
	record.Provider = OpenAI
	return r.createRun(ctx, record)
}

// createRun stores record under an unused run ID and returns its job.
func (r *Runner) createRun(ctx context.Context, record *flow.Record) (*Job, error) {
	model, err := r.resolveModel(record)
	if err != nil {
		return nil, err
	}
	for {
		record.RunID = r.generateRunID()
		unlock, err := r.Store.Lock(record.RunID)
		if errors.Is(err, ErrBusy) {
			continue
		}
		if err != nil {
			return nil, err
		}
		_, err = r.Store.Read(record.RunID)
		if errors.Is(err, ErrNotFound) {
			return r.registerJob(ctx, newJob(record, model, unlock))
		}
		unlock()
		if err != nil {
			return nil, err
		}
	}
}

func (r *Runner) generateRunID() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.lastRunID = max(r.lastRunID+1, r.Now().UnixMilli())
	return strconv.FormatInt(r.lastRunID, 10)
}

// resolveModel returns the model for record, and sets record.Mock if it falls back to the mock.
// A run never switches between a real model and the mock.
func (r *Runner) resolveModel(record *flow.Record) (flow.Model, error) {
	if !record.Mock && r.Model != nil {
		model, err := r.Model()
		if err != nil {
			return nil, NoModelError{err}
		}
		if model != nil {
			return model, nil
		}
	}
	if !record.Mock && record.Provider != "" {
		return nil, NoModelError{errors.New("the run uses OpenAI, but OPENAI_API_KEY is not set")}
	}
	record.Mock = true
	return r.Mock, nil
}

// Resume applies decision to the paused run runID and returns its job.
// If stepID is not 0, it must be the pending approval, so that a delayed request cannot decide the next one.
func (r *Runner) Resume(ctx context.Context, runID string, stepID flow.StepID, decision flow.Decision) (*Job, error) {
	record, unlock, err := r.lockAndLoad(runID)
	if err != nil {
		return nil, err
	}
	job := newJob(record, nil, unlock)
	if err := r.prepareResume(job, stepID, decision); err != nil {
		unlock()
		return nil, err
	}
	return r.registerJob(ctx, job)
}

func (r *Runner) prepareResume(job *Job, stepID flow.StepID, decision flow.Decision) error {
	pendingStepID := job.Record.PendingApproval()
	if pendingStepID == 0 {
		return flow.ErrNotPaused
	}
	if stepID != 0 && stepID != pendingStepID {
		return ErrDecided
	}
	model, err := r.resolveModel(job.Record)
	if err != nil {
		return err
	}
	job.model = model
	return job.Record.ApplyDecision(decision, r.Now())
}

// ImportRecord returns a job that continues record, which was read from a file.
// If the store has a different state of the same run, record gets a new ID, so that the audit trail is preserved.
func (r *Runner) ImportRecord(ctx context.Context, record *flow.Record, useMock bool) (*Job, error) {
	if useMock && record.Provider != "" {
		return nil, errors.New("the run began on a real model, so the mock cannot continue it")
	}
	record.Mock = record.Mock || useMock
	if !flow.IsValidRunID(record.RunID) {
		return r.createRun(ctx, record)
	}
	unlock, err := r.Store.Lock(record.RunID)
	if err != nil {
		return nil, err
	}
	stored, err := r.loadRecord(record.RunID)
	isIdentical := err == nil && stored.Status == record.Status && slices.Equal(stored.Logs, record.Logs)
	if !isIdentical && !errors.Is(err, ErrNotFound) {
		unlock()
		return r.createRun(ctx, record)
	}
	model, err := r.resolveModel(record)
	if err != nil {
		unlock()
		return nil, err
	}
	return r.registerJob(ctx, newJob(record, model, unlock))
}

// Cancel cancels the running or paused run runID, including its pending requests, and returns its record.
func (r *Runner) Cancel(runID string) (*flow.Record, error) {
	r.mutex.Lock()
	job := r.activeJobs[runID]
	r.mutex.Unlock()
	if job != nil {
		job.cancel()
		<-job.done
	}
	record, unlock, err := r.lockAndLoad(runID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	switch {
	case record.Status == flow.Cancelled:
		return record, nil
	case record.Status.IsTerminal():
		return nil, ErrEnded
	}
	record.Stop(flow.Cancelled, flow.CancelledReason, flow.Time(r.Now().UnixMilli()))
	return record, r.saveRecord(record)
}

func (r *Runner) lockAndLoad(runID string) (record *flow.Record, unlock func(), err error) {
	unlock, err = r.Store.Lock(runID)
	if err != nil {
		return nil, nil, err
	}
	record, err = r.loadRecord(runID)
	if err != nil {
		unlock()
		return nil, nil, err
	}
	return record, unlock, nil
}

func (r *Runner) loadRecord(runID string) (*flow.Record, error) {
	data, err := r.Store.Read(runID)
	if err != nil {
		return nil, err
	}
	file, err := flow.Parse(data)
	if err == nil && file.Record == nil {
		err = errors.New("the file is not a run record")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flow.FileName(runID), err)
	}
	// The file name determines the ID, so that saving a renamed copy cannot overwrite the original run.
	file.Record.RunID = runID
	return file.Record, nil
}

func (r *Runner) saveRecord(record *flow.Record) error {
	data, err := flow.Encode(record)
	if err == nil {
		err = r.Store.Write(record.RunID, data)
	}
	if err != nil {
		return fmt.Errorf("the record of run %s cannot be saved: %w", record.RunID, err)
	}
	return nil
}
