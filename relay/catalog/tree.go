package catalog

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/relay/tail"
)

// mtimeResolution is the coarsest timestamp resolution of a file system. A directory that was modified
// within that duration can change again without a new modification time.
const mtimeResolution = 3 * time.Second

// node is a regular file or a directory under a root. A symlink has no node.
type node struct {
	path string
	info fs.FileInfo
	// children is keyed by base name. It is nil for a file.
	children       map[string]*node
	lastChangeTime time.Time
	// isSidecar is set for the sidecar directory of a session log, and for the nodes in it.
	isSidecar bool
	// isIndexed is set once the file has been read, or removed.
	isIndexed bool
	// store is set if the children are virtual files, and storeErr if they cannot be listed.
	store    diskfs.Store
	storeErr error
}

func (n *node) isDir() bool { return n.children != nil }

// isUnder reports whether n is one of roots or a descendant of one.
func (n *node) isUnder(roots []*node) bool {
	return slices.ContainsFunc(roots, func(root *node) bool {
		suffix, hasPrefix := strings.CutPrefix(n.path, root.path)
		return hasPrefix && (suffix == "" || suffix[0] == filepath.Separator)
	})
}

// walkTree calls visit for root, unless it is nil, and for all its descendants.
func walkTree(root *node, visit func(*node)) {
	if root == nil {
		return
	}
	visit(root)
	for _, child := range root.children {
		walkTree(child, visit)
	}
}

// containsNode reports whether n has been neither removed nor replaced.
func (c *Catalog) containsNode(n *node) bool { return c.nodes[n.path] == n }

// refreshRoots rebuilds roots. A root may be a symlink. Symlinks below a root are not followed,
// because their targets are either outside the roots or indexed anyway.
func (c *Catalog) refreshRoots() {
	c.pathFilter = agentdir.NewPathFilter(c.config.AgentLocations)
	c.roots = nil
	for _, path := range append(slices.Concat(c.openedGroups...), c.config.ListRoots()...) {
		resolvedPath, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		if root := c.refreshPath(resolvedPath); root != nil {
			c.roots = append(c.roots, root)
		}
	}
}

// refreshPath updates or creates the node of path. It returns nil if path is neither a regular file nor a directory.
func (c *Catalog) refreshPath(path string) *node {
	if n := c.nodes[path]; n != nil {
		c.refreshNode(n)
		return c.nodes[path]
	}
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return nil
	}
	return c.addNode(path, info)
}

func (c *Catalog) addNode(path string, info fs.FileInfo) *node {
	n := &node{path: path, info: info}
	c.nodes[path] = n
	if parent := c.nodes[filepath.Dir(path)]; parent != nil && parent != n && parent.isDir() {
		parent.children[filepath.Base(path)] = n
		n.isSidecar = parent.isSidecar || info.IsDir() && c.hasSessionLog(path)
	}
	if time.Since(info.ModTime()) < activeDuration {
		c.markActive(n, info.ModTime())
	}
	isRoot := c.nodes[filepath.Dir(path)] == nil
	if n.store = diskfs.DetectStore(path, info, isRoot); n.store != nil {
		n.children = map[string]*node{}
		c.storeNodes[n] = true
		c.refreshStore(n)
		return n
	}
	if !info.IsDir() {
		c.unindexedCount++
		c.liveQueue.add(n)
		return n
	}
	n.children = map[string]*node{}
	if c.activeNodes[n] {
		c.addWatch(n.path) // The watch precedes the listing, so that a file created in between is not missed.
	}
	c.refreshChildren(n)
	return n
}

// refreshNode compares n with the file system, and queues it for reading if it is a file that has changed.
func (c *Catalog) refreshNode(n *node) {
	// A virtual file is refreshed with its store.
	if !c.containsNode(n) || diskfs.IsVirtual(n.info) {
		return
	}
	info, err := os.Lstat(n.path)
	if err != nil || info.Mode().Type() != n.info.Mode().Type() {
		c.removeSubtree(n)
		c.refreshPath(n.path)
		return
	}
	c.updateNode(n, info)
}

// updateNode stores the current info of n, and handles a change.
func (c *Catalog) updateNode(n *node, info fs.FileInfo) {
	hasChanged := !tail.IsUnchanged(n.info, info)
	if hasChanged {
		if !os.SameFile(n.info, info) {
			c.removeWatch(n.path)
		}
		n.info = info
		c.markActive(n, time.Now())
	}
	switch {
	case n.store != nil:
		c.refreshStore(n)
	case n.isDir():
		if hasChanged || time.Since(info.ModTime()).Abs() < mtimeResolution {
			c.refreshChildren(n)
		}
	case hasChanged:
		c.liveQueue.add(n)
		c.notifySubscribers()
	}
}

// refreshChildren adds the new entries of directory and removes the deleted ones.
func (c *Catalog) refreshChildren(directory *node) {
	entries, err := os.ReadDir(directory.path)
	if err != nil {
		return // An unreadable directory contributes no new runs.
	}
	isPresent := make(map[string]bool, len(entries))
	// In reverse order, a session log precedes its sidecar directory.
	for _, entry := range slices.Backward(entries) {
		isPresent[entry.Name()] = true
		if directory.children[entry.Name()] == nil {
			c.addChild(directory, entry.Name())
		}
	}
	c.removeMissingChildren(directory, isPresent)
}

func (c *Catalog) removeMissingChildren(directory *node, isPresent map[string]bool) {
	for name, child := range directory.children {
		if !isPresent[name] {
			c.removeSubtree(child)
		}
	}
}

func (c *Catalog) addChild(directory *node, name string) {
	// The temporary file of an atomic write would duplicate its run.
	if strings.HasSuffix(name, ".tmp") || source.IsIgnoredPath(name) {
		return
	}
	path := filepath.Join(directory.path, name)
	if c.pathFilter.Excludes(path) {
		return
	}
	if child := c.refreshPath(path); child != nil {
		// The key shares the memory of path, so that name is not retained.
		directory.children[path[len(path)-len(name):]] = child
	}
}

func (c *Catalog) removeSubtree(root *node) {
	walkTree(root, func(n *node) {
		delete(c.nodes, n.path)
		delete(c.activeNodes, n)
		delete(c.storeNodes, n)
		c.removeWatch(n.path)
		if !n.isDir() {
			delete(c.followers, n)
			c.markIndexed(n)
			c.enqueueRemoval(n)
		}
	})
	if parent := c.nodes[filepath.Dir(root.path)]; parent != nil {
		delete(parent.children, filepath.Base(root.path))
	}
	c.hasPendingRemoval = true
}

// resolveRemovals refreshes the roots before it notifies subscribers of a removal,
// because Codex archives a log by moving it to another root.
func (c *Catalog) resolveRemovals() {
	if c.hasPendingRemoval {
		c.refreshRoots()
		c.hasPendingRemoval = false
		c.notifySubscribers()
	}
}
