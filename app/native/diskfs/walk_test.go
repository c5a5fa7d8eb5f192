package diskfs_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
)

func TestListFiles_ListsSymlinkedDirectoriesOnce(t *testing.T) {
	base := t.TempDir()
	for _, name := range []string{"root/project/a.jsonl", "external/b.jsonl", "unrelated/c.jsonl"} {
		if err := datadir.WriteFile(filepath.Join(base, name), nil); err != nil {
			t.Fatal(err)
		}
	}
	for symlink, target := range map[string]string{
		"root/alias":         "project",
		"root/external1":     "../external",
		"root/external2":     "../external",
		"root/project/cycle": "..",
		"external/cycle":     "../root",
		"root/self":          "self",
		"root/up":            "..",
	} {
		if err := os.Symlink(target, filepath.Join(base, symlink)); err != nil {
			t.Skip(err)
		}
	}
	root := filepath.Join(base, "root")
	assertPaths := func(files []source.File, expected ...string) {
		t.Helper()
		var paths []string
		for _, file := range files {
			paths = append(paths, strings.TrimPrefix(file.Path, filepath.ToSlash(root)+"/"))
		}
		if !slices.Equal(paths, expected) {
			t.Fatalf("paths = %q, expected %q", paths, expected)
		}
	}

	files, err := diskfs.ListFiles(root, filepath.Join(root, "alias"))
	if err != nil {
		t.Fatal(err)
	}
	assertPaths(files, "project/a.jsonl", "external1/b.jsonl", "up")
	if _, err := files[2].Open(); err == nil || !strings.Contains(err.Error(), "its own ancestor") {
		t.Errorf("opening the symlink to the parent directory: error = %v", err)
	}
}
