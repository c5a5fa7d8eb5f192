package runner

import (
	"context"

	"github.com/agentic-workflow-viewer/awv/app/flow"
)

// Job is a run that is saved and locked. The caller must call Run or RunInBackground exactly once.
type Job struct {
	// Record must not be accessed while Run is executing.
	Record *flow.Record
	// InitialEntryCount is the number of log entries that the record had before the job.
	InitialEntryCount int

	runner *Runner
	model  flow.Model
	ctx    context.Context
	cancel func()
	unlock func()
	done   chan struct{}
}

func newJob(record *flow.Record, model flow.Model, unlock func()) *Job {
	return &Job{Record: record, InitialEntryCount: len(record.Logs), model: model, unlock: unlock}
}

// Run executes the job until the run ends or pauses. onEntry, if not nil, is called for each new log entry.
func (j *Job) Run(onEntry func(flow.Entry)) (err error) {
	runner := j.runner
	defer func() {
		runner.unregisterJob(j.Record.RunID, err)
		j.cancel()
		j.unlock()
		close(j.done)
	}()
	if onEntry != nil {
		for _, entry := range j.Record.Logs[j.InitialEntryCount:] {
			onEntry(entry)
		}
	}
	engine := flow.Engine{Model: j.model, Now: runner.Now, Price: runner.Price, Save: runner.saveRecord, OnEntry: onEntry}
	return engine.Run(j.ctx, j.Record)
}

// RunInBackground calls Run in a new goroutine. [Runner.GetRecord] reports a failure to save the record.
func (j *Job) RunInBackground() { go func() { _ = j.Run(nil) }() }

// registerJob saves the record of job and adds job to the active jobs. On failure, it releases the lock.
func (r *Runner) registerJob(ctx context.Context, job *Job) (*Job, error) {
	if !job.Record.Mock {
		job.Record.Provider = OpenAI
	}
	if err := r.saveRecord(job.Record); err != nil {
		job.unlock()
		return nil, err
	}
	job.runner = r
	job.done = make(chan struct{})
	job.ctx, job.cancel = context.WithCancel(ctx)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.activeJobs == nil {
		r.activeJobs = map[string]*Job{}
		r.saveErrors = map[string]error{}
	}
	r.activeJobs[job.Record.RunID] = job
	return job, nil
}

func (r *Runner) unregisterJob(runID string, saveErr error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.activeJobs, runID)
	if saveErr != nil {
		r.saveErrors[runID] = saveErr
	}
}

// Wait blocks until the currently active jobs have saved their records.
func (r *Runner) Wait() {
	r.mutex.Lock()
	var doneChannels []chan struct{}
	for _, job := range r.activeJobs {
		doneChannels = append(doneChannels, job.done)
	}
	r.mutex.Unlock()
	for _, done := range doneChannels {
		<-done
	}
}
