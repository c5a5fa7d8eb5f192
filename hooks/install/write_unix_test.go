//go:build unix

package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/fileowner"
)

func failOnError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func createSymlink(t *testing.T, target File) File {
	t.Helper()
	symlink := File{target.CLI, filepath.Join(t.TempDir(), "symlink.json")}
	failOnError(t, os.Symlink(target.Path, symlink.Path))
	return symlink
}

func assertOwnerAndMode(t *testing.T, path string, expectedOwner fileowner.Owner, expectedMode os.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	failOnError(t, err)
	if owner := fileowner.Of(info); owner != expectedOwner || info.Mode().Perm() != expectedMode {
		t.Errorf("%s has owner %v and mode %o, expected %v and %o",
			path, owner, info.Mode().Perm(), expectedOwner, expectedMode)
	}
}

func TestEdit_PreservesOwnerAndMode(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("changing a file's owner needs root")
	}
	user := fileowner.Owner{UserID: 1234, GroupID: 5678}
	target := newTestFile(t, agentdir.Claude(), "{}")
	failOnError(t, os.Chown(target.Path, user.UserID, user.GroupID))
	failOnError(t, os.Chmod(target.Path, 0o640))
	for _, file := range []File{target, createSymlink(t, target)} {
		for _, edit := range []editFunc{installHooks, uninstallHooks} {
			assertEdit(t, edit, file, true)
			assertOwnerAndMode(t, target.Path, user, 0o640)
		}
	}

	homeDirectory := t.TempDir()
	failOnError(t, os.Chown(homeDirectory, user.UserID, user.GroupID))
	createdFile := File{agentdir.Claude(), filepath.Join(homeDirectory, ".claude", "settings.json")}
	assertEdit(t, installHooks, createdFile, true)
	assertOwnerAndMode(t, createdFile.Path, user, 0o600)
	assertOwnerAndMode(t, filepath.Dir(createdFile.Path), user, 0o700)
}

func TestEdit_RefusesReadOnlyFile(t *testing.T) {
	installedFile := newTestFile(t, agentdir.Codex(), "{}")
	assertEdit(t, installHooks, installedFile, true)
	for content, edit := range map[string]editFunc{"{}": installHooks, readContent(installedFile): uninstallHooks} {
		target := newTestFile(t, agentdir.Codex(), content)
		failOnError(t, os.Chmod(target.Path, 0o444))
		for _, file := range []File{target, createSymlink(t, target)} {
			if _, err := edit(file); err == nil || !strings.Contains(err.Error(), file.Path+" is read-only") {
				t.Errorf("error = %v, expected that %s is read-only", err, file.Path)
			}
			assertContent(t, target, content)
		}
	}
}

func TestInstall_NamesOnlyEventsOfInstalledVersion(t *testing.T) {
	for versionOutput, expectedAbsent := range map[string][]string{
		"2.1.335 (Claude Code)": nil,
		"not a version":         nil,
		"2.1.200 (Claude Code)": {"Interrupt"},
		"2.1.99 (Claude Code)":  {"PermissionDenied", "Elicitation", "ElicitationResult", "Interrupt"},
	} {
		binDirectory := t.TempDir()
		script := "#!/bin/sh\necho '" + versionOutput + "'\n"
		failOnError(t, os.WriteFile(filepath.Join(binDirectory, "claude"), []byte(script), 0o700))
		t.Setenv("PATH", binDirectory)
		file := newTestFile(t, agentdir.Claude(), "{}")
		assertEdit(t, installHooks, file, true)
		installSupported := func(file File) (bool, error) {
			return Program{Path: testProgramPath}.Install(file, DetectEventSupport(t.Context(), file.CLI))
		}
		assertEdit(t, installSupported, file, expectedAbsent != nil)
		for _, event := range []string{"Stop", "PermissionDenied", "Elicitation", "ElicitationResult", "Interrupt"} {
			isPresent := strings.Contains(readContent(file), `"`+event+`"`)
			if isPresent == slices.Contains(expectedAbsent, event) {
				t.Errorf("%s: presence of %s = %t, expected the opposite", versionOutput, event, isPresent)
			}
		}
	}
}
