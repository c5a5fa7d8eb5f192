package catalog

import (
	"slices"
	"strings"
)

// getSidecarDirectory returns the directory that would hold the sidecar files of the session log at path, or "".
func (c *Catalog) getSidecarDirectory(path string) string {
	for _, suffix := range c.config.SidecarSuffixes {
		if directory, hasSuffix := strings.CutSuffix(path, suffix); hasSuffix {
			return directory
		}
	}
	return ""
}

// hasSessionLog reports whether directory is the sidecar directory of a file in the tree.
func (c *Catalog) hasSessionLog(directory string) bool {
	hasFile := func(suffix string) bool { return c.nodes[directory+suffix] != nil }
	return slices.ContainsFunc(c.config.SidecarSuffixes, hasFile)
}

// appendWithSidecars appends n and the nodes in its sidecar directory to nodes.
func (c *Catalog) appendWithSidecars(nodes []*node, n *node) []*node {
	nodes = append(nodes, n)
	walkTree(c.nodes[c.getSidecarDirectory(n.path)], func(sidecar *node) { nodes = append(nodes, sidecar) })
	return nodes
}
