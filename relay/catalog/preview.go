package catalog

import (
	"bytes"
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/builtin"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
)

const (
	// minPreviewSize is the size of a run whose indexing causes a noticeable delay.
	minPreviewSize = 8 << 20
	// probeSize is how much of each end of a log is read to identify its run.
	probeSize = 256 << 10
)

// preview is a run whose session log is served before the index has read it.
type preview struct {
	runID      string
	sessionLog *node
}

// PreviewRun lets a subscription watch the run of the most recently written file at once, if that run is large.
// Its other files follow when it is indexed. The candidates are the files under paths, which become roots,
// or under all roots if there are no paths. The result is "" if there is no such run.
func (c *Catalog) PreviewRun(ctx context.Context, paths []string) (runID string) {
	group, err := resolveSymlinks(paths)
	if err != nil {
		return ""
	}
	var sessionLog *node
	var logSize, totalSize int64
	c.withLock(func() {
		files := c.listNewestFiles(group)
		if len(files) == 0 {
			return
		}
		sessionLog = c.findSessionLog(files[0])
		logSize = sessionLog.info.Size()
		for _, n := range c.appendWithSidecars(nil, sessionLog) {
			totalSize += n.info.Size()
		}
	})
	if totalSize < minPreviewSize {
		return ""
	}
	runID = probeRunID(ctx, filepath.ToSlash(sessionLog.path), logSize)
	if runID != "" {
		c.withLock(func() { c.preview = preview{runID: runID, sessionLog: sessionLog} })
		c.markReady()
	}
	return runID
}

// listNewestFiles returns the files under group, or all files if it is empty, the most recently modified first.
func (c *Catalog) listNewestFiles(group []string) []*node {
	var nodes []*node
	if len(group) == 0 {
		c.refreshRoots()
		nodes = slices.Collect(maps.Values(c.nodes))
	} else {
		c.addOpenedGroup(group)
	}
	for _, path := range group {
		walkTree(c.nodes[path], func(n *node) { nodes = append(nodes, n) })
	}
	nodes = slices.DeleteFunc(nodes, (*node).isDir)
	slices.SortFunc(nodes, func(a, b *node) int { return b.info.ModTime().Compare(a.info.ModTime()) })
	return nodes
}

// findSessionLog returns the log whose sidecar directory contains n, or else n.
func (c *Catalog) findSessionLog(n *node) *node {
	for path := n.path; c.nodes[path] != nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		for _, suffix := range c.config.SidecarSuffixes {
			if sessionLog := c.nodes[path+suffix]; sessionLog != nil && !sessionLog.isDir() {
				return sessionLog
			}
		}
	}
	return n
}

func (c *Catalog) isPreviewed(runID string) bool {
	return runID != "" && runID == c.preview.runID && c.unindexedCount > 0 && c.index.Summary(runID) == nil
}

// probeRunID returns the ID of the run at both ends of the plain log at path, or "" unless that is one whole session.
func probeRunID(ctx context.Context, path string, size int64) string {
	readRange := func(offset int64) []byte {
		data, _ := io.ReadAll(io.NewSectionReader(diskfs.OpenFile(path), offset, probeSize)) // The index reports errors.
		return data
	}
	records := readRange(0)
	if size > probeSize {
		_, lastRecords, _ := bytes.Cut(readRange(max(size-probeSize, probeSize)), []byte("\n"))
		records = append(records[:bytes.LastIndexByte(records, '\n')+1], lastRecords...)
	}
	logs := builtin.NewLoader()
	logSource := logs.AddGrowingSource(path)
	_, _ = logSource.Write(records) // Writing to memory does not fail.
	logSource.Flush()
	runs := loader.WithoutInternal(logs.BuildRuns(ctx))
	if len(runs) != 1 || !runs[0].HasRoot() {
		return ""
	}
	return runs[0].ID
}
