package claude

import (
	"path"
	"strings"
)

// workflowIDPrefix starts the id of a workflow run. The run's directory and files are named after the id.
const workflowIDPrefix = "wf_"

// getDirectoryName returns the base name of the directory that contains filePath.
func getDirectoryName(filePath string) string { return path.Base(path.Dir(filePath)) }

// getBaseName returns the last element of a path from a record, which may have Windows separators.
func getBaseName(loggedPath string) string {
	return path.Base(strings.ReplaceAll(loggedPath, `\`, "/"))
}

func hasScriptExtension(filePath string) bool {
	extension := path.Ext(filePath)
	return extension == ".js" || extension == ".mjs"
}

// parseWorkflowID returns the id of the workflow run whose directory contains filePath, or "".
func parseWorkflowID(filePath string) string {
	directoryName := getDirectoryName(filePath)
	if !strings.HasPrefix(directoryName, workflowIDPrefix) {
		return ""
	}
	id, _, _ := strings.Cut(directoryName, " ") // A copied directory has a suffix, as in "wf_1a2b (1)".
	return id
}

// parseMetadataPath returns the agent that an agent-<id>.meta.json file describes.
// The sessionID is "" if filePath is not in a session directory.
func parseMetadataPath(filePath string) agentKey {
	var key agentKey
	if sessionDirectory, _, isFound := strings.Cut(filePath, "/subagents/"); isFound {
		key.sessionID = path.Base(sessionDirectory)
	}
	_, key.agentID, _ = strings.Cut(path.Base(filePath), "agent-")
	if end := strings.IndexAny(key.agentID, ". ("); end >= 0 {
		key.agentID = key.agentID[:end]
	}
	return key
}
