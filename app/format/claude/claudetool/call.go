// Package claudetool interprets the inputs and results of Claude Code's tools, which are the same in
// transcripts, streams and hooks.
//
// [DescribeCall] and [FinishCall] run during loading and read only the start and the end of a text.
// [DecodeInput], [AddResult] and [DecodeCall] decode the full text when a body is requested.
package claudetool

import (
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// Names of the tools that readers handle specially.
const (
	// Workflow launches a script that runs agents. Its action is not ActionSpawn because it has many children.
	Workflow = "Workflow"
	// StructuredOutput returns the answer of a workflow agent that has an output schema.
	StructuredOutput = "StructuredOutput"
	// TaskStop stops a background agent, workflow or command.
	TaskStop = "TaskStop"
)

// DescribeCall sets the Kind, Action, Tool, Title, ArgumentsHash, Files and Peer of event for a call of tool.
func DescribeCall(event *run.Event, tool string, input jsonl.Value) {
	toolcall.Describe(event, tool, classifyTool(tool), input)
}

func classifyTool(tool string) run.Action {
	switch tool {
	case "Bash", "PowerShell":
		return run.ActionCommand
	case "Read", "NotebookRead", "WebFetch":
		return run.ActionRead
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		return run.ActionEdit
	case "Grep", "Glob", "LS", "WebSearch", "ToolSearch":
		return run.ActionSearch
	case "Agent", "Task":
		return run.ActionSpawn
	case "SendMessage":
		return run.ActionMessage
	case "TaskOutput", "AgentOutputTool":
		return run.ActionWait
	case "AskUserQuestion", "ExitPlanMode", "exit_plan_mode":
		return run.ActionAsk
	case todoWriteTool, taskCreateTool, taskUpdateTool:
		return run.ActionPlan
	case "BashOutput":
		return run.ActionPoll
	}
	return run.ActionOther
}
