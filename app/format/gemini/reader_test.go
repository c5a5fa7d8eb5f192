package gemini_test

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/formattest"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	sessionID = "11111111-2222-4333-8444-555555555555"
	rootPath  = "tmp/shop/chats/session-2027-01-08T10-00-11111111.jsonl"
	// projectHash is the SHA-256 of /home/ana/shop.
	projectHash = "549df1e2e63b588ddd2563983ddfa9ff29a133ae610f24e9f73048e8cd15c502"
	headerStart = `{"sessionId":"` + sessionID + `","projectHash":"` + projectHash + `"`
	header      = headerStart + `,"kind":"main"}`
)

// formatMessage returns a message at the given second. Its ID is derived from second.
func formatMessage(second int, messageType, fields string) string {
	return fmt.Sprintf(`{"id":"m%d","timestamp":"2027-01-08T10:00:%02[1]d.000Z","type":%q,%s}`,
		second, messageType, fields)
}

func formatPrompt(second int, text string) string {
	return formatMessage(second, "user", fmt.Sprintf(`"content":[{"text":%q}]`, text))
}

func formatResponse(second int, text string, calls ...string) string {
	fields := fmt.Sprintf(`"content":%q,"thoughts":[],"model":"gemini-2.5-pro","tokens":{"input":100,"output":10}`, text)
	if len(calls) > 0 {
		fields += `,"toolCalls":[` + strings.Join(calls, ",") + "]"
	}
	return formatMessage(second, "gemini", fields)
}

func formatScheduledCall(id, tool, arguments string) string {
	return fmt.Sprintf(`{"id":%q,"name":%q,"args":%s,"status":"scheduled"}`, id, tool, arguments)
}

// formatFinishedCall returns a call that the CLI logged as a success at second 30. display is JSON.
func formatFinishedCall(id, tool, arguments, output, display string) string {
	return fmt.Sprintf(`{"id":%q,"name":%q,"args":%s,"status":"success","timestamp":"2027-01-08T10:00:30.000Z",`+
		`"result":[{"functionResponse":{"id":%[1]q,"response":{"output":%[4]q}}}],"resultDisplay":%s}`,
		id, tool, arguments, output, display)
}

func newFile(filePath string, records ...string) source.File {
	return source.FromBytes(filePath, []byte(strings.Join(records, "\n")+"\n"))
}

func newChildFile(id string, records ...string) source.File {
	childHeader := fmt.Sprintf(`{"sessionId":%q,"projectHash":"0","kind":"subagent"}`, id)
	return newFile("tmp/shop/chats/"+sessionID+"/"+id+".jsonl", append([]string{childHeader}, records...)...)
}

func loadSingleRun(t *testing.T, files ...source.File) (*run.Run, *loader.Loader) {
	t.Helper()
	loaded := fixture.Load(t, files...)
	runs := loaded.ListedRuns()
	if len(runs) != 1 || len(loaded.Problems()) > 0 {
		t.Fatalf("expected one run without problems:\n%s", formattest.Outline(t, loaded))
	}
	return runs[0], loaded
}

func listTitles(agent *run.Agent) []string {
	var titles []string
	for _, event := range agent.Events {
		titles = append(titles, event.Title)
	}
	return titles
}

func TestCommand_OutcomeFollowsOutputTrailer(t *testing.T) {
	const trailer = "\nProcess Group PGID: 7"
	for name, test := range map[string]struct{ output, display, expected string }{
		"printed exit code": {
			"Output: Exit Code: 3" + trailer, `"Exit Code: 3"`, `ok "Exit Code: 3" "Exit Code: 3" 0`,
		},
		"printed exit code in a terminal": {
			"Output: a\nExit Code: 3" + trailer, `[[{"text":"a"}],[{"text":"Exit Code: 3  "}],[{"text":" "}]]`,
			`ok "a" "a\nExit Code: 3" 0`,
		},
		"printed and real exit code": {
			"Output: Exit Code: 3\nExit Code: 3" + trailer, `"Exit Code: 3"`,
			`failed "Exit code 3: Exit Code: 3" "Exit Code: 3" 3`,
		},
		"old layout": {
			"Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2\nSignal: (none)\n" +
				"Background PIDs: (none)" + trailer,
			`"no rule"`, `failed "Exit code 2: no rule" "no rule" 2`,
		},
		"signal": {"Output: (empty)\nSignal: 9" + trailer, `""`, `failed "Killed by signal: 9" "" none`},
		"long hook output after the trailer": {
			"Output: " + strings.Repeat(" ", 3000) + "x\nExit Code: 1" + trailer + strings.Repeat("\nhook", 600),
			`""`, `failed "Exit code 1: x" "x" 1`,
		},
		"background": {
			"Command moved to background (PID: 7).", `""`,
			`ok "running in the background" "Command moved to background (PID: 7)." none`,
		},
		"timeout": {
			"Command was automatically cancelled.", `""`,
			`failed "Command was automatically cancelled." "Command was automatically cancelled." none`,
		},
	} {
		call := formatFinishedCall("c", "run_shell_command", `{"command":"make"}`, test.output, test.display)
		r, loaded := loadSingleRun(t, newFile(rootPath, header, formatResponse(1, "", call)))
		event := &r.Agents[0].Events[0]
		body, err := loaded.ReadBody(event)
		exitCode := "none"
		if body.ExitCode != nil {
			exitCode = fmt.Sprint(*body.ExitCode)
		}
		actual := fmt.Sprintf("%s %q %q %s", event.Outcome, event.Result, strings.TrimSpace(body.Output), exitCode)
		if err != nil || actual != test.expected {
			t.Errorf("%s: result = %s (error: %v), expected %s", name, actual, err, test.expected)
		}
	}
}

func TestResumedDocument_CountsOnceWithItsCopy(t *testing.T) {
	messages := []string{formatPrompt(1, "first"), formatResponse(2, "one")}
	document := newFile(strings.TrimSuffix(rootPath, "l"), headerStart+`,"messages":[`+strings.Join(messages, ",")+"]}")
	resumed := newFile(rootPath, header, messages[0], messages[1], formatPrompt(3, "second"), formatResponse(4, "two"))
	r, _ := loadSingleRun(t, document, resumed)
	expected := []string{"first", "one", "second", "two"}
	if actual := listTitles(r.Agents[0]); !slices.Equal(actual, expected) || len(r.Agents[0].Requests) != 2 {
		t.Errorf("titles = %q with %d requests, expected %q with 2", actual, len(r.Agents[0].Requests), expected)
	}
}

func TestFileWithoutHeader_JoinsSessionWithItsShortID(t *testing.T) {
	first := newFile(rootPath, header, formatPrompt(1, "first"), formatResponse(2, "one"))
	second := newFile("tmp/shop/chats/session-2027-01-08T10-00-1-11111111.jsonl", formatPrompt(3, "second"))
	r, _ := loadSingleRun(t, second, first)
	root := r.Agents[0]
	if expected := []string{"first", "one", "second"}; r.ID != sessionID || !slices.Equal(listTitles(root), expected) {
		t.Errorf("run %s has titles %q, expected %s with %q", r.ID, listTitles(root), sessionID, expected)
	}
	if root.Status() != run.Running {
		t.Errorf("status = %s, expected running after the unanswered prompt", root.Status())
	}
}

func TestChildren_LinkWithoutTheirDirectory(t *testing.T) {
	const fixtureName = "gemini-cli/0.72.0/subagents"
	var files []source.File
	for _, file := range fixture.Files(t, fixtureName+"/tmp/shop/chats") {
		files = append(files, source.FromBytes(path.Base(file.Path), fixture.Read(t, file.Path)))
	}
	formattest.CheckExpected(t, fixtureName, files)
}

func TestChildren_OfKilledProcessAreInterruptedByNextPrompt(t *testing.T) {
	spawns := formatResponse(2, "",
		formatScheduledCall("a", "invoke_agent", `{"agent_name":"reviewer","prompt":"review"}`),
		formatScheduledCall("b", "invoke_agent", `{"agent_name":"tester","prompt":"test"}`))
	r, _ := loadSingleRun(t,
		newFile(rootPath, header, formatPrompt(1, "start"), spawns, formatPrompt(9, "resume")),
		newChildFile("first", formatPrompt(3, "test"), formatResponse(5, "", formatScheduledCall("c", "glob", "{}"))),
		newChildFile("second", formatPrompt(4, "review")))
	for id, expected := range map[string]string{"first": "tester b interrupted", "second": "reviewer a interrupted"} {
		child := r.Agent(id)
		if actual := fmt.Sprint(child.Role, " ", child.SpawnCallID, " ", child.Status()); actual != expected {
			t.Errorf("role, call and status of %s = %q, expected %q", id, actual, expected)
		}
	}
	if outcome := r.Agent("first").Events[1].Outcome; outcome != run.OutcomeAborted {
		t.Errorf("outcome of the child's pending call = %s, expected aborted", outcome)
	}
}

func TestChild_FailsIfItDoesNotReachItsGoal(t *testing.T) {
	output := "Subagent 'codebase_investigator' finished.\nTermination Reason: MAX_TURNS\nResult:\nToo many turns."
	call := formatFinishedCall("a", "codebase_investigator", `{"objective":"map it"}`, output, `""`)
	r, _ := loadSingleRun(t,
		newFile(rootPath, header, formatPrompt(1, "start"), formatResponse(2, "", call)),
		newChildFile("child", formatPrompt(3, "Investigate this objective: map it")))
	state := r.Agent("child").FinalState()
	if state.Status != run.Failed || state.Reason != "MAX_TURNS: Too many turns." || r.FinalTotals().ErrorCount != 1 {
		t.Errorf("child is %s (%q) with %d errors in the run", state.Status, state.Reason, r.FinalTotals().ErrorCount)
	}
}

func TestCompression_WithNotesBeforeSummaryHidesCopies(t *testing.T) {
	r, _ := loadSingleRun(t, newFile(rootPath, header,
		formatPrompt(1, "first"), formatResponse(2, "one"),
		formatPrompt(10, "<scratchpad>notes</scratchpad><state_snapshot>goal</state_snapshot>"),
		formatPrompt(11, "first"), `{"$patch":{"removeIds":["m1"]}}`,
		formatPrompt(12, "second")))
	expected := []string{"first", "one", "Context compacted", "second"}
	if actual := listTitles(r.Agents[0]); !slices.Equal(actual, expected) {
		t.Errorf("titles = %q, expected %q", actual, expected)
	}
}

func TestCalls_WithRepeatedIDAreDistinctAcrossMessages(t *testing.T) {
	call := formatFinishedCall("call_0", "glob", `{"pattern":"*"}`, "a.go", `""`)
	second := formatResponse(2, "", call)
	r, _ := loadSingleRun(t, newFile(rootPath, header, formatResponse(1, "", call), second, second))
	if totals := r.FinalTotals(); totals.CallCount != 2 || totals.Usage.RequestCount != 2 {
		t.Errorf("%d calls and %d requests, expected 2 of each", totals.CallCount, totals.Usage.RequestCount)
	}
}

func TestWorkspace_OfOldSessionComesFromSidecarOrHash(t *testing.T) {
	call := formatFinishedCall("c", "read_file", `{"absolute_path":"/home/ana/shop/src/a.js"}`, "a", `""`)
	for name, files := range map[string][]source.File{
		"hash":    {newFile(rootPath, header, formatResponse(1, "", call))},
		"sidecar": {newFile(rootPath, header, formatPrompt(1, "hello")), newFile("tmp/shop/.project_root", "/home/ana/shop")},
	} {
		if r, _ := loadSingleRun(t, files...); r.Cwd != "/home/ana/shop" {
			t.Errorf("%s: Cwd = %q, expected /home/ana/shop", name, r.Cwd)
		}
	}
}

func TestDocument_EventsReferenceOnlyTheirOwnMessage(t *testing.T) {
	r, loaded := fixture.LoadRun(t, "gemini-cli/0.38.2/legacy-json")
	for _, event := range r.Agents[0].Events {
		record, err := loaded.ReadRecord(event.InputRef)
		if err != nil || bytes.Contains(record, []byte("projectHash")) || !bytes.Contains(record, []byte(`"id"`)) {
			t.Errorf("the record of %q is %.80q (error: %v), expected one message or call", event.Title, record, err)
		}
	}
}

func TestSessionWithoutEvents_IsNotListed(t *testing.T) {
	loaded := fixture.Load(t, newFile(rootPath, header, formatPrompt(1, "<session_context>\n</session_context>")))
	if runs := loaded.ListedRuns(); len(runs) != 0 {
		t.Errorf("listed %d runs, expected none", len(runs))
	}
}

func TestDocument_InDirectoryIsReadBeyondProbeSize(t *testing.T) {
	message := formatPrompt(1, strings.Repeat("x", loader.ProbeSize+1<<20))
	document := newFile(strings.TrimSuffix(rootPath, "l"), headerStart+`,"messages":[`+message+"]}")
	document.InDirectory = true
	if r, _ := loadSingleRun(t, document); len(r.Agents[0].Events) != 1 {
		t.Errorf("event count = %d, expected 1", len(r.Agents[0].Events))
	}
}
