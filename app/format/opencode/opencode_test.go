package opencode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func formatSession(version string) string {
	return fmt.Sprintf(`{"id":"ses_1","version":%q,"time":{"created":1000}}`, version)
}

// formatMessage returns the message with the given number, which also determines its time.
func formatMessage(number int, fields string) string {
	return fmt.Sprintf(`{"id":"msg_%d","sessionID":"ses_1",%s,"time":{"created":%d,"completed":%d}}`,
		number, fields, 1000*number, 1000*number+500)
}

func formatPart(messageNumber int, fields string) string {
	return fmt.Sprintf(`{"id":"prt_%d","messageID":"msg_%[1]d","sessionID":"ses_1",%s}`, messageNumber, fields)
}

var promptRecords = formatMessage(1, `"role":"user"`) + "\n" + formatPart(1, `"type":"text","text":"Go."`)

func joinRecords(path string, records ...string) source.File {
	return source.FromBytes(path, []byte(strings.Join(records, "\n")))
}

// loadAgent loads a session with one prompt, followed by records.
func loadAgent(t *testing.T, version string, records ...string) (*run.Agent, *loader.Loader) {
	t.Helper()
	loaded := fixture.Load(t, joinRecords("log", formatSession(version), promptRecords, strings.Join(records, "\n")))
	return loaded.ListedRuns()[0].Agents[0], loaded
}

func TestRead_CountsReasoningOnce(t *testing.T) {
	for _, test := range []struct {
		version, total string
		expectedOutput int64
	}{
		{"1.19.6", `"total":180,`, 80},
		{"1.19.6", ``, 80},
		{"0.0.0-dev-202601", ``, 80},
		{"1.1.65", `"total":150,`, 50},
		{"1.1.65", ``, 50},
		// The session's version is the one that created it.
		{"1.1.65", `"total":180,`, 80},
	} {
		tokens := `"role":"assistant","tokens":{` + test.total + `"input":100,"output":50,"reasoning":30}`
		agent, _ := loadAgent(t, test.version, formatMessage(2, tokens))
		if output := agent.FinalState().Usage.Tokens.Output; output != test.expectedOutput {
			t.Errorf("%+v: output tokens = %d", test, output)
		}
	}
}

func TestRead_SumsStepsOfOneMessage(t *testing.T) {
	const step = `{"id":"prt_2%d","messageID":"msg_2","sessionID":"ses_1","type":"step-finish","tokens":{"input":%d}}`
	agent, _ := loadAgent(t, "0.5.0", formatMessage(2, `"role":"assistant","tokens":{"input":20}`),
		fmt.Sprintf(step, 1, 10), fmt.Sprintf(step, 2, 20))
	if usage := agent.FinalState().Usage; usage.Tokens.Input != 30 || usage.RequestCount != 2 {
		t.Errorf("usage = %+v, expected 30 input tokens in 2 requests", usage)
	}
}

func TestRead_UsesLastVersionOfEachObject(t *testing.T) {
	const call = `"type":"tool","tool":"bash","state":{"input":{"command":"make"},`
	agent, loaded := loadAgent(t, "1.19.6",
		formatMessage(2, `"role":"assistant","finish":"tool-calls","tokens":{"input":1}`),
		formatPart(2, call+`"status":"running"}`),
		formatPart(2, call+`"status":"completed","output":"no rule","metadata":{"exit":2}}`),
		formatMessage(2, `"role":"assistant","finish":"stop","tokens":{"input":7}`))
	state := agent.FinalState()
	if state.CallCount != 1 || state.ErrorCount != 1 || state.Usage.Tokens.Input != 7 || state.Status != run.Complete {
		t.Errorf("state = %+v, expected a complete agent with 1 failed call and 7 tokens", state)
	}
	if body, err := loaded.ReadBody(&agent.Events[1]); err != nil || body.Output != "no rule" || *body.ExitCode != 2 {
		t.Errorf("body = %+v (%v), expected the output and exit code 2", body, err)
	}
}

func TestRead_DerivesStatusAndOutcome(t *testing.T) {
	const toolCalls = `"finish":"tool-calls"`
	for _, test := range []struct {
		name, message, tool, state string
		status                     run.Status
		outcome                    run.Outcome
	}{
		{
			"abort", `"error":{"name":"MessageAbortedError"}`, "read", `"status":"error","error":"Tool execution aborted"`,
			run.Interrupted, run.OutcomeAborted,
		},
		{
			"rejected permission", toolCalls, "edit",
			`"status":"error","error":"The user rejected permission to use this specific tool call."`,
			run.Interrupted, run.OutcomeFailed,
		},
		{"open question", toolCalls, "question", `"status":"running"`, run.Waiting, run.OutcomePending},
		{"signal", toolCalls, "bash", `"status":"completed","metadata":{"exit":null}`, run.Running, run.OutcomeFailed},
		{"no exit code", toolCalls, "bash", `"status":"completed","output":"x"`, run.Running, run.OutcomeOK},
	} {
		agent, _ := loadAgent(t, "1.19.6", formatMessage(2, `"role":"assistant",`+test.message),
			formatPart(2, fmt.Sprintf(`"type":"tool","tool":%q,"state":{%s}`, test.tool, test.state)))
		if agent.Status() != test.status || agent.Events[1].Outcome != test.outcome {
			t.Errorf("%s: status = %s and outcome = %s, expected %s and %s",
				test.name, agent.Status(), agent.Events[1].Outcome, test.status, test.outcome)
		}
	}
}

func TestRead_EndsTurnOnlyAfterManualCompaction(t *testing.T) {
	for isAutomatic, expected := range map[bool]run.Status{true: run.Running, false: run.Complete} {
		agent, _ := loadAgent(t, "1.19.6",
			formatMessage(2, `"role":"user"`), formatPart(2, fmt.Sprintf(`"type":"compaction","auto":%t`, isAutomatic)),
			formatMessage(3, `"role":"assistant","summary":true,"finish":"stop"`), formatPart(3, `"type":"text","text":"S"`))
		if agent.Status() != expected || len(agent.Events) != 2 || agent.Events[1].Kind != run.KindCompaction {
			t.Errorf("auto=%t: status = %s, events = %+v", isAutomatic, agent.Status(), agent.Events)
		}
	}
}

func TestLink_PrefersLaterCopyAfterUndo(t *testing.T) {
	formatAnswer := func(number int) string {
		return formatMessage(number, `"role":"assistant"`) + "\n" +
			formatPart(number, fmt.Sprintf(`"type":"text","text":"answer %d"`, number))
	}
	before := joinRecords("a", formatSession("1.19.6"), promptRecords, formatAnswer(2), formatAnswer(3))
	after := joinRecords("b", formatSession("1.19.6"), promptRecords, formatAnswer(4))
	events := fixture.Load(t, before, after).ListedRuns()[0].Agents[0].Events
	if len(events) != 2 || events[1].Title != "answer 4" {
		t.Errorf("events = %+v, expected the prompt and answer 4", events)
	}
}

func TestRead_ReportsUnsupportedContent(t *testing.T) {
	for record, expectedCause := range map[string]string{
		formatPart(1, `"type":"hologram","text":"x"`):               `"hologram"`,
		formatMessage(2, `"type":"assistant","tokens":{"input":1}`): "version of OpenCode is not supported",
	} {
		_, loaded := loadAgent(t, "9.0.0", record)
		if problems := fmt.Sprint(loaded.Problems()); !strings.Contains(problems, expectedCause) {
			t.Errorf("problems = %s, expected %s", problems, expectedCause)
		}
	}
}

func TestLoad_ReadsLargeExportInDirectory(t *testing.T) {
	padding := strings.Repeat("x", loader.ProbeSize+1<<20)
	file := joinRecords("export.json", `{"info":`+formatSession("2.2.5")+`,"messages":[`+
		formatMessage(1, `"type":"user","text":"`+padding+`"`)+`]}`)
	file.InDirectory = true
	if runs := fixture.Load(t, file).ListedRuns(); len(runs) != 1 {
		t.Errorf("run count = %d, expected 1", len(runs))
	}
}
