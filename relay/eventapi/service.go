// Package eventapi receives hooks, events and OpenTelemetry spans over HTTP and stores them in a journal.
// Its routes and JSON bodies are compatible with the Agentic Workflow Visualizer.
//
// The journal is the only store. The page follows it like any other log, /state
// parses it with a loader, and each /stream client reads it from its own offset.
package eventapi

import (
	"cmp"
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

const unknownRunMessage = "run: no hook or event run has this id"

// Config configures the event routes.
type Config struct {
	// DataDir contains the journal directory and the capture registry.
	DataDir datadir.Dir
	// NotifyChange is called with the path of a journal that has grown, and with the untrusted
	// transcript path in a hook's payload. It must not block.
	NotifyChange func(path string)
}

type service struct {
	config  Config
	journal *journal
	// traceJournal stores spans. A reset does not affect it, because each trace is its own run.
	traceJournal *journal
	demo         demoPlayer

	// mu guards the following fields. A post whose response has no state does not acquire it.
	mu sync.Mutex
	// liveLogs is the parsed content of liveVolume as of liveEdit. It is nil until the state is first requested.
	liveLogs   *logSet
	liveVolume *volume
	liveEdit   externalEdit
	// replayLogs is the parsed content of the last post to /replay-log, or nil.
	replayLogs   *logSet
	replaySource LogSource
}

// Mount registers the event routes. Canceling ctx stops the demo and closes the journal.
func Mount(ctx context.Context, routes *server.Server, config Config) {
	// The catalog identifies files by their resolved paths.
	resolvedDir, _ := filepath.EvalSymlinks(config.DataDir.LogsDirectory())
	directory := cmp.Or(resolvedDir, config.DataDir.LogsDirectory())
	eventJournal := openJournal(directory, hooklog.EncodeHeader, config.NotifyChange)
	context.AfterFunc(ctx, eventJournal.close)
	traceJournal := openJournal(filepath.Join(directory, traceDirectory), encodeNoHeader, config.NotifyChange)
	context.AfterFunc(ctx, traceJournal.close)
	s := &service{
		config:       config,
		journal:      eventJournal,
		traceJournal: traceJournal,
		demo:         demoPlayer{ctx: ctx, journal: eventJournal},
	}

	routes.HandleFunc("POST "+relayapi.RouteEvent, s.handleEvent)
	routes.HandleFunc("POST "+relayapi.RouteHookPrefix+"{name}", s.handleHook)
	routes.HandleFunc("POST "+relayapi.RouteCodexHookPrefix+"{name}", s.handleHook)
	routes.HandleFunc("POST "+relayapi.RouteTraces, s.handleTraces)
	routes.HandleFunc("POST "+relayapi.RouteReset, s.handleReset)
	routes.HandleFunc("POST "+relayapi.RouteDemo, s.handleDemo)
	routes.HandleFunc("POST "+relayapi.RouteReplayLog, s.handleReplay)
	routes.HandleFunc("GET "+relayapi.RouteState, s.handleState)
	routes.HandleFunc("GET "+relayapi.RouteStream, s.handleStream)
	routes.HandleFunc("GET "+relayapi.RouteCurrentLog, s.handleDownload)
}

func (s *service) handleState(w http.ResponseWriter, r *http.Request) {
	runID := r.URL.Query().Get("run")
	state, err := s.findState(runID)
	switch {
	case err != nil:
		server.WriteError(w, http.StatusInternalServerError, err.Error())
	case runID != "" && state.RunID == nil:
		server.WriteError(w, http.StatusNotFound, unknownRunMessage)
	default:
		server.WriteJSON(w, http.StatusOK, state)
	}
}

// findState searches for runID in the current volume, then in the last replay, then in all stored logs.
func (s *service) findState(runID string) (State, error) {
	liveState, _, err := s.readLiveState(runID)
	if err != nil || runID == "" || liveState.RunID != nil {
		return liveState, err
	}
	if replayState, ok := s.findReplayState(runID); ok {
		return replayState, nil
	}
	storedLogs := newLogSet()
	if _, err := storedLogs.readAppended(s.listStoredLogs(), s.journal.statFile); err != nil {
		return State{}, err
	}
	return storedLogs.buildState(storedLogs.findRun(runID), liveState.Log, time.Now()), nil
}

// readLiveState returns the state of runID in the current volume, and the journal position that it reflects.
// An empty runID selects the most recently active run.
func (s *service) readLiveState(runID string) (State, cursor, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	current, snapshot := s.journal.snapshotCurrent()
	if err := s.updateLiveLogs(current, snapshot); err != nil {
		return State{}, cursor{}, err
	}
	source := LogSource{Mode: modeLive}
	position := cursor{volume: current, editSequence: snapshot.lastEdit.sequence}
	if len(snapshot.paths) > 0 {
		position.fileIndex = len(snapshot.paths) - 1
		path := snapshot.paths[position.fileIndex]
		source.CurrentPath = &path
		source.FileName = new(filepath.Base(path))
		if log := s.liveLogs.logsByPath[path]; log != nil {
			position.offset = log.source.Size()
		}
	}
	return s.liveLogs.buildState(s.liveLogs.findRun(runID), source, time.Now()), position, nil
}

// updateLiveLogs reads the new records of current, whose fields are in snapshot. The caller must hold mu.
func (s *service) updateLiveLogs(current *volume, snapshot volume) error {
	paths := snapshot.paths
	if snapshot.reason == reasonStartup {
		paths = slices.Concat(s.listCaptures(), paths)
	}
	isValid := s.liveVolume == current && s.liveEdit == snapshot.lastEdit
	for {
		if !isValid {
			s.liveLogs = newLogSet()
			s.liveVolume = current
			s.liveEdit = snapshot.lastEdit
		}
		var err error
		isValid, err = s.liveLogs.readAppended(paths, s.journal.statFile)
		if err != nil || isValid {
			return err
		}
	}
}

// listStoredLogs returns the paths of all registered captures and all journals.
func (s *service) listStoredLogs() []string {
	return append(s.listCaptures(), datadir.ListJournals(s.config.DataDir.LogsDirectory())...)
}

func (s *service) listCaptures() []string {
	paths, _ := s.config.DataDir.ListCaptures() // An unreadable capture registry does not invalidate the journals.
	return paths
}
