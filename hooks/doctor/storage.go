package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/native/userpath"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// probeSize exceeds what a full file system can still store in an inode or a partly used block.
const probeSize = 256 << 10

// checkStorage reports each hook log directory that is not writable, and the size of the stored hook logs.
func checkStorage(setup Setup, dataDir datadir.Dir) []Finding {
	const subject = "hook storage"
	var findings []Finding
	summary := Finding{Severity: OK, Subject: subject}
	for _, directory := range listStorageDirectories(setup, dataDir) {
		if err := probeWrite(directory); err != nil {
			message := fmt.Sprintf("cannot write to %s (%v): free disk space, or correct its permissions", directory, err)
			findings = append(findings, Finding{Severity: Problem, Subject: subject, Message: message})
			summary.Severity = Note
		}
	}
	journals := datadir.ListJournals(dataDir.LogsDirectory())
	captures, _ := dataDir.ListCaptures() // checkDataDirectory reports an unreadable directory.
	summary.Message = fmt.Sprintf("%s in %s; %s",
		describeFiles(journals, "journal"), dataDir.LogsDirectory(), describeFiles(captures, "offline capture"))
	return append(findings, summary)
}

func listStorageDirectories(setup Setup, dataDir datadir.Dir) []string {
	directories := []string{dataDir.LogsDirectory()}
	if configuredPath := os.Getenv("AWV_BUFFER_LOG"); configuredPath != "" {
		if path, err := userpath.Expand(configuredPath); err == nil {
			directories = append(directories, filepath.Dir(path))
		}
	} else if projectLogs, err := datadir.FindProjectLogs(setup.ProjectDirectory, setup.CLIs); err == nil {
		directories = append(directories, projectLogs)
	}
	return directories
}

// probeWrite writes and removes a temporary file in directory or, if that does not exist yet, in its nearest ancestor.
func probeWrite(directory string) error {
	file, err := os.CreateTemp(directory, ".awv-*.tmp")
	if parent := filepath.Dir(directory); errors.Is(err, fs.ErrNotExist) && parent != directory {
		return probeWrite(parent)
	}
	if err != nil {
		return diskfs.UnwrapPathError(err)
	}
	_, writeErr := file.Write(make([]byte, probeSize))
	return diskfs.UnwrapPathError(cmp.Or(writeErr, file.Sync(), file.Close(), os.Remove(file.Name())))
}

// describeFiles returns the count and total size of the paths that exist.
func describeFiles(paths []string, noun string) string {
	var fileCount int
	var totalSize int64
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fileCount++
			totalSize += info.Size()
		}
	}
	return textfmt.Count(fileCount, noun) + " (" + textfmt.Bytes(totalSize) + ")"
}
