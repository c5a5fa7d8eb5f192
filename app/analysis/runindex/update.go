package runindex

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// Options configures one update. The zero value reads one file at a time.
type Options struct {
	// WorkerCount is the number of batches that are processed concurrently.
	WorkerCount int
	// Cache is an earlier result of [Index.EncodeCache] from the same build. It is ignored if it is damaged.
	Cache []byte
	// OnStart is called with the files that must be read, after the runs that need none have been published.
	OnStart func(unreadFiles []source.File)
	// OnProgress is [loader.LoadOptions.OnProgress] for those files.
	OnProgress func(byteCount int)
	// LoadFile, if set, replaces the reading of each file, so that the caller can parse only appended bytes.
	// It returns a loader from [Index.NewLoader] that holds only file, and that is not written until the
	// update returns. WorkerCount must then be at most 1.
	LoadFile func(ctx context.Context, file source.File) *loader.Loader
}

// Sync makes files, whose paths must be distinct, the content of the index. It reads only those whose size,
// modification time or revision has changed. The only error is that of ctx; a later call completes the work.
func (x *Index) Sync(ctx context.Context, files []source.File, options Options) error {
	isListed := make(map[string]bool, len(files))
	for _, file := range files {
		isListed[file.Path] = true
	}
	var removedPaths []string
	isUnsummarized := map[*group]bool{}
	var unsummarized []*group
	x.mutex.Lock()
	for filePath, record := range x.graph.records {
		if !isListed[filePath] {
			removedPaths = append(removedPaths, filePath)
		}
		for _, part := range record.fragments {
			if part.group.result == nil && !isUnsummarized[part.group] {
				isUnsummarized[part.group] = true
				unsummarized = append(unsummarized, part.group)
			}
		}
	}
	x.mutex.Unlock()
	u := &update{index: x, options: options, deferredGroups: unsummarized}
	return u.run(ctx, files, removedPaths)
}

// Update is [Index.Sync] for a part of the files: it adds or refreshes files, and removes removedPaths.
// Several updates may run concurrently.
func (x *Index) Update(ctx context.Context, files []source.File, removedPaths []string, options Options) error {
	u := &update{index: x, options: options}
	return u.run(ctx, files, removedPaths)
}

// update is the state of one call of [Index.Update].
type update struct {
	index   *Index
	options Options
	cache   cacheContent
	// previousRecords holds the record that each unread file had at the start, or nil.
	previousRecords map[string]*fileRecord
	// deferredGroups are summarized after all files have been read. The index's mutex guards them.
	deferredGroups []*group
}

func (u *update) run(ctx context.Context, files []source.File, removedPaths []string) error {
	u.cache = decodeCache(u.options.Cache)
	var unreadFiles []source.File
	u.index.modify(func() { unreadFiles = u.applyKnownFiles(files, removedPaths) })
	if u.options.OnStart != nil {
		u.options.OnStart(unreadFiles)
	}
	windows := planWindows(unreadFiles)
	forEachInParallel(ctx, len(windows), u.options.WorkerCount, func(i int) { u.readWindow(ctx, windows[i]) })

	u.index.mutex.Lock()
	groups := slices.DeleteFunc(u.deferredGroups, func(g *group) bool { return g.isDissolved || g.result != nil })
	u.index.mutex.Unlock()
	sortNewestFirst(groups)
	batches := planBatches(groups)
	forEachInParallel(ctx, len(batches), u.options.WorkerCount, func(i int) {
		u.index.newBatch(u.options).summarizeGroups(ctx, batches[i])
	})
	return ctx.Err()
}

// applyKnownFiles applies the removals and the cached records, and returns the files that must be read.
func (u *update) applyKnownFiles(files []source.File, removedPaths []string) (unreadFiles []source.File) {
	x := u.index
	for _, filePath := range removedPaths {
		x.graph.removeRecord(filePath)
	}
	u.previousRecords = map[string]*fileRecord{}
	usedCacheCount := 0
	for _, file := range files {
		stamp := computeStamp(file)
		current := x.graph.records[file.Path]
		cached := u.cache.records[file.Path]
		_, isRepeated := u.previousRecords[file.Path]
		switch {
		case isRepeated, current != nil && current.stamp == stamp && !current.isProvisional(u.options):
		case cached != nil && cached.stamp == stamp:
			cached.file = file
			x.graph.addRecord(cached)
			usedCacheCount++
		default:
			u.previousRecords[file.Path] = current
			unreadFiles = append(unreadFiles, file)
		}
	}
	if len(removedPaths) > 0 || usedCacheCount < len(u.cache.records) {
		x.isCacheStale = true
	}
	u.deferredGroups = append(u.deferredGroups, x.regroup(u.cache.results)...)
	return unreadFiles
}

// readWindow indexes files, and summarizes the affected groups while their files are still loaded.
func (u *update) readWindow(ctx context.Context, files []source.File) {
	x := u.index
	current := x.newBatch(u.options)
	current.loadFiles(ctx, files, u.options.OnProgress)
	if ctx.Err() != nil {
		return
	}
	records := make([]*fileRecord, len(files))
	for i, file := range files {
		records[i] = newFileRecord(ctx, file, current.loaders[file.Path])
		records[i].isFollowed = u.options.LoadFile != nil
	}
	var groups []*group
	x.modify(func() {
		for _, record := range records {
			// A concurrent update that has changed the record has read the file later.
			if filePath := record.file.Path; x.graph.records[filePath] == u.previousRecords[filePath] || record.isFollowed {
				x.graph.addRecord(record)
				x.isCacheStale = x.isCacheStale || record.isCacheable()
			}
		}
		groups = x.regroup(u.cache.results)
		u.deferredGroups = append(u.deferredGroups, groups...)
	})
	// A group with many bytes outside the window is likely to change again, so it waits for the last window.
	remainingBytes := int64(batchSize)
	isCounted := map[string]bool{}
	sortNewestFirst(groups)
	groups = slices.DeleteFunc(groups, func(g *group) bool {
		missingBytes := g.countBytes(func(path string) bool { return current.loaders[path] == nil && !isCounted[path] })
		if missingBytes > remainingBytes {
			return true
		}
		remainingBytes -= missingBytes
		for _, file := range g.files {
			isCounted[file.Path] = true
		}
		return false
	})
	current.summarizeGroups(ctx, groups)
}

// planWindows divides files into windows of about batchSize bytes, the most recently modified first.
// A log and the directory with its name stay together, as they usually form one group.
func planWindows(files []source.File) [][]source.File {
	isStem := make(map[string]bool, len(files))
	for _, file := range files {
		isStem[strings.TrimSuffix(file.Path, path.Ext(file.Path))] = true
	}
	type cluster struct {
		stem     string
		files    []source.File
		modified time.Time
	}
	var clusters []*cluster
	clustersByStem := map[string]*cluster{}
	for _, file := range files {
		stem := file.Path
		for scope := range iterateScopes(file.Path) {
			if isStem[scope] {
				stem = scope
			}
		}
		if clustersByStem[stem] == nil {
			clustersByStem[stem] = &cluster{stem: stem}
			clusters = append(clusters, clustersByStem[stem])
		}
		owner := clustersByStem[stem]
		owner.files = append(owner.files, file)
		if file.Modified.After(owner.modified) {
			owner.modified = file.Modified
		}
	}
	slices.SortFunc(clusters, func(a, b *cluster) int {
		return cmp.Or(b.modified.Compare(a.modified), strings.Compare(b.stem, a.stem))
	})
	var windows [][]source.File
	windowBytes := int64(batchSize)
	for _, next := range clusters {
		if windowBytes >= batchSize {
			windows = append(windows, nil)
			windowBytes = 0
		}
		for _, file := range next.files {
			windows[len(windows)-1] = append(windows[len(windows)-1], file)
			windowBytes += estimateSize(file)
		}
	}
	return windows
}

// forEachInParallel calls process with each index below count, in order and on up to workerCount goroutines.
// It starts no call after ctx is canceled.
func forEachInParallel(ctx context.Context, count, workerCount int, process func(index int)) {
	indexes := make(chan int, count)
	for i := range count {
		indexes <- i
	}
	close(indexes)
	var workers sync.WaitGroup
	for range min(max(workerCount, 1), count) {
		workers.Go(func() {
			for i := range indexes {
				if ctx.Err() == nil {
					process(i)
				}
			}
		})
	}
	workers.Wait()
}
