package tui

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
)

// wakeMsg tells the model that the scheduler has work, or that a frame was requested.
type wakeMsg struct{}

// scheduler implements [viewer.Scheduler] on Bubble Tea's event loop.
type scheduler struct {
	ctx context.Context
	// wakeSignal has capacity 1, so that any number of requests cause one frame.
	wakeSignal chan struct{}

	mutex         sync.Mutex
	postedChanges []func()
}

func newScheduler(ctx context.Context) *scheduler {
	return &scheduler{ctx: ctx, wakeSignal: make(chan struct{}, 1)}
}

func (s *scheduler) Context() context.Context { return s.ctx }

func (s *scheduler) Now() time.Time { return time.Now() }

func (s *scheduler) Post(change func()) {
	s.mutex.Lock()
	s.postedChanges = append(s.postedChanges, change)
	s.mutex.Unlock()
	s.RequestFrame()
}

func (s *scheduler) RequestFrame() {
	select {
	case s.wakeSignal <- struct{}{}:
	default:
	}
}

// AfterFrame relies on each update ending with a frame, before the changes that it has posted are run.
func (s *scheduler) AfterFrame(callback func()) { s.Post(callback) }

func (s *scheduler) AfterDelay(delay time.Duration, callback func()) (stop func()) {
	// The timer may fire before stop is called and run after it.
	isStopped := false
	timer := time.AfterFunc(delay, func() {
		s.Post(func() {
			if !isStopped {
				callback()
			}
		})
	})
	return func() {
		isStopped = true
		timer.Stop()
	}
}

// waitForWake is a [tea.Cmd].
func (s *scheduler) waitForWake() tea.Msg {
	select {
	case <-s.wakeSignal:
		return wakeMsg{}
	case <-s.ctx.Done():
		return nil
	}
}

func (s *scheduler) runPostedChanges() {
	s.mutex.Lock()
	changes := s.postedChanges
	s.postedChanges = nil
	s.mutex.Unlock()
	for _, change := range changes {
		change()
	}
}
