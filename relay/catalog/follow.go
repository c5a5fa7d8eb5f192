package catalog

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/tail"
)

// A follower is dropped when its run has not changed for followDuration, or when those of
// more recent runs exceed maxFollowerCount or maxFollowedBytes.
const (
	followDuration   = 30 * time.Minute
	maxFollowerCount = 1000
	maxFollowedBytes = 1 << 30
	// minFollowDuration protects the followers of one run that exceeds those limits.
	minFollowDuration = time.Minute
)

var errNotVerbatim = errors.New("the file must be decoded")

// follower holds the events of a file of a live run, so that a change of the run parses only the appended bytes.
// Only the goroutine of liveQueue uses it, except for lastUseTime, which the catalog's mutex guards.
type follower struct {
	lastUseTime time.Time
	logs        *loader.Loader
	// info describes the file that logs holds.
	info fs.FileInfo
	// reader and mirror are nil for a file that is loaded whole after each change, such as a compressed one.
	reader *tail.Reader
	mirror *relayapi.Mirror
}

// loadFollowedFile is [runindex.Options.LoadFile]. It acquires the mutex.
func (c *Catalog) loadFollowedFile(ctx context.Context, file source.File) *loader.Loader {
	var fileFollower *follower
	var current tail.File
	c.withLock(func() {
		if n := c.nodes[filepath.FromSlash(file.Path)]; n != nil && !n.isDir() {
			fileFollower = c.findOrAddFollower(n)
			current = tail.File{Path: n.path, Info: n.info}
		}
	})
	if fileFollower == nil {
		return c.index.NewLoader() // The file's removal is already queued.
	}
	if tail.IsUnchanged(fileFollower.info, current.Info) {
		return fileFollower.logs
	}
	fileFollower.info = current.Info
	if fileFollower.reader == nil || !fileFollower.readNewBytes(ctx, current) {
		fileFollower.reader = nil
		fileFollower.mirror = nil
		fileFollower.logs = c.index.NewLoader()
		files := []source.File{current.ToSource()}
		_ = fileFollower.logs.Load(ctx, files, loader.LoadOptions{}) // It fails only when the relay stops.
	}
	return fileFollower.logs
}

func (c *Catalog) findOrAddFollower(n *node) *follower {
	if c.followers[n] == nil {
		logs := c.index.NewLoader()
		c.followers[n] = &follower{logs: logs, reader: tail.NewReader(nil), mirror: relayapi.NewMirror(logs)}
		c.hasNewFollowers = true
		// A hook may belong to a session that was resumed after months, whose files have not been watched.
		c.NotifyChange(n.path)
		walkTree(c.nodes[c.getSidecarDirectory(n.path)], func(sidecar *node) { c.NotifyChange(sidecar.path) })
	}
	c.followers[n].lastUseTime = time.Now()
	return c.followers[n]
}

// readNewBytes parses the bytes of file that f has not read yet. It returns false if file cannot be followed.
func (f *follower) readNewBytes(ctx context.Context, file tail.File) bool {
	err := f.reader.Read(file, func(chunk relayapi.Chunk) error {
		if !chunk.IsVerbatim && !diskfs.IsVirtual(file.Info) {
			return errNotVerbatim
		}
		return errors.Join(ctx.Err(), f.mirror.Write(chunk))
	})
	f.mirror.Flush()
	// A missing file is being moved, so its events stay valid. An archive gives no source.
	return errors.Is(err, fs.ErrNotExist) || err == nil && len(f.logs.Sources()) > 0
}

// evictFollowers frees the events of the runs that are no longer live. Their files are then read for the cache.
func (c *Catalog) evictFollowers() {
	newestFirst := slices.SortedFunc(maps.Keys(c.followers), func(a, b *node) int {
		return c.followers[b].lastUseTime.Compare(c.followers[a].lastUseTime)
	})
	var totalBytes int64
	for i, n := range newestFirst {
		totalBytes += n.info.Size()
		unusedDuration := time.Since(c.followers[n].lastUseTime)
		isOverLimit := i >= maxFollowerCount || totalBytes > maxFollowedBytes
		if unusedDuration > followDuration || isOverLimit && unusedDuration > minFollowDuration {
			delete(c.followers, n)
			c.backlogQueue.add(n)
		}
	}
}
