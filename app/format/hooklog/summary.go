package hooklog

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Summary is the short form of a stored event, for the feed of posted events.
type Summary struct {
	Type, Text string
	// RunID is the id of the event's run, which is also the id of its root.
	RunID    string
	AgentID  string
	ParentID string
	// HasSessionID is set if the event has an explicit session id and is not part of the demo.
	HasSessionID bool
	// EdgeLabel is the label that a spawn event requests for the edge from its parent.
	EdgeLabel string
	Time      run.Time
}

// Summarizer converts the records of several logs to summaries. The zero value is ready to use.
type Summarizer struct {
	router
	logCount int
}

// NewSplitter returns a splitter for one additional log. It calls onSummary for each event that is not a duplicate.
func (s *Summarizer) NewSplitter(onSummary func(Summary)) *jsonl.Splitter {
	s.logCount++
	sourceIndex := s.logCount
	logReader := newReader()
	return &jsonl.Splitter{OnSkip: func(int, error) {}, OnRecord: func(record jsonl.Record) {
		msg, _ := logReader.parseRecord(record.Value) // The loader reports invalid records.
		if msg.kind == kindIgnored && !msg.isHook() {
			return
		}
		parsed := logReader.newEntry(format.Record{Value: record.Value}, &msg)
		runID, isNew := s.routeEntry(parsed, sourceIndex)
		if !isNew {
			return
		}
		resolveAgentID := func(agentID string) string {
			if agentID == RootAgentID {
				return runID
			}
			return agentID
		}
		onSummary(Summary{
			Type:         msg.eventType(),
			Text:         msg.summarize(),
			RunID:        runID,
			AgentID:      resolveAgentID(cmp.Or(parsed.agentID, runID)),
			ParentID:     resolveAgentID(parsed.parentID),
			HasSessionID: parsed.sessionID != "" && !parsed.isDemo,
			EdgeLabel:    format.ReadLine(msg.eventData.Get("edge_label")),
			Time:         parsed.event.Time,
		})
	}}
}

// summarize returns a one-line description of the message.
func (m *message) summarize() string {
	if explicit := m.fields.GetFirst("summary", "purpose"); explicit.Exists() && !m.isHook() {
		return formatLine(explicit)
	}
	var text string
	switch m.kind {
	case kindCall, kindPermission:
		var call run.Event
		m.describeCall(&call, format.ReadLine(m.tool))
		text = textfmt.Join(call.Tool, call.Title)
	case kindResult:
		text = textfmt.Join(codextool.TrimNamespace(format.ReadLine(m.tool)), formatLine(m.output))
	case kindSessionStart:
		text = "Session " + cmp.Or(formatLine(m.text), "started")
	default:
		text = formatLine(m.text)
	}
	if m.kind > lastEventKind {
		text = textfmt.Join(format.ReadLine(m.hookName), text)
	}
	return cmp.Or(textfmt.SingleLine(text), format.ReadLine(m.role), format.ReadLine(m.hookName), m.eventType())
}
