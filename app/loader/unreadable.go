package loader

import (
	"errors"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// notLogError is the error for a file that was readable, and that no format accepted.
type notLogError struct{ error }

func (l *Loader) addLoadError(path string, err error) {
	l.AddProblem(path, err)
	if _, isNotLog := errors.AsType[notLogError](err); isNotLog {
		return
	}
	l.sourceMutex.Lock()
	defer l.sourceMutex.Unlock()
	l.hasFailedRead = true
}

// MayLackRecords reports whether a file that may be a log could not be opened or read to its end.
func (l *Loader) MayLackRecords() bool {
	isTruncated := func(s *Source) bool { return s.truncationErr != nil }
	hasTruncatedSource := slices.ContainsFunc(l.Sources(), isTruncated)
	l.sourceMutex.Lock()
	defer l.sourceMutex.Unlock()
	return l.hasFailedRead || hasTruncatedSource
}

// CountUnreadable counts the skipped lines and the incompletely read files among the logs of r.
func (l *Loader) CountUnreadable(r *run.Run) (lineCount, fileCount int) {
	eventSources := collectEventSources(r)
	// Sidecar files have no events, but are in a directory named after the session.
	isSidecar := func(path string) bool { return strings.Contains("/"+path, "/"+r.ID+"/") }

	runPaths := map[string]bool{}
	incompletePaths := map[string]bool{}
	for _, s := range l.Sources() {
		belongsToRun := eventSources[s.id] || s.IsLog() && isSidecar(s.path)
		if !belongsToRun {
			continue
		}
		runPaths[s.path] = true
		lineCount += s.skippedLines.countLines()
		if s.truncationErr != nil {
			incompletePaths[s.path] = true
		}
	}

	l.sourceMutex.Lock()
	defer l.sourceMutex.Unlock()
	for _, problem := range l.fileProblems {
		// A problem names the compressed file; its source has no such suffix.
		path := strings.TrimSuffix(strings.TrimSuffix(problem.File, ".gz"), ".zst")
		if runPaths[path] || isSidecar(path) {
			incompletePaths[path] = true
		}
	}
	return lineCount, len(incompletePaths)
}

func collectEventSources(r *run.Run) map[run.SourceID]bool {
	sourceIDs := map[run.SourceID]bool{}
	for _, agent := range r.Agents {
		for i := range agent.Events {
			sourceIDs[agent.Events[i].InputRef.Source] = true
			sourceIDs[agent.Events[i].OutputRef.Source] = true
		}
	}
	return sourceIDs
}
