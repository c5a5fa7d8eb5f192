// Package demo provides the events of a short, fictional run with eight agents. The relay replays
// them at /demo, and the page opens them as a finished log. No model is called.
package demo

import (
	"encoding/json"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/hooklog"
)

const runIDLayout = "demo-20060102-150405.000"

// Step is one event of the demo, encoded as a journal line.
type Step struct {
	// Offset is the time since the start of the demo.
	Offset time.Duration
	Line   []byte
}

// BuildLog returns the complete journal of a demo that starts at startTime.
func BuildLog(startTime time.Time) []byte {
	journal := hooklog.EncodeHeader(hooklog.SourceDemo, startTime, "")
	for _, step := range BuildSteps(startTime) {
		journal = append(journal, step.Line...)
	}
	return journal
}

// FormatRunID returns the run id of a demo that starts at startTime.
func FormatRunID(startTime time.Time) string {
	return startTime.UTC().Format(runIDLayout)
}

// IsRunID reports whether runID is a result of [FormatRunID].
func IsRunID(runID string) bool {
	_, err := time.Parse(runIDLayout, runID)
	return err == nil
}

// BuildSteps returns the events of a demo that starts at startTime.
func BuildSteps(startTime time.Time) []Step {
	var steps []Step
	for _, scripted := range buildScript() {
		offset := time.Duration(scripted.offsetMillis) * time.Millisecond
		scripted.Data.SessionID = FormatRunID(startTime)
		body, _ := json.Marshal(scripted) // Encoding strings and integers cannot fail.
		line, err := hooklog.EncodeEvent(body, hooklog.Stamp{Time: startTime.Add(offset)}, hooklog.SourceDemo)
		if err != nil {
			panic(err) // The script is constant and covered by a test.
		}
		steps = append(steps, Step{Offset: offset, Line: line})
	}
	return steps
}

type event struct {
	offsetMillis int
	Type         string    `json:"event_type"`
	AgentID      string    `json:"agent_id"`
	ParentID     string    `json:"parent_id,omitempty"`
	Data         eventData `json:"data"`
}

type eventData struct {
	SessionID string        `json:"session_id"`
	Cwd       string        `json:"cwd,omitempty"`
	Name      string        `json:"name,omitempty"`
	Role      string        `json:"role,omitempty"`
	Prompt    string        `json:"prompt,omitempty"`
	Tool      string        `json:"tool_name,omitempty"`
	Args      toolArguments `json:"args,omitzero"`
	Output    string        `json:"output,omitempty"`
	ExitCode  int           `json:"exit_code,omitempty"`
	Status    string        `json:"status,omitempty"`
}

type toolArguments struct {
	Command string `json:"command"`
}

func newSpawn(offsetMillis int, parentID, agentID, name, role, prompt string) event {
	data := eventData{Name: name, Role: role, Prompt: prompt}
	return event{offsetMillis: offsetMillis, Type: "subagent_spawn", AgentID: agentID, ParentID: parentID, Data: data}
}

func newCall(offsetMillis int, agentID, tool, command string) event {
	data := eventData{Tool: tool, Args: toolArguments{Command: command}}
	return event{offsetMillis: offsetMillis, Type: "tool_call", AgentID: agentID, Data: data}
}

func newResult(offsetMillis int, agentID, tool string, exitCode int, output string) event {
	data := eventData{Tool: tool, ExitCode: exitCode, Output: output}
	return event{offsetMillis: offsetMillis, Type: "tool_output", AgentID: agentID, Data: data}
}

func newCompletion(offsetMillis int, agentID, status, answer string) event {
	data := eventData{Status: status, Output: answer}
	return event{offsetMillis: offsetMillis, Type: "subagent_complete", AgentID: agentID, Data: data}
}
