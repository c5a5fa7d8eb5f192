// Package codex reads the logs of the Codex CLI: rollouts of every version, the session index, and the stream of
// `codex exec --json`.
//
// Rollouts and streams describe the same activity with different record types, so each reader only dispatches its
// records to a [thread].
package codex

import (
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// The values of [run.Thread.Format].
const (
	RolloutFormat = "codex"
	StreamFormat  = "codex-exec"
)

// Format reads Codex's logs.
var Format = &format.Format{
	Name: "Codex rollouts and exec --json streams",
	DisplayNames: map[string]format.DisplayName{
		RolloutFormat: {Default: "Codex"},
		StreamFormat:  {Default: "Codex stream"},
	},
	ResumeCommand: "codex resume ",
	Open:          openReader,
	NewLinker:     format.StatelessLinker(linkThreads),
	Decode:        decodeBody,
}

func openReader(path string, record jsonl.Value) format.Reader {
	switch {
	case isRolloutRecord(record):
		return &rolloutReader{path: path}
	case isStreamRecord(record):
		return &streamReader{}
	case isTitleRecord(record):
		return titleIndex{}
	}
	return nil
}

// titleIndex reads session_index.jsonl and maps thread IDs to titles. The last entry for an ID takes precedence.
type titleIndex map[string]string

func isTitleRecord(record jsonl.Value) bool {
	return record.Get("id").Exists() && record.Get("thread_name").Exists()
}

func (index titleIndex) Read(record format.Record) error {
	if !isTitleRecord(record.Value) {
		return newUnknownTypeError(record.Value)
	}
	index[format.ReadLine(record.Get("id"))] = format.ReadLine(record.Get("thread_name"))
	return nil
}

func newUnknownTypeError(record jsonl.Value) error {
	return format.UnknownTypeError(format.ReadLine(record.Get("type")))
}
