package flow

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Entry is one line of a run's log.
type Entry struct {
	Time Time `json:"timestamp"`
	// NodeID is the top-level agent for a sub-agent entry, and "system" for an entry about the whole run.
	NodeID  string    `json:"nodeId"`
	Type    EntryType `json:"type"`
	Content string    `json:"content"`
	Step    StepID    `json:"step,omitempty"`
}

func (e Entry) byteCount() int { return len(e.NodeID) + len(e.Content) }

const systemNodeID = "system"

// EntryType identifies the event that an entry records.
type EntryType string

// The entry types, which are the original Builder's.
const (
	StepStart     EntryType = "step_start"
	Prompt        EntryType = "start_prompt"
	Response      EntryType = "llm_response"
	ModelError    EntryType = "llm_error"
	Error         EntryType = "error"
	Warn          EntryType = "warn"
	LogicCheck    EntryType = "logic_check"
	WaitInput     EntryType = "wait_input"
	InputReceived EntryType = "input_received"
	SubAgentStart EntryType = "subagent_call_start"
	SubAgentEnd   EntryType = "subagent_call_end"
	SubAgentError EntryType = "subagent_call_error"
)

// SubAgentCall is the JSON content of a sub-agent entry.
type SubAgentCall struct {
	Type         EntryType `json:"type"`
	ParentNodeID string    `json:"parentNodeId"`
	NodeID       string    `json:"subagentNodeId"`
	Name         string    `json:"subagentName"`
	CallID       string    `json:"callId"`
	ParentCallID string    `json:"parentCallId,omitempty"`
	Depth        int       `json:"depth"`
	Message      string    `json:"message,omitempty"`
	// The original Builder records neither Input nor Output.
	Input  string `json:"input,omitempty"`
	Output string `json:"output,omitempty"`
}

// SubAgentCall decodes the content of a sub-agent entry. Malformed content yields a partial result.
func (e Entry) SubAgentCall() SubAgentCall {
	var call SubAgentCall
	_ = json.Unmarshal([]byte(e.Content), &call)
	return call
}

// Text returns the display text of the entry. For a sub-agent entry, that is the input, the reply or the error.
func (e Entry) Text() string {
	switch e.Type {
	case SubAgentStart:
		return e.SubAgentCall().Input
	case SubAgentEnd:
		return e.SubAgentCall().Output
	case SubAgentError:
		return e.SubAgentCall().Message
	}
	return e.Content
}

// Decision is the user's response to an approval.
type Decision struct {
	// Port is Approve or Reject.
	Port Port `json:"decision"`
	// Note is logged but never sent to a model.
	Note string `json:"note"`
}

// ParseDecision parses "approve" or "reject". Any other text is an error, so that a typo cannot approve.
func ParseDecision(text string) (Decision, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "approve", "approved":
		return Decision{Port: Approve}, nil
	case "reject", "rejected":
		return Decision{Port: Reject}, nil
	}
	return Decision{}, fmt.Errorf(`the decision must be "approve" or "reject", not %q`, text)
}

// UnmarshalJSON reads {"decision", "note"}, or the decision alone as a string.
func (d *Decision) UnmarshalJSON(data []byte) error {
	var decoded struct{ Decision, Note string }
	if json.Unmarshal(data, &decoded.Decision) != nil && json.Unmarshal(data, &decoded) != nil {
		return errors.New(`the decision must be "approve", "reject" or {"decision": …, "note": …}`)
	}
	decision, err := ParseDecision(decoded.Decision)
	*d = Decision{decision.Port, decoded.Note}
	return err
}

const (
	approvedMessage = "User approved this step."
	rejectedMessage = "User rejected this step."
	notePrefix      = " Feedback: "
)

func (d Decision) formatLogContent() string {
	message := rejectedMessage
	if d.Port == Approve {
		message = approvedMessage
	}
	if note := strings.TrimSpace(d.Note); note != "" {
		return message + notePrefix + note
	}
	return message
}

// Decision decodes an InputReceived entry.
func (e Entry) Decision() Decision {
	message, note, _ := strings.Cut(e.Content, notePrefix)
	if message == rejectedMessage {
		return Decision{Reject, note}
	}
	return Decision{Approve, note}
}
