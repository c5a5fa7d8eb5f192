package catalog

import (
	"maps"
	"slices"
	"time"
)

const (
	// A node is active for activeDuration after a change, if it is among the maxActiveCount most recently changed.
	activeDuration = 10 * time.Minute
	maxActiveCount = 200
	// pollBatchSize is how many inactive nodes of each kind one poll checks.
	pollBatchSize = 150
	// recentFileAge selects the files that have their own poll cycle, because recent sessions are resumed most often.
	recentFileAge = 7 * 24 * time.Hour
)

// pollNodes refreshes the roots, the priority nodes and the watched directories, and one batch of the other nodes.
func (c *Catalog) pollNodes() {
	c.refreshRoots()
	c.refreshPrices()
	c.evictInactive()
	c.evictFollowers()
	for _, n := range c.listPriorityNodes() {
		c.refreshNode(n)
	}
	for directory := range c.watchedDirs {
		if n := c.nodes[directory]; n != nil {
			c.refreshNode(n)
		}
	}
	cutoff := time.Now().Add(-recentFileAge)
	// Sidecars have their own cycle, because they would delay the discovery of new sessions.
	isDirectory := func(n *node) bool { return n.isDir() && !n.isSidecar }
	isRecentFile := func(n *node) bool { return !n.isDir() && n.info.ModTime().After(cutoff) && !n.isSidecar }
	isOldFile := func(n *node) bool { return !n.isDir() && !n.info.ModTime().After(cutoff) && !n.isSidecar }
	c.unpolledDirs = c.pollBatch(c.unpolledDirs, isDirectory)
	c.unpolledRecentFiles = c.pollBatch(c.unpolledRecentFiles, isRecentFile)
	c.unpolledOldFiles = c.pollBatch(c.unpolledOldFiles, isOldFile)
	c.unpolledSidecars = c.pollBatch(c.unpolledSidecars, func(n *node) bool { return n.isSidecar })
	c.resolveRemovals()
	c.updateWatches()
}

// pollBatch refreshes the first nodes of unpolled and returns the rest.
// If unpolled is empty, it starts a new cycle over the nodes that match isInCycle.
func (c *Catalog) pollBatch(unpolled []*node, isInCycle func(*node) bool) []*node {
	if len(unpolled) == 0 {
		for _, n := range c.nodes {
			if isInCycle(n) {
				unpolled = append(unpolled, n)
			}
		}
	}
	batchSize := min(len(unpolled), pollBatchSize)
	for _, n := range unpolled[:batchSize] {
		c.refreshNode(n)
	}
	return unpolled[batchSize:]
}

func (c *Catalog) markActive(n *node, changeTime time.Time) {
	n.lastChangeTime = changeTime
	c.activeNodes[n] = true
}

// evictInactive deactivates the nodes that exceed activeDuration or maxActiveCount.
func (c *Catalog) evictInactive() {
	newestFirst := slices.SortedFunc(maps.Keys(c.activeNodes), func(a, b *node) int {
		return b.lastChangeTime.Compare(a.lastChangeTime)
	})
	for i, n := range newestFirst {
		if i >= maxActiveCount || time.Since(n.lastChangeTime) > activeDuration {
			delete(c.activeNodes, n)
		}
	}
}

// listPriorityNodes returns the active nodes, the stores and the nodes of all followed and watched runs.
func (c *Catalog) listPriorityNodes() []*node {
	nodes := slices.AppendSeq(slices.Collect(maps.Keys(c.activeNodes)), maps.Keys(c.storeNodes))
	for n := range c.followers {
		nodes = c.appendWithSidecars(nodes, n)
	}
	isRunIncluded := map[string]bool{}
	for s := range c.iterateSubscriptions {
		if !isRunIncluded[s.watchedRunID] {
			isRunIncluded[s.watchedRunID] = true
			nodes = append(nodes, c.listRunNodes(s.watchedRunID)...)
		}
	}
	return nodes
}
