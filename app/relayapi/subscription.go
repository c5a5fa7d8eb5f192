package relayapi

import (
	"encoding/json"
	"errors"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/loader"
)

// ackThreshold is how many received bytes trigger an acknowledgement.
const ackThreshold = FlowControlWindow / 4

// Subscription is the page's side of the websocket protocol. It retains the run list and the watched run
// across connections. It performs no I/O, and is not safe for concurrent use.
type Subscription struct {
	// sendMessage is nil while there is no connection.
	sendMessage func(message []byte)
	// receivedBytes and ackedBytes count the updates of the current connection.
	receivedBytes, ackedBytes int64

	runs runList

	searchSerial int
	// onSearchUpdate is nil while there is no search.
	onSearchUpdate func(SearchUpdate)

	watch Watch
	// mirror is nil while no run is watched.
	mirror                  *Mirror
	reportedFailures        map[ReadFailure]bool
	loadedBytes, totalBytes int64
	isWatchedRunDeleted     bool
}

// UpdateResult describes the effect of one update.
type UpdateResult struct {
	// RunsChanged is set when the run list is complete and has changed.
	RunsChanged bool
	// IsSynced is set when the watched run is up to date and should be rebuilt.
	IsSynced bool
}

// Connect starts a connection on which sendMessage writes, and resumes the watched run.
func (s *Subscription) Connect(sendMessage func(message []byte)) {
	s.failSearch()
	s.sendMessage = sendMessage
	s.receivedBytes = 0
	s.ackedBytes = 0
	s.runs.startConnection()
	if s.mirror != nil {
		s.sendWatchRequest()
	}
}

// Disconnect ends the connection and retains all received data.
func (s *Subscription) Disconnect() {
	s.sendMessage = nil
	s.failSearch()
}

// IsConnected reports whether there is a connection.
func (s *Subscription) IsConnected() bool { return s.sendMessage != nil }

// Watch makes runID the watched run, whose logs are written to target.
func (s *Subscription) Watch(runID string, target *loader.Loader) {
	s.watch.RunID = runID
	s.mirror = NewMirror(target)
	s.reportedFailures = map[ReadFailure]bool{}
	s.loadedBytes = 0
	s.totalBytes = 0
	s.isWatchedRunDeleted = false
	s.sendWatchRequest()
}

// Unwatch stops receiving the logs of the watched run.
func (s *Subscription) Unwatch() {
	s.watch = Watch{Serial: s.watch.Serial + 1}
	s.mirror = nil
	s.sendRequest(Request{Watch: &s.watch})
}

// WatchedID returns the id of the watched run, or "".
func (s *Subscription) WatchedID() string { return s.watch.RunID }

// Progress returns the received size and the approximate total size of the watched run.
func (s *Subscription) Progress() (loadedBytes, totalBytes int64) {
	return s.loadedBytes, max(s.loadedBytes, s.totalBytes)
}

// IsWatchedRunDeleted reports whether the files of the watched run have been deleted since the page received them.
func (s *Subscription) IsWatchedRunDeleted() bool { return s.mirror != nil && s.isWatchedRunDeleted }

// Runs returns the relay's listed runs, the most recently written first. They are priced and have no Requests.
// Each change of the list gives a new slice, which the caller must not modify.
func (s *Subscription) Runs() []*history.Summary { return s.runs.listedRuns }

// RunsWithInternal is [Subscription.Runs] with the internal runs, whose spend counts.
func (s *Subscription) RunsWithInternal() []*history.Summary { return s.runs.sortedRuns }

// IsIndexing reports whether the relay has unread files, which may add runs and change totals.
func (s *Subscription) IsIndexing() bool { return s.runs.isIndexing }

// Problems names the logs that the relay could not read in full when it last finished indexing.
func (s *Subscription) Problems() []loader.Problem { return s.runs.problems }

// FindSummary returns the run list's entry for runID, or nil.
func (s *Subscription) FindSummary(runID string) *history.Summary { return s.runs.runsByID[runID] }

// Receive applies one message from the relay. After an error, the caller must reconnect.
func (s *Subscription) Receive(message []byte) (UpdateResult, error) {
	update, err := DecodeUpdate(message)
	if err != nil {
		return UpdateResult{}, err
	}
	s.runs.applyUpdate(update)
	if update.Search != nil {
		s.handleSearchUpdate(*update.Search)
	}
	result := UpdateResult{RunsChanged: update.IsListComplete}
	if s.mirror != nil && update.Serial == s.watch.Serial {
		result.IsSynced = update.IsSynced
		err = s.updateWatchedRun(update)
	}
	s.receivedBytes += int64(len(message))
	if s.receivedBytes-s.ackedBytes >= ackThreshold {
		s.ackedBytes = s.receivedBytes
		s.sendRequest(Request{Ack: s.ackedBytes})
	}
	return result, err
}

func (s *Subscription) updateWatchedRun(update Update) error {
	s.totalBytes = max(s.totalBytes, update.TotalBytes)
	if failure := update.Failure; failure != nil && !s.reportedFailures[*failure] {
		s.reportedFailures[*failure] = true
		s.mirror.Loader.AddProblem(failure.Path, errors.New(failure.Message))
	}
	for _, path := range update.RemovedPaths {
		s.mirror.removeSource(path)
	}
	if update.IsSynced {
		s.mirror.Flush()
		s.isWatchedRunDeleted = update.IsDeleted
	}
	if update.Chunk == nil {
		return nil
	}
	s.loadedBytes += int64(len(update.Chunk.Data))
	return s.mirror.Write(*update.Chunk)
}

func (s *Subscription) sendWatchRequest() {
	s.watch.Serial++
	s.watch.Positions = s.mirror.Positions()
	s.sendRequest(Request{Watch: &s.watch})
}

func (s *Subscription) sendRequest(request Request) {
	if s.IsConnected() {
		message, _ := json.Marshal(request) // A Request holds only strings, integers and booleans.
		s.sendMessage(message)
	}
}
