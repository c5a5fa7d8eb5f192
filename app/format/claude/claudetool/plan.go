package claudetool

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// The tools that change the checklist. TodoWrite replaces it; the others change one task.
const (
	todoWriteTool  = "TodoWrite"
	taskCreateTool = "TaskCreate"
	taskUpdateTool = "TaskUpdate"
)

func decodeTaskUpdate(tool string, input jsonl.Value) *run.PlanUpdate {
	item := run.PlanItem{
		ID:     readTaskID(input.Get("taskId")),
		Text:   input.Get("subject").Text(),
		Status: toolcall.ParsePlanStatus(input.Get("status").Text()),
	}
	if tool == taskCreateTool {
		item.Status = cmp.Or(item.Status, run.PlanPending)
	}
	return &run.PlanUpdate{Items: []run.PlanItem{item}, IsPartial: true}
}

// findCreatedTaskID returns the ID that TaskCreate assigned. A sub-agent's log has it only in the result's text.
func findCreatedTaskID(result Result) string {
	const headSize = 64
	idInText := ExtractBetween(result.text().Head(headSize), "Task #", " ")
	return cmp.Or(readTaskID(result.Details.Get("task").Get("id")), idInText)
}

// readTaskID reads an ID that is a string or a number.
func readTaskID(id jsonl.Value) string {
	if id.Kind() == jsonl.Number {
		return string(id.Raw())
	}
	return format.ReadLine(id)
}
