package datadir

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
)

const (
	// captureRegistry is a directory with one file per offline capture, so that hooks register without a lock.
	// Each file contains the capture's path.
	captureRegistry        = "captures"
	registryEntryExtension = ".path"
)

// RegisterCapture records the absolute path of an offline capture, so that a running or later relay finds it.
func (d Dir) RegisterCapture(path string) error {
	digest := sha256.Sum256([]byte(path))
	entryPath := filepath.Join(d.Path(captureRegistry), hex.EncodeToString(digest[:12])+registryEntryExtension)
	if _, err := os.Stat(entryPath); err == nil {
		return nil
	}
	return WriteFile(entryPath, []byte(path))
}

// ListCaptures returns the sorted paths of the registered captures. Some may no longer exist.
func (d Dir) ListCaptures() ([]string, error) {
	entries, err := os.ReadDir(d.Path(captureRegistry))
	var paths []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != registryEntryExtension {
			continue
		}
		content, err := os.ReadFile(filepath.Join(d.Path(captureRegistry), entry.Name()))
		if err == nil && filepath.IsAbs(string(content)) {
			paths = append(paths, string(content))
		}
	}
	slices.Sort(paths)
	return paths, ignoreNotExist(err)
}
