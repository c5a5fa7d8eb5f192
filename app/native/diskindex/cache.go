package diskindex

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/runindex"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
)

const (
	// maxCacheCount and maxCacheAge bound the disk space, and how long text of deleted logs remains.
	maxCacheCount = 16
	maxCacheAge   = 30 * 24 * time.Hour
)

// Cache is the file that stores the index of one list of paths. It is disposable, so its errors are ignored.
// The zero value stores nothing.
type Cache struct{ path string }

// NewCache returns the cache for paths, which are compared as written and as absolute paths.
func NewCache(dataDir datadir.Dir, paths []string) Cache {
	if dataDir == "" || identifyBuild() == nil {
		return Cache{}
	}
	var key []byte
	for _, path := range paths {
		absolutePath, _ := filepath.Abs(path) // Without it, the stamps of the files still protect the result.
		key = fmt.Appendf(key, "%q %q\n", path, absolutePath)
	}
	digest := sha256.Sum256(key)
	return Cache{path: filepath.Join(dataDir.CacheDirectory(), hex.EncodeToString(digest[:8]))}
}

// identifyBuild returns the header of this build's caches, or nil. Another build may read a log differently.
var identifyBuild = sync.OnceValue(func() []byte {
	executable, err := os.Executable()
	if err != nil {
		return nil
	}
	info, err := os.Stat(executable)
	if err != nil {
		return nil
	}
	// Builds from a modified working tree share their build information, but not their file.
	buildInfo, _ := debug.ReadBuildInfo()
	digest := sha256.Sum256(fmt.Appendf(nil, "%v %d %d", buildInfo, info.Size(), info.ModTime().UnixNano()))
	return digest[:]
})

// Read returns the value for [runindex.Options.Cache], or nil.
func (c Cache) Read() []byte {
	// Opening a file of another type, such as a pipe, could block.
	if info, err := os.Lstat(c.path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(c.path) // Incomplete data fails its checksum.
	data, isSameBuild := bytes.CutPrefix(data, identifyBuild())
	if !isSameBuild {
		return nil
	}
	return data
}

// Write stores index, unless the cache is current, and deletes the caches that were written least recently.
func (c Cache) Write(index *runindex.Index) {
	if c.path == "" {
		return
	}
	if data := index.EncodeCache(); data != nil {
		_ = os.Remove(c.path) // A new file is private, whatever has become of the old one.
		_ = datadir.WriteFile(c.path, slices.Concat(identifyBuild(), data))
		pruneCaches(filepath.Dir(c.path))
	}
}

func pruneCaches(directory string) {
	entries, _ := os.ReadDir(directory)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, info := range infos {
		if i >= maxCacheCount || time.Since(info.ModTime()) > maxCacheAge {
			_ = os.Remove(filepath.Join(directory, info.Name()))
		}
	}
}
