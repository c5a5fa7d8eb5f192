package build

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/hooklog/demo"
)

// writeDemos writes one zip archive per demo run of the landing page, which loads it like any other archive.
func writeDemos(moduleDirectory, outputDirectory string) error {
	newDirectoryWriter := func(name string) func(*zip.Writer) error {
		return func(archive *zip.Writer) error {
			return archive.AddFS(os.DirFS(filepath.Join(moduleDirectory, "web", "demos", name)))
		}
	}
	for name, writeEntries := range map[string]func(*zip.Writer) error{
		"team":        writeTeamLog,
		"claude-code": newDirectoryWriter("claude-code"),
		"codex":       newDirectoryWriter("codex"),
	} {
		var buffer bytes.Buffer
		archive := zip.NewWriter(&buffer)
		if err := errors.Join(writeEntries(archive), archive.Close()); err != nil {
			return err
		}
		if err := writeFile(filepath.Join(outputDirectory, name+".zip"), buffer.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func writeTeamLog(archive *zip.Writer) error {
	entry, err := archive.Create("team.jsonl")
	if err != nil {
		return err
	}
	_, err = entry.Write(demo.BuildLog(time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC)))
	return err
}
