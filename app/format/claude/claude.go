// Package claude reads Claude Code's session transcripts with their sidecar files, and the output of
// `claude -p --output-format stream-json`.
//
// Both contain the same messages, so both readers build one conversation per agent from that agent's records.
// The linker works on shallow copies of the conversations: it removes history that one file copied from another,
// finds each agent's parent and workflow, and resolves the statuses that depend on other files.
package claude

import (
	"path"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// Format reads the files under ~/.claude/projects.
var Format = &format.Format{
	Name: "Claude Code sessions",
	DisplayNames: map[string]format.DisplayName{
		transcriptFormat: {Default: "Claude Code", WithWorkflows: "Claude Code workflow"},
	},
	ResumeCommand:    "claude --resume ",
	Open:             openReader,
	NewLinker:        newLinker,
	Decode:           decodeBody,
	ClassifySidecar:  classifySidecar,
	FindSidecarScope: findSidecarScope,
}

// Stream reads the standard output of `claude -p` with --output-format stream-json or json.
var Stream = &format.Format{
	Name:          "Claude Code stream-json",
	DisplayNames:  map[string]format.DisplayName{streamFormat: {Default: "Claude Code stream"}},
	ResumeCommand: "claude --resume ",
	Open:          openStreamReader,
	NewLinker:     newLinker,
	Decode:        decodeBody,
}

// The values of [run.Thread.Format].
const (
	transcriptFormat = "claude-code"
	streamFormat     = "claude-stream"
)

func openReader(filePath string, record jsonl.Value) format.Reader {
	switch {
	case isTranscriptRecord(record):
		return newTranscriptReader(filePath)
	case isJournalRecord(record):
		return newJournal(filePath)
	case record.Get("type").Exists():
		return nil
	case record.Get("runId").Exists() && record.GetFirst("workflowProgress", "taskId").Exists():
		return &stateFileReader{filePath: filePath}
	case isMetadataRecord(record):
		return &metadataReader{agentKey: parseMetadataPath(filePath)}
	case record.Get("customTitle").Exists():
		return &titleReader{sessionID: getDirectoryName(filePath)}
	}
	return nil
}

func classifySidecar(filePath string) format.SidecarMode {
	fileName := path.Base(filePath)
	directoryName := getDirectoryName(filePath)
	isWorkflowFile := strings.Contains(fileName, workflowIDPrefix) || strings.Contains(directoryName+fileName, "workflow")
	switch {
	case directoryName == "tool-results":
		return format.SidecarRef
	case isWorkflowFile && hasScriptExtension(fileName):
		return format.SidecarText
	}
	return format.SidecarNone
}
