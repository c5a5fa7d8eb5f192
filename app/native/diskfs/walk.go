package diskfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
)

// ListFiles lists the files at or under paths. It follows symlinks and lists each directory once.
// [StdinPath] is standard input.
// A path that does not exist is an error; an entry below one that cannot be read fails when it is opened.
func ListFiles(paths ...string) ([]source.File, error) {
	return ListFiltered(paths, agentdir.PathFilter{})
}

// ListFiltered is [ListFiles] without the directory entries that filter excludes.
func ListFiltered(paths []string, filter agentdir.PathFilter) ([]source.File, error) {
	w := &walker{filter: filter, visitedPaths: map[string]bool{}}
	for _, path := range paths {
		if err := w.addRoot(path); err != nil {
			return nil, err
		}
	}
	// Symlinks come last, so that a directory that is also reachable without one keeps its own path.
	for i := 0; i < len(w.directorySymlinks); i++ {
		w.followSymlink(w.directorySymlinks[i])
	}
	return w.files, nil
}

type walker struct {
	filter agentdir.PathFilter
	files  []source.File
	// visitedPaths holds the resolved paths of the directories that have been listed.
	visitedPaths      map[string]bool
	directorySymlinks []string
}

func (w *walker) addRoot(path string) error {
	if path == StdinPath {
		w.files = append(w.files, newPipeFile(path, func() (*os.File, error) { return os.Stdin, nil }))
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	switch {
	case w.addIfStore(path, info, true):
	case info.IsDir():
		w.addDirectory(path, resolvePath(path))
	default:
		w.files = append(w.files, NewFile(path, info))
	}
	return nil
}

// addIfStore adds the logs of path and returns true if path is a [Store].
func (w *walker) addIfStore(path string, info fs.FileInfo, isExplicit bool) bool {
	store := DetectStore(path, info, isExplicit)
	if store == nil {
		return false
	}
	logs, err := store.ListLogs()
	if err != nil {
		w.files = append(w.files, newUnreadableFile(path, err))
	}
	for _, log := range logs {
		file := NewFile(filepath.Join(path, log.Name()), log)
		file.InDirectory = true
		w.files = append(w.files, file)
	}
	return true
}

func (w *walker) addDirectory(directory, resolvedDirectory string) {
	if w.visitedPaths[resolvedDirectory] {
		return
	}
	w.visitedPaths[resolvedDirectory] = true
	entries, err := os.ReadDir(directory)
	if err != nil {
		w.files = append(w.files, newUnreadableFile(directory, err))
		return
	}
	for _, entry := range entries {
		path := filepath.Join(directory, entry.Name())
		switch {
		case source.IsIgnoredPath(entry.Name()), w.filter.Excludes(path):
		case entry.IsDir():
			if info, err := entry.Info(); err != nil || !w.addIfStore(path, info, false) {
				w.addDirectory(path, filepath.Join(resolvedDirectory, entry.Name()))
			}
		default:
			w.addEntry(path)
		}
	}
}

// addEntry adds a directory entry that is not itself a directory.
func (w *walker) addEntry(path string) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		w.files = append(w.files, newUnreadableFile(path, err))
	case err != nil: // A dangling symlink, or a file deleted since the listing.
	case w.addIfStore(path, info, false):
	case info.IsDir():
		w.directorySymlinks = append(w.directorySymlinks, path)
	case info.Mode().IsRegular():
		file := NewFile(path, info)
		file.InDirectory = true
		w.files = append(w.files, file)
	}
}

func (w *walker) followSymlink(path string) {
	const separator = string(filepath.Separator)
	target := resolvePath(path)
	isAncestor := strings.HasPrefix(resolvePath(filepath.Dir(path)), strings.TrimSuffix(target, separator)+separator)
	if isAncestor && !w.visitedPaths[target] {
		// The target may be the home directory or the file system's root.
		err := fmt.Errorf("symlink to its own ancestor %s is not followed", target)
		w.files = append(w.files, newUnreadableFile(path, err))
		return
	}
	w.addDirectory(path, target)
}

// resolvePath returns the absolute form of path without symlinks, or as much of that as can be determined.
func resolvePath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// FilterExisting returns paths without those that do not exist.
func FilterExisting(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Stat(path)
		return errors.Is(err, fs.ErrNotExist)
	})
}
