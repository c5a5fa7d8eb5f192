package catalog

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
)

const (
	eventBufferSize = 1024
	// maxIdleRootEntryCount is the size of the largest root directory that is watched while it has no active node.
	// On macOS, each entry of a watched directory costs a file descriptor.
	maxIdleRootEntryCount = 500
)

// runWatchLoop keeps the tree current until ctx is canceled. It acquires the mutex.
// File system events only reduce the latency: polling alone finds every change.
func (c *Catalog) runWatchLoop(ctx context.Context) {
	if !c.config.DisableEvents {
		if watcher, err := fsnotify.NewBufferedWatcher(eventBufferSize); err == nil {
			defer func() { _ = watcher.Close() }() // Closing a watcher cannot lose data.
			c.withLock(func() { c.watcher = watcher })
			// Adding a watch under the mutex may block until events are received, so another goroutine receives them.
			go forwardEvents(ctx, watcher, c.changedPaths)
		}
	}
	ticker := time.NewTicker(c.config.PollInterval)
	defer ticker.Stop()
	c.withLock(func() {
		c.isWatching = true
		c.pollNodes()
	})
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			c.withLock(c.pollNodes)
		case <-c.changedPaths.added:
			c.withLock(c.refreshChangedPaths)
		}
	}
}

func forwardEvents(ctx context.Context, watcher *fsnotify.Watcher, changedPaths *pathQueue) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-watcher.Errors: //nolint:errcheck // The next poll finds the changes whose events were lost.
		case event := <-watcher.Events:
			changedPaths.add(event.Name)
		}
	}
}

// NotifyChange reports that the file at path may have grown, without waiting for a file system event.
// It does not block, and ignores a path outside the roots.
func (c *Catalog) NotifyChange(path string) { c.changedPaths.add(filepath.Clean(path)) }

func (c *Catalog) refreshChangedPaths() {
	for _, path := range c.changedPaths.drain() {
		if n := cmp.Or(c.findStore(path), c.nodes[path]); n != nil {
			c.refreshNode(n)
		} else if parent := c.nodes[filepath.Dir(path)]; parent != nil && parent.info.IsDir() && parent.store == nil {
			c.addChild(parent, filepath.Base(path))
		}
	}
	c.resolveRemovals()
}

// updateWatches watches exactly the small roots and the directories at and above the priority nodes.
func (c *Catalog) updateWatches() {
	requiredDirs := map[string]bool{}
	for _, root := range c.roots {
		if root.isDir() && len(root.children) <= maxIdleRootEntryCount {
			c.collectWatchDirs(root, requiredDirs)
		}
	}
	for _, n := range c.listPriorityNodes() {
		c.collectWatchDirs(n, requiredDirs)
	}
	for directory := range c.watchedDirs {
		if !requiredDirs[directory] {
			c.removeWatch(directory)
		}
	}
	for directory := range requiredDirs {
		isNewWatch := c.addWatch(directory)
		if n := c.nodes[directory]; isNewWatch && n != nil {
			c.refreshNode(n)
		}
	}
}

// collectWatchDirs adds the directories whose events can affect n to requiredDirs.
func (c *Catalog) collectWatchDirs(n *node, requiredDirs map[string]bool) {
	if diskfs.IsVirtual(n.info) {
		return
	}
	if !n.info.IsDir() {
		requiredDirs[filepath.Dir(n.path)] = true
	}
	for path := n.path; c.nodes[path] != nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if c.nodes[path].info.IsDir() {
			requiredDirs[path] = true
		}
	}
}

// addWatch reports whether it has added directory to watchedDirs.
func (c *Catalog) addWatch(directory string) bool {
	if c.watchedDirs[directory] || !c.isWatching {
		return false
	}
	c.watchedDirs[directory] = true
	if c.watcher != nil {
		_ = c.watcher.Add(directory) // If the system rejects the watch, every poll still checks the directory.
	}
	return true
}

func (c *Catalog) removeWatch(directory string) {
	if c.watchedDirs[directory] && c.watcher != nil {
		_ = c.watcher.Remove(directory) // It fails if the directory was deleted, which removes the watch too.
	}
	delete(c.watchedDirs, directory)
}
