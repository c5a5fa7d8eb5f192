// Package transcript is the row model of one agent's transcript: turn headings, events, and groups of routine calls.
//
// The rows describe the whole log. The playhead only limits how many of them are shown, so moving it rebuilds nothing.
package transcript

import (
	"sort"

	"github.com/agentic-workflow-viewer/awv/app/analysis/failures"
	"github.com/agentic-workflow-viewer/awv/app/analysis/notes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// maxGroupSize bounds the events of one group, and thus the cost of summarizing it in each frame.
const maxGroupSize = 200

// Detail is how much of a transcript is shown. Its value is that of the `detail` route parameter and flag.
type Detail string

// The detail levels.
const (
	// DetailConversation folds thinking and routine calls into groups.
	DetailConversation Detail = "conversation"
	// DetailAll shows one row per event.
	DetailAll Detail = "all"
)

// RowKind is the type of a row.
type RowKind uint8

// The kinds of row.
const (
	// RowEvent shows the event at Start.
	RowEvent RowKind = iota
	// RowTurn is the heading of the turn whose first event is at Start.
	RowTurn
	// RowGroup summarizes the events from Start to End.
	RowGroup
)

// Row is one row of a transcript.
type Row struct {
	Kind RowKind
	// Start and End delimit the row's events. End is exclusive, and equals Start for a turn heading.
	Start, End int
	// TurnIndex is set for a turn heading.
	TurnIndex int
	// IsExpanded is set for a group whose events follow it, and for the rows of those events.
	IsExpanded bool
}

// Source is the data that a transcript shows.
type Source struct {
	Run   *run.Run
	Agent *run.Agent
	// Turns are those of Run. Only the main agent's transcript has turn headings.
	Turns []turns.Turn
	// Failures may be nil while it is being computed. Every failed call then counts as unresolved.
	Failures *failures.Index
	// Notes may be nil. An event with a note is never folded.
	Notes *notes.Index
}

// ClassifyFailure returns the class that the event at eventIndex had at t.
func (s Source) ClassifyFailure(eventIndex int, t run.Time) failures.Class {
	if s.Failures == nil && s.Agent.OutcomeAt(eventIndex, t) == run.OutcomeFailed {
		return failures.Unresolved
	}
	return s.Failures.ClassAt(s.Agent.EventID(eventIndex), t)
}

// isRoutine reports whether the conversation level folds the event at eventIndex.
func (s Source) isRoutine(eventIndex int) bool {
	if start, end := s.Notes.FindRange(s.Agent.EventID(eventIndex)); start < end {
		return false
	}
	event := &s.Agent.Events[eventIndex]
	if event.Kind != run.KindCall {
		return event.Kind == run.KindThinking
	}
	if event.Outcome == run.OutcomePending {
		return false
	}
	switch s.ClassifyFailure(eventIndex, run.Forever) {
	case failures.Unresolved:
		return false
	case failures.Refused:
		// A refused question or plan is the user's reply.
		return event.Action != run.ActionAsk
	case failures.None:
		return !isConversationAction(event.Action)
	default:
		return true
	}
}

func isConversationAction(action run.Action) bool {
	switch action {
	case run.ActionEdit, run.ActionSpawn, run.ActionMessage, run.ActionAsk:
		return true
	default:
		return false
	}
}

// Model holds the rows of one transcript and the groups that the user has expanded. The zero value has no rows.
type Model struct {
	source Source
	detail Detail
	rows   []Row
	// expandedEvents holds an event index of each expanded group. Group boundaries change while a run is live.
	expandedEvents map[int]bool
}

// NewModel returns the transcript of source at the given level of detail.
func NewModel(source Source, detail Detail) *Model {
	m := new(Model)
	m.Update(source, detail)
	return m
}

// Update rebuilds the rows if source or detail has changed, and reports whether it did.
// Groups stay expanded in a later build of the same agent.
func (m *Model) Update(source Source, detail Detail) (hasChanged bool) {
	previous := m.source
	hasSameSource := previous.Agent == source.Agent && previous.Failures == source.Failures &&
		previous.Notes == source.Notes
	if hasSameSource && m.detail == detail {
		return false
	}
	if previous.Agent == nil || previous.Run.ID != source.Run.ID || previous.Agent.ID != source.Agent.ID {
		m.expandedEvents = map[int]bool{}
	}
	m.source = source
	m.detail = detail
	m.buildRows()
	return true
}

// Source returns the argument of the last [Model.Update].
func (m *Model) Source() Source { return m.source }

func (m *Model) buildRows() {
	m.rows = m.rows[:0]
	if m.source.Agent.Index != 0 || len(m.source.Turns) == 0 {
		m.appendEvents(0, len(m.source.Agent.Events))
		return
	}
	for turnIndex, turn := range m.source.Turns {
		start := turn.FirstEventIndex
		m.rows = append(m.rows, Row{Kind: RowTurn, Start: start, End: start, TurnIndex: turnIndex})
		m.appendEvents(start, turn.EndEventIndex)
	}
}

func (m *Model) appendEvents(start, end int) {
	for start < end {
		groupEnd := start
		for m.detail == DetailConversation && groupEnd < min(end, start+maxGroupSize) && m.source.isRoutine(groupEnd) {
			groupEnd++
		}
		if groupEnd == start {
			m.rows = append(m.rows, Row{Start: start, End: start + 1})
			start++
			continue
		}
		m.appendGroup(start, groupEnd)
		start = groupEnd
	}
}

func (m *Model) appendGroup(start, end int) {
	isExpanded := false
	for i := start; i < end && len(m.expandedEvents) > 0; i++ {
		isExpanded = isExpanded || m.expandedEvents[i]
	}
	m.rows = append(m.rows, Row{Kind: RowGroup, Start: start, End: end, IsExpanded: isExpanded})
	for i := start; i < end && isExpanded; i++ {
		m.rows = append(m.rows, Row{Start: i, End: i + 1, IsExpanded: true})
	}
}

// RowCountAt returns the number of rows that have begun at t.
func (m *Model) RowCountAt(t run.Time) int {
	if m.source.Agent == nil {
		return 0
	}
	return m.countRowsBefore(m.source.Agent.EventCountAt(t))
}

func (m *Model) countRowsBefore(eventIndex int) int {
	return sort.Search(len(m.rows), func(i int) bool { return m.rows[i].Start >= eventIndex })
}

// Row returns the row at rowIndex.
func (m *Model) Row(rowIndex int) Row { return m.rows[rowIndex] }

// FindRow returns the index of the row that shows the event at eventIndex: its own, or that of its collapsed group.
func (m *Model) FindRow(eventIndex int) int { return max(m.countRowsBefore(eventIndex+1)-1, 0) }

// FindEquivalentRow returns the index of the row that has replaced row, which is from before a rebuild.
func (m *Model) FindEquivalentRow(row Row) int {
	rowIndex := m.FindRow(row.Start)
	for i := rowIndex; i >= 0 && i < len(m.rows) && m.rows[i].Start == row.Start; i-- {
		if m.rows[i].Kind == row.Kind {
			return i
		}
	}
	return rowIndex
}

// SetExpanded expands or collapses the group that contains the event at eventIndex, if there is one.
func (m *Model) SetExpanded(eventIndex int, isExpanded bool) {
	if len(m.rows) == 0 {
		return
	}
	rowIndex := m.FindRow(eventIndex)
	for m.rows[rowIndex].Kind == RowEvent && m.rows[rowIndex].IsExpanded {
		rowIndex--
	}
	group := m.rows[rowIndex]
	if group.Kind != RowGroup || group.IsExpanded == isExpanded {
		return
	}
	for i := group.Start; i < group.End; i++ {
		delete(m.expandedEvents, i)
	}
	if isExpanded {
		m.expandedEvents[eventIndex] = true
	}
	m.buildRows()
}
