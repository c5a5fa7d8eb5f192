package main

import (
	"os"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
)

// addSidecarDirectories returns paths with the directory of each session log among them, which holds its sub-agents.
func addSidecarDirectories(paths []string, clis []*agentdir.CLI) []string {
	extended := slices.Clone(paths)
	for _, path := range paths {
		for _, cli := range clis {
			directory, hasSuffix := strings.CutSuffix(path, cli.SidecarSuffix)
			if cli.SidecarSuffix == "" || !hasSuffix {
				continue
			}
			if info, err := os.Stat(directory); err == nil && info.IsDir() {
				extended = append(extended, directory)
			}
		}
	}
	return extended
}
