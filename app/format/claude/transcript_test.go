package claude_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	imageBlock = `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}`
	metaField  = `"isMeta":true`
)

func TestTranscript_RepeatedRecords(t *testing.T) {
	turn := []record{
		newUserBlocks(1, imageBlock, newTextBlock("Go")),
		newShellCall(2, "c1"),
		newUserBlocks(3, newResultBlock("c1", true)),
		newAnswer(4, "Done"),
	}
	splitTurn := slices.Concat([]record{newUserBlocks(1, imageBlock), newUserBlocks(1, newTextBlock("Go"))}, turn[1:])
	nextTurn := []record{newUserText(9, "Go"), newAnswer(10, "Done")}
	const turnEvents = " | prompt Go | call failed | answer Done"
	const nextEvents = " | prompt Go | answer Done"
	runSessionTests(t, map[string]sessionTest{
		"replayed twice":               {slices.Concat(turn, turn, turn, nextTurn), "complete" + turnEvents + nextEvents},
		"replayed one block at a time": {slices.Concat(turn, splitTurn), "complete" + turnEvents},
		"equal prompts queued together": {
			[]record{
				newUserText(1, "Go"),
				newUserText(1, "Go"),
				newAnswer(2, "Done"),
			}, "complete | prompt Go | prompt Go | answer Done",
		},
	})
	t.Run("copied into another session", func(t *testing.T) {
		assertAgents(t, logFiles{"b": turn, "a": slices.Concat(splitTurn, nextTurn)},
			map[string]string{"b/b": "complete" + turnEvents, "a/a": "complete" + nextEvents})
	})
}

func TestTranscript_ResultBeforeCall(t *testing.T) {
	prompt := newUserText(1, "Go")
	runSessionTests(t, map[string]sessionTest{
		"two results in one record": {
			[]record{
				prompt,
				newUserBlocks(4, newResultBlock("c2", true), newResultBlock("c1", false)),
				newShellCall(2, "c1"),
				newShellCall(3, "c2"),
				newAnswer(5, "Done"),
			},
			"complete | prompt Go | call ok | call failed | answer Done",
		},
		"question": {
			[]record{
				prompt,
				newToolResult(3, "c1"),
				newToolCall(2, "c1", "AskUserQuestion", "{}"),
			}, "running | prompt Go | call ok",
		},
		"call after the interruption": {
			[]record{
				prompt,
				newUserBlocks(3, newResultBlock("c1", true)),
				newUserText(3, "[Request interrupted by user]"),
				newShellCall(2, "c1"),
			},
			"interrupted | prompt Go | notice Interrupted by the user | call failed",
		},
	})
}

func TestTranscript_ToolSearchTextInSeparateRecord(t *testing.T) {
	runSessionTests(t, map[string]sessionTest{
		"after the result": {
			[]record{
				newUserText(1, "Go"),
				newToolCall(2, "c1", "ToolSearch", "{}"),
				newToolResult(3, "c1"),
				newUserBlocks(3, newTextBlock("Tool loaded.")),
				newAnswer(4, "Done"),
			},
			"complete | prompt Go | call ok | answer Done",
		},
		"typed after an answer": {
			[]record{newUserText(1, "Go"), newAnswer(2, "Done"), newUserText(3, "Tool loaded.")},
			"running | prompt Go | answer Done | prompt Tool loaded.",
		},
	})
}

func TestTranscript_Authors(t *testing.T) {
	const channelText = "<channel source=\"chat\">\nHello\n</channel>"
	const peerText = "<agent-message from=\"a1\">\n[Subagent hand-back] Warning:\n  Report\n</agent-message>"
	const queuedChannelFields = `"type":"attachment",` +
		`"attachment":{"type":"queued_command","isMeta":true,"origin":{"kind":"channel"},"prompt":"Hello"}`
	const midTurnText = "The user sent a new message while you were working:\nHello\n\n" +
		"This is how Claude Code surfaces it."
	const pastedText = "Compare <pasted_content id=\"1\">\na\n</pasted_content id=\"1\"> and " +
		"<pasted_content id=\"2\">b</pasted_content>"
	const protocolText = `<teammate-message teammate_id="x">{"type":"idle_notification"}</teammate-message>` +
		`<teammate-message teammate_id="y">Two</teammate-message>`
	tests := map[string]sessionTest{
		"channel":         {[]record{newUserBlocks(3, newTextBlock(channelText)).withFields(metaField)}, "prompt Hello"},
		"queued channel":  {[]record{{3, queuedChannelFields}}, "prompt Hello"},
		"mid-turn prompt": {[]record{newUserText(3, midTurnText).withFields(metaField)}, "prompt Hello"},
		"typed tag": {
			[]record{newUserText(3, "<teammate-message> is what?").withFields(`"origin":{"kind":"human"}`)},
			"prompt <teammate-message> is what?",
		},
		"pastes": {
			[]record{newUserBlocks(3, newTextBlock(pastedText))},
			"prompt Compare a and b",
		},
		"hand-back after a header": {
			[]record{newUserText(3, "Another Claude session sent a message:\n"+peerText+"\n\nAdvice.").withFields(metaField)},
			"mail(a1) Report",
		},
		"envelopes and a prompt in blocks": {
			[]record{
				newUserBlocks(
					3,
					newTextBlock(`<teammate-message teammate_id="x" summary="a > b">`+"\nOne\n</teammate-message>"),
					newTextBlock(peerText),
					newTextBlock("Hello"),
				),
			},
			"mail(x) One | mail(a1) Report | prompt Hello",
		},
		"protocol message": {
			[]record{newUserText(3, protocolText)},
			"mail(x) idle notification | mail(y) Two",
		},
		"two notifications": {
			[]record{
				newUserText(
					3,
					formatNotification("b1", "completed")+"\nRead the output file.\n"+formatNotification("b2", "failed"),
				),
			},
			"mail(b1) b1 completed | mail(b2) b2 failed",
		},
		"schedule": {
			[]record{
				newSystemRecord(3, "scheduled_task_fire", "Fired"),
				newUserBlocks(3, newTextBlock("Check")).withFields(metaField),
				newUserText(3, "Skill text").withFields(metaField),
			},
			"notice Fired | mail Check",
		},
		"schedule without a firing": {
			[]record{newUserText(3, "Check").withFields(metaField + `,"promptSource":"system"`)},
			"mail Check",
		},
		"harness text with a reply": {
			[]record{newUserText(3, "Stop hook feedback:\nGo on")},
			"notice Stop hook feedback: Go on",
		},
		"command with a reply": {
			[]record{newUserText(3, "<command-name>/review</command-name>"), newUserText(3, "Expansion").withFields(metaField)},
			"prompt /review",
		},
		"feedback with a result": {
			[]record{newShellCall(3, "c1"), newUserBlocks(4, newResultBlock("c1", false), newTextBlock("Hello"))},
			"call ok | prompt Hello",
		},
	}
	for name, test := range tests {
		tests[name] = sessionTest{
			slices.Concat([]record{newUserText(1, "Go"), newAnswer(2, "Done")}, test.records, []record{newAnswer(9, "Reply")}),
			"complete | prompt Go | answer Done | " + test.expected + " | answer Reply",
		}
	}
	runSessionTests(t, tests)
}

func TestTranscript_FinalStatus(t *testing.T) {
	turn := []record{newUserText(1, "Go"), newAnswer(2, "Done")}
	launch := []record{
		newUserText(1, "Go"), newToolCall(2, "c1", "Agent", `{"prompt":"Work"}`),
		newToolResult(3, "c1").withFields(`"toolUseResult":{"status":"async_launched","agentId":"a1"}`), newAnswer(4, "Done"),
	}
	const turnEvents = " | prompt Go | answer Done"
	const launchEvents = " | prompt Go | call ok | answer Done"
	enqueued := record{
		5,
		`"type":"queue-operation","operation":"enqueue","content":[` + newTextBlock(
			formatNotification("a1", "completed"),
		) + `]`,
	}
	collected := newToolResult(6, "c2").withFields(`"toolUseResult":{"task":{"task_id":"a1","status":"completed"}}`)
	runSessionTests(t, map[string]sessionTest{
		"unanswered notification": {
			slices.Concat(turn, []record{newUserText(3, formatNotification("b1", "failed"))}),
			"complete" + turnEvents + " | mail(b1) b1 failed",
		},
		"unanswered harness text": {
			slices.Concat(turn, []record{newUserText(3, "Context").withFields(metaField)}),
			"complete" + turnEvents,
		},
		"unanswered slash prompt": {
			slices.Concat(turn, []record{newUserText(3, "/review")}),
			"running" + turnEvents + " | prompt /review",
		},
		"command logged twice": {
			slices.Concat(turn, []record{newUserText(3, "/model fast"), newUserText(3, "<command-name>/model</command-name>")}),
			"complete" + turnEvents + " | notice /model fast",
		},
		"compact after an interruption": {
			[]record{
				newUserText(1, "Go"),
				newUserText(2, "[Request interrupted by user]"),
				newUserText(3, "/compact briefly"),
				newSystemRecord(4, "compact_boundary", ""),
			},
			"interrupted | prompt Go | notice Interrupted by the user " +
				"| notice /compact briefly | compaction Conversation compacted",
		},
		"exit during a turn": {
			[]record{newUserText(1, "Go"), newUserText(2, "<command-name>/exit</command-name>")},
			"interrupted | prompt Go | notice /exit",
		},
		"moved to another session": {
			[]record{newUserText(1, "Go"), {2, `"type":"continued-in","continuedInSessionId":"next"`}}, "complete | prompt Go",
		},
		"background agent":      {launch, "running" + launchEvents},
		"enqueued notification": {slices.Concat(launch, []record{enqueued}), "complete" + launchEvents},
		"all agents killed": {
			slices.Concat(launch, []record{newSystemRecord(5, "agents_killed", "")}),
			"interrupted" + launchEvents,
		},
		"collected output": {
			slices.Concat(launch, []record{newToolCall(5, "c2", "TaskOutput", "{}"), collected, newAnswer(7, "End")}),
			"complete" + launchEvents + " | call ok | answer End",
		},
	})
}

func TestTranscript_SkillTextIsTaskOfForkedSkill(t *testing.T) {
	const skillText = "Base directory for this skill: /skills/audit"
	assertAgents(t, logFiles{"s/subagents/agent-a1": assignToAgent("a1", newUserText(1, skillText), newAnswer(2, "Done"))},
		map[string]string{"s/a1": "complete | task " + skillText + " | answer Done"})
}

func TestTranscript_UsageIterations(t *testing.T) {
	const advisorUsage = `{"type":"advisor_message","model":"advisor","input_tokens":900,"output_tokens":90}`
	const halfUsage = `{"type":"message","input_tokens":10,"output_tokens":1}`
	newRequest := func(model string, input, output int64, isFast bool) run.Request {
		return run.Request{Model: model, Tokens: run.Tokens{Input: input, Output: output}, Fast: isFast}
	}
	for name, test := range map[string]struct {
		usage    string
		expected []run.Request
	}{
		"fast": {`{"input_tokens":20,"output_tokens":2,"speed":"fast"}`, []run.Request{newRequest("main", 20, 2, true)}},
		"advisor": {
			`{"input_tokens":20,"output_tokens":2,"speed":"fast","iterations":[` + halfUsage + "," +
				advisorUsage + "," + halfUsage + `]}`,
			[]run.Request{
				newRequest("main", 10, 1, true),
				newRequest("advisor", 900, 90, false),
				newRequest("main", 10, 1, true),
			},
		},
		"incomplete iterations": {
			`{"input_tokens":20,"output_tokens":2,"iterations":[` + halfUsage + "," + advisorUsage + `]}`,
			[]run.Request{newRequest("advisor", 900, 90, false), newRequest("main", 20, 2, false)},
		},
		"only an advisor": {
			`{"input_tokens":20,"output_tokens":2,"iterations":[` + advisorUsage + `]}`,
			[]run.Request{newRequest("advisor", 900, 90, false), newRequest("main", 20, 2, false)},
		},
		"fallback": {
			`{"input_tokens":20,"output_tokens":2,"iterations":[` + halfUsage +
				`,{"type":"fallback_message","model":"other","input_tokens":20,"output_tokens":2}]}`,
			[]run.Request{newRequest("other", 20, 2, false)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			placeholder := newAssistantRecord(2, "", newTextBlock("First"), `{"input_tokens":20,"output_tokens":1}`)
			final := newAssistantRecord(2, "end_turn", newTextBlock("Last"), test.usage)
			loaded := logFiles{"s": {newUserText(1, "Go"), placeholder, final, placeholder}}.load(t)
			actual := slices.Clone(loaded.ListedRuns()[0].Agents[0].Requests)
			for i := range actual {
				actual[i].Time = 0
			}
			if diff := cmp.Diff(test.expected, actual); diff != "" {
				t.Errorf("requests differ (-expected +actual):\n%s", diff)
			}
		})
	}
}
