package runindex

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// batchSize is the number of log bytes whose events one worker holds at a time, unless a single group is larger.
const batchSize = 16 << 20

// batch holds loaded files, each in a loader of its own, until it is dropped.
type batch struct {
	index        *Index
	options      Options
	loaderConfig loader.Config
	loaders      map[string]*loader.Loader
}

func (x *Index) newBatch(options Options) *batch {
	return &batch{index: x, options: options, loaderConfig: x.newLoaderConfig(), loaders: map[string]*loader.Loader{}}
}

// planBatches divides groups into batches and preserves their order. A batch with a shared file is at least
// twice as large as that file, so that reading the file again for the next batch at most doubles the work.
func planBatches(groups []*group) [][]*group {
	var batches [][]*group
	var totalBytes, maxBytes int64
	isIncluded := map[string]bool{}
	isMissing := func(path string) bool { return !isIncluded[path] }
	for _, g := range groups {
		if len(batches) == 0 || totalBytes >= maxBytes && g.countBytes(isMissing) > 0 {
			batches = append(batches, nil)
			totalBytes = 0
			maxBytes = batchSize
			clear(isIncluded)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], g)
		totalBytes += g.countBytes(isMissing)
		for _, record := range g.records {
			isIncluded[record.file.Path] = true
			if record.isShared {
				maxBytes = max(maxBytes, 2*record.file.Size)
			}
		}
	}
	return batches
}

// countBytes sums the sizes of the files of g whose paths satisfy isCounted.
func (g *group) countBytes(isCounted func(path string) bool) int64 {
	var byteCount int64
	for _, file := range g.files {
		if isCounted(file.Path) {
			byteCount += estimateSize(file)
		}
	}
	return byteCount
}

func sortNewestFirst(groups []*group) {
	writeTimes := make(map[*group]run.Time, len(groups))
	for _, g := range groups {
		for _, part := range g.fragments {
			writeTimes[g] = max(writeTimes[g], part.writeTime)
		}
	}
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(writeTimes[b], writeTimes[a]), cmp.Compare(a.signature, b.signature))
	})
}

// loadFiles loads those of files that b does not hold. onProgress may be nil.
func (b *batch) loadFiles(ctx context.Context, files []source.File, onProgress func(byteCount int)) {
	var missingFiles []source.File
	for _, file := range files {
		switch {
		case b.loaders[file.Path] != nil:
		case b.options.LoadFile != nil:
			b.loaders[file.Path] = b.options.LoadFile(ctx, file)
		default:
			b.loaders[file.Path] = loader.New(b.loaderConfig)
			missingFiles = append(missingFiles, file)
		}
	}
	options := loader.LoadOptions{OnProgress: func(byteCount int) {
		timeslice.Yield(ctx)
		if onProgress != nil {
			onProgress(byteCount)
		}
	}}
	forEachInParallel(ctx, len(missingFiles), b.options.WorkerCount, func(i int) {
		_ = b.loaders[missingFiles[i].Path].Load(ctx, missingFiles[i:i+1], options) // The caller checks ctx.
	})
}

// forEachGroup loads groups and calls visit with the runs of each, and with the loader that has their bodies.
func (b *batch) forEachGroup(ctx context.Context, groups []*group, visit func(*group, *loader.Loader, []*run.Run)) {
	var sharingGroups []*group
	for _, g := range groups {
		if slices.ContainsFunc(g.records, func(record *fileRecord) bool { return record.isShared }) {
			sharingGroups = append(sharingGroups, g)
		} else {
			b.buildTogether(ctx, []*group{g}, visit)
		}
	}
	// One build for all of them links each shared file once.
	b.buildTogether(ctx, sharingGroups, visit)
}

func (b *batch) buildTogether(ctx context.Context, groups []*group, visit func(*group, *loader.Loader, []*run.Run)) {
	var files []source.File
	for _, g := range groups {
		files = append(files, g.files...)
	}
	b.loadFiles(ctx, files, nil)
	if len(groups) == 0 || ctx.Err() != nil {
		return
	}
	logs := loader.New(b.loaderConfig)
	isAdopted := map[string]bool{}
	for _, file := range files {
		if !isAdopted[file.Path] {
			isAdopted[file.Path] = true
			logs.AdoptSources(b.loaders[file.Path])
		}
	}
	runsByGroup := assignRuns(logs, logs.BuildRuns(ctx), groups)
	for _, g := range groups {
		timeslice.Yield(ctx)
		visit(g, logs, runsByGroup[g])
	}
}

// assignRuns assigns runs to groups by ID. It omits the runs of other groups, which a shared file has brought along.
func assignRuns(logs *loader.Loader, runs []*run.Run, groups []*group) map[*group][]*run.Run {
	// groupsByKey has nil for the keys of the other groups.
	groupsByKey := map[uint64]*group{}
	groupsByStreamPath := map[string]*group{}
	for _, g := range groups {
		for _, record := range g.records {
			if len(record.streamPaths) == 0 || groupsByStreamPath[record.streamPaths[0]] != nil {
				continue
			}
			for _, streamPath := range record.streamPaths {
				groupsByStreamPath[streamPath] = g
			}
			assignKeys(groupsByKey, record.fragments, nil)
		}
	}
	for _, g := range groups {
		assignKeys(groupsByKey, g.fragments, g)
	}
	runsByGroup := map[*group][]*run.Run{}
	for _, r := range runs {
		owner, isKnown := groupsByKey[format.HashString(r.ID)]
		if events := r.Agents[0].Events; !isKnown && len(events) > 0 {
			// The linker has derived the ID from several files.
			if origin := logs.Source(events[0].InputRef.Source); origin != nil {
				owner = groupsByStreamPath[origin.Path()]
			}
		}
		runsByGroup[owner] = append(runsByGroup[owner], r)
	}
	return runsByGroup
}

func assignKeys(groupsByKey map[uint64]*group, fragments []*fragment, owner *group) {
	for _, part := range fragments {
		for _, key := range part.keys {
			groupsByKey[key] = owner
		}
	}
}

// summarizeGroups publishes the runs of each of groups, unless it has been replaced in the meantime.
func (b *batch) summarizeGroups(ctx context.Context, groups []*group) {
	x := b.index
	b.forEachGroup(ctx, groups, func(g *group, logs *loader.Loader, runs []*run.Run) {
		result := b.summarizeGroup(ctx, g, logs, runs)
		x.modify(func() {
			if !g.isDissolved && ctx.Err() == nil {
				x.publish(g, result)
				x.isCacheStale = x.isCacheStale || !result.isVolatile
			}
		})
	})
}

func (b *batch) summarizeGroup(ctx context.Context, g *group, logs *loader.Loader, runs []*run.Run) *groupResult {
	isFollowed := b.options.LoadFile != nil
	result := &groupResult{isVolatile: isFollowed || logs.HasReadError()}
	commandCache := history.CommandCache{}
	if isFollowed {
		commandCache = b.index.collectCommands(runs)
		result.commands = commandCache
	}
	result.hasFindings = g.requiredDetails.hasFindings
	if result.hasFindings {
		result.summaries = commandCache.Summarize(ctx, logs, runs)
	} else {
		result.summaries = history.SummarizeTotals(runs)
	}
	for _, commandIndex := range commandCache {
		result.isVolatile = result.isVolatile || commandIndex.Err != nil
	}
	if g.requiredDetails.hasDerivedText && !isFollowed {
		return result.withDerivedText(ctx, logs, runs, commandCache)
	}
	return result
}

// collectCommands returns the commands of the previous summaries of runs, where they have been retained.
func (x *Index) collectCommands(runs []*run.Run) history.CommandCache {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	commandCache := history.CommandCache{}
	for _, r := range runs {
		if entry := x.runs[format.HashString(r.ID)]; entry != nil && entry.commands != nil && entry.commands.Err == nil {
			commandCache[r.ID] = entry.commands
		}
	}
	return commandCache
}

// withDerivedText returns a copy of r. If a file cannot be read again, the copy has no derived text,
// so that a search loads the group and reports the error. commandCache may be nil.
func (r groupResult) withDerivedText(
	ctx context.Context, logs *loader.Loader, runs []*run.Run, commandCache history.CommandCache,
) *groupResult {
	var derivedText search.DerivedText
	for _, current := range runs {
		var commandIndex *commands.Index
		if r.hasFindings {
			commandIndex = commands.Read(ctx, current, logs, commandCache[current.ID])
		}
		if err := derivedText.AddRun(ctx, logs, current, commandIndex); err != nil {
			return &r
		}
	}
	r.derivedText = derivedText.String()
	r.hasDerivedText = true
	return &r
}
