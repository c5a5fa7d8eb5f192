package claudetool_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/claude/claudetool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func parseJSON(text string) jsonl.Value { return jsonl.Parse([]byte(text)) }

func TestCalls_MatchGolden(t *testing.T) {
	const editInput = `{"file_path":"a.go","old_string":"a\nb","new_string":"a\nc"}`
	var actual strings.Builder
	for _, call := range []struct {
		tool, input, content, details string
		isError                       bool
	}{
		{tool: "Bash", input: `{"command":"go test\n  ./..."}`, content: `"Exit code 2\nok a\nFAIL b"`, isError: true},
		{tool: "Bash", input: `{"command":"python x.py"}`, content: `"Traceback:\n  line 3\nKeyError: 'a'"`, isError: true},
		{tool: "Bash", input: `{"command":"rm -r ."}`, content: `"The user doesn't want to proceed."`, isError: true},
		{tool: "Bash", input: `{"command":"make"}`, details: `{"stdout":"built","stderr":"a warning"}`},
		{tool: "Read", input: `{"file_path":"a.go","offset":40}`, content: `"40\ta\n41\tb\n42\tc"`},
		{
			tool:    "Read",
			input:   `{"file_path":"a.png"}`,
			details: `{"type":"image","file":{"type":"image/png","base64":"AAAA"}}`,
		},
		{tool: "Edit", input: editInput, content: `"Updated"`},
		{
			tool:    "Edit",
			input:   editInput,
			details: `{"structuredPatch":[{"oldStart":7,"newStart":7,"lines":[" a","-b","+c","\\ No newline"]}]}`,
		},
		{
			tool:    "Edit",
			input:   editInput,
			content: `"<tool_use_error>File has not been read yet.</tool_use_error>"`,
			isError: true,
		},
		{
			tool:  "MultiEdit",
			input: `{"file_path":"a.go","edits":[{"old_string":"a","new_string":"b"},{"old_string":"c","new_string":""}]}`,
		},
		{tool: "Write", input: `{"file_path":"my  notes.md","content":"a\n"}`, content: `"File created successfully"`},
		{tool: "NotebookEdit", input: `{"notebook_path":"a.ipynb","new_source":"x = 1"}`},
		{tool: "Grep", input: `{"path":"src","pattern":"TODO"}`, details: `{"numFiles":3}`},
		{
			tool:    "Agent",
			input:   `{"description":"Audit","prompt":"Audit a.go"}`,
			content: `[{"text":"Async agent launched.\nagentId: a1f (internal)"}]`,
		},
		{
			tool:    "Agent",
			input:   `{"prompt":"Audit a.go"}`,
			content: `[{"text":"[Subagent hand-back] It follows:\n  Sound.\n    Very.\nagentId: a2f (to go on)"}]`,
		},
		{tool: "SendMessage", input: `{"to":"a1f","message":"And b.go?"}`, content: `"{}"`, details: `{"message":"Sent"}`},
		{tool: "AskUserQuestion", input: `{"questions":[{"question":"Which one?"}]}`, content: `"The first"`},
		{
			tool:    "TodoWrite",
			input:   `{"todos":[{"content":"A","status":"completed"},{"content":"B","status":"in_progress"}]}`,
			content: `"Noted"`,
		},
		{tool: "mcp__tracker__get", input: `{"limit":1,"ticket":"T-1"}`, details: `[{"type":"text","text":"Open"}]`},
	} {
		input := parseJSON(call.input)
		result := claudetool.Result{
			Content: parseJSON(call.content),
			Details: parseJSON(call.details),
			IsError: call.isError,
		}
		var event run.Event
		claudetool.DescribeCall(&event, call.tool, input)
		claudetool.FinishCall(&event, result)
		body := claudetool.DecodeInput(call.tool, input)
		claudetool.AddResult(&body, call.tool, result)
		fmt.Fprintf(&actual, "%s %s %q files=%q peer=%q\n", event.Action, event.Tool, event.Title, event.Files, event.Peer)
		fmt.Fprintf(&actual, "  %s %q\n", event.Outcome, event.Result)
		encoded, err := json.Marshal(body)
		if err != nil {
			t.Fatal(err)
		}
		for name, field := range jsonl.Parse(encoded).Fields() {
			if field.Exists() && !field.EqualsString("") && field.Kind() != jsonl.Bool {
				fmt.Fprintf(&actual, "  %s %s\n", name.Text(), field.Raw())
			}
		}
	}
	fixture.AssertGolden(t, "calls", actual.String())
}

func TestDescribeCall_HashesArguments(t *testing.T) {
	hashArguments := func(tool, input string) uint32 {
		var event run.Event
		claudetool.DescribeCall(&event, tool, parseJSON(input))
		return event.ArgumentsHash
	}
	for _, test := range []struct {
		tool, firstInput, secondInput string
		isEqual                       bool
	}{
		{"Bash", `{"command":"make","description":"Build"}`, `{"command":"make","description":"Build again"}`, true},
		{"Bash", `{"command":"make"}`, `{"command":"make test"}`, false},
		{"Edit", `{"file_path":"a.go","old_string":"a"}`, `{"file_path":"a.go","old_string":"a"}`, true},
		{"Edit", `{"file_path":"a.go","old_string":"a"}`, `{"file_path":"a.go","old_string":"b"}`, false},
	} {
		firstHash := hashArguments(test.tool, test.firstInput)
		secondHash := hashArguments(test.tool, test.secondInput)
		if firstHash == 0 || (firstHash == secondHash) != test.isEqual {
			t.Errorf("%s and %s: got hashes %d and %d, expected equality to be %v",
				test.firstInput, test.secondInput, firstHash, secondHash, test.isEqual)
		}
	}
}

func TestFinishCall_AbortsCancelledParallelCall(t *testing.T) {
	const cancellation = "Cancelled: parallel tool call Bash(ls) errored"
	for _, test := range []struct {
		content  string
		expected run.Outcome
	}{
		{`"<tool_use_error>Sibling tool call errored</tool_use_error>"`, run.OutcomeAborted},
		{`[{"type":"text","text":"<tool_use_error>` + cancellation + `</tool_use_error>"}]`, run.OutcomeAborted},
		{`"` + cancellation + `"`, run.OutcomeAborted},
		{`"Exit code 1\nSibling tool call errored"`, run.OutcomeFailed},
	} {
		var event run.Event
		claudetool.FinishCall(&event, claudetool.Result{Content: parseJSON(test.content), IsError: true})
		if event.Outcome != test.expected {
			t.Errorf("%s: got outcome %s, expected %s", test.content, event.Outcome, test.expected)
		}
	}
}

func TestReadNotification_IgnoresTagsInResult(t *testing.T) {
	text := parseJSON(`"<task-notification>\n<task-id>w1</task-id>\n<status>killed</status>\n` +
		`<summary>Stopped</summary>\n<result>a </result> <tool-use-id>x</tool-use-id></result>\n` +
		`<usage><agent_count>8</agent_count></usage>"`)
	expected := claudetool.Notification{TaskID: "w1", Status: run.Interrupted, Summary: "Stopped", AgentCount: 8}
	if actual, ok := claudetool.ReadNotification(text); !ok || !reflect.DeepEqual(actual, expected) {
		t.Errorf("got notification %+v, expected %+v", actual, expected)
	}
	const expectedText = "Stopped\n\na </result> <tool-use-id>x</tool-use-id>"
	if actualText := claudetool.ExtractNotificationText(text.Text()); actualText != expectedText {
		t.Errorf("got text %q, expected %q", actualText, expectedText)
	}
}
