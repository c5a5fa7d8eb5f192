package claude_test

import (
	"slices"
	"testing"
)

func TestLink_SessionMovedDuringCall(t *testing.T) {
	original := []record{newUserText(1, "Go"), newShellCall(2, "c1")}
	assertAgents(t, logFiles{
		"b": original,
		"a": slices.Concat(original, []record{newToolResult(3, "c1"), newAnswer(4, "Done")}),
	},
		map[string]string{"b/b": "complete | prompt Go | call ok", "a/a": "complete | answer Done"})
}

func TestLink_ForkLeavesOriginalRunning(t *testing.T) {
	original := []record{newUserText(1, "Go"), newShellCall(2, "c1")}
	assertAgents(t, logFiles{
		"b": original,
		"a": slices.Concat(original, []record{newUserText(3, "Other"), newAnswer(4, "Done")}),
	},
		map[string]string{"b/b": "running | prompt Go | call pending", "a/a": "complete | prompt Other | answer Done"})
}

func TestLink_ProgressRecordsCountOnceWithAgentFile(t *testing.T) {
	child := []record{newUserText(3, "Work"), newShellCall(4, "c2"), newToolResult(5, "c2"), newAnswer(6, "Report")}
	parent := []record{newUserText(1, "Go"), newToolCall(2, "c1", "Task", `{"prompt":"Work"}`)}
	for _, mirrored := range child[:3] {
		data := `{"type":"agent_progress","agentId":"a1","message":{` + mirrored.fields + `}}`
		parent = append(parent, record{mirrored.second, `"type":"progress","parentToolUseID":"c1","data":` + data})
	}
	parent = append(parent, newToolResult(7, "c1"), newAnswer(8, "Done"))
	const parentEvents = "complete | prompt Go | call ok | answer Done"
	assertAgents(
		t,
		logFiles{"s": parent},
		map[string]string{"s/s": parentEvents, "s/a1": "complete | task Work | call ok"},
	)
	assertAgents(t, logFiles{"s": parent, "s/subagents/agent-a1": assignToAgent("a1", child...)},
		map[string]string{"s/s": parentEvents, "s/a1": "complete | task Work | call ok | answer Report"})
}

func TestLink_TeammateJoinsNearestLead(t *testing.T) {
	const membership = `"teamName":"crew","agentName":"worker"`
	newLeadRecords := func(second int) []record {
		return []record{
			newUserText(second, "Go"), newToolCall(second+1, "c1", "Agent", `{"name":"worker"}`),
			newToolResult(second+2, "c1").withFields(
				`"toolUseResult":{"status":"teammate_spawned","team_name":"crew","name":"worker"}`,
			), newAnswer(second+3, "Done"),
		}
	}
	shutdown := newToolCall(47, "c3", "SendMessage", `{"message":{"type":"shutdown_response","approve":true}}`)
	assertAgents(t, logFiles{
		"early": newLeadRecords(1), "late": newLeadRecords(30),
		"teammate": {
			newUserText(40, "<teammate-message teammate_id=\"team-lead\">\nWork\n</teammate-message>").withFields(membership),
			newToolCall(41, "c2", "Agent", `{"prompt":"Help"}`), newToolResult(46, "c2"), shutdown, newToolResult(48, "c3"),
		},
		"teammate/subagents/agent-a1": assignToAgent("a1", newUserText(42, "Help"), newAnswer(43, "Helped")),
	}, map[string]string{
		"early/early":   "complete | prompt Go | call ok | answer Done",
		"late/late":     "complete | prompt Go | call ok | answer Done",
		"late/teammate": "complete | task Work | call ok | call ok",
		"late/a1":       "complete | task Help | answer Helped",
	})
}

func TestLink_TitlesSessionByItsCommand(t *testing.T) {
	loaded := logFiles{"s": {
		newUserText(1, "<command-name>/clear</command-name>"),
		newSystemRecord(2, "local_command", "<command-name>/audit</command-name><command-args>src</command-args>"),
	}}.load(t)
	if title := loaded.ListedRuns()[0].Title; title != "/audit src" {
		t.Errorf("got title %q, expected %q", title, "/audit src")
	}
}

func TestLink_MirroredCommandHasDirectoryOfProgressRecord(t *testing.T) {
	data := `{"type":"agent_progress","agentId":"a1","message":{` + newShellCall(3, "c2").fields + `}}`
	loaded := logFiles{"s": {
		newUserText(1, "Go"),
		newToolCall(2, "c1", "Task", `{"prompt":"Work"}`),
		{3, `"type":"progress","cwd":"/shop/worktree","parentToolUseID":"c1","data":` + data},
	}}.load(t)
	events := loaded.ListedRuns()[0].Agents[1].Events
	body, err := loaded.ReadBody(&events[len(events)-1])
	if err != nil || body.Directory != "/shop/worktree" {
		t.Errorf("Directory = %q, error = %v, expected /shop/worktree", body.Directory, err)
	}
}
