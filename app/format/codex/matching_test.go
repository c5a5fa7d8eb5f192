package codex_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func TestRollout_MatchesReportsWithCommands(t *testing.T) {
	const (
		computed = `await Promise.allSettled(["north", "south"].map(n => tools.exec_command({cmd: load("prefix") + n})))`
		poll     = `text(await tools.write_stdin({session_id: 1}));`
	)
	formatScript := func(commands ...string) string {
		const prefix, suffix = `text(await tools.exec_command({cmd: "`, `"}));`
		return prefix + strings.Join(commands, suffix+" "+prefix) + suffix
	}
	assertRows(t, newPaginatedSession, map[string]rowsCase{
		"computed commands by process ID": {
			records: []string{
				newScriptCall("a", computed),
				newOutput("a", scriptCompleted, formatFulfilled(formatRunningResult(1)), formatFulfilled(formatRunningResult(2))),
				newProcessReport(2, "check south", 1), newProcessReport(1, "check north", 0),
			},
			expected: []string{"check north: ok", "check south: failed"},
		},
		"computed commands by text": {
			records: []string{
				newScriptCall("a", computed), newOutput("a", scriptCompleted), newScriptCall("b", formatScript("ls")),
				newProcessReport(2, "check south", 1), newProcessReport(1, "check north", 0), newProcessReport(3, "ls", 0),
			},
			expected: []string{"check north: ok", "check south: failed", "ls: ok"},
		},
		"computed command that ends first": {
			records: []string{
				newScriptCall("a", computed), newProcessReport(2, "check south", 1),
				newOutput("a", scriptCompleted, formatRunningResult(1), formatResult(1, "")), newProcessReport(1, "check north", 0),
			},
			expected: []string{"check north: ok", "check south: failed"},
		},
		"results printed in order of completion": {
			records: []string{
				newScriptCall("a", formatScript("slow", "fast")), newProcessReport(2, "fast", 1),
				newOutput("a", scriptCompleted, formatResult(1, ""), formatRunningResult(1)), newProcessReport(1, "slow", 0),
			},
			expected: []string{"slow: ok", "fast: failed"},
		},
		"script resumed by wait": {
			records: []string{
				newScriptCall("a", formatScript("ls", "make")), newProcessReport(3, "ls", 0),
				newOutput("a", "Script running with cell ID 7\nOutput:\n", formatResult(0, "")),
				newCall("w", "wait", `{"cell_id":"7"}`), newOutput("w", scriptCompleted, formatRunningResult(2)),
				newScriptCall("b", formatScript("curl")), newProcessReport(1, "curl", 1),
				newOutput("b", scriptCompleted, formatRunningResult(1)),
				newScriptCall("c", poll), newOutput("c", scriptCompleted, formatResult(1, "")), newProcessReport(2, "make", 0),
			},
			expected: []string{"ls: ok", "make: ok", "7: ok", "curl: failed", "wait for output: ok"},
		},
		"poll of a reported process beside one without an ID": {
			records: []string{
				newScriptCall("a", formatScript("make")), newOutput("a", scriptCompleted), newScriptCall("b", formatScript("curl")),
				newProcessReport(1, "curl", 1), newOutput("b", scriptCompleted),
				newScriptCall("c", poll), newOutput("c", scriptCompleted, formatResult(1, "")),
			},
			expected: []string{"make: pending", "curl: failed", "wait for output: ok"},
		},
		"report after the script's output": {
			records: []string{
				newScriptCall("a", formatScript("ls")), newOutput("a", scriptCompleted, formatResult(2, "")),
				newProcessReport(1, "ls", 2),
			},
			expected: []string{"ls: failed"},
		},
	})
}

func TestRollout_MatchesFirstReportWithoutUsageRecords(t *testing.T) {
	const (
		build    = `text((await tools.exec_command({cmd: "make"})).output)`
		list     = `text(await tools.exec_command({cmd: "ls"}))`
		computed = `await Promise.all(["north", "south"].map(n => tools.exec_command({cmd: load("prefix") + n})))`
	)
	newSession := func(records ...string) []source.File {
		preamble := []string{newHeader(rootID, `"history_mode":"paginated"`), newTurnStart(oldTurnID), newPrompt("Go.")}
		return []source.File{newRolloutFile("a.jsonl", 0, append(preamble, records...)...)}
	}
	assertRows(t, newSession, map[string]rowsCase{
		"result not printed": {
			records:  []string{newScriptCall("a", build), newOutput("a", scriptCompleted), newProcessReport(1, "make", 2)},
			expected: []string{"make: failed"},
		},
		"result printed": {
			records: []string{
				newScriptCall("a", list), newOutput("a", scriptCompleted, formatResult(2, "")), newProcessReport(1, "ls", 2),
			},
			expected: []string{"ls: failed"},
		},
		"report during the next script": {
			records: []string{
				newScriptCall("a", build), newOutput("a", scriptCompleted), newScriptCall("b", list),
				newProcessReport(1, "make", 2), newProcessReport(2, "ls", 0), newOutput("b", scriptCompleted),
			},
			expected: []string{"make: failed", "ls: ok"},
		},
		"computed commands": {
			records: []string{
				newScriptCall("a", computed), newOutput("a", scriptCompleted),
				newProcessReport(2, "check south", 1), newProcessReport(1, "check north", 0),
			},
			expected: []string{"check north: ok", "check south: failed"},
		},
		"no report": {
			records:  []string{newScriptCall("a", build), newOutput("a", scriptCompleted), turnComplete},
			expected: []string{"make: ok"},
		},
	})
}

func TestRollout_DistinguishesCommandsWithEqualTitles(t *testing.T) {
	prefix := strings.Repeat("X=1 ", 60)
	agent, _ := loadAgent(t, newPaginatedSession(
		newScriptCall(
			"a",
			fmt.Sprintf(
				`await Promise.all([tools.exec_command({cmd: "%sa"}), tools.exec_command({cmd: "%sb"})])`, prefix, prefix,
			),
		),
		newProcessReport(2, prefix+"b", 1), newOutput("a", scriptCompleted, formatRunningResult(1), formatResult(1, "")),
		newProcessReport(1, prefix+"a", 0)))
	calls := agent.Events[1:]
	hasExpectedIDs := len(calls) == 2 && calls[0].CallID == "exec-1" && calls[1].CallID == "exec-2"
	if !hasExpectedIDs || calls[0].HasFailed() || !calls[1].HasFailed() {
		t.Errorf("calls are %+v, expected exec-1 to succeed and exec-2 to fail", calls)
	}
}

func TestRollout_PairsResultsThatPrecedeTheirCall(t *testing.T) {
	const failure = "Process exited with code 2\nOutput:\nno rule"
	direct := newCall("a", "exec_command", `{"cmd":"make"}`)
	script := newScriptCall("a", `text(await tools.exec_command({cmd: "make"}))`)
	expected := []string{"make: failed"}
	assertRows(t, newPaginatedSession, map[string]rowsCase{
		"output": {
			records:  []string{newOutput("a", failure), direct, turnComplete},
			expected: expected,
		},
		"report": {
			records:  []string{newCommandReport("a", "make", 2, ""), direct, newOutput("a", failure), turnComplete},
			expected: expected,
		},
		"report and output": {
			records:  []string{newCommandReport("a", "make", 2, ""), newOutput("a", failure), direct, turnComplete},
			expected: expected,
		},
		"script report": {
			records: []string{
				newProcessReport(1, "make", 2), script, newOutput("a", scriptCompleted, formatResult(2, "")), turnComplete,
			},
			expected: expected,
		},
		"script output": {
			records:  []string{newOutput("a", scriptCompleted, formatResult(2, "")), script, turnComplete},
			expected: expected,
		},
		"script report and output": {
			records: []string{
				newProcessReport(1, "make", 2), newOutput("a", scriptCompleted, formatResult(2, "")), script, turnComplete,
			},
			expected: expected,
		},
	})
	assertRows(t, newLegacySession, map[string]rowsCase{
		"legacy script output": {
			records:  []string{newOutput("a", scriptCompleted, formatResult(2, "")), script, turnComplete},
			expected: expected,
		},
	})
}

func TestRollout_HashesArguments(t *testing.T) {
	longCommand := strings.Repeat("x", 300)
	computed := `await tools.exec_command({cmd: load("next")})`
	agent, _ := loadAgent(t, newPaginatedSession(
		newCall("a", "exec_command", `{"cmd":"`+longCommand+`a","yield_time_ms":1}`),
		newCall("b", "exec_command", `{"cmd":"`+longCommand+`a","yield_time_ms":2}`),
		newCall("c", "exec_command", `{"cmd":"`+longCommand+`b"}`),
		newCall("d", "exec_command", `{"cmd":"`+longCommand+`a","workdir":"/other"}`),
		newCall("e", "find", `{"query":"a","page":1}`),
		newCall("f", "find", `{"query":"a","page":2}`),
		newScriptCall("g", computed), newProcessReport(1, longCommand+"a", 0), newOutput("g", scriptCompleted),
		newScriptCall("h", computed)))
	// Each hash is replaced by the index of its first occurrence; -1 means unknown.
	var groups []int
	calls := agent.Events[1:]
	for _, event := range calls {
		groups = append(groups, slices.IndexFunc(calls, func(other run.Event) bool {
			return other.ArgumentsHash == event.ArgumentsHash && event.ArgumentsHash != 0
		}))
	}
	if expected := []int{0, 0, 2, 3, 4, 5, 0, -1}; !slices.Equal(groups, expected) {
		t.Errorf("groups of equal hashes are %v, expected %v", groups, expected)
	}
}
