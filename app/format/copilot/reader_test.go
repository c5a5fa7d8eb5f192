package copilot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	sessionStart = `session.start {"sessionId":"root","selectedModel":"m","context":{"cwd":"/shop","branch":"main"}}`
	prompt       = `user.message {"content":"start"}`
)

// loadEvents loads a session of events in the form "TYPE[@AGENT_ID] DATA", which are one second apart.
func loadEvents(t *testing.T, events ...string) (*run.Run, *loader.Loader) {
	t.Helper()
	var log strings.Builder
	for i, event := range append([]string{sessionStart, prompt}, events...) {
		name, data, _ := strings.Cut(event, " ")
		eventType, agentID, _ := strings.Cut(name, "@")
		fmt.Fprintf(&log, `{"type":%q,"data":%s,"id":"e%d","timestamp":"2027-01-08T10:00:%02[3]d.000Z","agentId":%q}`+"\n",
			eventType, data, i, agentID)
	}
	loaded := fixture.Load(t, source.FromBytes("events.jsonl", []byte(log.String())))
	runs := loaded.ListedRuns()
	if len(runs) != 1 || len(loaded.Problems()) > 0 {
		t.Fatalf("expected one run without problems:\n%s", formattest.Outline(t, loaded))
	}
	return runs[0], loaded
}

// formatRequest returns a response with one call, whose ID is "c".
func formatRequest(tool, arguments string) string {
	return fmt.Sprintf(`assistant.message {"model":"m","toolRequests":[{"toolCallId":"c","name":%q,"arguments":%s}]}`,
		tool, arguments)
}

func formatShutdown(requestCount, inputCount, cachedCount, outputCount int) string {
	return fmt.Sprintf(`session.shutdown {"currentModel":"m","modelMetrics":{"m":{"requests":{"count":%d},`+
		`"usage":{"inputTokens":%d,"cacheReadTokens":%d,"outputTokens":%d}}}}`,
		requestCount, inputCount, cachedCount, outputCount)
}

func TestShutdownTotals_CountOnceAcrossResumes(t *testing.T) {
	const (
		response = `assistant.message {"content":"ok","outputTokens":10}`
		resume   = `session.resume {}`
		record   = `session.usage_record {"usage":{"model":"m","inputTokens":300,"outputTokens":10}}`
	)
	firstProcess := []string{response, formatShutdown(1, 100, 0, 10), resume, prompt}
	for name, secondProcess := range map[string][]string{
		"cumulative totals":       {response, formatShutdown(2, 400, 0, 20)},
		"totals that restart":     {response, formatShutdown(1, 300, 0, 10)},
		"upgrade to usage record": {record, `assistant.message {"content":"ok"}`, formatShutdown(2, 400, 0, 20)},
		"idle third process":      {response, formatShutdown(2, 400, 0, 20), resume, formatShutdown(2, 400, 0, 20)},
	} {
		r, _ := loadEvents(t, append(firstProcess, secondProcess...)...)
		usage := r.FinalTotals().Usage
		if expected := (run.Tokens{Input: 400, Output: 20}); usage.Tokens != expected || usage.RequestCount != 2 {
			t.Errorf("%s: %+v in %d requests, expected %+v in 2", name, usage.Tokens, usage.RequestCount, expected)
		}
	}
}

func TestOldChild_IsIdentifiedByCallAndReceivesItsTokens(t *testing.T) {
	r, _ := loadEvents(t,
		`assistant.message {"outputTokens":10,"toolRequests":[{"toolCallId":"c","name":"task","arguments":{"name":"scan"}}]}`,
		`subagent.started {"toolCallId":"c","agentName":"explore"}`,
		`assistant.message {"content":"done","outputTokens":20,"parentToolCallId":"c"}`,
		`subagent.completed {"toolCallId":"c","totalTokens":220}`,
		formatShutdown(2, 800, 400, 30))
	child := r.Agent("c")
	if child == nil || child.Label != "scan" || child.Role != "explore" || child.SpawnEventIndex != 1 {
		t.Fatalf("child = %+v, expected scan of role explore, spawned by event 1", child)
	}
	for id, expected := range map[string]run.Tokens{
		"root": {Input: 300, CacheRead: 300, Output: 10},
		"c":    {Input: 100, CacheRead: 100, Output: 20},
	} {
		if actual := r.Agent(id).FinalState().Usage.Tokens; actual != expected {
			t.Errorf("tokens of %s = %+v, expected %+v", id, actual, expected)
		}
	}
}

func TestStatus_FollowsLifecycleEvents(t *testing.T) {
	spawn := []string{formatRequest("task", "{}"), `subagent.started@child {"toolCallId":"c"}`}
	const permissionRequest = `permission.requested {"permissionRequest":{"fullCommandText":"rm x"}}`
	for name, test := range map[string]struct {
		events   []string
		expected string
	}{
		"abort":    {[]string{`abort {}`}, "interrupted interrupted"},
		"shutdown": {[]string{`session.shutdown {}`}, "interrupted interrupted"},
		"resume":   {[]string{`session.resume {}`, prompt}, "running interrupted"},
		"attach":   {[]string{`session.resume {"sessionWasActive":true}`}, "running running"},
		"cancel":   {[]string{`subagent.completed@child {"cancelled":true}`}, "running interrupted"},
		"wait":     {[]string{permissionRequest}, "waiting running"},
		"approval": {[]string{permissionRequest, `permission.completed {}`}, "running running"},
		"completion after error": {
			[]string{`session.error@child {"message":"400"}`, `subagent.completed@child {}`}, "running failed",
		},
		"first of two chunks": {
			[]string{`assistant.message@child {"content":"a","chunkIndex":0,"chunkCount":2}`}, "running running",
		},
	} {
		r, _ := loadEvents(t, append(spawn, test.events...)...)
		if actual := fmt.Sprint(r.Agent("root").Status(), " ", r.Agent("child").Status()); actual != test.expected {
			t.Errorf("%s: statuses of root and child = %s, expected %s", name, actual, test.expected)
		}
	}
}

func TestCommand_OfOldVersionHasExitCodeInLastLine(t *testing.T) {
	r, loaded := loadEvents(t, formatRequest("bash", `{"command":"make"}`),
		`tool.execution_complete {"toolCallId":"c","success":true,"result":{"content":"no rule\n<exited with exit code 2>"}}`)
	event := &r.Agents[0].Events[1]
	body, err := loaded.ReadBody(event)
	if err != nil || event.Result != "Exit code 2: no rule" || body.Output != "no rule" || !event.HasFailed() {
		t.Errorf("outcome %s, result %q and output %q (error: %v)", event.Outcome, event.Result, body.Output, err)
	}
}

func TestCall_ThatUserRejectsNamesTheUser(t *testing.T) {
	r, _ := loadEvents(t, formatRequest("bash", `{"command":"rm x"}`),
		`tool.execution_complete {"toolCallId":"c","success":false,"error":{"message":"Not now","code":"rejected"}}`)
	if event := r.Agents[0].Events[1]; !event.HasFailed() || event.Result != "rejected by the user: Not now" {
		t.Errorf("outcome %s and result %q, expected a failure that names the user", event.Outcome, event.Result)
	}
}

func TestShellEscape_IsNotACall(t *testing.T) {
	r, loaded := loadEvents(t,
		`tool.user_requested {"toolCallId":"c","toolName":"local_shell","arguments":{"command":"echo hi"}}`,
		`tool.execution_complete {"toolCallId":"c","success":true,"result":{"content":"hi"}}`)
	body, err := loaded.ReadBody(&r.Agents[0].Events[1])
	callCount := r.FinalTotals().CallCount
	if err != nil || callCount != 0 || body.Command+"/"+body.Output != "echo hi/hi" {
		t.Errorf("%d calls and body %+v (error: %v), expected 0 calls and the command with its output", callCount, body, err)
	}
}

func TestPlan_FollowsStatementsOnTodosTable(t *testing.T) {
	for arguments, expected := range map[string]string{
		`{"query":"INSERT INTO todos (id, title) VALUES ('a', 'Don''t; guess'), ('b', 'Test (all)');"}`: "" +
			"&{[{a Don't; guess pending} {b Test (all) pending}] true}",
		`{"query":"-- next\nupdate todos set status='done', updated_at=datetime('now') where id in ('a','b')"}`: "" +
			"&{[{a  completed} {b  completed}] true}",
		`{"query":"DELETE FROM todos; INSERT OR REPLACE INTO todos (id,status,title) VALUES ('a','in_progress','Go')"}`: "" +
			"&{[{a Go in_progress}] false}",
		`{"query":"DELETE FROM todos WHERE id = 'a'"}`:                    "&{[{a  removed}] true}",
		`{"query":"UPDATE todos SET status = 'done' WHERE id != 'a'"}`:    "<nil>",
		`{"query":"SELECT * FROM todos WHERE id = 'a'"}`:                  "<nil>",
		`{"query":"INSERT INTO todo_deps (id, title) VALUES ('a', 'b')"}`: "<nil>",
		`{"todos":"# Plan\n- [x] Read\n- [ ] Fix"}`:                       "&{[{ Read completed} { Fix pending}] false}",
	} {
		r, loaded := loadEvents(t, formatRequest("sql", arguments))
		event := &r.Agents[0].Events[1]
		body, err := loaded.ReadBody(event)
		if actual := fmt.Sprint(body.Plan); err != nil || actual != expected {
			t.Errorf("plan of %s = %s (error: %v), expected %s", arguments, actual, err, expected)
		}
		if isPlan := event.Action == run.ActionPlan; isPlan != (body.Plan != nil) {
			t.Errorf("action of %s = %s, but its plan is %v", arguments, event.Action, body.Plan)
		}
	}
}

func TestEdit_HasLineNumbersOfAppliedDiff(t *testing.T) {
	r, loaded := fixture.LoadRun(t, "copilot-cli/1.0.102/patch-killed")
	body, err := loaded.ReadBody(&r.Agents[0].Events[1])
	if err != nil || len(body.Edits) != 2 || body.Edits[1].Hunks[0].OldStart != 1 || r.Branch != "main" {
		t.Errorf("edits = %+v on branch %q (error: %v), expected two on main, with line numbers", body.Edits, r.Branch, err)
	}
}
