package catalog

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/builtin"
)

const maxReportedErrorCount = 3

// OpenPaths adds files and directories to the roots, and returns the id of the newest run in them.
// If they hold no run, it removes them again and returns an error.
func (c *Catalog) OpenPaths(ctx context.Context, paths []string) (runID string, err error) {
	group, err := resolveSymlinks(paths)
	if err != nil {
		return "", err
	}
	subscription := c.Subscribe()
	defer subscription.Close()
	var nodes []*node
	c.withLock(func() {
		c.addOpenedGroup(group)
		nodes = c.takeUnindexedNodes(group)
	})
	// The backlog may be long, so this goroutine reads the files. They are in no queue, so it must not stop early.
	c.indexNodes(context.WithoutCancel(ctx), nodes, runindex.Options{})
	for {
		var contents groupContents
		c.withLock(func() { contents = c.inspectGroup(group) })
		switch {
		case len(contents.runs) > 0:
			c.markReady()
			return slices.MinFunc(contents.runs, history.CompareByLastWrite).ID, nil
		case contents.isPending:
		default:
			c.withLock(func() { c.removeOpenedGroup(group) })
			details := contents.errorMessages[:min(len(contents.errorMessages), maxReportedErrorCount)]
			return "", fmt.Errorf("no run found.%s %s", strings.Join(details, ""), builtin.DescribeFormats())
		}
		select {
		case <-subscription.Changed:
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func resolveSymlinks(paths []string) (resolvedPaths []string, err error) {
	resolvedPaths = make([]string, len(paths))
	for i, path := range paths {
		resolvedPaths[i], err = filepath.EvalSymlinks(path)
		if err != nil {
			return nil, err
		}
	}
	return resolvedPaths, nil
}

// takeUnindexedNodes returns the files under group that have not been read, and removes them from the queues.
func (c *Catalog) takeUnindexedNodes(group []string) []*node {
	var nodes []*node
	for _, path := range group {
		walkTree(c.nodes[path], func(n *node) {
			if !n.isDir() && !n.isIndexed {
				nodes = append(nodes, n)
				delete(c.liveQueue.nodes, n)
				delete(c.backlogQueue.nodes, n)
			}
		})
	}
	return nodes
}

// groupContents is what has been found so far under a group of roots.
type groupContents struct {
	runs          []*history.Summary
	errorMessages []string
	// isPending is set if another goroutine is summarizing runs of the group.
	isPending bool
}

func (c *Catalog) inspectGroup(group []string) groupContents {
	var contents groupContents
	for _, path := range group {
		walkTree(c.nodes[path], func(n *node) {
			if n.storeErr != nil {
				contents.errorMessages = append(contents.errorMessages, fmt.Sprintf(" %s: %v.", n.path, n.storeErr))
			}
			info := c.index.DescribeFile(filepath.ToSlash(n.path))
			contents.runs = append(contents.runs, info.Runs...)
			contents.isPending = contents.isPending || info.IsPending
			for _, problem := range info.Problems {
				contents.errorMessages = append(contents.errorMessages, " "+problem.String()+".")
			}
		})
	}
	return contents
}

func (c *Catalog) addOpenedGroup(group []string) {
	if !slices.ContainsFunc(c.openedGroups, func(other []string) bool { return slices.Equal(other, group) }) {
		c.openedGroups = append(c.openedGroups, group)
	}
	c.refreshRoots()
}

func (c *Catalog) removeOpenedGroup(group []string) {
	c.openedGroups = slices.DeleteFunc(c.openedGroups, func(other []string) bool { return slices.Equal(other, group) })
	c.refreshRoots()
	for _, path := range group {
		if n := c.nodes[path]; n != nil && !n.isUnder(c.roots) {
			c.removeSubtree(n)
		}
	}
}
