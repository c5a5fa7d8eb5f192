// Package playback computes the movements of the playhead in a run.
package playback

import (
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	// maxPause is the longest wall-clock time without a new event while idle time is skipped.
	maxPause = 1200 * time.Millisecond
	// untimedStepDuration is how long each event of an untimed run is shown at normal speed.
	untimedStepDuration = time.Second
)

// FindNextEventTime returns the time of the first event after t, or the end of the run.
func FindNextEventTime(r *run.Run, t run.Time) run.Time {
	next := r.End
	for _, agent := range r.Agents {
		if eventCount := agent.EventCountAt(t); eventCount < len(agent.Events) {
			next = min(next, agent.EventTime(eventCount))
		}
	}
	return next
}

// FindPreviousEventTime returns the time of the last event before t, or the start of the run.
func FindPreviousEventTime(r *run.Run, t run.Time) run.Time {
	previous := r.Start
	for _, agent := range r.Agents {
		if eventCount := agent.EventCountAt(t - 1); eventCount > 0 {
			previous = max(previous, agent.EventTime(eventCount-1))
		}
	}
	return previous
}

// Player converts elapsed wall-clock time to playhead movement.
type Player struct {
	Speed    int
	SkipIdle bool
	// remainder is elapsed time, multiplied by Speed, that has not yet been applied to the playhead.
	remainder time.Duration
}

// Advance returns the new value of playhead after the wall-clock duration elapsed.
func (p *Player) Advance(r *run.Run, playhead run.Time, elapsed time.Duration) run.Time {
	p.remainder += elapsed * time.Duration(p.Speed)
	if r.Untimed {
		for ; p.remainder >= untimedStepDuration; p.remainder -= untimedStepDuration {
			playhead = FindNextEventTime(r, playhead)
		}
		return playhead
	}
	if p.SkipIdle {
		playhead = max(playhead, FindNextEventTime(r, playhead).Add(-maxPause*time.Duration(p.Speed)))
	}
	playhead = playhead.Add(p.remainder)
	p.remainder %= time.Millisecond
	return min(playhead, r.End)
}
