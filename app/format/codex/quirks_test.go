package codex_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

func newLegacySession(records ...string) []source.File {
	preamble := []string{newHeader(rootID), newTurnStart(oldTurnID), newPrompt("Go.")}
	return []source.File{newRolloutFile("a.jsonl", 0, append(preamble, records...)...)}
}

// newPaginatedSession returns a session in which each command has a report.
func newPaginatedSession(records ...string) []source.File {
	header := newHeader(rootID, `"history_mode":"paginated"`)
	preamble := []string{header, newTurnStart(oldTurnID), newPrompt("Go."), newUsageRecord(1)}
	return []source.File{newRolloutFile("a.jsonl", 0, append(preamble, records...)...)}
}

func TestEdgeCases_MatchGoldens(t *testing.T) {
	const patch = `"*** Begin Patch\n*** Delete File: gone.txt\n*** End Patch"`
	for name, files := range map[string][]source.File{
		"process-polled-to-its-end": newLegacySession(
			newCall("a", "exec_command", `{"cmd":"make"}`),
			newOutput("a", "Process running with session ID 7\nOutput:\ncompiling"),
			newCall("b", "write_stdin", `{"session_id":7,"chars":""}`),
			newOutput("b", "Process exited with code 2\nOutput:\nerror: no rule"),
			newCall("c", "exec_command", `{"cmd":"serve"}`), newOutput("c", "Process running with session ID 8\nOutput:\n"),
			newCall("d", "exec_command", `{"cmd":"test"}`), newOutput("d", "Process running with session ID 9\nOutput:\n"),
			newCall("e", "write_stdin", `{"session_id":9}`), newCommandReport("d", "test", 1, "1 FAILED"),
			newOutput("e", "Process exited with code 1\nOutput:\n1 FAILED"),
			turnComplete, newCommandReport("c", "serve", -1, "listening")),
		"direct-call-interrupted": newLegacySession(
			newCall("a", "exec_command", `{"cmd":"sleep 9"}`), newOutput("a", "Wall time: 1.0 seconds\naborted by user"),
			newCall("b", "wait_agent", `{}`), newEvent("turn_aborted"), newCommandReport("a", "sleep 9", -1, "")),
		"killed-and-resumed": newPaginatedSession(
			newScriptCall("a", `await tools.exec_command({cmd: "sleep 9"})`), newTurnStart(newTurnID), newPrompt("Again."),
			newScriptCall("b", `await tools.exec_command({cmd: "sleep 9"})`), newCommandReport("exec-1", "sleep 9", 0, ""),
			newOutput("b", scriptCompleted), turnComplete),
		"script-changes-its-command-or-stops-early": newPaginatedSession(
			newScriptCall("a", `let cmd = "ls"; cmd += " -l"; await tools.exec_command({cmd})`),
			newCommandReport("exec-1", "ls -l", 0, ""), newOutput("a", scriptCompleted),
			newScriptCall("b", `for (const cmd of ["lint", "test"]) { const r = await tools.exec_command({cmd}); `+
				`if (r.exit_code) break; }`),
			newCommandReport("exec-2", "lint", 1, ""), "+"+newOutput("b", scriptCompleted), turnComplete),
		"fork-whose-first-own-record-is-lost": {newRolloutFile("b.jsonl", 0, newHeader(
			childID, `"forked_from_id":`+quoteJSON(rootID),
		),
			newTurnStart(oldTurnID), newPrompt("Copied."), `turn_context {"turn_id":`+quoteJSON(newTurnID)+`}`,
			newPrompt("Own."), newAnswer("Yes."), turnComplete)},
		"patch-fails-beside-a-command": newPaginatedSession(
			newScriptCall("a", `await Promise.all([tools.exec_command({cmd: "sleep 1"}), tools.apply_patch(`+patch+`)]); `+
				`await tools.exec_command({cmd: "never"})`),
			"+"+newOutput("a", scriptFailed, "Script error:\napply_patch verification failed: no gone.txt"), turnComplete),
		"script-does-not-parse": newPaginatedSession(
			newScriptCall("a", `await tools.exec_command({cmd: "ls"}`),
			newOutput("a", scriptFailed, "Script error:\nSyntaxError: missing ) after argument list"), turnComplete),
		"commands-known-only-by-their-reports": newPaginatedSession(
			newScriptCall("a", `for (const f of load("files")) await tools.exec_command({cmd: "cat " + f})`),
			newCommandReport("exec-1", "cat a", 0, "A"), newCommandReport("exec-2", "cat b", 1, "cat: b: No such file"),
			newOutput("a", scriptCompleted),
			newScriptCall("b", `const run = tools.exec_command; await run({cmd: "pwd"})`),
			newCommandReport("exec-3", "pwd", 0, "/"), newOutput("b", scriptCompleted),
			newScriptCall("c", `if (load("x")) await tools.exec_command({cmd: "ls"})`), newOutput("c", scriptCompleted),
			turnComplete),
		"unprinted-process-reports-later": newPaginatedSession(
			newScriptCall("a", `text((await tools.exec_command({cmd: "build"})).output)`),
			newOutput("a", scriptCompleted, "building"),
			newScriptCall("b", `await tools.exec_command({cmd: "ls"})`),
			newCommandReport("exec-1", "build", 3, "fatal: no space"), newCommandReport("exec-2", "ls", 0, ""),
			newOutput("b", scriptCompleted), turnComplete),
		"legacy-loop-prints-its-results": newLegacySession(
			newScriptCall("a", `for (const cmd of load("jobs")) text(await tools.exec_command({cmd}))`),
			newOutput("a", scriptCompleted, formatResult(0, "fine"), formatResult(1, "ERROR: bad")),
			newScriptCall("b", `text(await tools.exec_command({cmd: "big"}))`),
			newOutput(
				"b", scriptCompleted,
				"Warning: truncated output\n\n"+`{"chunk_id":"a","exit_code":2,"output":"line\n…9 tokens truncated…`,
			),
			turnComplete),
		"mcp": newPaginatedSession(
			newScriptCall("a", `text(await tools.mcp__team_docs__find({query: "vat"}))`),
			newCompletedItem("McpToolCall",
				`"id":"exec-1","server":"team-docs","tool":"find","arguments":{"query":"vat"},"status":"completed"`,
				`"result":{"content":[{"type":"text","text":"19%"},`+
					`{"type":"image","mimeType":"image/png","data":"AAAA"}]}`),
			newOutput("a", scriptCompleted, "…"),
			newResponseItem("function_call", `"call_id":"b","namespace":"mcp__docs__","name":"get","arguments":"{}"`),
			newEvent(
				"mcp_tool_call_end", `"call_id":"b","invocation":{"server":"docs","tool":"get"},"result":{"Err":"server is down"}`,
			),
			newOutput("b", "server is down"), turnComplete),
		"question-waits-for-a-person": newLegacySession(
			newCall("a", "request_user_input", `{"questions":[{"id":"db","header":"Database","question":"Which one?"}]}`),
		),
		"editor-prompt-with-image": newLegacySession(
			newResponseItem(
				"message", `"role":"user","content":[{"type":"input_image","image_url":"data:image/png;base64,AAAA"}]`,
			),
			newPrompt("# Context from my IDE setup:\n\n## Active file: a.go\n\n## My request for Codex:\nfix this\n")),
		"no-events-only-items": {newRolloutFile("a.jsonl", 0, newHeader(rootID),
			newResponseItem("message", `"role":"user","content":[{"text":"# AGENTS.md instructions for /p"}]`),
			newResponseItem("message", `"role":"user","content":[{"text":"Hello."}]`),
			newResponseItem("message", `"role":"assistant","content":[{"text":"Hi."}]`))},
		"legacy-error-event": {
			newRolloutFile("a.jsonl", 0, newHeader(rootID), newPrompt("Go."), newEvent("error", `"message":"quota exceeded"`)),
		},
		"old-compact-turn-is-no-failure": {newRolloutFile("a.jsonl", 0, newHeader(rootID, `"cli_version":"0.128.0"`),
			newTurnStart(oldTurnID), `compacted {"message":"Summary."}`, newEvent("context_compacted"),
			newEvent("task_complete", `"last_agent_message":null`))},
		"resumed-by-a-newer-version": newLegacySession(
			newTokenCount(10, 10), newTokenCount(10, 10), newTokenCount(500, 10), newUsageRecord(20), newTokenCount(20, 30),
			turnComplete,
		),
		"fork-without-turn-marks": {
			newRolloutFile("a.jsonl", 0, newHeader("parent"), newPrompt("One."), newAnswer("Yes."), newTokenCount(10, 10)),
			newRolloutFile(
				"b.jsonl", 60, newHeader("fork", `"forked_from_id":"parent"`), newHeader("parent"), newPrompt("One."),
				newAnswer("Yes."), newTokenCount(10, 10), newPrompt("Two."), newAnswer("No."), newTokenCount(7, 17),
			),
		},
		"unmarked-fork-without-its-parent": {
			newRolloutFile("b.jsonl", 0, newHeader("fork", `"forked_from_id":"parent"`), newTokenCount(10, 10)),
		},
		"fork-still-copying": {newRolloutFile("b.jsonl", 0, newHeader(
			childID, `"forked_from_id":`+quoteJSON(rootID), `"parent_thread_id":`+quoteJSON(rootID), `"agent_path":"/root/tax"`,
		),
			newHeader(rootID), newTurnStart(oldTurnID), newPrompt("Go."), newTokenCount(10, 10))},
		"reverted": {
			newRolloutFile(
				"z.jsonl", 0, newHeader(rootID), newTurnStart(oldTurnID), newPrompt("Wrong."), newUsageRecord(10), turnComplete,
			),
			newRolloutFile(
				"a.jsonl", 60, newHeader(rootID, `"history_base":{"end_ordinal_exclusive":1}`), newTurnStart(newTurnID),
				newPrompt("Right."), newUsageRecord(5),
			),
		},
		"titles": append(newLegacySession(turnComplete), newLinesFile("index",
			`{"id":"`+rootID+`","thread_name":"First"}`, `{"id":"`+rootID+`","thread_name":"Fix the coupon"}`,
			`{"id":"other","thread_name":"Not loaded"}`)),
		"first-line-lost": {
			newRolloutFile(
				"rollout-2027-01-02T00-00-00-"+rootID+".jsonl", 0, newOutput("a", "Exit code: 1\nOutput:\nno"),
				newAnswer("It fails."), turnComplete,
			),
		},
		"unknown-records": newLegacySession(`hologram {"text":"Hi"}`, newEvent(
			"teleport", `"text":"Hi"`,
		), newEvent("teleport", `"text":"Hi"`),
			newCompletedItem("Dance", `"text":"Hi"`), newResponseItem("poem", `"text":"Hi"`), `event_msg null`,
			newEvent("exec_command_output_delta"), newResponseItem("ghost_snapshot"), `world_state {}`, turnComplete),
		"stream-with-retries-and-warnings": {newLinesFile("ci.log", "Reading prompt from stdin...",
			`{"type":"thread.started","thread_id":"t"}`, `{"type":"turn.started"}`,
			`{"type":"error","message":"Reconnecting... 1/5"}`,
			`{"type":"item.completed","item":{"id":"item_0","type":"error","message":"model is deprecated"}}`,
			`{"type":"item.completed","item":{"id":"item_1","type":"command_execution",`+
				`"command":"bash -lc 'echo '\"'\"'a b'\"'\"''","exit_code":null,"status":"declined"}}`,
			`{"type":"item.completed","item":{"id":"item_2","type":"mcp_tool_call","server":"s","tool":"t",`+
				`"error":{"message":"timed out"},"status":"failed"}}`,
			`{"type":"item.completed","item":{"id":"item_3","type":"todo_list",`+
				`"items":[{"text":"Read","completed":true}]}}`,
			`{"type":"turn.completed","usage":{"input_tokens":9,"cached_input_tokens":4,"output_tokens":2}}`)},
	} {
		t.Run(name, func(t *testing.T) { formattest.Check(t, "quirks/"+name, files) })
	}
}

func TestRollout_InternalThreadCountsOnlyInUsage(t *testing.T) {
	for _, subagent := range []string{`"review"`, `{"other":"guardian"}`} {
		header := newHeader(childID, `"parent_thread_id":`+quoteJSON(rootID), `"source":{"subagent":`+subagent+`}`)
		internalFile := newRolloutFile("b.jsonl", 0, header, newPrompt("Judge."), newUsageRecord(7))
		logs := fixture.Load(t, append(newLegacySession(turnComplete), internalFile)...)
		allRuns := logs.BuildRuns(t.Context())
		listedRuns := logs.ListedRuns()
		if len(listedRuns) != 1 || len(listedRuns[0].Agents) != 1 || len(allRuns) != 2 {
			t.Fatalf("%s: %d of %d runs are listed, expected 1 of 2, with 1 agent", subagent, len(listedRuns), len(allRuns))
		}
		inputTokens := allRuns[0].FinalTotals().Usage.Tokens.Input + allRuns[1].FinalTotals().Usage.Tokens.Input
		if inputTokens != 7 {
			t.Errorf("%s: input tokens are %d, expected 7", subagent, inputTokens)
		}
	}
}

func TestRollout_RetainsPriorityTierUntilSettingsChange(t *testing.T) {
	newSettings := func(fields ...string) string {
		return newEvent(
			"thread_settings_applied", `"thread_settings":`+formatObject(append(fields, `"model_provider_id":"openai"`)...),
		)
	}
	files := newLegacySession(
		newSettings(`"service_tier":"priority"`), `turn_context {"model":"gpt-5.5"}`, newUsageRecord(1), newSettings(),
		newUsageRecord(1),
	)
	requests := fixture.Load(t, files...).ListedRuns()[0].Agents[0].Requests
	if !requests[0].Priority || requests[1].Priority {
		t.Errorf("requests are %+v, expected only the first to have priority", requests)
	}
}

func TestLink_IgnoresFileNamesCopiesAndConcatenation(t *testing.T) {
	for _, pattern := range []string{
		"fork-resume/sessions", "legacy-fork/sessions", "legacy-team/sessions", "pre-envelope/sessions",
		"fork-resume/exec-*", "pre-envelope/exec-*",
	} {
		files := fixture.Files(t, "codex/*/"+pattern)
		var renamed []source.File
		var contents [][]byte
		for i, file := range files {
			contents = append(contents, fixture.Read(t, file.Path))
			renamed = append(renamed, source.FromBytes(fmt.Sprint("log ", 9-i, ".txt"), contents[i]))
		}
		joined := bytes.Join(contents, nil)
		expected := formattest.Outline(t, fixture.Load(t, files...))
		for variant, variantFiles := range map[string][]source.File{
			"renamed":      renamed,
			"twice":        slices.Concat(files, renamed),
			"joined":       {source.FromBytes("all", joined)},
			"joined twice": {source.FromBytes("all", bytes.Repeat(joined, 2))},
		} {
			if diff := cmp.Diff(expected, formattest.Outline(t, fixture.Load(t, variantFiles...))); diff != "" {
				t.Errorf("%s, %s (-expected +actual):\n%s", pattern, variant, diff)
			}
		}
	}
}

func TestRollout_RecordsFlexAndUltrafastTiers(t *testing.T) {
	files := newLegacySession(
		`turn_context {"model":"gpt-5.5","service_tier":"flex"}`, newUsageRecord(1),
		`turn_context {"service_tier":"ultrafast"}`, newUsageRecord(2),
	)
	requests := fixture.Load(t, files...).ListedRuns()[0].Agents[0].Requests
	if !requests[0].Flex || requests[0].Ultrafast || requests[1].Flex || !requests[1].Ultrafast {
		t.Errorf("requests = %+v, expected flex and then ultrafast", requests)
	}
}
