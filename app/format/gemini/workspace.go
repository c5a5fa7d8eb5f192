package gemini

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
)

const (
	// maxWorkspaceProbes bounds the number of paths in one file that are compared with projectHash.
	maxWorkspaceProbes = 32
)

// extractWorkspace returns the first workspace directory in the text of a session context, or "".
func extractWorkspace(context jsonl.Value) string {
	_, rest, _ := strings.Cut(context.Head(2*format.MaxPathSize), "**Workspace Directories:**\n  - ")
	directory, _, _ := strings.Cut(rest, "\n")
	return strings.Clone(directory)
}

// inferWorkspace looks for the working directory among the ancestors of the file of call.
// Old versions record only its SHA-256.
func (r *reader) inferWorkspace(call jsonl.Value) {
	if r.Cwd != "" || r.workspaceProbeCount >= maxWorkspaceProbes {
		return
	}
	filePath := call.Get("resultDisplay").Get("filePath")
	if !filePath.Exists() {
		filePath = toolcall.FindPath(call.Get("args"))
	}
	directory := filePath.Head(format.MaxPathSize)
	if isAbsolute := strings.HasPrefix(directory, "/") || strings.Contains(directory, `:\`); !isAbsolute {
		return
	}
	r.workspaceProbeCount++
	for ; directory != ""; directory = directory[:max(strings.LastIndexAny(directory, `/\`), 0)] {
		if hash := sha256.Sum256([]byte(directory)); hex.EncodeToString(hash[:]) == r.projectHash {
			r.Cwd = directory
			return
		}
	}
}
