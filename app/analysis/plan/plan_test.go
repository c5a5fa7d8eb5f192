package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/plan"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func formatChecklist(checklist plan.Checklist) string {
	var items []string
	for _, item := range checklist {
		items = append(items, item.Text+":"+string(item.Status))
	}
	return strings.Join(items, " ")
}

// assertChecklists loads records, and compares the main agent's checklist after each of its calls with expected.
func assertChecklists(t *testing.T, records []string, expected ...string) {
	t.Helper()
	logs := fixture.Load(t, source.FromBytes("log.jsonl", []byte(strings.Join(records, "\n")+"\n")))
	r := logs.ListedRuns()[0]
	history, err := plan.Load(t.Context(), logs, r)
	if err != nil {
		t.Fatal(err)
	}
	var actual []string
	for i, event := range r.Agents[0].Events {
		if event.Kind == run.KindCall {
			actual = append(actual, formatChecklist(history.ChecklistAt(r.Agents[0].ID, r.Agents[0].EventTime(i))))
		}
	}
	if fmt.Sprintf("%q", actual) != fmt.Sprintf("%q", expected) {
		t.Errorf("checklists = %q, expected %q", actual, expected)
	}
}

// claudeLog builds a Claude Code transcript with one call per second.
type claudeLog []string

func (l claudeLog) withCall(tool, input, result string, isError bool) claudeLog {
	number := len(l)
	envelope := fmt.Sprintf(`"sessionId":"s","timestamp":"2027-01-01T00:00:%02dZ"`, number)
	return append(l,
		fmt.Sprintf(`{"type":"assistant",%s,"uuid":"a%d","message":{"id":"m%[2]d","content":`+
			`[{"type":"tool_use","id":"c%[2]d","name":%q,"input":%s}]}}`, envelope, number, tool, input),
		fmt.Sprintf(`{"type":"user",%s,"uuid":"u%d","message":{"content":`+
			`[{"type":"tool_result","tool_use_id":"c%[2]d","content":%q,"is_error":%t}]}}`, envelope, number, result, isError))
}

func TestLoad_ReplacesListOnTodoWrite(t *testing.T) {
	records := claudeLog{}.
		withCall("TodoWrite", `{"todos":[{"content":"A","status":"in_progress"},{"content":"B"}]}`, "ok", false).
		withCall("TodoWrite", `{"todos":"invalid"}`, "InputValidationError", true).
		withCall("TodoWrite", `{"todos":[{"content":"B","status":"completed"}]}`, "ok", false).
		withCall("TodoWrite", `{"todos":[]}`, "ok", false)
	assertChecklists(t, records, "A:in_progress B:pending", "A:in_progress B:pending", "B:completed", "")
}

func TestLoad_UpdatesTasksByID(t *testing.T) {
	records := claudeLog{}.
		withCall("TaskCreate", `{"subject":"A"}`, "Task #7 created successfully: A", false).
		withCall("TaskCreate", `{"subject":"B"}`, "Task #8 created successfully: B", false).
		withCall("TaskUpdate", `{"taskId":"8","status":"completed"}`, "ok", false).
		withCall("TaskUpdate", `{"taskId":7,"subject":"C"}`, "ok", false).
		withCall("TaskUpdate", `{"taskId":"7","status":"completed"}`, "Blocked by a hook", true).
		withCall("TaskUpdate", `{"taskId":"8","status":"deleted"}`, "ok", false).
		withCall("TaskUpdate", `{"taskId":"2","status":"in_progress"}`, "ok", false)
	assertChecklists(t, records,
		"A:pending", "A:pending B:pending", "A:pending B:completed", "C:pending B:completed", "C:pending B:completed",
		"C:pending", "C:pending Task 2:in_progress")
}

func TestLoad_ReadsCodexPlans(t *testing.T) {
	const envelope = `{"timestamp":"2027-01-01T00:00:00Z",`
	assertChecklists(t, []string{
		envelope + `"type":"session_meta","payload":{"id":"s"}}`,
		envelope + `"type":"response_item","payload":{"type":"function_call","name":"update_plan","call_id":"c",` +
			`"arguments":"{\"plan\":[{\"step\":\"A\",\"status\":\"completed\"},{\"step\":\"B\"}]}"}}`,
		envelope + `"type":"response_item","payload":{"type":"function_call_output","call_id":"c","output":"ok"}}`,
	}, "A:completed B:pending")

	const todoList = `{"type":"item.%s","item":{"id":"i","type":"todo_list","items":[{"text":"A","completed":%t}]}}`
	assertChecklists(t, []string{
		`{"type":"thread.started","thread_id":"s"}`,
		fmt.Sprintf(todoList, "started", false),
		fmt.Sprintf(todoList, "updated", true),
		fmt.Sprintf(todoList, "completed", true),
	}, "A:pending", "A:completed")
}

func TestNewHistory_AppliesSubagentUpdateToParentItem(t *testing.T) {
	root := runtest.NewRoot().Call(1, 1, run.ActionPlan, "")
	child := runtest.NewChild("child", "main", 2).Call(3, 3, run.ActionPlan, "").Call(4, 4, run.ActionPlan, "")
	newUpdate := func(item run.PlanItem) *run.PlanUpdate {
		return &run.PlanUpdate{Items: []run.PlanItem{item}, IsPartial: true}
	}
	history := plan.NewHistory(runtest.BuildRun(t, root, child), map[run.EventID]*run.PlanUpdate{
		{Agent: 0, Event: 1}: newUpdate(run.PlanItem{ID: "1", Text: "A"}),
		{Agent: 1, Event: 1}: newUpdate(run.PlanItem{ID: "1", Status: run.PlanCompleted}),
		{Agent: 1, Event: 2}: newUpdate(run.PlanItem{ID: "2", Text: "B"}),
	})
	rootList := history.ChecklistAt("main", run.Forever)
	if formatChecklist(rootList) != "A:completed" || rootList[0].AgentID != "child" || rootList.CompletedCount() != 1 {
		t.Errorf("the root's checklist is %+v, expected A, completed by the child", rootList)
	}
	if step, ok := history.ChecklistAt("child", run.Forever).FindCurrentStep(); !ok || step.Text != "B" {
		t.Errorf("the child's current step is %+v, expected B", step)
	}
}
