package viewer

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// Directory is a directory whose logs can be followed as they grow.
type Directory interface {
	// NextChanges returns all files on its first call, and blocks until there are changes on later calls.
	NextChanges(ctx context.Context) (DirectoryChanges, error)
}

// DirectoryChanges is the difference between two listings of a [Directory].
type DirectoryChanges struct {
	// Files are new or changed.
	Files        []source.File
	RemovedPaths []string
}

// directorySource is the [summarySource] of an opened directory. It holds summaries, and the events of at most one run.
type directorySource struct {
	workspace    *Workspace
	env          Environment
	sourceParams url.Values
	ctx          context.Context
	close        context.CancelFunc
	index        *runindex.Index

	// files is keyed by path. It is replaced on each change, because background work reads it.
	files map[string]source.File
	list  *summaryList
	// isWatching is set while changes are received. Without it, files is a snapshot.
	isWatching bool
	// isSyncing is set from the start of a sync until the end of its cooldown. needsSync requests another one.
	isSyncing, needsSync bool
	// doneBytes and openedFileCount are the progress of the first sync.
	doneBytes, openedFileCount atomic.Int64
	publishTimer               timer
	// retainedFiles maps the paths of the runs in isRunRetained to a source.File with stored content.
	retainedFiles sync.Map
	isRunRetained map[string]bool
	// run is nil unless a run of the directory is open.
	run *directoryRun
}

// OpenDirectory replaces the loaded runs by those in directory, and follows it.
// sourceParams stay in the route, so that a reload opens the same directory.
func (w *Workspace) OpenDirectory(sourceParams url.Values, directory Directory) {
	w.cancelAllLoads()
	w.sourceParams = sourceParams
	w.beginLoad()
	w.startScan(sourceParams, true).awaitChanges(directory)
}

// startScan returns a source without files, which replaces the loaded runs once it has runs to show.
func (w *Workspace) startScan(sourceParams url.Values, isWatching bool) *directorySource {
	d := &directorySource{workspace: w, env: w.env, sourceParams: sourceParams, list: new(summaryList)}
	d.ctx, d.close = context.WithCancel(w.env.Scheduler.Context())
	d.isWatching = isWatching
	d.isRunRetained = map[string]bool{}
	d.index = d.newIndex()
	w.scan = d
	return d
}

func (d *directorySource) listSummaries() *summaryList { return d.list }

func (d *directorySource) isFollowed() bool { return d.isWatching }

// post runs change on the front end's goroutine, unless the source has been closed by then.
func (d *directorySource) post(change func()) {
	d.env.Scheduler.Post(func() {
		if d.ctx.Err() == nil {
			change()
		}
	})
}

func (d *directorySource) awaitChanges(directory Directory) {
	go func() {
		changes, err := directory.NextChanges(d.ctx)
		d.post(func() {
			if err != nil {
				d.stopWatching(err)
				return
			}
			d.applyChanges(changes)
			d.awaitChanges(directory)
		})
	}()
}

func (d *directorySource) stopWatching(err error) {
	d.isWatching = false
	if d.files == nil {
		d.workspace.cancelScan()
	} else {
		err = fmt.Errorf("the directory is no longer followed: %w", err)
	}
	d.workspace.ShowLoadError(err)
}

func (d *directorySource) applyChanges(changes DirectoryChanges) {
	files := make(map[string]source.File, len(d.files)+len(changes.Files))
	maps.Copy(files, d.files)
	for _, path := range changes.RemovedPaths {
		delete(files, path)
	}
	for _, file := range changes.Files {
		files[file.Path] = file
	}
	d.files = files
	d.requestSync()
	if d.run != nil {
		d.run.requestSync()
	}
}

func (d *directorySource) progress() Progress {
	progress := Progress{
		DoneBytes:   d.doneBytes.Load(),
		OpenedFiles: min(int(d.openedFileCount.Load()), len(d.files)),
		TotalFiles:  len(d.files),
	}
	for _, file := range d.files {
		progress.TotalBytes += file.Size
	}
	return progress
}

// showScannedRuns shows what the first sync of d has found so far.
func (w *Workspace) showScannedRuns(d *directorySource) {
	onlyRun := d.list.findOnlyRun()
	isComplete := d.list.isComplete
	if isComplete && !d.list.hasListedRun() && !d.isWatching {
		w.cancelScan()
		w.loadErrors = describeEmptyLoad(d.list.problems)
		return
	}
	hasSeveralRuns := onlyRun == nil && d.list.hasListedRun()
	if w.directory != d && (isComplete || hasSeveralRuns) {
		w.replaceLogs(w.newLoader(), d.sourceParams)
		w.home.resetUnlessRequested()
		w.directory = d
		w.screen = ScreenRuns
	}
	if !isComplete {
		return
	}
	w.scan = nil
	switch requestedID := w.pendingRoute.Get(ParamRun); {
	case w.load != nil || d.run != nil:
	case d.list.find(requestedID) != nil:
		d.openRun(requestedID)
	case onlyRun != nil && !w.pendingRoute.Has(ParamScreen):
		d.openRun(onlyRun.ID)
	default:
		w.pendingRoute = nil
	}
}

// cancelScan abandons the directory that is being read for the first time, if there is one.
func (w *Workspace) cancelScan() {
	scan := w.scan
	if scan == nil {
		return
	}
	w.scan = nil
	scan.close()
	if w.directory == scan {
		w.replaceLogs(w.newLoader(), nil)
	}
}
