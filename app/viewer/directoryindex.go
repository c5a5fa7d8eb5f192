package viewer

import (
	"context"
	"io"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

const (
	// indexWorkerCount batches are read concurrently, which hides the latency of small files.
	indexWorkerCount = 4
	// syncCooldownFactor limits summarizing the growing logs of a followed directory to a fifth of the time.
	syncCooldownFactor = 4
	// maxActiveAge is the time since its last event within which a run is expected to be written again.
	maxActiveAge = time.Hour
	// maxRetainedRunCount bounds the runs whose bytes a snapshot stores.
	maxRetainedRunCount = 8
)

func (d *directorySource) newIndex() *runindex.Index {
	return runindex.New(runindex.Config{
		NewLoaderConfig:  d.workspace.newLoaderConfig,
		Price:            d.workspace.prices.Price,
		IsLive:           d.isWatching,
		DefersSearchData: true,
	})
}

// requestSync summarizes the changed files in the background.
func (d *directorySource) requestSync() {
	d.needsSync = d.isSyncing
	if d.isSyncing {
		return
	}
	d.isSyncing = true
	isFirstSync := !d.list.isComplete
	options := runindex.Options{WorkerCount: indexWorkerCount}
	if isFirstSync {
		options.OnProgress = func(byteCount int) { d.doneBytes.Add(int64(byteCount)) }
		d.publishTimer.start(d.env.Scheduler, progressInterval, d.publishProgress)
	}
	knownFiles := d.files
	start := d.env.Scheduler.Now()
	go func() {
		_ = d.index.Sync(d.ctx, d.prepareForIndex(knownFiles), options) // It fails only if the source is closed.
		d.post(func() {
			d.publishTimer.stop()
			d.publish(true)
			var cooldown time.Duration
			if !isFirstSync {
				cooldown = syncCooldownFactor * d.env.Scheduler.Now().Sub(start)
			}
			d.env.Scheduler.AfterDelay(cooldown, d.endCooldown)
		})
	}()
}

func (d *directorySource) endCooldown() {
	d.isSyncing = false
	if d.needsSync && d.ctx.Err() == nil {
		d.requestSync()
	}
}

// prepareForIndex returns files that are read without being stored, and that count as progress when opened.
func (d *directorySource) prepareForIndex(knownFiles map[string]source.File) []source.File {
	files := make([]source.File, 0, len(knownFiles))
	for _, file := range knownFiles {
		open := withoutCopy(file).Open
		file.Open = func() (source.Content, error) {
			d.openedFileCount.Add(1)
			if retained, isRetained := d.retainedFiles.Load(file.Path); isRetained {
				return retained.(source.File).Open()
			}
			return open()
		}
		files = append(files, file)
	}
	return files
}

// publishProgress shows the runs that the first sync has found so far.
func (d *directorySource) publishProgress() {
	if d.ctx.Err() == nil {
		d.publish(false)
		d.publishTimer.start(d.env.Scheduler, progressInterval, d.publishProgress)
	}
}

func (d *directorySource) publish(isComplete bool) {
	d.list = &summaryList{summaries: d.index.Summaries(), problems: d.index.Problems(), isComplete: isComplete}
	if !d.isWatching {
		d.retainActiveRuns()
	}
	if d.workspace.scan == d {
		d.workspace.showScannedRuns(d)
	}
	if d.run != nil {
		d.run.requestSync()
	}
	d.env.Scheduler.RequestFrame()
}

// reprice applies the current prices to the summaries.
func (d *directorySource) reprice() {
	d.index.SetPrices(d.workspace.prices.Price)
	d.publish(d.list.isComplete)
}

// retainActiveRuns stores the bytes of the runs that may still be written.
// A browser cannot read a file of a snapshot once it has grown.
func (d *directorySource) retainActiveRuns() {
	for _, summary := range d.list.summaries[:min(len(d.list.summaries), maxRetainedRunCount)] {
		isFull := len(d.isRunRetained) >= maxRetainedRunCount
		if isFull || d.isRunRetained[summary.ID] || d.env.now().Sub(summary.End).Abs() > maxActiveAge {
			continue
		}
		d.isRunRetained[summary.ID] = true
		files := d.listRunFiles(summary.ID)
		go func() {
			for _, file := range files {
				if stored, err := storeFile(file); err == nil {
					d.retainedFiles.Store(file.Path, stored)
				}
			}
		}()
	}
}

// storeFile reads file, and returns a file whose content no longer depends on the original.
func storeFile(file source.File) (source.File, error) {
	content, err := file.Open()
	if err != nil {
		return file, err
	}
	defer func() { _ = content.Close() }() // Nothing was written.
	size, err := io.Copy(io.Discard, content)
	file.OpenTransient = nil
	file.Open = func() (source.Content, error) { return storedContent{io.NewSectionReader(content, 0, size)}, nil }
	return file, err
}

type storedContent struct{ *io.SectionReader }

func (storedContent) Close() error { return nil }

// listRunFiles returns the current versions of the files of the run with the given id.
func (d *directorySource) listRunFiles(runID string) []source.File {
	var files []source.File
	for _, indexed := range d.index.ListFiles(runID) {
		file, exists := d.files[indexed.Path]
		if retained, isRetained := d.retainedFiles.Load(indexed.Path); isRetained {
			file = retained.(source.File)
		}
		if exists {
			files = append(files, file)
		}
	}
	return files
}

func (d *directorySource) startSearch(job searchJob, report func(searchUpdate)) (stop func()) {
	find := func(ctx context.Context, report func(runindex.SearchReport) error) error {
		options := runindex.SearchOptions{WorkerCount: indexWorkerCount, MaxHitsPerRun: maxHitsPerRun}
		return d.index.Search(ctx, job.query, job.runs, options, report)
	}
	return startLocalSearch(d.env, find, report)
}
