package flow

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Status is the state of a run or of one step.
type Status string

// The statuses.
const (
	Running   Status = "running"
	Paused    Status = "paused"
	Completed Status = "completed"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// IsTerminal reports whether s is a final status.
func (s Status) IsTerminal() bool { return s == Completed || s == Failed || s == Cancelled }

// Record is the audit trail of one run and the complete state for resuming it.
// It has every key of the original Builder's records, with the same meaning.
type Record struct {
	Version int    `json:"awvVersion"`
	RunID   string `json:"runId"`
	Status  Status `json:"status"`
	// Mock is true if [Mock] generated the replies.
	Mock bool `json:"mock"`
	// Provider is set once the run has been assigned a real model.
	Provider  string `json:"provider,omitempty"`
	StartedAt Time   `json:"startedAt"`
	EndedAt   Time   `json:"endedAt,omitzero"`

	Workflow Graph   `json:"workflow"`
	Logs     []Entry `json:"logs"`
	// Steps are ordered by start time.
	Steps []Step `json:"steps"`

	// The following fields are derived from Steps for other programs. awv does not read them.
	Tokens          *Tokens                    `json:"tokens"`
	CostUSD         *float64                   `json:"costUsd"`
	State           map[string]json.RawMessage `json:"state"`
	CurrentNodeID   *string                    `json:"currentNodeId"`
	WaitingForInput bool                       `json:"waitingForInput"`
}

// StepID is a 1-based index into Record.Steps. 0 means no step.
type StepID int

// Step is one execution of a node, or one call of a sub-agent.
type Step struct {
	NodeID string `json:"nodeId"`
	// InputSteps are the steps whose output this step consumed. Only a join has more than one.
	InputSteps []StepID `json:"after,omitempty"`
	// Caller is the step that called this sub-agent, or 0.
	Caller StepID `json:"caller,omitempty"`
	Status Status `json:"status"`
	// Port is the output port that a completed step selected.
	Port      Port      `json:"port,omitempty"`
	StartedAt Time      `json:"startedAt"`
	EndedAt   Time      `json:"endedAt,omitzero"`
	Requests  []Billing `json:"requests,omitempty"`
	// RetryCount is the number of retries over all requests of the step.
	RetryCount int `json:"retries,omitempty"`
}

// Time is a timestamp, encoded as in "2026-02-27T10:15:04.120Z". An invalid value decodes to 0.
type Time run.Time

// MarshalJSON implements [json.Marshaler].
func (t Time) MarshalJSON() ([]byte, error) {
	return run.Time(t).UTC().AppendFormat(nil, `"2006-01-02T15:04:05.000Z"`), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Time) UnmarshalJSON(data []byte) error {
	*t = Time(format.ReadTimestamp(jsonl.Parse(data)))
	return nil
}

// NewRecord returns a running record with a copy of graph and no steps.
func NewRecord(runID string, graph Graph, now time.Time) *Record {
	graph = graph.Clone()
	graph.Version = Version
	return &Record{
		Version:   Version,
		RunID:     runID,
		Status:    Running,
		StartedAt: Time(now.UnixMilli()),
		Workflow:  graph,
		Logs:      []Entry{},
		Steps:     []Step{},
	}
}

// IsValidRunID reports whether text has the format of a run ID, which is a time in Unix milliseconds.
func IsValidRunID(text string) bool {
	_, err := strconv.ParseUint(text, 10, 63)
	return err == nil
}

// FileName returns the file name of the record of runID.
func FileName(runID string) string { return "run_" + runID + ".json" }

// ParseFileName is the inverse of [FileName].
func ParseFileName(fileName string) (runID string, ok bool) {
	runID = strings.TrimSuffix(strings.TrimPrefix(fileName, "run_"), ".json")
	return runID, IsValidRunID(runID) && FileName(runID) == fileName
}

// Step returns the step with the given id, which must not be 0.
func (r *Record) Step(id StepID) *Step { return &r.Steps[id-1] }

// PendingApproval returns the approval step that a paused run is waiting for, or 0.
func (r *Record) PendingApproval() StepID {
	if r.Status != Paused {
		return 0
	}
	return StepID(slices.IndexFunc(r.Steps, func(s Step) bool { return s.Status == Paused }) + 1)
}

// Title returns the workflow's name, or else the run input, or else a title with the run ID.
func (r *Record) Title() string {
	return cmp.Or(r.Workflow.Name, strings.TrimSpace(r.Workflow.Input()), "Run "+r.RunID)
}

// ErrNotPaused is returned for a decision on a run that has no pending approval.
var ErrNotPaused = errors.New("the run is not waiting for a decision")

// ApplyDecision completes the pending approval with decision. [Engine.Run] then resumes the run.
func (r *Record) ApplyDecision(decision Decision, now time.Time) error {
	stepID := r.PendingApproval()
	if stepID == 0 {
		return ErrNotPaused
	}
	decisionTime := Time(now.UnixMilli())
	step := r.Step(stepID)
	step.Port = decision.Port
	step.markEnded(Completed, decisionTime)
	r.Logs = append(r.Logs, Entry{
		Time:    decisionTime,
		NodeID:  step.NodeID,
		Type:    InputReceived,
		Content: decision.formatLogContent(),
		Step:    stepID,
	})
	r.Status = Running
	r.updateDerivedFields()
	return nil
}

// Stop ends the run with status and logs reason. No engine may be executing the record.
func (r *Record) Stop(status Status, reason string, endTime Time) {
	entry := Entry{Time: endTime, NodeID: systemNodeID, Type: Error, Content: reason}
	if status == Cancelled {
		entry.Type = Warn
	}
	r.Logs = append(r.Logs, entry)
	r.setTerminalStatus(status, endTime)
	r.updateDerivedFields()
}

// setTerminalStatus ends the run with status and cancels its unfinished steps.
func (r *Record) setTerminalStatus(status Status, endTime Time) {
	r.Status = status
	r.EndedAt = endTime
	for i := range r.Steps {
		if step := &r.Steps[i]; !step.Status.IsTerminal() {
			step.markEnded(Cancelled, endTime)
		}
	}
}

func (s *Step) markEnded(status Status, endTime Time) {
	s.Status = status
	s.EndedAt = endTime
}

// LastUpdateTime returns the time of the latest change to the record.
func (r *Record) LastUpdateTime() Time {
	if len(r.Logs) == 0 {
		return r.StartedAt
	}
	return max(r.Logs[len(r.Logs)-1].Time, r.EndedAt)
}

// updateDerivedFields recomputes the fields that are derived from the steps and the log.
func (r *Record) updateDerivedFields() {
	r.Tokens = nil
	r.CostUSD = nil
	if usage := r.Usage(); usage.RequestCount > 0 {
		r.Tokens = &Tokens{
			Input:      usage.Tokens.Input,
			CacheRead:  usage.Tokens.CacheRead,
			CacheWrite: usage.Tokens.CacheWrite,
			Output:     usage.Tokens.Output,
		}
		if usage.UnpricedCount == 0 {
			r.CostUSD = &usage.USD
		}
	}
	r.CurrentNodeID = nil
	if stepID := r.PendingApproval(); stepID != 0 {
		r.CurrentNodeID = new(r.Step(stepID).NodeID)
	}
	r.WaitingForInput = r.CurrentNodeID != nil
	r.State = r.buildState()
}

// buildState returns the "state" object of the original Builder's record format.
func (r *Record) buildState() map[string]json.RawMessage {
	trace := NewTrace(r)
	textByKey := map[string]string{}
	for i := range r.Steps {
		if step := &r.Steps[i]; step.Status == Completed && step.Caller == 0 && trace.producesText(step.NodeID) {
			textByKey[step.NodeID] = trace.Output(StepID(i + 1))
			textByKey["previous_output"] = textByKey[step.NodeID]
		}
	}
	if stepID := r.PendingApproval(); stepID != 0 {
		textByKey["pre_approval_output"] = trace.Input(stepID)
	}
	// Neither a string nor a Decision can fail to encode.
	state := map[string]json.RawMessage{}
	for key, text := range textByKey {
		state[key], _ = json.Marshal(text)
	}
	for _, entry := range r.Logs {
		if entry.Type == InputReceived {
			state[entry.NodeID+"_approval"], _ = json.Marshal(entry.Decision())
		}
	}
	return state
}

// takeSnapshot returns a copy that later steps do not modify. Logs and requests are append-only, so they are shared.
func (r *Record) takeSnapshot() *Record {
	snapshot := *r
	snapshot.Steps = slices.Clone(r.Steps)
	return &snapshot
}
