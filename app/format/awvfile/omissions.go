package awvfile

import (
	"bytes"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// OmittedText replaces text that the sender excluded.
const OmittedText = "(left out of this copy)"

type omissionsRecord struct {
	AgentCount          int  `json:"agents,omitempty"`
	AgentReferenceCount int  `json:"agent_references,omitempty"`
	Outputs             bool `json:"outputs,omitempty"`
	Thinking            bool `json:"thinking,omitempty"`
	Terms               bool `json:"terms,omitempty"`
	ImageCount          int  `json:"images,omitempty"`
	SkippedLineCount    int  `json:"skipped_lines,omitempty"`
	IncompleteFileCount int  `json:"incomplete_files,omitempty"`
}

func decodeOmissions(value jsonl.Value) run.Omissions {
	readCount := func(key string) int { return int(readInt32(value.Get(key))) }
	return run.Omissions{
		AgentCount:          readCount("agents"),
		AgentReferenceCount: readCount("agent_references"),
		Outputs:             value.Get("outputs").IsTrue(),
		Thinking:            value.Get("thinking").IsTrue(),
		Terms:               value.Get("terms").IsTrue(),
		ImageCount:          readCount("images"),
		SkippedLineCount:    readCount("skipped_lines"),
		IncompleteFileCount: readCount("incomplete_files"),
	}
}

// inferOmissions updates omissions from the placeholders in one event of a file whose header has no "omitted" field.
func inferOmissions(omissions *run.Omissions, event *run.Event, record jsonl.Value) {
	omissions.Terms = omissions.Terms || bytes.Contains(record.Raw(), []byte("[redacted-term-"))
	switch {
	case event.Title != OmittedText:
		omissions.Outputs = omissions.Outputs || record.Get("output").EqualsString(OmittedText)
	case event.Kind == run.KindThinking:
		omissions.Thinking = true
	case event.Action == run.ActionSpawn:
		omissions.AgentCount++
		omissions.AgentReferenceCount++
	}
}

// ListOmissions implements [format.OmissionLister].
func (r *reader) ListOmissions() []run.Omissions {
	return mapSlice(r.files, func(file *fileState) run.Omissions { return file.omissions })
}
