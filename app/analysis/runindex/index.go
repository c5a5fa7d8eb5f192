package runindex

import (
	"cmp"
	"slices"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Config holds the dependencies and options of an [Index].
type Config struct {
	// NewLoaderConfig is called for each batch of files. The index drops the batch's spools when it is done.
	// All results must have the same SourceIDs, or nil.
	NewLoaderConfig func() loader.Config
	// Price is the initial pricer.
	Price run.Pricer
	// IsLive takes [history.Summary.LastWrite] from the files' modification times, and not from the logs' timestamps.
	IsLive bool
	// DefersSearchData makes reading faster and the first search slower.
	DefersSearchData bool
	// OmitsFindings makes reading faster. Summaries may then be those of [history.SummarizeTotals].
	OmitsFindings bool
	// OnChange, if set, is called from any goroutine after summaries have changed. No lock is held.
	OnChange func()
}

// Index holds the summaries of the runs in a set of files. It is safe for concurrent use.
type Index struct {
	config    Config
	sourceIDs *loader.IDSequence

	// mutex guards the remaining fields. It is never held while a file is read or a goroutine yields.
	mutex  sync.Mutex
	graph  graph
	pricer run.Pricer
	// runs is keyed by the hash of the run's ID. It retains an entry for each deleted run.
	runs map[uint64]*runEntry
	// revision counts the changes to runs.
	revision int
	// isCacheStale is set if EncodeCache would return more than the last cache that was read or written.
	isCacheStale bool
}

type runEntry struct {
	// unpriced is the summary in the group's result, or nil for a deleted run.
	unpriced *history.Summary
	summary  *history.Summary
	revision int
	// commands is the entry of the run in [groupResult.commands].
	commands *commands.Index
}

// groupResult is what a group's load produced. It is immutable.
type groupResult struct {
	summaries []*history.Summary
	details
	// derivedText is [search.DerivedText].
	derivedText string
	// commands is retained only while the files are followed.
	commands history.CommandCache
	// isVolatile excludes the result from the cache.
	isVolatile bool
}

// details names the optional parts of a [groupResult], each of which takes about as long as parsing the logs.
type details struct{ hasFindings, hasDerivedText bool }

func (d details) union(other details) details {
	return details{d.hasFindings || other.hasFindings, d.hasDerivedText || other.hasDerivedText}
}

// New returns an empty index.
func New(config Config) *Index {
	return &Index{
		config:    config,
		sourceIDs: cmp.Or(config.NewLoaderConfig().SourceIDs, new(loader.IDSequence)),
		graph:     newGraph(),
		pricer:    config.Price,
		runs:      map[uint64]*runEntry{},
	}
}

// NewLoader returns a loader whose sources the index can combine with its own. See [Options.LoadFile].
func (x *Index) NewLoader() *loader.Loader { return loader.New(x.newLoaderConfig()) }

func (x *Index) newLoaderConfig() loader.Config {
	config := x.config.NewLoaderConfig()
	config.SourceIDs = x.sourceIDs
	if config.NewSpool == nil {
		config.NewSpool = func() source.Spool { return new(source.MemorySpool) }
	}
	// Summaries are priced later, so that what is cached does not depend on the prices.
	config.Price = func(run.Request) (float64, bool) { return 0, false }
	return config
}

// modify calls change with the mutex held, and then reports any change of the summaries.
func (x *Index) modify(change func()) {
	x.mutex.Lock()
	previousRevision := x.revision
	change()
	hasChanged := x.revision != previousRevision
	x.mutex.Unlock()
	if hasChanged && x.config.OnChange != nil {
		x.config.OnChange()
	}
}

// Summaries returns all runs, including the internal ones, in the order of [history.CompareByLastWrite].
func (x *Index) Summaries() []*history.Summary {
	summaries, _ := x.ListChanges(0)
	return summaries
}

// ListChanges is [Index.Summaries] for the runs that have changed after sinceRevision, which is 0
// or the revision that an earlier call returned. Unless it is 0, deleted runs are included.
func (x *Index) ListChanges(sinceRevision int) (summaries []*history.Summary, revision int) {
	x.mutex.Lock()
	revision = x.revision
	if sinceRevision != revision {
		for _, entry := range x.runs {
			if entry.revision > sinceRevision && (sinceRevision > 0 || !entry.summary.IsDeleted) {
				summaries = append(summaries, entry.summary)
			}
		}
	}
	x.mutex.Unlock()
	slices.SortFunc(summaries, history.CompareByLastWrite)
	return summaries, revision
}

// Summary returns the run with the given ID, or nil.
func (x *Index) Summary(runID string) *history.Summary {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if entry := x.runs[format.HashString(runID)]; entry != nil && !entry.summary.IsDeleted {
		return entry.summary
	}
	return nil
}

// ListFiles returns the files from which a loader builds runID as a load of all files would, sorted by path.
// They may hold other runs, such as the session that runID was forked from. The caller must not modify the slice.
func (x *Index) ListFiles(runID string) []source.File {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if owner := x.graph.findGroup(format.HashString(runID)); owner != nil {
		return owner.files
	}
	return nil
}

// FindLogPath returns the path of the largest file that holds a part of runID, or "".
func (x *Index) FindLogPath(runID string) string {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	var largest source.File
	key := format.HashString(runID)
	for _, part := range x.graph.fragmentsByKey[key] {
		file := part.record.file
		isLarger := cmp.Or(cmp.Compare(file.Size, largest.Size), cmp.Compare(file.Path, largest.Path)) > 0
		if part.isRun && part.keys[0] == key && isLarger {
			largest = file
		}
	}
	return largest.Path
}

// FileInfo is what the index knows about one file.
type FileInfo struct {
	IsRead bool
	// StreamPaths are the paths of the file's logs: its own, that of its decompressed form or those of its entries.
	StreamPaths []string
	Problems    []loader.Problem
	// Runs are the listed runs that the file holds a part of. IsPending is set if some have not been summarized.
	Runs      []*history.Summary
	IsPending bool
}

// DescribeFile returns the zero value if the file at path has not been read.
func (x *Index) DescribeFile(path string) FileInfo {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	record := x.graph.records[path]
	if record == nil {
		return FileInfo{}
	}
	info := FileInfo{IsRead: true, StreamPaths: record.streamPaths, Problems: record.problems}
	for _, part := range record.fragments {
		info.IsPending = info.IsPending || part.group.result == nil
		if entry := x.runs[part.keys[0]]; part.isRun && entry != nil && entry.unpriced != nil && !entry.unpriced.IsInternal {
			info.Runs = append(info.Runs, entry.summary)
		}
	}
	return info
}

// Problems returns the problems of all files, sorted by path.
func (x *Index) Problems() []loader.Problem {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	var problems []loader.Problem
	for _, record := range x.graph.records {
		problems = append(problems, record.problems...)
	}
	slices.SortStableFunc(problems, func(a, b loader.Problem) int { return cmp.Compare(a.File, b.File) })
	return problems
}

// SetPrices reprices all runs without reading any file.
func (x *Index) SetPrices(pricer run.Pricer) {
	x.modify(func() {
		x.pricer = pricer
		for _, entry := range x.runs {
			if entry.unpriced == nil {
				continue
			}
			if priced := entry.summary.WithPrices(pricer); !slices.Equal(priced.Spend, entry.summary.Spend) {
				x.setSummary(entry, priced)
			}
		}
	})
}

func (x *Index) setSummary(entry *runEntry, summary *history.Summary) {
	x.revision++
	entry.summary = summary
	entry.revision = x.revision
}

// regroup applies the changes of the graph. It takes the results of unchanged groups from their
// predecessors or from cachedResults, and returns the groups that must be loaded.
func (x *Index) regroup(cachedResults map[uint64]*groupResult) (unsummarized []*group) {
	created, dissolved := x.graph.regroup()
	previousResults := make(map[uint64]*groupResult, len(dissolved))
	for _, previous := range dissolved {
		previousResults[previous.signature] = previous.result
		for _, part := range previous.fragments {
			for _, key := range slices.Concat(part.keys, part.matchedKeys) {
				if x.graph.findGroup(key) == nil {
					x.deleteRun(key)
				}
			}
		}
	}
	for _, current := range created {
		current.requiredDetails = details{!x.config.OmitsFindings, !x.config.DefersSearchData}
		result := previousResults[current.signature]
		if cached := cachedResults[current.signature]; result == nil && cached != nil {
			// A result that replaces the cached one must not lose what another command needs.
			current.requiredDetails = current.requiredDetails.union(cached.details)
			if cached.details == current.requiredDetails {
				result = cached
			}
		}
		if !current.hasRun() {
			result = &groupResult{details: current.requiredDetails}
		}
		if result == nil {
			unsummarized = append(unsummarized, current)
		} else {
			x.publish(current, result)
		}
	}
	return unsummarized
}

func (x *Index) deleteRun(key uint64) {
	if entry := x.runs[key]; entry != nil && entry.unpriced != nil {
		entry.unpriced = nil
		entry.commands = nil
		x.setSummary(entry, &history.Summary{ID: entry.summary.ID, IsDeleted: true})
	}
}

// publish makes the summaries of result the only runs of target.
func (x *Index) publish(target *group, result *groupResult) {
	target.result = result
	writeTimes := target.collectWriteTimes()
	isPublished := make(map[uint64]bool, len(result.summaries))
	for _, unpriced := range result.summaries {
		key := format.HashString(unpriced.ID)
		isPublished[key] = true
		if x.graph.findGroup(key) == nil {
			// The linker has derived the ID from several files.
			x.graph.addMatch(target.fragments[0], key)
		}
		if x.graph.findGroup(key) != target {
			continue // The run was appended to a shared file while target was loaded.
		}
		lastWrite := unpriced.LastWrite
		if x.config.IsLive || lastWrite == 0 {
			lastWrite = cmp.Or(writeTimes[key], lastWrite)
		}
		x.publishRun(key, unpriced, lastWrite)
		x.runs[key].commands = result.commands[unpriced.ID]
	}
	for _, part := range target.fragments {
		for _, key := range slices.Concat(part.keys, part.matchedKeys) {
			if !isPublished[key] {
				x.deleteRun(key)
			}
		}
	}
}

func (x *Index) publishRun(key uint64, unpriced *history.Summary, lastWrite run.Time) {
	entry := x.runs[key]
	if entry == nil {
		entry = new(runEntry)
		x.runs[key] = entry
	}
	if entry.unpriced == unpriced && entry.summary.LastWrite == lastWrite {
		return
	}
	priced := unpriced.WithPrices(x.pricer)
	priced.LastWrite = lastWrite
	entry.unpriced = unpriced
	x.setSummary(entry, priced)
}

// collectWriteTimes returns the latest write to each run of g, which must have a result. A fragment whose
// run is not in the result, such as a grandchild that names only its parent, counts for the newest run.
func (g *group) collectWriteTimes() map[uint64]run.Time {
	writeTimes := make(map[uint64]run.Time, len(g.result.summaries))
	var newestKey uint64
	for _, summary := range g.result.summaries {
		key := format.HashString(summary.ID)
		writeTimes[key] = 0
		if !summary.IsInternal {
			newestKey = cmp.Or(newestKey, key)
		}
	}
	for _, part := range g.fragments {
		key := part.keys[0]
		if _, isRunKey := writeTimes[key]; !isRunKey {
			key = newestKey
		}
		writeTimes[key] = max(writeTimes[key], part.writeTime)
	}
	return writeTimes
}
