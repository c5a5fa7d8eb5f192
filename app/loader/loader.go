// Package loader holds the loaded sources and builds their runs. It is the only path from bytes
// to the model, for the page, the relay and the CLI.
//
// # Concurrency
//
//   - Each [Source] has one writer. Different sources may be written concurrently.
//   - [Loader.BuildRuns] may be called at any time. It blocks writers and other builds, also while it yields.
//   - A built run is immutable. It and its bodies may be read while sources are written and rebuilt.
//   - Sources may be added, removed and listed at any time, and their Path, Size and Bytes may be read.
//   - All other methods read the parser state, such as [Loader.Problems] and [Source.IsLog].
//     The caller must not run them concurrently with a write.
package loader

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Config holds the dependencies and options of a [Loader].
type Config struct {
	// Formats lists the formats in detection order.
	Formats []*format.Format
	// Price computes the cost of a request.
	Price run.Pricer
	// NewSpool allocates storage for bytes that exist in no file. If it is nil, they are stored on the Go heap.
	NewSpool func() source.Spool
	// OpenFile provides the bytes of the file at path. It is nil if the loader has no access to the file system.
	OpenFile func(path string) io.ReaderAt
	// SourceIDs allocates the IDs of new sources. Loaders that exchange sources, or whose refs are keys of
	// one cache, must share it. If it is nil, the loader has its own.
	SourceIDs *IDSequence
}

// IDSequence allocates source IDs. Its zero value is ready to use, and it is safe for concurrent use.
type IDSequence struct{ lastID atomic.Int32 }

func (s *IDSequence) allocateID() run.SourceID { return run.SourceID(s.lastID.Add(1)) }

// Loader is a set of sources.
type Loader struct {
	config Config

	// readerMutex guards the readers of all sources, and builders. Writers hold it shared, a build exclusively.
	readerMutex sync.RWMutex
	builders    []*threadBuilder

	// sourceMutex guards the three fields below. It is acquired after readerMutex and is never held while yielding.
	sourceMutex sync.Mutex
	sources     map[run.SourceID]*Source
	// sortedSources is nil after sources has changed.
	sortedSources []*Source
	fileProblems  []Problem
	// hasFailedRead is set if Load could not read a file that may be a log.
	hasFailedRead bool
}

// New returns an empty loader.
func New(config Config) *Loader {
	if config.NewSpool == nil {
		config.NewSpool = func() source.Spool { return new(source.MemorySpool) }
	}
	if config.SourceIDs == nil {
		config.SourceIDs = new(IDSequence)
	}
	l := &Loader{config: config, sources: map[run.SourceID]*Source{}}
	for _, logFormat := range config.Formats {
		l.builders = append(l.builders, &threadBuilder{format: logFormat, linker: logFormat.NewLinker()})
	}
	return l
}

// Price computes the cost of request with the configured prices.
func (l *Loader) Price(request run.Request) (usd float64, ok bool) { return l.config.Price(request) }

// AddGrowingSource adds a source to which the caller writes bytes as they arrive.
func (l *Loader) AddGrowingSource(path string) *Source { return l.AddStoredSource(path, nil) }

// AddFileSource adds a growing source whose bytes are those of the file at path.
// They are spooled only if there is no [Config.OpenFile].
func (l *Loader) AddFileSource(path string) *Source {
	if l.config.OpenFile == nil {
		return l.AddGrowingSource(path)
	}
	return l.AddStoredSource(path, l.config.OpenFile(path))
}

// AddStoredSource adds a growing source whose bytes can be read back from storage. If storage is nil, they are spooled.
func (l *Loader) AddStoredSource(path string, storage io.ReaderAt) *Source {
	added := newSource(l.config.SourceIDs.allocateID(), path, storage, l)
	l.sourceMutex.Lock()
	defer l.sourceMutex.Unlock()
	l.sources[added.id] = added
	l.sortedSources = nil
	return added
}

// RemoveSource removes s, for example because its file was replaced.
func (l *Loader) RemoveSource(s *Source) {
	l.sourceMutex.Lock()
	defer l.sourceMutex.Unlock()
	delete(l.sources, s.id)
	l.sortedSources = nil
}

// AdoptSources adds the sources and problems of other, which must have finished loading
// and must share [Config.SourceIDs] with l.
func (l *Loader) AdoptSources(other *Loader) {
	l.sourceMutex.Lock()
	defer l.sourceMutex.Unlock()
	maps.Copy(l.sources, other.sources)
	l.sortedSources = nil
	l.fileProblems = append(l.fileProblems, other.fileProblems...)
	l.hasFailedRead = l.hasFailedRead || other.hasFailedRead
}

// Subset returns a loader with only the given sources of l, which must have finished loading.
func (l *Loader) Subset(sources ...*Source) *Loader {
	subset := New(l.config)
	for _, s := range sources {
		subset.sources[s.id] = s
	}
	return subset
}

// Source returns the source with the given id, or nil.
func (l *Loader) Source(id run.SourceID) *Source {
	l.sourceMutex.Lock()
	defer l.sourceMutex.Unlock()
	return l.sources[id]
}

// Sources returns the sources sorted by path, and by descending size for equal paths.
func (l *Loader) Sources() []*Source {
	l.sourceMutex.Lock()
	defer l.sourceMutex.Unlock()
	if l.sortedSources == nil {
		l.sortedSources = slices.Collect(maps.Values(l.sources))
	}
	// Sizes change between calls. Sorting a nearly sorted slice is cheap.
	slices.SortFunc(l.sortedSources, func(a, b *Source) int {
		return cmp.Or(strings.Compare(a.path, b.path), cmp.Compare(b.Size(), a.Size()), cmp.Compare(a.id, b.id))
	})
	return slices.Clone(l.sortedSources)
}
