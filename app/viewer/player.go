package viewer

import (
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/view/playback"
)

const (
	defaultSpeed = 4
	// playbackInterval is the time between two moves of the playhead.
	playbackInterval = 33 * time.Millisecond
	// maxPlaybackStep caps one move, so that a background tab with few frames does not skip to the end.
	maxPlaybackStep = 250 * time.Millisecond
)

// Speeds returns the selectable playback speeds in ascending order.
func Speeds() []int { return []int{1, 2, 4, 8, 16, 64, 256} }

// Player moves the playhead of one [RunView].
type Player struct {
	view      *RunView
	clock     playback.Player
	isPlaying bool
	// lastAdvance is when playback last moved the playhead.
	lastAdvance time.Time
	frameTimer  timer
}

func newPlayer(view *RunView) *Player {
	return &Player{view: view, clock: playback.Player{Speed: defaultSpeed, SkipIdle: true}}
}

// IsPlaying reports whether the playhead is advancing.
func (p *Player) IsPlaying() bool { return p.isPlaying }

// Speed returns the ratio of run time to real time.
func (p *Player) Speed() int { return p.clock.Speed }

// SetSpeed sets the ratio of run time to real time.
func (p *Player) SetSpeed(speed int) { p.clock.Speed = speed }

// StepSpeed selects the next faster speed if direction is 1, and the next slower one if it is -1.
func (p *Player) StepSpeed(direction int) {
	speeds := Speeds()
	index := slices.Index(speeds, p.clock.Speed) + direction
	p.clock.Speed = speeds[min(max(index, 0), len(speeds)-1)]
}

// SkipsIdle reports whether idle time is skipped.
func (p *Player) SkipsIdle() bool { return p.clock.SkipIdle }

// ToggleSkipIdle switches between skipping and playing idle time.
func (p *Player) ToggleSkipIdle() { p.clock.SkipIdle = !p.clock.SkipIdle }

// Axis returns the axis of the player's track.
func (p *Player) Axis() *timing.Axis { return p.view.analysis.Axis(p.clock.SkipIdle) }

// Toggle pauses or starts playback. At the end of the run it starts from the beginning.
func (p *Player) Toggle() {
	if p.isPlaying {
		p.pause()
		return
	}
	if p.view.IsAtEnd() {
		p.view.Seek(p.view.run.Start)
	}
	p.view.ClearFocus()
	p.isPlaying = true
	p.lastAdvance = p.view.env.Scheduler.Now()
	p.scheduleFrame()
}

// Seek pauses playback and moves the playhead to t.
func (p *Player) Seek(t run.Time) {
	p.pause()
	p.view.ClearFocus()
	p.view.Seek(t)
}

// StepEvent moves to the next event if direction is 1, and to the previous one if it is -1.
func (p *Player) StepEvent(direction int) {
	if direction > 0 {
		p.Seek(playback.FindNextEventTime(p.view.run, p.view.Position()))
	} else {
		p.Seek(playback.FindPreviousEventTime(p.view.run, p.view.Position()))
	}
}

// StepFailure shows the next failure if direction is 1, and the previous one if it is -1.
func (p *Player) StepFailure(direction int) {
	failures := p.view.analysis.Failures()
	if len(failures) == 0 {
		return
	}
	current := run.EventID{Agent: -1}
	if focus := p.view.focus; focus != nil {
		current = p.view.agent.EventID(focus.EventIndex)
	}
	failure := playback.FindAdjacentFailure(failures, p.view.Position(), current, direction)
	p.Seek(failure.Time)
	p.view.ShowEvent(failure.Event)
}

func (p *Player) pause() { p.isPlaying = false }

func (p *Player) advance() {
	if p.view.IsAtEnd() {
		p.pause()
	}
	elapsed := p.view.frameTime.Sub(p.lastAdvance)
	if !p.isPlaying || elapsed < playbackInterval {
		return
	}
	p.lastAdvance = p.view.frameTime
	p.view.Seek(p.clock.Advance(p.view.run, p.view.Position(), min(elapsed, maxPlaybackStep)))
	p.scheduleFrame()
}

func (p *Player) scheduleFrame() {
	scheduler := p.view.env.Scheduler
	p.frameTimer.start(scheduler, playbackInterval, scheduler.RequestFrame)
}
