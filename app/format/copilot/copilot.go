// Package copilot reads the event log of the GitHub Copilot CLI. One file holds a session with all its sub-agents.
package copilot

import (
	"context"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// threadFormat is the value of [run.Thread.Format].
const threadFormat = "copilot-cli"

// Format reads ~/.copilot/session-state/ID/events.jsonl.
var Format = &format.Format{
	Name:          "Copilot CLI sessions",
	DisplayNames:  map[string]format.DisplayName{threadFormat: {Default: "Copilot CLI"}},
	ResumeCommand: "copilot --resume=",
	Open:          openReader,
	NewLinker:     format.StatelessLinker(linkThreads),
	Decode:        decodeBody,
}

func openReader(filePath string, record jsonl.Value) format.Reader {
	if record.Get("data").Kind() != jsonl.Object || !record.Get("id").Exists() || !record.Get("timestamp").Exists() {
		return nil
	}
	switch string(record.Get("type").Bytes()) {
	case "session.start", "session.resume", "user.message", "assistant.message", "tool.execution_start":
		return newReader(filePath)
	}
	return nil
}

// linkThreads omits a session without events. The CLI creates one at each start.
func linkThreads(_ context.Context, sources format.Sources) []*run.Thread {
	var threads []*run.Thread
	for _, source := range sources.Readers {
		file, ok := source.(*reader)
		if !ok {
			continue
		}
		for _, member := range file.agents {
			if len(member.Events) > 0 || member.ParentID != "" {
				threads = append(threads, &member.Thread)
			}
		}
	}
	return threads
}

// isIgnoredType reports whether events of eventType hold nothing that the model of a run represents.
// The log has more than 50 such types, and each version adds some.
func isIgnoredType(eventType string) bool {
	category, _, _ := strings.Cut(eventType, ".")
	switch category {
	case "session", "model", "hook", "permission", "skill", "subagent", "mcp", "external_tool", "human_response":
		return true
	}
	return eventType == "system.message" || eventType == "assistant.turn_end" || eventType == "tool_search.activated"
}
