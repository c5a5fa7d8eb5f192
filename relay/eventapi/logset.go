package eventapi

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const maxRecentEventCount = 80

// logSet holds the runs of a set of logs. It reads the logs on demand, so storing an event costs only the write.
type logSet struct {
	loader     *loader.Loader
	summarizer hooklog.Summarizer
	logsByPath map[string]*parsedLog
	// cachedRun is the last result of findRun. It is nil after a log has grown.
	cachedRun    *run.Run
	feedsByRunID map[string]*eventFeed
	// eventCount counts the events of all runs.
	eventCount int
	// latestRunID is the run of the last event that was read.
	latestRunID string
	promptCache map[run.Ref]string
}

type parsedLog struct {
	source          *loader.Source
	summarySplitter *jsonl.Splitter
	// fileInfo identifies the file that was read. It is nil for a posted log.
	fileInfo os.FileInfo
}

// eventFeed holds the data about a run's posted events that a [State] needs and the run model does not store.
type eventFeed struct {
	recentEvents      []sequencedEvent
	eventCountByAgent map[string]int
	edgeLabelByAgent  map[string]string
	hasSessionID      bool
}

type sequencedEvent struct {
	hooklog.Summary
	sequence int
}

func newLogSet() *logSet {
	return &logSet{
		loader:       builtin.NewLoader(),
		logsByPath:   map[string]*parsedLog{},
		feedsByRunID: map[string]*eventFeed{},
		promptCache:  map[run.Ref]string{},
	}
}

// getOrAddLog returns the log at path. A new log reads its event bodies from content.
func (s *logSet) getOrAddLog(path string, content io.ReaderAt) *parsedLog {
	if s.logsByPath[path] == nil {
		s.logsByPath[path] = &parsedLog{
			source:          s.loader.AddStoredSource(filepath.ToSlash(path), content),
			summarySplitter: s.summarizer.NewSplitter(s.recordEvent),
		}
	}
	return s.logsByPath[path]
}

// parseBytes parses newBytes as the continuation of log.
func (s *logSet) parseBytes(log *parsedLog, newBytes io.Reader) error {
	byteCount, err := io.Copy(io.MultiWriter(log.source, log.summarySplitter), newBytes)
	if byteCount > 0 {
		log.source.Flush()
		log.summarySplitter.Flush()
		s.cachedRun = nil
	}
	return err
}

// readAppended parses the bytes that have been appended to paths.
// isValid is false if a file was truncated or replaced, and the caller must then start with a new set.
func (s *logSet) readAppended(paths []string, statFile func(string) (os.FileInfo, error)) (isValid bool, err error) {
	for _, path := range paths {
		info, err := statFile(path)
		if err != nil || !info.Mode().IsRegular() {
			continue // The user may delete any log.
		}
		log := s.getOrAddLog(path, pathReader(path))
		unreadSize := info.Size() - log.source.Size()
		isReplaced := log.fileInfo != nil && !os.SameFile(log.fileInfo, info)
		if unreadSize < 0 || isReplaced {
			return false, nil
		}
		log.fileInfo = info
		if unreadSize == 0 {
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			return true, err
		}
		parseErr := s.parseBytes(log, io.NewSectionReader(file, log.source.Size(), unreadSize))
		if err := errors.Join(parseErr, file.Close()); err != nil {
			return true, err
		}
	}
	return true, nil
}

func (s *logSet) recordEvent(event hooklog.Summary) {
	feed := s.feedsByRunID[event.RunID]
	if feed == nil {
		feed = &eventFeed{eventCountByAgent: map[string]int{}, edgeLabelByAgent: map[string]string{}}
		s.feedsByRunID[event.RunID] = feed
	}
	s.eventCount++
	s.latestRunID = event.RunID
	feed.eventCountByAgent[event.AgentID]++
	dropCount := max(len(feed.recentEvents)-maxRecentEventCount+1, 0)
	feed.recentEvents = append(feed.recentEvents[dropCount:], sequencedEvent{Summary: event, sequence: s.eventCount})
	feed.hasSessionID = feed.hasSessionID || event.HasSessionID
	if event.EdgeLabel != "" {
		feed.edgeLabelByAgent[event.AgentID] = event.EdgeLabel
	}
}

// findRun returns the run with runID, or nil. An empty runID selects the most recently active run.
func (s *logSet) findRun(runID string) *run.Run {
	requestedID := cmp.Or(runID, s.latestRunID)
	if s.cachedRun == nil || s.cachedRun.ID != requestedID {
		s.cachedRun = s.loader.BuildRun(context.Background(), requestedID)
	}
	if s.cachedRun != nil && !s.cachedRun.Internal {
		return s.cachedRun
	}
	// The last event may belong to no run, such as the end of a session without a prompt.
	if runID == "" {
		if runs := s.loader.ListedRuns(); len(runs) > 0 {
			return runs[0]
		}
	}
	return nil
}

// readPrompt returns the full text of event, or its title if the text cannot be read.
func (s *logSet) readPrompt(event *run.Event) string {
	text, isCached := s.promptCache[event.InputRef]
	if !isCached {
		body, _ := s.loader.ReadBody(event)
		text = cmp.Or(body.Text, event.Title)
		s.promptCache[event.InputRef] = text
	}
	return text
}

// pathReader is an [io.ReaderAt] that opens its path for each read, so that it holds no file descriptor.
type pathReader string

func (path pathReader) ReadAt(p []byte, offset int64) (int, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }() // The file is read-only.
	return file.ReadAt(p, offset)
}
