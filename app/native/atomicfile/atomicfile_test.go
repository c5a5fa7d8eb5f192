//go:build unix

package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func failOnError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertContent(t *testing.T, path, expected string) {
	t.Helper()
	if actual, err := os.ReadFile(path); string(actual) != expected {
		t.Errorf("content of %s = %q, %v; expected %q", path, actual, err, expected)
	}
}

func TestWrite_FailureRetainsContentAndRemovesTempFile(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, "file")
	failOnError(t, WriteBytes(path, 0o600, []byte("old")))
	expectedErr := errors.New("disk full")
	err := Write(path, 0o600, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return expectedErr
	})
	if !errors.Is(err, expectedErr) {
		t.Errorf("error = %v, expected %v", err, expectedErr)
	}
	assertContent(t, path, "old")
	if entries, _ := os.ReadDir(directory); len(entries) != 1 {
		t.Errorf("directory entries = %v, expected one", entries)
	}
}

func TestWrite_PreservesSymlinkAndPermissions(t *testing.T) {
	directory := t.TempDir()
	symlinkPath := filepath.Join(directory, "symlink")
	targetPath := filepath.Join(directory, "dotfiles", "target")
	failOnError(t, os.Mkdir(filepath.Dir(targetPath), 0o700))
	failOnError(t, os.Symlink("dotfiles/target", symlinkPath))

	failOnError(t, WriteBytes(symlinkPath, 0o600, []byte("created")))
	assertContent(t, targetPath, "created")
	failOnError(t, os.Chmod(targetPath, 0o666))
	failOnError(t, WriteBytes(symlinkPath, 0o600, []byte("replaced")))
	assertContent(t, targetPath, "replaced")
	info, err := os.Stat(targetPath)
	failOnError(t, err)
	if mode := info.Mode().Perm(); mode != 0o666 {
		t.Errorf("mode of the target = %o, expected 666", mode)
	}
}

func TestWrite_MissingDirectoryErrorNamesTargetPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "out.html")
	if err := WriteBytes(path, 0o600, nil); !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("error = %v, expected ErrNotExist for %s", err, path)
	}
}
