package catalog

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/relay/tail"
)

const (
	// maxReadyDelay is how long the first run list waits for the files that the cache does not cover.
	maxReadyDelay = 300 * time.Millisecond

	// A live batch takes at most maxNewLiveCount new files of at most maxNewLiveSize, as a starting session creates.
	maxNewLiveCount = 32
	maxNewLiveSize  = 1 << 20

	// The delay after a live batch is liveDelayFactor times its duration, so that a busy log uses a small share
	// of one core. maxLiveDelay bounds the latency of the next change, unless the batch itself took longer.
	liveDelayFactor = 4
	minLiveDelay    = 15 * time.Millisecond
	maxLiveDelay    = 120 * time.Millisecond
)

// toSourceFiles returns the current state of nodes.
func toSourceFiles(nodes []*node) []source.File {
	files := make([]source.File, len(nodes))
	for i, n := range nodes {
		files[i] = tail.File{Path: n.path, Info: n.info}.ToSource()
	}
	return files
}

// indexInitialFiles indexes the files that exist at the start. It calls onCacheApplied before it reads any of them.
// It acquires the mutex.
func (c *Catalog) indexInitialFiles(ctx context.Context, onCacheApplied func()) {
	c.withLock(func() {
		c.refreshPrices()
		c.refreshRoots()
		for _, n := range c.liveQueue.drain() {
			c.backlogQueue.add(n)
		}
	})
	defer c.markReady()
	c.indexBacklog(ctx, runindex.Options{
		Cache: c.cache.Read(),
		OnStart: func([]source.File) {
			time.AfterFunc(maxReadyDelay, c.markReady)
			onCacheApplied()
		},
	})
}

// indexBacklog reads the files of backlogQueue on all cores. It acquires the mutex.
func (c *Catalog) indexBacklog(ctx context.Context, options runindex.Options) {
	var nodes []*node
	c.withLock(func() {
		nodes = c.backlogQueue.drain()
		c.isIndexing = slices.ContainsFunc(nodes, func(n *node) bool { return !n.isIndexed })
	})
	c.indexNodes(ctx, nodes, options)
	c.withLock(func() { c.isIndexing = false })
	c.notifySubscribers()
}

// storeCache does not require the mutex.
func (c *Catalog) storeCache(ctx context.Context) {
	if ctx.Err() == nil {
		c.cache.Write(c.index)
	}
}

// indexNodes reads nodes without following them. It acquires the mutex.
func (c *Catalog) indexNodes(ctx context.Context, nodes []*node, options runindex.Options) {
	var files []source.File
	c.withLock(func() { files = toSourceFiles(nodes) })
	options.WorkerCount = runtime.GOMAXPROCS(0)
	_ = c.index.Update(ctx, files, nil, options) // It fails only when the relay stops.
	c.withLock(func() {
		for _, n := range nodes {
			c.markIndexed(n)
			if c.nodes[n.path] == nil {
				// The index may have handled the removal before this update added the file.
				c.enqueueRemoval(n)
			}
		}
	})
}

func (c *Catalog) markIndexed(n *node) {
	if n.isIndexed {
		return
	}
	n.isIndexed = true
	c.unindexedCount--
	if c.unindexedCount == 0 {
		c.notifySubscribers()
	}
}

func (c *Catalog) enqueueRemoval(n *node) {
	c.removedPaths = append(c.removedPaths, n.path)
	sendSignal(c.liveQueue.added)
}

// indexLiveChanges applies the changes of liveQueue and the removals. It acquires the mutex.
func (c *Catalog) indexLiveChanges(ctx context.Context) {
	startTime := time.Now()
	var nodes []*node
	var files []source.File
	var removedPaths []string
	c.withLock(func() {
		nodes = c.takeLiveNodes()
		files = toSourceFiles(nodes)
		removedPaths = c.takeRemovedPaths()
	})
	// Additions come first, so that the run of a moved file is never absent. Both fail only when the relay stops.
	options := runindex.Options{LoadFile: c.loadFollowedFile}
	_ = c.index.Update(ctx, files, nil, options)
	if len(removedPaths) > 0 {
		_ = c.index.Update(ctx, nil, removedPaths, options)
	}
	c.withLock(func() {
		for _, n := range nodes {
			c.markIndexed(n)
		}
		if c.hasNewFollowers {
			c.hasNewFollowers = false
			c.updateWatches()
		}
		// The files of a watched run may have changed although its summary has not.
		c.notifySubscribers()
	})
	duration := time.Since(startTime)
	select {
	case <-time.After(max(minLiveDelay, min(liveDelayFactor*duration, maxLiveDelay), duration)):
	case <-ctx.Done():
	}
}

// takeLiveNodes drains liveQueue. It moves a bulk of new files to the backlog, where they delay no live run.
func (c *Catalog) takeLiveNodes() []*node {
	newCount := 0
	return slices.DeleteFunc(c.liveQueue.drain(), func(n *node) bool {
		if !c.containsNode(n) {
			return true
		}
		isMoveTarget := func(removedPath string) bool { return tail.HaveSameName(removedPath, n.path) }
		if n.isIndexed || len(c.removedPaths) <= maxNewLiveCount && slices.ContainsFunc(c.removedPaths, isMoveTarget) {
			return false
		}
		if c.activeNodes[n] && n.info.Size() <= maxNewLiveSize && newCount < maxNewLiveCount {
			newCount++
			return false
		}
		c.backlogQueue.add(n)
		return true
	})
}

// takeRemovedPaths returns the index's paths of the removed files that have not been created again.
func (c *Catalog) takeRemovedPaths() []string {
	var paths []string
	for _, path := range c.removedPaths {
		if c.nodes[path] == nil || c.nodes[path].isDir() {
			paths = append(paths, filepath.ToSlash(path))
		}
	}
	c.removedPaths = nil
	return paths
}
