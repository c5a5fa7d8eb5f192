package tui

import (
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	spinnerInterval = 100 * time.Millisecond
	// spinnerBurstDuration is how long the spinner turns quickly after a write. It then advances once
	// per second with the clock, because each frame costs CPU time and an agent can be quiet for minutes.
	spinnerBurstDuration = 2 * time.Second
)

// spinner animates the icon of whatever is working.
type spinner struct {
	scheduler *scheduler
	frame     int
	// stepTime is the start of the interval in which frame was last advanced.
	stepTime time.Time
	// lastRun is the build of the run that was first seen at lastWriteTime.
	lastRun       *run.Run
	lastWriteTime time.Time
	isScheduled   bool
}

// advance returns the current frame and requests the next one. r is the open run, or nil.
func (s *spinner) advance(r *run.Run) int {
	now := s.scheduler.Now()
	if r != s.lastRun {
		s.lastRun = r
		s.lastWriteTime = now
	}
	interval := time.Second
	if now.Sub(s.lastWriteTime) < spinnerBurstDuration {
		interval = spinnerInterval
	}
	if stepTime := now.Truncate(interval); stepTime.After(s.stepTime) {
		s.stepTime = stepTime
		s.frame++
	}
	if !s.isScheduled {
		s.isScheduled = true
		s.scheduler.AfterDelay(now.Truncate(interval).Add(interval).Sub(now), func() { s.isScheduled = false })
	}
	return s.frame
}
