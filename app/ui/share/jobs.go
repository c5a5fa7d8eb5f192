package share

import (
	"context"
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// Progress is rendered at most every minRenderInterval, and only after it has advanced by minProgressStep.
const (
	minRenderInterval = 100 * time.Millisecond
	minProgressStep   = 0.01
)

// job is an operation on the draft that takes longer than a frame.
type job struct {
	label string
	// isExport jobs disable the form while they are queued.
	isExport bool
	// isRequired jobs stay in the queue when it is cancelled.
	isRequired bool
	// run is called in a goroutine. Unless it fails or is cancelled, onSuccess, which may be nil, runs on the page.
	run func(ctx context.Context, reportProgress export.ProgressFunc) (onSuccess func(), err error)
}

// jobQueue runs jobs sequentially, because a draft is not safe for concurrent use.
type jobQueue struct {
	parentContext context.Context
	// entries starts with the running job.
	entries          []job
	cancelRunningJob func()
	// progress is the completed fraction of the running job.
	progress float64
	// err is the error of the last job that failed.
	err error
}

func (q *jobQueue) enqueue(next job) {
	q.entries = append(q.entries, next)
	if len(q.entries) == 1 {
		q.startFirstJob()
	}
}

func (q *jobQueue) startFirstJob() {
	ctx, cancel := context.WithCancel(q.parentContext)
	q.cancelRunningJob = cancel
	q.progress = 0
	current := q.entries[0]
	reportProgress := q.newProgressFunc(ctx)
	dom.RunInBackground(
		func() (func(), error) { return current.run(ctx, reportProgress) },
		func(onSuccess func(), err error) {
			defer cancel()
			switch {
			case ctx.Err() != nil:
			case err != nil:
				q.err = err
			case onSuccess != nil:
				onSuccess()
			}
			q.entries = q.entries[1:]
			if len(q.entries) > 0 {
				q.startFirstJob()
			}
		})
}

func (q *jobQueue) newProgressFunc(ctx context.Context) export.ProgressFunc {
	lastRenderTime := time.Now()
	return func(progress float64) error {
		if progress-q.progress >= minProgressStep || progress < q.progress {
			q.progress = progress
			if time.Since(lastRenderTime) > minRenderInterval {
				lastRenderTime = time.Now()
				dom.RequestFrame()
			}
		}
		timeslice.Yield(ctx)
		return ctx.Err()
	}
}

// cancel cancels the running job and removes the queued jobs that are not required.
func (q *jobQueue) cancel() {
	if len(q.entries) == 0 {
		return
	}
	q.cancelRunningJob()
	requiredJobs := slices.DeleteFunc(q.entries[1:], func(queued job) bool { return !queued.isRequired })
	q.entries = append(q.entries[:1], requiredJobs...)
}

func (q *jobQueue) hasExport() bool {
	return slices.ContainsFunc(q.entries, func(queued job) bool { return queued.isExport })
}
