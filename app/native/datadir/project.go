package datadir

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/fileowner"
)

// ProjectLogsDirectory names the directory at a project's root that, if it exists, holds the project's offline capture.
const ProjectLogsDirectory = ".awv-logs"

// FindProjectLogs returns the [ProjectLogsDirectory] directory at the root of the project that contains cwd.
// It returns an error if that directory does not exist, is a symlink, or belongs to an unrelated user.
func FindProjectLogs(cwd string, clis []*agentdir.CLI) (string, error) {
	cwd, err := filepath.Abs(cwd)
	if err != nil {
		return "", err
	}
	directory := filepath.Join(findProjectRoot(cwd, agentdir.FilterWithHooks(clis)), ProjectLogsDirectory)
	info, err := os.Lstat(directory)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is not a directory; symlinks are not followed", directory)
	}
	if fileowner.IsCurrentUser(info) {
		return directory, nil
	}
	// Any user can create the markers in a shared ancestor such as /tmp.
	if cwdInfo, err := os.Stat(cwd); err != nil || fileowner.Of(cwdInfo).UserID != fileowner.Of(info).UserID {
		return "", fmt.Errorf("%s belongs to another user", directory)
	}
	return directory, nil
}

// findProjectRoot returns the nearest project root from cwd upwards. Without one it returns
// the directory in which a CLI was started, if that contains cwd, or else cwd.
func findProjectRoot(cwd string, hookCLIs []*agentdir.CLI) string {
	// The search stops below the home directory, whose settings files are the user's and not a project's.
	homeDirectory, _ := os.UserHomeDir()
	directory := cwd
	for directory != homeDirectory && directory != filepath.Dir(directory) {
		if isProjectRoot(directory, hookCLIs) {
			return directory
		}
		directory = filepath.Dir(directory)
	}
	for _, cli := range hookCLIs {
		startDirectory := os.Getenv(cli.Hooks.ProjectVariable)
		if startDirectory != "" && strings.HasPrefix(cwd, startDirectory+string(filepath.Separator)) {
			return startDirectory
		}
	}
	return cwd
}

// isProjectRoot reports whether directory has a repository, or a settings file that `awv install --project` writes.
func isProjectRoot(directory string, hookCLIs []*agentdir.CLI) bool {
	return pathExists(filepath.Join(directory, ".git")) || slices.ContainsFunc(hookCLIs, func(cli *agentdir.CLI) bool {
		return pathExists(filepath.Join(directory, cli.Hooks.ProjectDirectory, cli.Hooks.SettingsFile))
	})
}

func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// EnsureGitignore hides directory from git, unless it already has a .gitignore.
func EnsureGitignore(directory string) error {
	path := filepath.Join(directory, ".gitignore")
	if pathExists(path) {
		return nil
	}
	// The write is atomic: an empty file left by a full disk would never be replaced.
	return WriteFile(path, []byte("*\n"))
}
