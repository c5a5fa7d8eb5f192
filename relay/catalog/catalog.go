// Package catalog keeps a run index current with the files under the relay's roots.
//
// The roots may hold years of logs, so the work spent on a file depends on its activity:
//
//   - Every file is read once, in the background, unless the cache covers it (indexing.go).
//   - When a run changes, its files are followed, so that only appended bytes are parsed (follow.go).
//   - Only active nodes are watched and polled every interval. The others are polled in batches (poll.go).
//
// Unexported methods of [Catalog] require its mutex, unless their comments state that they acquire it.
package catalog

import (
	"cmp"
	"context"
	"io/fs"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskindex"
	"github.com/agentic-workflow-viewer/awv/app/price"
)

// Config configures a [Catalog].
type Config struct {
	// ListRoots returns the files and directories that may hold logs. They need not exist, and every poll calls it.
	ListRoots func() []string
	// DataDir holds the price files and the cache. If it is "", there are neither.
	DataDir datadir.Dir
	// AgentLocations restrict the entries of their log directories. See [agentdir.PathFilter].
	AgentLocations []agentdir.Location
	// SidecarSuffixes identify session logs: NAME+suffix owns the files in the sibling directory NAME.
	SidecarSuffixes []string
	// PollInterval is how often active nodes are checked, for file systems without events. The default is one second.
	PollInterval time.Duration
	// DisableEvents turns file system events off, as if the system's watch limit had been reached.
	DisableEvents bool
}

// Catalog is the index of runs. It is safe for concurrent use.
type Catalog struct {
	config Config
	// index has its own mutex, which is acquired after mu.
	index *runindex.Index
	cache diskindex.Cache
	ready chan struct{}
	// markReady closes ready, once.
	markReady func()
	workers   sync.WaitGroup
	// subscriptions is a set of *Subscription.
	subscriptions sync.Map
	// changedPaths has its own mutex.
	changedPaths *pathQueue

	// mu guards all following fields and all nodes.
	mu    sync.Mutex
	nodes map[string]*node
	// roots holds the roots that exist.
	roots []*node
	// pathFilter is rebuilt with roots, because a root that is a symlink may appear later.
	pathFilter agentdir.PathFilter
	// openedGroups holds the resolved paths of each call of [Catalog.OpenPaths].
	openedGroups [][]string
	preview      preview
	// hasPendingRemoval is set from a node's removal until the roots have been checked for its new location.
	hasPendingRemoval bool
	priceFiles        []fs.FileInfo

	// liveQueue holds the files that have just changed, and backlogQueue those that are read in bulk.
	liveQueue, backlogQueue nodeQueue
	// removedPaths are the files that have been removed from the tree, but not yet from the index.
	removedPaths []string
	// unindexedCount counts the files that have never been read.
	unindexedCount int
	// isIndexing is set while such files are read in bulk.
	isIndexing      bool
	followers       map[*node]*follower
	hasNewFollowers bool

	watcher *fsnotify.Watcher
	// isWatching is false during the initial listing, which would otherwise add watches only to remove them.
	isWatching bool
	// watchedDirs is keyed by path, because the directory of a root file has no node.
	watchedDirs map[string]bool
	activeNodes map[*node]bool
	// storeNodes are always polled and watched, because a write to a store need not change its own file.
	storeNodes map[*node]bool
	// These hold the nodes that the current cycle of each batched poll has not checked yet.
	unpolledDirs, unpolledRecentFiles, unpolledOldFiles, unpolledSidecars []*node
}

// Start returns a catalog that indexes the roots in the background until ctx is canceled.
func Start(ctx context.Context, config Config) *Catalog {
	config.PollInterval = cmp.Or(config.PollInterval, time.Second)
	c := &Catalog{
		config:       config,
		ready:        make(chan struct{}),
		changedPaths: newPathQueue(),
		nodes:        map[string]*node{},
		cache:        diskindex.NewCache(config.DataDir, []string{config.DataDir.Path("relay")}),
		liveQueue:    newNodeQueue(),
		backlogQueue: newNodeQueue(),
		isIndexing:   true,
		followers:    map[*node]*follower{},
		watchedDirs:  map[string]bool{},
		activeNodes:  map[*node]bool{},
		storeNodes:   map[*node]bool{},
	}
	c.markReady = sync.OnceFunc(func() { close(c.ready) })
	c.index = runindex.New(runindex.Config{
		NewLoaderConfig: diskindex.NewLoaderConfig,
		Price:           price.Embedded().Price,
		IsLive:          true,
		OnChange:        c.notifySubscribers,
	})
	c.workers.Go(func() {
		c.indexInitialFiles(ctx, func() {
			c.workers.Go(func() { c.liveQueue.runWorker(ctx, c.indexLiveChanges) })
			c.workers.Go(func() { c.runWatchLoop(ctx) })
		})
		c.storeCache(ctx)
		c.backlogQueue.runWorker(ctx, func(ctx context.Context) {
			c.indexBacklog(ctx, runindex.Options{})
			c.storeCache(ctx)
		})
	})
	return c
}

// Ready returns a channel that is closed when the run list is worth showing. More runs may follow.
func (c *Catalog) Ready() <-chan struct{} { return c.ready }

// Wait blocks until the catalog has stopped, which it does when the context of [Start] is canceled.
func (c *Catalog) Wait() { c.workers.Wait() }

// withLock acquires the mutex for the duration of callback.
func (c *Catalog) withLock(callback func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	callback()
}
