package codex_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func newUserMessage(texts ...string) string {
	var parts []string
	for _, text := range texts {
		parts = append(parts, formatObject(`"text":`+quoteJSON(text)))
	}
	return newResponseItem("message", `"role":"user","content":[`+strings.Join(parts, ",")+"]")
}

func newAssistantMessage(text string) string {
	return newResponseItem("message", `"role":"assistant","content":[{"text":`+quoteJSON(text)+"}]")
}

func newProcessReport(processID int, text string, exitCode int) string {
	return newCompletedItem(
		"CommandExecution",
		fmt.Sprintf(
			`"id":"exec-%d","process_id":"%d","command":["sh","-c",%s],"exit_code":%d`, processID, processID, quoteJSON(text),
			exitCode,
		),
	)
}

func formatRunningResult(processID int) string {
	return fmt.Sprintf(`{"chunk_id":"a","wall_time_seconds":1,"session_id":%d,"output":""}`, processID)
}

func formatFulfilled(value string) string { return `{"status":"fulfilled","value":` + value + "}" }

func newVersionedSession(version string, records ...string) []source.File {
	return []source.File{
		newRolloutFile("a.jsonl", 0, append([]string{newHeader(rootID, `"cli_version":`+quoteJSON(version))}, records...)...),
	}
}

// loadAgent returns the root agent of the only run in files, and one row per event: the title and outcome of a call,
// or else the kind, title and body.
func loadAgent(t *testing.T, files []source.File) (*run.Agent, []string) {
	t.Helper()
	logs := fixture.Load(t, files...)
	formattest.Outline(t, logs)
	agent := logs.ListedRuns()[0].Agents[0]
	var rows []string
	for i := range agent.Events {
		event := &agent.Events[i]
		body, err := logs.ReadBody(event)
		if err != nil {
			t.Fatal(err)
		}
		row := event.Kind.String() + ": " + event.Title
		if event.Kind == run.KindCall {
			row = event.Title + ": " + event.Outcome.String()
		} else if body.Text != event.Title && body.Text != "" {
			row += " | " + body.Text
		}
		rows = append(rows, row)
	}
	return agent, rows
}

type rowsCase struct{ records, expected []string }

// assertRows compares the events after the first prompt of the session that newSession builds.
func assertRows(t *testing.T, newSession func(...string) []source.File, cases map[string]rowsCase) {
	t.Helper()
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			_, rows := loadAgent(t, newSession(test.records...))
			if diff := cmp.Diff(append([]string{"prompt: Go."}, test.expected...), rows); diff != "" {
				t.Errorf("events (-expected +actual):\n%s", diff)
			}
		})
	}
}

func TestRollout_ClassifiesAuthors(t *testing.T) {
	const (
		delegation = "<codex_delegation>\n<source_thread_id>t1</source_thread_id>\n" +
			"<input>Map a &amp; b.</input>\n</codex_delegation>"
		heartbeat = "<heartbeat><automation_id>a</automation_id>" +
			"<instructions>Check the build.</instructions></heartbeat>"
		reply = "<send_user_message_question_reply>\n%s\n</send_user_message_question_reply>\n"
	)
	newDeliveredItem := func(text string) string {
		return newCompletedItem("FunctionCallOutput", `"id":"f","name":"create_thread","output":`+quoteJSON(text))
	}
	newDeliveredOutput := func(text string) string {
		return newResponseItem("function_call_output", `"id":"f","name":"automation_update","output":`+quoteJSON(text))
	}
	assertRows(t, newLegacySession, map[string]rowsCase{
		"delegation as an item": {
			records:  []string{newDeliveredItem(delegation)},
			expected: []string{"task: Map a & b."},
		},
		"delegation in both sources": {
			records:  []string{newDeliveredOutput(delegation), newDeliveredItem(delegation)},
			expected: []string{"task: Map a & b."},
		},
		"delegation as a prompt": {
			records:  []string{newUserMessage(delegation), newPrompt(delegation)},
			expected: []string{"task: Map a & b."},
		},
		"delivery without envelope": {
			records:  []string{newDeliveredOutput("Water the beds.")},
			expected: []string{"prompt: Water the beds."},
		},
		"heartbeat in two turns": {
			records: []string{
				newDeliveredItem(heartbeat), newDeliveredOutput(heartbeat), turnComplete, newTurnStart(newTurnID),
				newDeliveredOutput(heartbeat),
			},
			expected: []string{"prompt: Check the build.", "prompt: Check the build."},
		},
		"heartbeat answer": {
			records:  []string{newAnswer("<heartbeat><decision>NOTIFY</decision><message>It passes.</message></heartbeat>")},
			expected: []string{"answer: It passes."},
		},
		"automation header": {
			records:  []string{newPrompt("Automation: Daily\nAutomation ID: daily\n\nList new bugs.")},
			expected: []string{"prompt: List new bugs."},
		},
		"envelope in a call's output": {
			records:  []string{newCall("a", "shell", `{"command":"cat x"}`), newOutput("a", heartbeat)},
			expected: []string{"cat x: ok"},
		},
		"desktop heading": {
			records: []string{
				newPrompt("\n# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request:\nWhat is it?\n"),
			},
			expected: []string{"prompt: What is it?"},
		},
		"heading after a tag": {
			records: []string{
				newPrompt("<in-app-browser-context source=\"ui\">x</in-app-browser-context>\r\n## My request:\r\nReload."),
			},
			expected: []string{"prompt: Reload."},
		},
		"empty request": {
			records:  []string{newPrompt("# Files:\n\n## a.png\n\n## My request:\n")},
			expected: []string{"prompt: # Files: ## a.png | # Files:\n\n## a.png"},
		},
		"question reply below a heading": {
			records: []string{
				newPrompt("# In app browser:\n\n## My request:\n" + fmt.Sprintf(reply, `[{"question":"Q?","answer":"Yes"}]`)),
			},
			expected: []string{"prompt: Yes | > Q?\n\nYes"},
		},
		"heading within a line": {
			records:  []string{newPrompt("# Explain ## My request: here")},
			expected: []string{"prompt: # Explain ## My request: here"},
		},
		"tags that the user typed": {
			records:  []string{newPrompt("<my_task>Sort it.</my_task>")},
			expected: []string{"prompt: <my_task>Sort it.</my_task>"},
		},
		"harness text": {
			records: []string{
				newPrompt("<turn_aborted>Stopped.</turn_aborted>"), newUserMessage("<new_context>x</new_context>"),
				newAnswer("Yes."),
			},
			expected: []string{"answer: Yes."},
		},
		"import marker": {
			records:  []string{newAnswer("Yes."), newAnswer("<EXTERNAL SESSION IMPORTED>")},
			expected: []string{"answer: Yes.", "notice: Imported from another agent's session"},
		},
		"shell command": {
			records: []string{
				newUserMessage("<user_shell_command><command>ls</command><result>a.txt</result></user_shell_command>"),
			},
			expected: []string{"notice: ! ls | ls"},
		},
		"question replies": {
			records: []string{newPrompt(fmt.Sprintf(reply, `[{"questionItemId":"1","question":"Order?","answer":"Yes"},`+
				`{"question":"Which?","answer":["peas","beans"]}]`))},
			expected: []string{"prompt: Yes; peas, beans | > Order?\n\nYes\n\n> Which?\n\npeas, beans"},
		},
		"question reply as text": {
			records:  []string{newPrompt(fmt.Sprintf(reply, "Use blue."))},
			expected: []string{"prompt: Use blue."},
		},
	})
}

func TestRollout_ShowsPromptsWithoutEvents(t *testing.T) {
	_, rows := loadAgent(t, newVersionedSession("0.40.0",
		newUserMessage("<div>a</div> is blank."), newAssistantMessage("Fixed."),
		newUserMessage("<environment_context>x</environment_context>", "Next."), newAssistantMessage("Done.")))
	expected := []string{"prompt: <div>a</div> is blank.", "answer: Fixed.", "prompt: Next.", "answer: Done."}
	if diff := cmp.Diff(expected, rows); diff != "" {
		t.Errorf("events (-expected +actual):\n%s", diff)
	}
}

func TestRollout_ShowsPlanOnce(t *testing.T) {
	const tagged = "<proposed_plan>\nAdd a timer.\n</proposed_plan>"
	plan := newCompletedItem("Plan", `"text":"Add a timer."`)
	assertRows(t, newLegacySession, map[string]rowsCase{
		"event first": {
			records:  []string{plan, newAssistantMessage(tagged)},
			expected: []string{"answer: Add a timer."},
		},
		"message first": {
			records:  []string{newAssistantMessage(tagged), plan},
			expected: []string{"answer: Add a timer."},
		},
		"no event": {
			records:  []string{newAnswer("Reading."), newAssistantMessage(tagged)},
			expected: []string{"answer: Reading.", "answer: Add a timer."},
		},
		"with introduction": {
			records:  []string{newAnswer("Here:"), plan, newAssistantMessage("Here:\n" + tagged)},
			expected: []string{"answer: Here:", "answer: Add a timer."},
		},
		"tag in prose": {
			records:  []string{newAnswer("Use <proposed_plan> tags.")},
			expected: []string{"answer: Use <proposed_plan> tags."},
		},
	})
}

func TestRollout_ResolvesStatus(t *testing.T) {
	turnAborted := newEvent("turn_aborted")
	withoutAnswer := newEvent("task_complete", `"last_agent_message":null`)
	newTurnEnd := func(kind, turn string) string { return newEvent(kind, `"turn_id":`+quoteJSON(turn)) }
	for name, test := range map[string]struct {
		records  []string
		expected run.Status
	}{
		"answer after an interruption": {
			records:  []string{newPrompt("A."), turnAborted, newPrompt("B."), newAnswer("Yes.")},
			expected: run.Complete,
		},
		"prompt after an interruption": {
			records:  []string{newPrompt("A."), turnAborted, newPrompt("B.")},
			expected: run.Running,
		},
		"second interruption": {
			records:  []string{newPrompt("A."), turnAborted, newPrompt("B."), newAnswer("So"), turnAborted},
			expected: run.Interrupted,
		},
		"error after an interruption": {
			records:  []string{newPrompt("A."), turnAborted, newPrompt("B."), newEvent("error", `"message":"quota"`)},
			expected: run.Failed,
		},
		"compaction after an answer": {
			records:  []string{newPrompt("A."), newAnswer("Yes."), newEvent("context_compacted")},
			expected: run.Complete,
		},
		"plan": {
			records: []string{
				newTurnStart(oldTurnID), newPrompt("A."), newCompletedItem("Plan", `"text":"Steps"`), withoutAnswer,
			},
			expected: run.Complete,
		},
		"answer that the end omits": {
			records:  []string{newTurnStart(oldTurnID), newPrompt("A."), newAnswer("Yes."), withoutAnswer},
			expected: run.Complete,
		},
		"imported turn": {
			records:  []string{newTurnStart("external-import-turn-2"), newPrompt("A."), withoutAnswer},
			expected: run.Complete,
		},
		"no answer": {
			records:  []string{newTurnStart(oldTurnID), newPrompt("A."), withoutAnswer},
			expected: run.Failed,
		},
		"only commentary": {
			records: []string{
				newTurnStart(oldTurnID), newPrompt("A."), newEvent("agent_message", `"message":"Looking.","phase":"commentary"`),
				withoutAnswer,
			},
			expected: run.Failed,
		},
		"call after the answer": {
			records: []string{
				newTurnStart(oldTurnID), newPrompt("A."), newAnswer("Looking."), newCall("a", "shell", "{}"), withoutAnswer,
			},
			expected: run.Failed,
		},
		"second end of a turn": {
			records: []string{
				newTurnStart(oldTurnID), newPrompt("A."), newTurnEnd("turn_aborted", oldTurnID),
				newTurnEnd("task_complete", oldTurnID),
			},
			expected: run.Interrupted,
		},
		"late end of the previous turn": {
			records: []string{
				newTurnStart(oldTurnID), newPrompt("A."), newTurnStart(newTurnID), newPrompt("B."),
				newTurnEnd("turn_aborted", oldTurnID),
			},
			expected: run.Running,
		},
		"records after the end of a turn": {
			records: []string{
				newTurnStart(oldTurnID), newPrompt("A."), turnComplete, newCommandReport("exec-1", "ls", 1, ""),
				newTokenCount(1, 1), newPrompt("Queued."),
			},
			expected: run.Complete,
		},
	} {
		t.Run(name, func(t *testing.T) {
			agent, _ := loadAgent(t, newVersionedSession("0.130.0", test.records...))
			if agent.Status() != test.expected {
				t.Errorf("status is %s, expected %s", agent.Status(), test.expected)
			}
		})
	}
}

func TestRollout_CountsDuplicatesOnce(t *testing.T) {
	const uniqueID = "call_0123456789abcdef"
	newStep := func(id string) []string {
		return []string{newCall(id, "shell", `{"command":"ls"}`), newOutput(id, "a.txt")}
	}
	turn := slices.Concat(
		[]string{newTurnStart(oldTurnID), newPrompt("Go.")}, newStep("a"),
		[]string{newTokenCount(10, 10), newAnswer("Yes."), newTokenCount(5, 15), turnComplete},
	)
	usage := `token_usage_record {"response_id":"r1","usage":{"input_tokens":7}}`
	for name, test := range map[string]struct {
		records     []string
		eventCount  int
		inputTokens int64
	}{
		"replayed turn": {
			records:     slices.Concat(turn, turn),
			eventCount:  3,
			inputTokens: 15,
		},
		"partly replayed turn": {
			records:     slices.Concat(turn[:5], turn),
			eventCount:  3,
			inputTokens: 15,
		},
		"repeated call": {
			records:     slices.Concat(newStep(uniqueID), newStep(uniqueID)),
			eventCount:  1,
			inputTokens: 0,
		},
		"repeated usage record": {
			records:     []string{newPrompt("Go."), usage, usage},
			eventCount:  1,
			inputTokens: 7,
		},
		"repeated line": {
			records:     []string{newPrompt("Go."), "+" + newPrompt("Go.")},
			eventCount:  1,
			inputTokens: 0,
		},
		"imported at one time": {
			records:     []string{newTurnStart("external-import-turn-1"), newAnswer("Ran it."), "+" + newAnswer("Ran it.")},
			eventCount:  2,
			inputTokens: 0,
		},
		"reused call ID": {
			records:     slices.Concat(newStep("call_0"), newStep("call_0")),
			eventCount:  2,
			inputTokens: 0,
		},
		"prompt typed twice": {
			records:     []string{newPrompt("Go."), newPrompt("Go.")},
			eventCount:  2,
			inputTokens: 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			agent, rows := loadAgent(t, newVersionedSession("0.145.0", test.records...))
			tokens := agent.FinalState().Usage.Tokens.Input
			if len(rows) != test.eventCount || tokens != test.inputTokens {
				t.Errorf(
					"events are %q with %d input tokens, expected %d events and %d tokens", rows, tokens, test.eventCount,
					test.inputTokens,
				)
			}
		})
	}
}
