package viewer

import (
	"context"
	"errors"
	"net/url"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

const (
	// loadWorkerCount files are read concurrently, which hides the latency of small ones.
	loadWorkerCount = 8
	// firstPreviewDelay is when a long load first shows its runs. The delay then doubles, as each build costs more.
	firstPreviewDelay = 500 * time.Millisecond
	// progressInterval is the time between two updates of a progress bar.
	progressInterval = 250 * time.Millisecond
	// preloadedBodyCount is about one screen of events. Preloading them avoids a frame without bodies.
	preloadedBodyCount = 20
	// maxHeapSize leaves memory for the largest slice to double and for the views. A wasm heap ends at 4 GiB.
	maxHeapSize = 1500 << 20
)

var errMemoryLimit = errors.New("these logs exceed the page's memory limit, " +
	"so only their first part is shown: open fewer at once, or use `awv inspect`")

// fileLoad reads the files of one [Workspace.Open] in the background.
type fileLoad struct {
	workspace    *Workspace
	loader       *loader.Loader
	sourceParams url.Values
	ctx          context.Context
	stop         context.CancelCauseFunc
	// incompleteRun is the open run if it lacks logs that the files may hold, and incompleteLoader its loader.
	incompleteRun    *run.Run
	incompleteLoader *loader.Loader
	// directoryRun is set if the files are those of one run of the opened directory.
	directoryRun *directoryRun

	// mutex guards the fields below, which the workers update.
	mutex        sync.Mutex
	state        Progress
	start        time.Time
	nextPreview  time.Duration
	nextProgress time.Duration
}

type loadResult struct {
	runs        runSet
	err         error
	firstBodies bodyMap
	// openOther opens a file that a [FileHandler] accepted.
	openOther func()
}

func newFileLoad(workspace *Workspace, sourceParams url.Values) *fileLoad {
	ctx, stop := context.WithCancelCause(workspace.env.Scheduler.Context())
	return &fileLoad{
		workspace:    workspace,
		loader:       workspace.newLoader(),
		sourceParams: sourceParams,
		ctx:          ctx,
		stop:         stop,
		nextPreview:  firstPreviewDelay,
		nextProgress: progressInterval,
	}
}

func (l *fileLoad) cancel() { l.stop(context.Canceled) }

func (l *fileLoad) progress() Progress {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.state
}

func (l *fileLoad) run(list FileLister) {
	defer l.cancel()
	files, err := list(l.ctx)
	isNewSource := l.directoryRun == nil && l.incompleteRun == nil
	if err == nil && isNewSource && mayHoldManyRuns(l.ctx, files) && l.ctx.Err() == nil {
		l.workspace.env.Scheduler.Post(func() { l.workspace.scanFiles(l, files) })
		return
	}
	if err == nil {
		err = l.readFiles(files)
	}
	result := loadResult{err: err}
	if !errors.Is(err, context.Canceled) {
		result.runs = l.buildRuns()
	}
	switch runs := result.runs.listed; {
	case len(runs) == 1:
		result.firstBodies = l.readFirstBodies(runs[0].Agents[0])
	case len(runs) == 0 && len(files) == 1 && err == nil:
		result.openOther = l.offerFile(files[0])
	}
	l.workspace.env.Scheduler.Post(func() { l.workspace.finishLoad(l, result) })
}

func (l *fileLoad) readFiles(files []source.File) error {
	// The newest runs are the most likely to be opened.
	slices.SortStableFunc(files, func(a, b source.File) int { return b.Modified.Compare(a.Modified) })
	l.mutex.Lock()
	l.start = l.workspace.env.Scheduler.Now()
	l.state.TotalFiles = len(files)
	for i, file := range files {
		l.state.TotalBytes += file.Size
		files[i].Open = func() (source.Content, error) {
			l.countOpenedFile()
			return file.Open()
		}
	}
	l.mutex.Unlock()
	// Load fails only when ctx ends, and the cause says why.
	_ = l.loader.Load(l.ctx, files, loader.LoadOptions{WorkerCount: loadWorkerCount, OnProgress: l.handleProgress})
	return context.Cause(l.ctx)
}

func (l *fileLoad) countOpenedFile() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.state.OpenedFiles++
}

// handleProgress is called by the workers with each number of bytes read, and with 0 between chunks.
func (l *fileLoad) handleProgress(byteCount int) {
	if byteCount > 0 {
		l.mutex.Lock()
		l.state.DoneBytes += int64(byteCount)
		l.mutex.Unlock()
		return
	}
	env := l.workspace.env
	switch isPreviewDue, isProgressDue := l.takeDueUpdates(); {
	case isPreviewDue:
		runs := l.buildRuns()
		env.Scheduler.Post(func() { l.workspace.showLoadedRuns(l, runs) })
	case isProgressDue:
		env.Scheduler.RequestFrame()
		if isHeapFull() {
			l.stop(errMemoryLimit)
		}
	}
	if env.Storage.WaitForCapacity() != nil {
		l.stop(errMemoryLimit)
	}
	timeslice.Yield(l.ctx)
}

// takeDueUpdates reports which update is due, and schedules the next one of its kind.
func (l *fileLoad) takeDueUpdates() (isPreviewDue, isProgressDue bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	elapsed := l.workspace.env.Scheduler.Now().Sub(l.start)
	switch {
	// Past the halfway point, the load ends before the next preview would be due.
	case elapsed > l.nextPreview && !l.state.isPastHalfway():
		l.nextPreview = 2 * elapsed
		return true, false
	case elapsed > l.nextProgress:
		l.nextProgress = elapsed + progressInterval
		return false, true
	}
	return false, false
}

func (p Progress) isPastHalfway() bool {
	if p.TotalBytes == 0 {
		return p.TotalFiles > loadWorkerCount && 2*p.OpenedFiles > p.TotalFiles
	}
	return 2*p.DoneBytes > p.TotalBytes
}

func isHeapFull() bool {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc > maxHeapSize
}

// buildRuns returns the runs read so far.
func (l *fileLoad) buildRuns() runSet {
	runs := buildRunSet(l.ctx, l.loader, l.workspace.prices)
	if l.directoryRun != nil {
		runs = runs.withOnly(l.directoryRun.id)
	}
	if len(runs.listed) == 1 {
		runs.precomputed = precomputeAnalysis(l.ctx, runs.listed[0])
	}
	return runs
}

func (l *fileLoad) readFirstBodies(agent *run.Agent) bodyMap {
	events := make([]*run.Event, min(len(agent.Events), preloadedBodyCount))
	for i := range events {
		events[i] = &agent.Events[i]
	}
	return readBodies(l.ctx, l.loader, events)
}

func (l *fileLoad) offerFile(file source.File) (open func()) {
	for _, handler := range l.workspace.fileHandlers {
		if open := handler(file); open != nil {
			return open
		}
	}
	return nil
}
