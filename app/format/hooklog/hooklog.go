// Package hooklog reads hook and event logs, and encodes the lines of awv's own logs.
//
// A record is an envelope of the Agentic Workflow Visualizer (the format of awv's journals and offline captures),
// a bare event, or a hook payload from Codex or Claude Code. All three are parsed into a message, which reading,
// decoding and encoding share. A reader stores one small entry per record. A session can span several files and a
// file can contain several sessions, so entries are sorted and grouped into agents only by the linker.
package hooklog

import (
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// FormatName is the value of [run.Thread.Format] for hook and event logs.
const FormatName = "hooks"

// RootAgentID is the agent id by which events refer to the root of their session.
const RootAgentID = "primary_agent"

// Format reads hook and event logs.
var Format = &format.Format{
	Name:         "hook and event logs",
	DisplayNames: map[string]format.DisplayName{FormatName: {Default: "Hook log"}},
	Open:         openReader,
	NewLinker:    func() format.Linker { return new(linker) },
	Decode:       decodeBody,
}

func openReader(_ string, record jsonl.Value) format.Reader {
	if _, err := parseMessage(record); err != nil && !isHeader(record) {
		return nil
	}
	return newReader()
}

// startEventPart is the Ref.Part of the event that marks the start of an agent whose task is unknown.
const startEventPart = 1

func decodeBody(event *run.Event, input, output *format.CachedRecord) run.Body {
	msg, err := parseMessage(input.Value())
	switch {
	case err != nil || event.InputRef.Part == startEventPart:
		return run.Body{}
	case event.Kind == run.KindCall:
		body := msg.decodeInput()
		if result, err := parseMessage(output.Value()); err == nil {
			result.tool = msg.tool
			result.addResultTo(&body)
		}
		return body
	case event.Kind == run.KindTask && msg.tool.Exists():
		spawnBody := msg.decodeInput()
		return run.Body{Text: spawnBody.Text, Encrypted: spawnBody.Encrypted}
	case msg.kind == kindResult:
		body := msg.decodeInput()
		msg.addResultTo(&body)
		return body
	}
	return msg.decodeText()
}
