package viewer

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// maxLoadErrors is the number of problems shown when a load gives no run.
const maxLoadErrors = 5

// FileLister returns the files to open. It is called in a goroutine and may block.
type FileLister func(ctx context.Context) ([]source.File, error)

// FileHandler is offered a single opened file that holds no run. It is called in a goroutine
// and may block. It returns the function that opens the file, or nil to decline it.
type FileHandler func(file source.File) (open func())

// Progress is the state of a load.
type Progress struct {
	// TotalBytes is 0 if the sizes are unknown.
	DoneBytes, TotalBytes int64
	// OpenedFiles of TotalFiles have been opened. Both are 0 for a run from a relay.
	OpenedFiles, TotalFiles int
}

// AddFileHandler registers handler for files that are not logs.
func (w *Workspace) AddFileHandler(handler FileHandler) {
	w.fileHandlers = append(w.fileHandlers, handler)
}

// IsLoading reports whether files, a directory or a run from the relay are being read.
func (w *Workspace) IsLoading() bool { return w.scan != nil || w.isLoadingRuns() }

// isLoadingRuns reports whether the workspace's loader is about to be filled or replaced.
func (w *Workspace) isLoadingRuns() bool { return w.load != nil || w.live != nil && w.live.isLoading }

// Progress returns the state of the current load, or the zero value.
func (w *Workspace) Progress() Progress {
	switch {
	case w.load != nil:
		return w.load.progress()
	case w.scan != nil:
		return w.scan.progress()
	case w.IsLoading():
		return w.live.progress()
	}
	return Progress{}
}

// CancelLoad stops the current load, if there is one.
func (w *Workspace) CancelLoad() {
	switch {
	case w.load != nil && w.load.directoryRun != nil:
		w.ShowScreen(ScreenRuns)
	case w.load != nil:
		w.load.cancel()
	case w.scan != nil:
		w.cancelScan()
	case w.screen == ScreenRuns:
		w.releaseRun()
	case w.IsLoading():
		w.live.cancelLoad()
	}
}

// cancelFileLoad stops the load of files, if there is one, and ignores its result.
func (w *Workspace) cancelFileLoad() {
	if w.load != nil {
		w.load.cancel()
	}
	w.load = nil
}

func (w *Workspace) cancelLocalLoads() {
	w.cancelFileLoad()
	w.cancelScan()
}

// LoadErrors returns the lines that say why the last load failed, or nil.
func (w *Workspace) LoadErrors() []string { return w.loadErrors }

// ShowLoadError makes err the only entry of [Workspace.LoadErrors].
func (w *Workspace) ShowLoadError(err error) { w.loadErrors = []string{err.Error()} }

// DismissLoadErrors clears [Workspace.LoadErrors].
func (w *Workspace) DismissLoadErrors() { w.loadErrors = nil }

// Open replaces the loaded runs by those in the files that list returns; the old runs stay until
// there is a new one to show. A directory of many runs is summarized instead, and each run is loaded on demand.
// Files that hold missing logs of the open run are added to it instead.
// Non-nil sourceParams stay in the route, so that a reload opens the same files.
// On the comparison screen, the files become its second run.
func (w *Workspace) Open(sourceParams url.Values, list FileLister) {
	if sourceParams == nil && w.comparison.acceptsFiles() {
		w.comparison.openFiles(list)
		return
	}
	w.cancelAllLoads()
	load := newFileLoad(w, sourceParams)
	if sourceParams == nil && w.directory == nil && w.runView.lacksLogs() {
		load.incompleteRun = w.runView.run
		load.incompleteLoader = w.loader
	}
	if sourceParams != nil {
		w.sourceParams = sourceParams
	}
	w.startLoad(load, list)
}

func (w *Workspace) cancelAllLoads() {
	w.cancelLocalLoads()
	if w.isLoadingRuns() {
		w.live.cancelLoad()
	}
}

func (w *Workspace) startLoad(load *fileLoad, list FileLister) {
	w.cancelFileLoad()
	w.load = load
	w.beginLoad()
	go load.run(list)
}

func (w *Workspace) beginLoad() {
	w.loadErrors = nil
	w.onLoadStart.notify()
	// Most loads finish before a progress bar could be read.
	w.env.Scheduler.AfterDelay(progressInterval, w.env.Scheduler.RequestFrame)
}

// scanFiles replaces load, whose files hold many runs, by a directory that is not followed.
func (w *Workspace) scanFiles(load *fileLoad, files []source.File) {
	if w.load == load {
		w.load = nil
		w.startScan(load.sourceParams, false).applyChanges(DirectoryChanges{Files: files})
	}
}

// adoptLoader makes the loader of load the current one.
func (w *Workspace) adoptLoader(load *fileLoad) {
	opened := load.directoryRun
	if opened == nil {
		w.replaceLogs(load.loader, load.sourceParams)
		w.home.resetUnlessRequested()
		return
	}
	w.replaceLoader(load.loader, load.sourceParams)
	w.watchedRunID = opened.id
	opened.directory.run = opened
}

// lacksLogs reports whether the view shows a run from files that refers to logs that are not loaded.
func (v *RunView) lacksLogs() bool {
	return v.run != nil && !v.isLive && (v.run.MissingAgentCount > 0 || !v.run.HasRoot())
}

// showLoadedRuns shows the runs that load has read so far.
func (w *Workspace) showLoadedRuns(load *fileLoad, runs runSet) {
	if w.load != load || len(runs.listed) == 0 {
		return
	}
	if w.loader != load.loader {
		w.adoptLoader(load)
	}
	view := w.runView
	hasDefaultSelection := view.run != nil && len(w.runs.listed) == 1 && view.agent.Index == 0 && view.IsAtEnd()
	w.applyRuns(runs)
	switch {
	case !hasDefaultSelection || view.run == nil:
	case len(runs.listed) > 1:
		// The run was opened only because it was the first one read.
		view.Close()
		w.screen = ScreenRuns
	case view.tab == TabTranscript:
		view.tab = defaultTab(view.run)
	}
}

func (w *Workspace) finishLoad(load *fileLoad, result loadResult) {
	if w.load != load {
		return
	}
	isCanceled := errors.Is(result.err, context.Canceled)
	switch {
	case isCanceled && w.loader == load.loader:
		w.replaceLoader(w.newLoader(), nil)
	case isCanceled:
	case load.completesOpenRun(result.runs.listed):
		w.addMissingLogs(load)
	case result.err != nil:
		w.showLoadedRuns(load, result.runs)
		w.ShowLoadError(result.err)
	case result.openOther != nil:
		result.openOther()
	case len(result.runs.listed) == 0:
		w.loadErrors = describeEmptyLoad(load.loader.Problems())
	default:
		w.showLoadedRuns(load, result.runs)
		if w.runView.bodies != nil {
			w.runView.bodies.putAll(result.firstBodies)
		}
	}
	isAdopted := w.loader == load.loader || w.loader == load.incompleteLoader && !isCanceled
	if isAdopted || load.directoryRun != nil {
		// All files have been read, so a pending route's run is not among them.
		w.pendingRoute = nil
	}
	w.load = nil
	if w.directory != nil && w.directory.run != nil {
		w.directory.run.requestSync()
	}
}

// completesOpenRun reports whether the loaded files, which gave runs, belong to the run that lacks logs.
func (l *fileLoad) completesOpenRun(runs []*run.Run) bool {
	if l.incompleteRun == nil {
		return false
	}
	if len(runs) == 0 {
		// Sidecar files give no run by themselves.
		return len(l.loader.Sources()) > 0
	}
	return slices.ContainsFunc(runs, func(r *run.Run) bool {
		return r.ID == l.incompleteRun.ID || l.incompleteRun.Agent(r.ID) != nil
	})
}

func (w *Workspace) addMissingLogs(load *fileLoad) {
	load.incompleteLoader.AdoptSources(load.loader)
	w.replaceLoader(load.incompleteLoader, nil)
	w.rebuildRuns()
	if completed := w.FindRun(load.incompleteRun.ID); completed != nil {
		w.ShowRun(completed)
	}
}

func describeEmptyLoad(problems []loader.Problem) []string {
	if len(problems) == 0 {
		return []string{"No run was found in these files. " + builtin.DescribeFormats()}
	}
	var lines []string
	for _, problem := range problems[:min(len(problems), maxLoadErrors)] {
		lines = append(lines, problem.String())
	}
	return lines
}
