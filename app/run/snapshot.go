package run

// Unfinished is the displayed status of a running agent whose run has been idle for [IdleTimeout].
// It depends on the current time, so it never occurs in a thread.
const Unfinished Status = "unfinished"

// Snapshot is a run as it is displayed at one time.
type Snapshot struct {
	Run  *Run
	Time Time
	// IsIdle is set if Time is the end of a run that is no longer being written.
	IsIdle bool
}

// FinalSnapshot returns the snapshot at the end of the run. now determines whether the run is idle.
func (r *Run) FinalSnapshot(now Time) Snapshot {
	return Snapshot{Run: r, Time: r.End, IsIdle: r.IsIdle(now)}
}

// State returns the state of agent at the snapshot's time.
func (s Snapshot) State(agent *Agent) State {
	state := agent.StateAt(s.Time)
	state.Status = s.toDisplayStatus(state.Status)
	return state
}

// Totals returns the run's totals at the snapshot's time.
func (s Snapshot) Totals() Totals {
	totals := s.Run.TotalsAt(s.Time)
	totals.Status = s.toDisplayStatus(totals.Status)
	return totals
}

func (s Snapshot) toDisplayStatus(status Status) Status {
	if s.IsIdle && status == Running {
		return Unfinished
	}
	return status
}
