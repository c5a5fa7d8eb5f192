package hooklog_test

import (
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// loadPayloads returns the run of a prompt followed by hooks, each given as the members of its payload.
func loadPayloads(t *testing.T, hooks ...string) *run.Run {
	t.Helper()
	var log strings.Builder
	for _, members := range append([]string{`"hook_event_name":"UserPromptSubmit","prompt":"Start"`}, hooks...) {
		log.WriteString(`{"session_id":"s",` + members + "}\n")
	}
	return fixture.Load(t, source.FromBytes("hooks.jsonl", []byte(log.String()))).ListedRuns()[0]
}

func TestStop_StatusFollowsBackgroundTasks(t *testing.T) {
	const ambientAgent = `{"type":"subagent","status":"running","ambient":true}`
	for tasks, expected := range map[string]run.Status{
		`{"type":"subagent","status":"running"}`:                 run.Running,
		`{"type":"subagent","status":"pending"}`:                 run.Running,
		`{"type":"workflow","status":"pending","ambient":false}`: run.Running,
		ambientAgent + `,{"type":"workflow","status":"running"}`: run.Running,
		ambientAgent: run.Complete,
		`{"type":"workflow","status":"pending","ambient":true}`: run.Complete,
		`{"type":"subagent","status":"killed"}`:                 run.Complete,
		`{"type":"shell","status":"running"}`:                   run.Complete,
	} {
		stop := `"hook_event_name":"Stop","background_tasks":[` + tasks + `]`
		if actual := loadPayloads(t, stop).FinalTotals().Status; actual != expected {
			t.Errorf("%s: status = %s, expected %s", tasks, actual, expected)
		}
	}
}

func TestWait_StatusFollowsClaudeHooks(t *testing.T) {
	const (
		tool        = `"tool_name":"Bash","tool_input":{"command":"ls"}`
		call        = `"hook_event_name":"PreToolUse","tool_use_id":"1",` + tool
		permission  = `"hook_event_name":"PermissionRequest",` + tool
		denial      = `"hook_event_name":"PermissionDenied","tool_use_id":"1",` + tool
		elicitation = `"hook_event_name":"Elicitation","message":"Choose a project"`
	)
	for name, test := range map[string]struct {
		hooks    []string
		expected run.Status
	}{
		"denied":      {[]string{call, permission, denial}, run.Running},
		"interrupted": {[]string{call, permission, `"hook_event_name":"Interrupt"`}, run.Interrupted},
		"open form":   {[]string{call, elicitation}, run.Waiting},
		"sent form":   {[]string{call, elicitation, `"hook_event_name":"ElicitationResult"`}, run.Running},
	} {
		if actual := loadPayloads(t, test.hooks...).FinalTotals().Status; actual != test.expected {
			t.Errorf("%s: status = %s, expected %s", name, actual, test.expected)
		}
	}
}

func TestErrorsUnknown_IsSetOnlyWhereHooksOmitFailures(t *testing.T) {
	for pattern, expected := range map[string]bool{
		"codex/0.177.4/tool-edges/hooks.jsonl":      true,
		"codex/0.177.4/team-v1/hooks.jsonl":         true,
		"codex/0.177.4/tool-edges":                  false,
		"claude-code/2.1.358/subagents/hooks.jsonl": false,
	} {
		if actual := fixture.Load(t, fixture.Files(t, pattern)...).ListedRuns()[0].ErrorsUnknown(); actual != expected {
			t.Errorf("%s: ErrorsUnknown() = %t, expected %t", pattern, actual, expected)
		}
	}
	const call = `"tool_name":"Bash","tool_use_id":"1","hook_event_name":`
	const stop = `"hook_event_name":"Stop"`
	if !loadPayloads(t, call+`"PreToolUse"`, stop).ErrorsUnknown() {
		t.Error("ErrorsUnknown() = false after a call without a result, expected true")
	}
	if loadPayloads(t, call+`"PreToolUse"`, stop, call+`"PostToolUse"`).ErrorsUnknown() {
		t.Error("ErrorsUnknown() = true after a late result, expected false")
	}
}

func TestRead_EarlierJournalKeepsLatestSessionRule(t *testing.T) {
	const journal = `{"kind":"hook_event","recorded_at":"2026-01-01T00:00:00Z",` +
		`"payload":{"hook_event_name":"UserPromptSubmit","session_id":"s"}}
{"kind":"workflow_event","recorded_at":"2026-01-01T00:00:01Z","event":{"event_type":"agent_output"}}
`
	runs := fixture.Load(t, source.FromBytes("journal.jsonl", []byte(journal))).ListedRuns()
	if len(runs) != 1 || runs[0].FinalTotals().Status != run.Complete {
		t.Errorf("runs = %v, expected one complete run", runs)
	}
}
