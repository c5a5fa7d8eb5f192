package run

import "time"

// IdleTimeout is the time after the last write at which a log stops being live.
const IdleTimeout = 5 * time.Minute

// IsIdle reports whether a log that was last written at lastWrite is no longer live at now.
// A lastWrite far in the future indicates a wrong system clock, so it is idle too.
func IsIdle(lastWrite, now Time) bool { return now.Sub(lastWrite).Abs() >= IdleTimeout }

// IsIdle reports whether the run is no longer live at now. An untimed run is always idle.
func (r *Run) IsIdle(now Time) bool { return r.Untimed || IsIdle(r.End, now) }
