package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/atomicfile"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/fileowner"
)

const ownerWritePermission fs.FileMode = 0o200

// checkWritable returns an error if path, or the target of its symlink, is read-only.
// Replacing a file needs only write access to its directory, and root ignores the mode, so both are checked here.
func checkWritable(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Mode().Perm()&ownerWritePermission == 0 {
		return fmt.Errorf("%s is read-only (mode %04o)", path, info.Mode().Perm())
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// writeSettings replaces or creates the file at path. An existing file retains its owner and mode.
func writeSettings(path string, content []byte) error {
	if err := checkWritable(path); err != nil {
		return err
	}
	if err := createDirectory(filepath.Dir(path)); err != nil {
		return err
	}
	_, statErr := os.Stat(path)
	if err := atomicfile.WriteBytes(path, datadir.FilePerm, content); err != nil || statErr == nil {
		return err
	}
	return inheritOwner(path)
}

// CreateProjectLogs creates the directory for offline captures in projectDirectory, and returns its path.
func CreateProjectLogs(projectDirectory string, cli *agentdir.CLI) (string, error) {
	directory := filepath.Join(projectDirectory, datadir.ProjectLogsDirectory)
	if err := createDirectory(directory); err != nil {
		return "", err
	}
	if _, err := datadir.FindProjectLogs(projectDirectory, []*agentdir.CLI{cli}); err != nil {
		return "", err
	}
	if err := datadir.EnsureGitignore(directory); err != nil {
		return "", err
	}
	return directory, inheritOwner(filepath.Join(directory, ".gitignore"))
}

// createDirectory creates path and its missing ancestors as private directories.
func createDirectory(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return err
	}
	if err := createDirectory(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, datadir.DirPerm); err != nil {
		return err
	}
	return inheritOwner(path)
}

// inheritOwner assigns a private file that root created to its directory's owner, who could not read it otherwise.
func inheritOwner(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	directoryInfo, err := os.Stat(filepath.Dir(path))
	if err != nil || fileowner.IsCurrentUser(directoryInfo) {
		return err
	}
	owner := fileowner.Of(directoryInfo)
	return os.Lchown(path, owner.UserID, owner.GroupID)
}
