package ui

import (
	"context"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// scheduler implements [viewer.Scheduler] on the DOM runtime's frame loop.
type scheduler struct {
	ctx context.Context
}

func (s scheduler) Context() context.Context { return s.ctx }

func (scheduler) Post(change func()) { dom.Post(change) }

func (scheduler) RequestFrame() { dom.RequestFrame() }

func (scheduler) AfterFrame(callback func()) { dom.AfterRender(callback) }

// AfterDelay runs callback in the timer's goroutine. Wasm has one thread and no preemption,
// so that is equivalent to the front end's goroutine as long as callback does not block.
func (scheduler) AfterDelay(delay time.Duration, callback func()) (stop func()) {
	timer := time.AfterFunc(delay, callback)
	return func() { timer.Stop() }
}

func (scheduler) Now() time.Time { return time.Now() }
