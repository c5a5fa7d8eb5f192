package builtin

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

// BuildResumeCommand returns the shell command that continues r in its CLI, or "" if there is none.
func BuildResumeCommand(r *run.Run) string {
	// An ID that needs quotes, or that could be an option, is no session's ID.
	if !r.HasRoot() || !shell.IsPlainWord(r.ID) {
		return ""
	}
	for _, candidate := range Formats() {
		if _, isProducer := candidate.DisplayNames[r.Format]; isProducer && candidate.ResumeCommand != "" {
			return buildDirectoryChange(r.Cwd) + candidate.ResumeCommand + r.ID
		}
	}
	return ""
}

// buildDirectoryChange returns the prefix of a command that runs in directory, or "" if that cannot be quoted.
func buildDirectoryChange(directory string) string {
	quoted, isSafe := shell.QuotePath(directory)
	isAbsolute := strings.HasPrefix(directory, "/") || strings.Index(directory, `:\`) == 1
	if !isSafe || !isAbsolute {
		return ""
	}
	return "cd " + quoted + " && "
}
