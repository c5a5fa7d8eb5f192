package viewer

import (
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Playhead returns the time that the user has moved to, or [run.Forever] while the view follows the end of the run.
func (v *RunView) Playhead() run.Time { return v.playhead }

// IsAtEnd reports whether the playhead follows the end of the run.
func (v *RunView) IsAtEnd() bool { return v.playhead == run.Forever }

// Position returns the playhead, limited to the end of the run.
func (v *RunView) Position() run.Time { return min(v.playhead, v.run.End) }

// Seek moves the playhead to t. At or after the end of the run, it follows the end.
func (v *RunView) Seek(t run.Time) {
	v.playhead = max(t, v.run.Start)
	if t >= v.run.End {
		v.playhead = run.Forever
	}
	v.env.Scheduler.RequestFrame()
}

// Snapshot returns the run at the playhead. It is comparable, so it serves as a cache key.
func (v *RunView) Snapshot() run.Snapshot {
	snapshot := run.Snapshot{Run: v.run, Time: v.Position()}
	if !v.IsAtEnd() {
		return snapshot
	}
	snapshot.IsIdle = v.IsIdle()
	if v.isLive && !snapshot.IsIdle && !v.run.Untimed {
		// A live run's clock advances between events, in whole seconds so that most frames share a snapshot.
		snapshot.Time = max(v.run.End, run.TimeOf(v.frameTime.Truncate(time.Second)))
	}
	return snapshot
}

// findNextClockTick returns the time until the clock of a growing run next changes, and whether it is running.
func (v *RunView) findNextClockTick() (delay time.Duration, isTicking bool) {
	now := v.env.Scheduler.Now()
	// One more tick after the idle timeout shows the run as idle.
	wasGrowing := v.isLive && !run.IsIdle(v.lastAppendTime, run.TimeOf(now.Add(-time.Second)))
	return now.Truncate(time.Second).Add(time.Second).Sub(now), wasGrowing
}
