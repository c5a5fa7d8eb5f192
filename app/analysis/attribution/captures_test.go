package attribution_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func TestEstimate_AddsUpOnEveryCapture(t *testing.T) {
	for _, name := range fixture.ListCases(t, "*/*/*") {
		for _, r := range fixture.Load(t, fixture.Files(t, name)...).ListedRuns() {
			sum := 0.0
			for _, share := range attribution.Estimate(t.Context(), r).ByCause {
				sum += share.USD
			}
			assertNear(t, name, sum, r.FinalTotals().Usage.USD)
		}
	}
}

func TestEstimate_MeasuresFileWithoutStoredSizes(t *testing.T) {
	stored, err := os.ReadFile("../../format/awvfile/testdata/v1/team.awv")
	if err != nil {
		t.Fatal(err)
	}
	actual := attribution.Estimate(t.Context(), fixture.Load(t, source.FromBytes("run.awv", stored)).ListedRuns()[0])
	original, _ := fixture.LoadRun(t, "codex/*/team-v2/sessions")
	expected := attribution.Estimate(t.Context(), original)
	for cause := range attribution.CauseCount {
		difference := (actual.ByCause[cause].USD - expected.ByCause[cause].USD) / expected.Usage.USD
		if math.Abs(difference) > 0.05 {
			t.Errorf("%s costs $%.4f, expected about $%.4f", cause, actual.ByCause[cause].USD, expected.ByCause[cause].USD)
		}
	}
}

func estimateRecords(t *testing.T, records ...string) (*run.Run, *attribution.Attribution) {
	t.Helper()
	for i, record := range records {
		records[i] = fmt.Sprintf(`{"timestamp":"2027-01-01T00:00:%02dZ",%s}`, i, record)
	}
	r := fixture.Load(t, source.FromBytes("log.jsonl", []byte(strings.Join(records, "\n")+"\n"))).ListedRuns()[0]
	return r, attribution.Estimate(t.Context(), r)
}

func assertTokensWithin(t *testing.T, result *attribution.Attribution, eventIndex int32, low, high int64) {
	t.Helper()
	if tokens := result.Content(run.EventID{Event: eventIndex}).Tokens; tokens < low || tokens > high {
		t.Errorf("event %d has %d tokens, expected %d to %d", eventIndex, tokens, low, high)
	}
}

// The record of an image is large because of its base64, and that of an edit because it repeats the file.
func TestEstimate_MeasuresWhatClaudeReceived(t *testing.T) {
	const reply = `"type":"assistant","sessionId":"s","gitBranch":%q,"message":{"id":%[1]q,"model":"claude-opus-4-7",` +
		`"usage":{"input_tokens":%d,"output_tokens":30},"content":[%s]}`
	const result = `"type":"user","sessionId":"s","toolUseResult":{"originalFile":%q},` +
		`"message":{"content":[{"type":"tool_result","tool_use_id":%q,"content":%s}]}`
	image := `[{"type":"image","source":{"data":"iVBORw0K` + strings.Repeat("A", 900_000) + `"}}]`
	r, actual := estimateRecords(t,
		fmt.Sprintf(reply, "main", 1000, `{"type":"tool_use","id":"a","name":"Read","input":{}},`+
			`{"type":"tool_use","id":"b","name":"Edit","input":{}},{"type":"tool_use","id":"c","name":"Bash","input":{}}`),
		fmt.Sprintf(result, "", "a", image),
		fmt.Sprintf(result, strings.Repeat("x", 500_000), "b", `"Updated"`),
		fmt.Sprintf(result, "", "c", `"`+strings.Repeat("x", 40_000)+`"`),
		fmt.Sprintf(reply, "feature", 12_550, `{"type":"text","text":"Done"}`),
		fmt.Sprintf(reply, "HEAD", 12_580, `{"type":"text","text":"Done"}`))
	assertTokensWithin(t, actual, 0, 1450, 1550)
	assertTokensWithin(t, actual, 1, 1, 50)
	assertTokensWithin(t, actual, 2, 9950, 10_050)
	if r.Branch != "feature" {
		t.Errorf("branch = %q, expected the last named one, feature", r.Branch)
	}
}

// Codex logs the usage of a response after the results of its calls, and the full output beside the truncated one.
func TestEstimate_MeasuresWhatCodexReceived(t *testing.T) {
	const call = `"type":"response_item","payload":{"type":"function_call","name":%q,"call_id":%q,"arguments":"{}"}`
	const output = `"type":"response_item","payload":{"type":"function_call_output","call_id":%q,"output":%q}`
	const usage = `"type":"event_msg","payload":{"type":"token_count","info":` +
		`{"last_token_usage":{"input_tokens":%d,"output_tokens":16}}}`
	r, actual := estimateRecords(t,
		`"type":"session_meta","payload":{"id":"s","git":{"branch":"feature"}}`,
		fmt.Sprintf(call, "exec_command", "a"),
		fmt.Sprintf(call, "write_stdin", "b"),
		`"type":"event_msg","payload":{"type":"exec_command_end","call_id":"a","exit_code":0,"aggregated_output":"`+
			strings.Repeat("x", 900_000)+`"}`,
		fmt.Sprintf(output, "a", strings.Repeat("x", 40_000)),
		fmt.Sprintf(output, "b", strings.Repeat("x", 8000)),
		fmt.Sprintf(usage, 1000),
		`"type":"event_msg","payload":{"type":"agent_message","message":"Done"}`,
		fmt.Sprintf(usage, 13_016))
	assertTokensWithin(t, actual, 0, 9950, 10_050)
	assertTokensWithin(t, actual, 1, 1950, 2050)
	assertNear(t, "tokens of command output", math.Round(actual.ByCause[attribution.CommandOutput].Tokens), 12_000)
	if r.Branch != "feature" {
		t.Errorf("branch = %q, expected feature", r.Branch)
	}
}

func TestEstimate_ChargesEveryResultOfACapture(t *testing.T) {
	for _, name := range fixture.ListCases(t, "*/*/simple") {
		for _, r := range fixture.Load(t, fixture.Files(t, name)...).ListedRuns() {
			result := attribution.Estimate(t.Context(), r)
			agent := r.Agents[0]
			for i, event := range agent.Events {
				isItemized := event.Kind == run.KindCall && len(result.ContextSamples(agent)) > 0
				if isItemized && result.Content(agent.EventID(i)).RequestCount == 0 {
					t.Errorf("%s: no request contains the result of call %d", name, i)
				}
			}
		}
	}
}
