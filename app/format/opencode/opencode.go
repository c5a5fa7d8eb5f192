// Package opencode reads OpenCode's sessions, messages and parts. They arrive in four containers:
//
//   - the document that `opencode export` prints;
//   - one object per file, in the storage directory of versions up to 1.1;
//   - one object per line, as app/native/sessionstore renders the database;
//   - the stream of `opencode run --format json`, which has only the root's finished parts.
//
// An object may recur, and its last version counts. In OpenCode 2, a message holds its parts itself.
package opencode

import (
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

const formatID = "opencode"

// Format reads OpenCode's logs.
var Format = &format.Format{
	Name:           "OpenCode sessions",
	DisplayNames:   map[string]format.DisplayName{formatID: {Default: "OpenCode"}},
	ResumeCommand:  "opencode --session ",
	Open:           openReader,
	NewLinker:      func() format.Linker { return new(linker) },
	Decode:         decodeBody,
	Envelope:       &jsonl.Envelope{HeaderKey: "info", ListKey: "messages"},
	DocumentMarker: `"ses_`,
}

type recordKind uint8

const (
	recordUnknown recordKind = iota
	recordExport
	recordSession
	recordMessage
	recordPart
	recordStreamEvent
)

func classifyRecord(record jsonl.Value) recordKind {
	id := record.Get("id")
	hasSession := record.Get("sessionID").HasPrefix("ses")
	switch {
	case hasSession && id.Exists() && record.Get("messageID").Exists():
		return recordPart
	case hasSession && id.HasPrefix("msg"):
		return recordMessage
	case hasSession && record.GetFirst("part", "error").Kind() == jsonl.Object:
		return recordStreamEvent
	case id.HasPrefix("ses_") && record.Get("time").Get("created").Exists():
		return recordSession
	case record.Get("info").Get("id").HasPrefix("ses") && record.Get("messages").Kind() == jsonl.Array:
		return recordExport
	}
	return recordUnknown
}

func openReader(_ string, record jsonl.Value) format.Reader {
	if classifyRecord(record) == recordUnknown {
		return nil
	}
	return &reader{sessionsByID: map[string]*session{}, names: format.StringInterner{}}
}
