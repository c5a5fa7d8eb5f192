package catalog

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
)

// FindRun is [history.FindRun] over all runs. Unless idPrefix is a whole ID, it waits until all files are indexed.
func (c *Catalog) FindRun(ctx context.Context, idPrefix string) (*history.Summary, error) {
	subscription := c.Subscribe()
	defer subscription.Close()
	for {
		var isIndexing bool
		c.withLock(func() { isIndexing = c.isIndexing })
		if !isIndexing || c.index.Summary(idPrefix) != nil {
			c.markReady()
			return history.FindRun(c.index.Summaries(), idPrefix)
		}
		select {
		case <-subscription.Changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// WaitForNewestFiles blocks until the runs of the most recently written files are listed, or ctx is canceled.
// Before that, the run list may hold only older runs from the cache.
func (c *Catalog) WaitForNewestFiles(ctx context.Context) {
	// The newest file may belong to no run, as an index of titles does.
	const fileCount = 4
	subscription := c.Subscribe()
	defer subscription.Close()
	var files []*node
	c.withLock(func() { files = c.listNewestFiles(nil) })
	files = files[:min(len(files), fileCount)]
	isUnlisted := func(n *node) bool {
		info := c.index.DescribeFile(filepath.ToSlash(n.path))
		return !info.IsRead || info.IsPending
	}
	for {
		var isIndexing bool
		c.withLock(func() { isIndexing = c.isIndexing })
		if !isIndexing || !slices.ContainsFunc(files, isUnlisted) {
			c.markReady()
			return
		}
		select {
		case <-subscription.Changed:
		case <-ctx.Done():
			return
		}
	}
}
