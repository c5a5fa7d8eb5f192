package viewer

// RunLoss says why the open run no longer receives records. It stays as it was loaded.
type RunLoss uint8

// The causes of a loss.
const (
	NotLost RunLoss = iota
	RunDeleted
	// RunUnfollowed means that the relay has restarted without the run's path, or lost the files while offline.
	RunUnfollowed
)

// Describe returns a notice for the user, or "" for [NotLost].
func (l RunLoss) Describe() string {
	switch l {
	case RunDeleted:
		return "This run's logs have been deleted. It is shown as it was loaded."
	case RunUnfollowed:
		return "This run is no longer followed, because the relay lacks its logs. If they exist, pass them to `awv open`."
	case NotLost:
	}
	return ""
}

// RunLoss returns the state of the logs of the run on screen.
func (w *Workspace) RunLoss() RunLoss {
	switch {
	case !w.IsRunShown():
	case w.directory != nil && w.directory.run != nil && w.directory.run.isDeleted:
		return RunDeleted
	case w.live != nil && w.live.IsShowingWatchedRun():
		return w.live.findLoss()
	}
	return NotLost
}
