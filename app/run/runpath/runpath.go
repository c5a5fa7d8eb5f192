// Package runpath normalizes the file paths of a log, which may come from another operating system.
package runpath

import (
	"cmp"
	"path"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Resolve normalizes filePath, which is absolute or relative to the agent's working directory.
func Resolve(r *run.Run, agent *run.Agent, filePath string) string {
	directory := cmp.Or(agent.Cwd, r.Cwd)
	switch {
	case IsWindowsAbsolute(filePath):
		return cleanWindowsPath(filePath)
	case IsAbsolute(filePath):
		return path.Clean(filePath)
	case IsWindowsAbsolute(directory):
		return cleanWindowsPath(directory + `\` + filePath)
	case IsAbsolute(directory):
		return path.Join(directory, filePath)
	}
	// If an export shortened the paths, directory is relative and filePath already starts with it.
	return path.Clean(filePath)
}

// IsAbsolute reports whether filePath is independent of the working directory. It may start with "~".
func IsAbsolute(filePath string) bool {
	return path.IsAbs(filePath) || IsWindowsAbsolute(filePath) || filePath == "~" || strings.HasPrefix(filePath, "~/")
}

// IsWindowsAbsolute reports whether filePath starts with a drive or is a UNC path.
func IsWindowsAbsolute(filePath string) bool {
	hasDrive := len(filePath) >= 3 && filePath[1] == ':' && (filePath[2] == '\\' || filePath[2] == '/')
	return hasDrive || strings.HasPrefix(filePath, `\\`)
}

func cleanWindowsPath(filePath string) string {
	// The first character is excluded, so that a UNC path retains both leading backslashes.
	cleaned := path.Clean(strings.ReplaceAll(filePath[1:], `\`, "/"))
	return strings.ToUpper(filePath[:1]) + strings.ReplaceAll(cleaned, "/", `\`)
}
