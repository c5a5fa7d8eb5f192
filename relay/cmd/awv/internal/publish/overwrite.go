package publish

import (
	"context"
	"fmt"
	"os"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
)

// CheckReplaceable fails if path is a file with content other than an earlier export.
func CheckReplaceable(path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // There is no content to lose, and writing reports an invalid path.
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // The file was only read.
	isExport, err := export.IsExport(file)
	if err != nil || isExport {
		return err
	}
	return newForeignFileError(path)
}

func newForeignFileError(path string) error {
	const hint = "move or delete it, or choose another path"
	return fmt.Errorf("%s has content that awv did not write and is not overwritten: %s", path, hint)
}

// CheckNotInput fails if path is the same file as one of inputs, or as a log in a directory among inputs.
func CheckNotInput(ctx context.Context, path string, inputs []string) error {
	targetInfo, err := os.Stat(path)
	if err != nil || !targetInfo.Mode().IsRegular() {
		return nil //nolint:nilerr // No file would be replaced, and the write reports an invalid path.
	}
	files, err := diskfs.ListFiles(inputs...)
	if err != nil {
		return err
	}
	for _, file := range files {
		if info, err := os.Stat(file.Path); err != nil || !os.SameFile(info, targetInfo) {
			continue
		}
		logLoader, err := diskfs.Load(ctx, file.Path)
		if err != nil {
			return err
		}
		if !file.InDirectory || len(logLoader.Sources()) > 0 {
			return fmt.Errorf("%s is part of the input and is not overwritten: name another file", path)
		}
	}
	return nil
}
