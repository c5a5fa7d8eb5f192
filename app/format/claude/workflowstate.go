package claude

import (
	"cmp"
	"path"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// workflowState is the CLI's record of one launch of a workflow, from a state file or a stream's progress records.
type workflowState struct {
	workflowID, taskID          string
	name, summary, scriptSource string
	// sessionID is derived from the state file's path.
	sessionID string
	// end has an empty Status while the launch is running.
	end           run.StatusChange
	phases        []run.Phase
	rows          []*progressRow
	rowsByAgentID map[string]*progressRow
}

// progressRow is one agent's item in a workflow's progress list.
type progressRow struct {
	agentID, label, phase, model string
	startTime                    run.Time
	end                          run.StatusChange
	// The previews are displayed if the agent's transcript is not loaded.
	promptPreview, resultPreview string
	ref                          run.Ref
}

// stateFileReader reads workflows/wf_<id>.json, which the CLI writes when a launch ends.
type stateFileReader struct {
	filePath string
	state    workflowState
}

// Read implements [format.Reader].
func (r *stateFileReader) Read(record format.Record) error {
	const maxErrorSize = 4096
	cause, _, _ := strings.Cut(record.Get("error").Head(maxErrorSize), "\n    at ")
	state := workflowState{
		workflowID:   format.ReadLine(record.Get("runId")),
		taskID:       format.ReadLine(record.Get("taskId")),
		name:         format.ReadLine(record.Get("workflowName")),
		summary:      format.ReadLine(record.Get("summary")),
		scriptSource: record.Get("script").Head(maxScriptSize),
		end: run.StatusChange{
			Time:   format.TimeFromMillis(record.Get("startTime").Int() + format.ReadCount(record.Get("durationMs"))),
			Status: claudetool.ParseTaskStatus(string(record.Get("status").Bytes())),
			Reason: textfmt.SingleLine(cause),
		},
	}
	if state.end.Status == run.Interrupted {
		state.end.Reason = "the workflow was stopped"
	}
	state.sessionID = state.workflowID
	sessionDirectory := getDirectoryName(path.Dir(r.filePath))
	if getDirectoryName(r.filePath) == "workflows" && sessionDirectory != "." {
		state.sessionID = sessionDirectory
	}
	for _, phase := range record.Get("phases").Items() {
		state.phases = append(state.phases, run.Phase{
			Title:  format.ReadLine(phase.Get("title")),
			Detail: format.ReadLine(phase.Get("detail")),
		})
	}
	state.readProgress(record, record.Get("workflowProgress"))
	r.state = state
	return nil
}

// readProgress updates the phases and rows from progress, which is a list in record.
func (s *workflowState) readProgress(record format.Record, progress jsonl.Value) {
	if s.rowsByAgentID == nil {
		s.rowsByAgentID = map[string]*progressRow{}
	}
	phases := newPhaseSet(s.phases)
	for i, item := range progress.Items() {
		if item.Get("type").EqualsString("workflow_phase") {
			phases.add(run.Phase{Title: format.ReadLine(item.Get("title"))})
		}
		row := s.rowsByAgentID[string(item.Get("agentId").Bytes())]
		if row == nil {
			agentID := format.ReadLine(item.Get("agentId"))
			if agentID == "" {
				continue // A queued agent has no id yet.
			}
			row = &progressRow{agentID: agentID}
			s.rowsByAgentID[agentID] = row
			s.rows = append(s.rows, row)
		}
		row.update(item, record.PartRef(i))
	}
	s.phases = phases.ordered
}

func (r *progressRow) update(item jsonl.Value, ref run.Ref) {
	status := claudetool.ParseTaskStatus(string(item.Get("state").Bytes()))
	if r.end.Status == status {
		return // A stream repeats all rows whenever one changes.
	}
	r.label = format.ReadLine(item.Get("label"))
	r.phase = format.ReadLine(item.Get("phaseTitle"))
	r.model = format.ReadLine(item.Get("model"))
	r.promptPreview = format.ReadLine(item.Get("promptPreview"))
	r.resultPreview = format.ReadLine(item.Get("resultPreview"))
	r.ref = ref
	r.startTime = format.TimeFromMillis(item.GetFirst("startedAt", "queuedAt").Int())
	r.end = run.StatusChange{
		Time:   format.TimeFromMillis(int64(r.startTime) + format.ReadCount(item.Get("durationMs"))),
		Status: status,
		Reason: format.ReadLine(item.Get("error")),
	}
}

// buildConversation returns a conversation that consists of the row's previews.
func (r *progressRow) buildConversation(sessionID, formatName string) *conversation {
	conv := newConversation(run.Thread{ID: r.agentID, SessionID: sessionID, Format: formatName, Model: r.model}, nil)
	addEvent := func(timestamp run.Time, kind run.Kind, title string) {
		conv.Events = append(conv.Events, run.Event{Time: timestamp, InputRef: r.ref, Kind: kind, Title: title})
	}
	addEvent(r.startTime, run.KindTask, r.promptPreview)
	if r.end.Status == run.Failed {
		addEvent(r.end.Time, run.KindError, r.end.Reason)
	} else if r.resultPreview != "" {
		addEvent(r.end.Time, run.KindAnswer, r.resultPreview)
	}
	conv.eventIDs = make([]recordID, len(conv.Events))
	conv.observeTime(r.startTime)
	conv.SetStatus(conv.observeTime(r.end.Time), r.end.Status, r.end.Reason)
	return conv
}

func decodeProgressRow(event *run.Event, item jsonl.Value) run.Body {
	if event.Kind == run.KindTask {
		return run.Body{Text: item.Get("promptPreview").Text()}
	}
	return run.Body{Text: cmp.Or(item.Get("error").Text(), item.Get("resultPreview").Text())}
}

// phaseSet collects phases with distinct, non-empty titles in insertion order.
type phaseSet struct {
	ordered []run.Phase
	titles  map[string]bool
}

func newPhaseSet(phases []run.Phase) *phaseSet {
	set := &phaseSet{titles: map[string]bool{}}
	set.add(phases...)
	return set
}

func (s *phaseSet) add(phases ...run.Phase) {
	for _, phase := range phases {
		if phase.Title != "" && !s.titles[phase.Title] {
			s.titles[phase.Title] = true
			s.ordered = append(s.ordered, phase)
		}
	}
}
