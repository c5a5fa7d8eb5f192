package catalog

import (
	"context"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/tail"
)

// Subscription tracks the run list and one watched run for one page.
type Subscription struct {
	// Changed receives a value whenever the run list or any file may have changed.
	Changed chan struct{}

	catalog      *Catalog
	watchedRunID string
	// revision is the index's revision at the last call of [Subscription.TakeChangedRuns].
	revision int
}

// Subscribe returns a subscription, which the caller must close.
func (c *Catalog) Subscribe() *Subscription {
	s := &Subscription{Changed: make(chan struct{}, 1), catalog: c}
	c.subscriptions.Store(s, true)
	return s
}

// Close ends the subscription.
func (s *Subscription) Close() { s.catalog.subscriptions.Delete(s) }

// iterateSubscriptions does not require the mutex.
func (c *Catalog) iterateSubscriptions(yield func(*Subscription) bool) {
	c.subscriptions.Range(func(key, _ any) bool { return yield(key.(*Subscription)) })
}

// notifySubscribers does not require the mutex.
func (c *Catalog) notifySubscribers() {
	for s := range c.iterateSubscriptions {
		sendSignal(s.Changed)
	}
}

// TakeChangedRuns returns the runs that have changed since the last call, the most recently written first.
// isIndexing is set while files that were found in bulk have not been read.
func (s *Subscription) TakeChangedRuns() (summaries []*history.Summary, isIndexing bool) {
	c := s.catalog
	c.withLock(func() { isIndexing = c.isIndexing })
	summaries, s.revision = c.index.ListChanges(s.revision)
	return summaries, isIndexing
}

// ListUnreadableFiles returns the first of the logs that could not be read in full. The result is never nil.
func (s *Subscription) ListUnreadableFiles() []relayapi.ReadFailure {
	const maxFileCount = 1000
	failures := []relayapi.ReadFailure{}
	for _, problem := range s.catalog.index.Problems() {
		if problem.Line == 0 && len(failures) < maxFileCount {
			failures = append(failures, relayapi.ReadFailure{Path: problem.File, Message: problem.Message})
		}
	}
	return failures
}

// WatchRun makes runID the watched run, whose files are watched even while they are inactive.
func (s *Subscription) WatchRun(runID string) {
	c := s.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	s.watchedRunID = runID
	for _, n := range c.listRunNodes(runID) {
		c.refreshNode(n)
	}
	c.updateWatches()
}

// RunState tells whether a run is in the list.
type RunState uint8

// The states of a run.
const (
	RunListed RunState = iota
	// RunPending is the state of a run that is not listed, but may be in a file that has not been read.
	RunPending
	RunAbsent
)

// ListFiles returns the logs of the watched run, sorted by path.
func (s *Subscription) ListFiles() (files []tail.File, state RunState) {
	c := s.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isPreviewed(s.watchedRunID) {
		return []tail.File{{Path: c.preview.sessionLog.path, Info: c.preview.sessionLog.info}}, RunListed
	}
	for _, file := range c.index.ListFiles(s.watchedRunID) {
		n := c.nodes[filepath.FromSlash(file.Path)]
		if n == nil || n.isDir() {
			continue
		}
		// While a log is being compressed, both versions exist.
		uncompressedPath, isCompressed := strings.CutSuffix(n.path, tail.CompressedSuffix)
		if !isCompressed || c.nodes[uncompressedPath] == nil {
			archiveLogs := c.index.DescribeFile(file.Path).StreamPaths
			files = append(files, tail.File{Path: n.path, Info: n.info, ArchiveLogs: archiveLogs})
		}
	}
	switch {
	case c.index.Summary(s.watchedRunID) != nil:
		return files, RunListed
	case c.unindexedCount > 0:
		return files, RunPending
	}
	return files, RunAbsent
}

// listRunNodes returns the files of runID and the nodes in their sidecar directories. It may repeat nodes.
func (c *Catalog) listRunNodes(runID string) []*node {
	var nodes []*node
	for _, file := range c.index.ListFiles(runID) {
		if n := c.nodes[filepath.FromSlash(file.Path)]; n != nil {
			nodes = c.appendWithSidecars(nodes, n)
		}
	}
	return nodes
}

// Search is [runindex.Index.Search] for the runs of request that exist.
func (s *Subscription) Search(
	ctx context.Context, request relayapi.SearchRequest, report func(runindex.SearchReport) error,
) error {
	index := s.catalog.index
	var runs []*history.Summary
	for _, runID := range request.RunIDs {
		if summary := index.Summary(runID); summary != nil {
			runs = append(runs, summary)
		}
	}
	options := runindex.SearchOptions{WorkerCount: runtime.GOMAXPROCS(0), MaxHitsPerRun: max(request.MaxHitsPerRun, 0)}
	return index.Search(ctx, request.Query, runs, options, report)
}
