package socket

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/catalog"
	"github.com/agentic-workflow-viewer/awv/relay/tail"
)

const (
	// maxRunsPerUpdate keeps the decoding of one update from blocking the page.
	maxRunsPerUpdate = 500
	// coalesceDelay follows each iteration of the send loop, so that a burst of writes becomes few messages.
	coalesceDelay = 4 * time.Millisecond
)

var errWatchSuperseded = errors.New("the page has requested another run")

// session is the relay's state for one connection.
type session struct {
	conn         MessageConn
	subscription *catalog.Subscription

	// The receive loop stores requestedWatch and ackedBytes, and then signals requestReceived.
	requestedWatch  atomic.Pointer[relayapi.Watch]
	ackedBytes      atomic.Int64
	requestReceived chan struct{}
	searchUpdates   chan relayapi.SearchUpdate

	// Only the send loop uses the following fields.
	sentBytes      int64
	hasSentRunList bool
	// wasIndexing is the value of IsIndexing in the last run list.
	wasIndexing bool
	watch       watchState
}

// watchState is the progress of one watch request.
type watchState struct {
	// request is nil until the page's first watch request.
	request *relayapi.Watch
	reader  *tail.Reader
	// hasSynced is set once an update with Synced has been sent, and needsSync while another one is due.
	hasSynced, needsSync bool
	reportedFailures     map[relayapi.ReadFailure]bool
	// vanishedPaths are the sources that the page has and the run no longer does.
	vanishedPaths []string
	// hasBeenListed is set once the run has been in the list, and isDeleted while it then is not.
	hasBeenListed, isDeleted bool
}

func newSession(conn MessageConn, subscription *catalog.Subscription) *session {
	return &session{
		conn:            conn,
		subscription:    subscription,
		requestReceived: make(chan struct{}, 1),
		searchUpdates:   make(chan relayapi.SearchUpdate),
	}
}

func (s *session) runReceiveLoop(ctx context.Context) error {
	cancelSearch := func() {}
	defer func() { cancelSearch() }()
	for {
		message, err := s.conn.Read(ctx)
		if err != nil {
			return err
		}
		var request relayapi.Request
		if err := json.Unmarshal(message, &request); err != nil {
			return err
		}
		if request.Watch != nil {
			s.requestedWatch.Store(request.Watch)
		}
		if request.Search != nil {
			cancelSearch()
			searchCtx, cancel := context.WithCancel(ctx)
			cancelSearch = cancel
			go s.runSearch(searchCtx, *request.Search)
		}
		s.ackedBytes.Store(max(s.ackedBytes.Load(), request.Ack))
		select {
		case s.requestReceived <- struct{}{}:
		default:
		}
	}
}

// runSendLoop sends only heartbeats until catalogReady is closed.
func (s *session) runSendLoop(ctx context.Context, catalogReady <-chan struct{}) error {
	heartbeat := time.NewTicker(relayapi.HeartbeatInterval)
	defer heartbeat.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-heartbeat.C:
			if err := s.sendUpdate(ctx, relayapi.Update{}); err != nil {
				return err
			}
		case update := <-s.searchUpdates:
			if err := s.sendUpdate(ctx, relayapi.Update{Search: &update}); err != nil {
				return err
			}
			continue
		case <-catalogReady:
			catalogReady = nil
		case <-s.requestReceived:
		case <-s.subscription.Changed:
		}
		if catalogReady == nil {
			if err := s.sendChanges(ctx); err != nil {
				return err
			}
		}
		time.Sleep(coalesceDelay)
	}
}

func (s *session) sendChanges(ctx context.Context) error {
	for {
		if err := s.sendRunList(ctx); err != nil {
			return err
		}
		if err := s.sendWatchedRun(ctx); err != nil && !errors.Is(err, errWatchSuperseded) {
			return err
		}
		// sendUpdate may have consumed the signal of a new watch request while it waited for an acknowledgement.
		if !s.isWatchSuperseded() {
			return nil
		}
	}
}

func (s *session) isWatchSuperseded() bool { return s.requestedWatch.Load() != s.watch.request }

// sendUpdate blocks while the flow control window is full.
func (s *session) sendUpdate(ctx context.Context, update relayapi.Update) error {
	for s.sentBytes-s.ackedBytes.Load() >= relayapi.FlowControlWindow {
		select {
		case <-s.requestReceived:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	message := update.Encode()
	s.sentBytes += int64(len(message))
	return s.conn.Write(ctx, message)
}

// sendRunList sends the changed runs. The first list is sent even if it is empty.
func (s *session) sendRunList(ctx context.Context) error {
	unsentRuns, isIndexing := s.subscription.TakeChangedRuns()
	hasFinishedIndexing := !isIndexing && (s.wasIndexing || !s.hasSentRunList)
	for len(unsentRuns) > 0 || !s.hasSentRunList || isIndexing != s.wasIndexing {
		update := relayapi.Update{IsIndexing: isIndexing}
		for _, summary := range unsentRuns[:min(len(unsentRuns), maxRunsPerUpdate)] {
			// The page needs only the priced totals, whose size does not grow with each request.
			withoutRequests := *summary
			withoutRequests.Requests = nil
			update.Runs = append(update.Runs, &withoutRequests)
		}
		unsentRuns = unsentRuns[len(update.Runs):]
		update.IsListComplete = len(unsentRuns) == 0
		if update.IsListComplete && hasFinishedIndexing {
			update.UnreadableFiles = s.subscription.ListUnreadableFiles()
		}
		s.hasSentRunList = true
		s.wasIndexing = isIndexing
		if err := s.sendUpdate(ctx, update); err != nil {
			return err
		}
	}
	return nil
}

// sendWatchedRun sends the new bytes of the watched run. It returns errWatchSuperseded or a connection error.
func (s *session) sendWatchedRun(ctx context.Context) error {
	if s.isWatchSuperseded() {
		s.startWatch(s.requestedWatch.Load())
	}
	if s.watch.request == nil {
		return nil
	}
	files, state := s.subscription.ListFiles()
	if !s.watch.hasSynced {
		sizeUpdate := relayapi.Update{Serial: s.watch.request.Serial}
		for _, file := range files {
			sizeUpdate.TotalBytes += file.Info.Size()
		}
		if err := s.sendUpdate(ctx, sizeUpdate); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := s.sendFile(ctx, file); err != nil {
			return err
		}
	}
	if state == catalog.RunPending && !s.watch.hasSynced {
		return nil
	}
	s.watch.hasBeenListed = s.watch.hasBeenListed || state == catalog.RunListed
	syncUpdate := relayapi.Update{
		Serial:       s.watch.request.Serial,
		IsSynced:     true,
		IsDeleted:    s.watch.hasBeenListed && state != catalog.RunListed,
		RemovedPaths: s.watch.takeMovedPaths(files),
	}
	if !s.watch.needsSync && len(syncUpdate.RemovedPaths) == 0 && syncUpdate.IsDeleted == s.watch.isDeleted {
		return nil
	}
	s.watch.hasSynced = true
	s.watch.needsSync = false
	s.watch.isDeleted = syncUpdate.IsDeleted
	return s.sendUpdate(ctx, syncUpdate)
}

// takeMovedPaths returns the vanished sources whose names are among files under another path.
// The page retains the others, because a directory is deleted one file at a time.
func (w *watchState) takeMovedPaths(files []tail.File) (movedPaths []string) {
	w.vanishedPaths = append(w.vanishedPaths, w.reader.RetainFiles(files)...)
	w.vanishedPaths = slices.DeleteFunc(w.vanishedPaths, func(vanishedPath string) bool {
		if w.reader.HasStream(vanishedPath) {
			return true
		}
		isMoved := slices.ContainsFunc(files, func(file tail.File) bool { return tail.HaveSameName(file.Path, vanishedPath) })
		if isMoved {
			movedPaths = append(movedPaths, vanishedPath)
		}
		return isMoved
	})
	return movedPaths
}

func (s *session) startWatch(request *relayapi.Watch) {
	s.watch = watchState{
		request:          request,
		reader:           tail.NewReader(request.Positions),
		needsSync:        true,
		reportedFailures: map[relayapi.ReadFailure]bool{},
	}
	s.subscription.WatchRun(request.RunID)
}

// sendFile sends the new bytes of file. A read error is sent to the page once, and is not returned.
func (s *session) sendFile(ctx context.Context, file tail.File) error {
	var sendErr error
	readErr := s.watch.reader.Read(file, func(chunk relayapi.Chunk) error {
		sendErr = s.sendChunk(ctx, chunk)
		return sendErr
	})
	if sendErr != nil || readErr == nil || errors.Is(readErr, fs.ErrNotExist) {
		return sendErr
	}
	failure := relayapi.ReadFailure{Path: filepath.ToSlash(file.Path), Message: readErr.Error()}
	if s.watch.reportedFailures[failure] {
		return nil
	}
	s.watch.reportedFailures[failure] = true
	s.watch.needsSync = true
	return s.sendUpdate(ctx, relayapi.Update{Serial: s.watch.request.Serial, Failure: &failure})
}

func (s *session) sendChunk(ctx context.Context, chunk relayapi.Chunk) error {
	if s.isWatchSuperseded() {
		return errWatchSuperseded
	}
	s.watch.needsSync = true
	return s.sendUpdate(ctx, relayapi.Update{Serial: s.watch.request.Serial, Chunk: &chunk})
}
