package catalog

import (
	"path/filepath"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// refreshStore updates the children of n, which are the virtual files of its store.
func (c *Catalog) refreshStore(n *node) {
	logs, err := n.store.ListLogs()
	n.storeErr = err
	if err != nil {
		return // The store may be readable again at the next poll, so its runs stay listed.
	}
	isPresent := make(map[string]bool, len(logs))
	for _, log := range logs {
		isPresent[log.Name()] = true
		if child := n.children[log.Name()]; child != nil {
			c.updateNode(child, log)
		} else {
			c.addNode(filepath.Join(n.path, log.Name()), log)
		}
	}
	c.removeMissingChildren(n, isPresent)
}

// findStore returns the node of the database whose write-ahead log is at path, or nil.
func (c *Catalog) findStore(path string) *node {
	if n := c.nodes[strings.TrimSuffix(path, source.WALSuffix)]; n != nil && n.store != nil {
		return n
	}
	return nil
}
