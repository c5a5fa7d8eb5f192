package datadir

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ListJournals returns the paths of the relay's journals in directory, oldest first.
func ListJournals(directory string) []string {
	entries, _ := os.ReadDir(directory) // A missing directory has none; the first write reports any other error.
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		hasJournalName := strings.HasPrefix(name, "workflow-") && filepath.Ext(name) == ".jsonl"
		if hasJournalName && entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(directory, name))
		}
	}
	return paths
}

// ListHookLogPaths returns [Dir.LogsDirectory], if it holds any file, and the registered captures outside it.
func (d Dir) ListHookLogPaths() []string {
	if d == "" {
		return nil
	}
	captures, _ := d.ListCaptures() // An unreadable registry does not invalidate the logs directory.
	paths := slices.DeleteFunc(captures, func(path string) bool { return filepath.Dir(path) == d.LogsDirectory() })
	if entries, _ := os.ReadDir(d.LogsDirectory()); len(entries) > 0 {
		paths = append(paths, d.LogsDirectory())
	}
	return paths
}
