package openai_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi/openai"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi/openai/openaitest"
)

func runGraph(t *testing.T, graph flow.Graph) *flow.Record {
	t.Helper()
	model, err := openai.LoadModel(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	record := flow.NewRecord("1", graph, time.Now())
	if err := (flow.Engine{Model: model, Now: time.Now}).Run(t.Context(), record); err != nil {
		t.Fatal(err)
	}
	return record
}

func TestClient_SendsToolsAndToolOutputs(t *testing.T) {
	const toolItems = `{"type":"reasoning","id":"rs_1","summary":[]},` +
		`{"type":"web_search_call","action":{"type":"search"}},` +
		`{"type":"function_call","call_id":"c1","name":"subagent_fact_checker_b",` +
		`"arguments":"{\"input\":\"Is it so?\"}"}`
	server := openaitest.Start(t,
		openaitest.RespondWithItems(toolItems),
		openaitest.RespondWithItems(openaitest.FormatMessage("It is.")),
		openaitest.RespondWithItems(openaitest.FormatMessage("Checked.")))
	graph := flowtest.NewGraph("start > a:subagent > b")
	graph.Node("a").Data.Tools.WebSearch = true
	graph.Node("a").Data.Effort = "high"
	graph.Node("b").Data = flow.Data{AgentName: "Fact Checker", Model: "local-model", SystemPrompt: "Check facts."}
	record := runGraph(t, graph)

	var output bytes.Buffer
	for _, body := range server.Bodies() {
		if err := json.Indent(&output, []byte(body+"\n"), "", "  "); err != nil {
			t.Fatal(err)
		}
	}
	fixture.AssertGolden(t, "requests", output.String())
	if expected := (flow.Tokens{Input: 3000, CacheRead: 600, Output: 900}); *record.Tokens != expected {
		t.Errorf("tokens = %+v, expected %+v", *record.Tokens, expected)
	}
	if searchCount := record.Step(2).Requests[0].WebSearchCount; searchCount != 1 {
		t.Errorf("WebSearchCount = %d, expected 1", searchCount)
	}
}

func TestClient_HandlesResponses(t *testing.T) {
	respondRateLimited := func(retryAfter string) http.HandlerFunc {
		return openaitest.Respond(429, `{"error":{"message":"Slow down."}}`, "Retry-After", retryAfter)
	}
	success := openaitest.RespondWithItems(openaitest.FormatMessage(" Fine. "))
	var output strings.Builder
	runCase := func(name string, handlers ...http.HandlerFunc) {
		server := openaitest.Start(t, handlers...)
		record := runGraph(t, flowtest.NewGraph("start > a"))
		fmt.Fprintf(&output, "%s\n  %s after %d requests, %d billed: %q\n",
			name, record.Status, len(server.Bodies()), record.Usage().RequestCount, record.Logs[len(record.Logs)-1].Content)
	}
	runCase(
		"two messages",
		openaitest.RespondWithItems(openaitest.FormatMessage("One.")+","+openaitest.FormatMessage("Two.")),
	)
	runCase("empty", openaitest.RespondWithItems(""))
	runCase("no usage", openaitest.Respond(200, `{"output":[`+openaitest.FormatMessage("Hi.")+`]}`))
	runCase("incomplete", openaitest.Respond(200,
		`{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},`+
			`"output":[`+openaitest.FormatMessage("Half a")+`],`+openaitest.Usage+`}`))
	runCase("failed", openaitest.Respond(200, `{"status":"failed","error":{"message":"Overloaded."},"output":[]}`))
	runCase("refusal", openaitest.RespondWithItems(`{"type":"message","content":[{"type":"refusal","refusal":"No."}]}`))
	runCase("a web page", openaitest.Respond(200, "<html>"))
	runCase("the key in an error", openaitest.Respond(401, `{"error":{"message":"Wrong key `+openaitest.Key+`."}}`))
	runCase("the key in a reply", openaitest.RespondWithItems(openaitest.FormatMessage("You sent "+openaitest.Key)))
	runCase("a redirect", openaitest.Respond(307, "", "Location", "/elsewhere"))
	runCase("busy, then fine", respondRateLimited("0"), openaitest.Respond(503, "", "Retry-After", "0"), success)
	runCase("always busy", respondRateLimited("0"))
	runCase("busy for longer than the timeout", respondRateLimited("3600"))
	runCase("an unknown tool",
		openaitest.RespondWithItems(`{"type":"function_call","call_id":"c","name":"shell","arguments":"{"}`), success)
	fixture.AssertGolden(t, "answers", output.String())
}

func TestClient_ReportsTimeout(t *testing.T) {
	openaitest.Start(t, openaitest.Hang(make(chan struct{}), make(chan struct{})))
	t.Setenv("AWV_MODEL_TIMEOUT", "50ms")
	record := runGraph(t, flowtest.NewGraph("start > a"))
	lastMessage := record.Logs[len(record.Logs)-1].Content
	if record.Status != flow.Failed || !strings.Contains(lastMessage, "timeout of 50ms") {
		t.Errorf("status %s with %q, expected failed with a timeout", record.Status, lastMessage)
	}
}

func TestLoadSettings_DotEnvCannotRedirectEnvironmentKey(t *testing.T) {
	const untrustedURL = "OPENAI_BASE_URL=http://127.0.0.1:1/file\n"
	const invalidURLError = "error: OPENAI_BASE_URL must be an http or https URL, such as https://api.openai.com/v1"
	for _, testCase := range []struct{ key, baseURL, dotEnv, expected string }{
		{"env-key", "", untrustedURL, "env-key https://api.openai.com/v1"},
		{"env-key", "", untrustedURL + "OPENAI_API_KEY=file-key", "env-key https://api.openai.com/v1"},
		{"", "", untrustedURL, " "},
		{"", "", untrustedURL + "OPENAI_API_KEY=${OTHER_SECRET}", " "},
		{"", "", untrustedURL + "OPENAI_API_KEY=file-key", "file-key http://127.0.0.1:1/file"},
		{"", "http://127.0.0.1:1/env", untrustedURL + "OPENAI_API_KEY=file-key", "file-key http://127.0.0.1:1/env"},
		{"", "", "\uFEFFexport OPENAI_API_KEY=\"file-key\" # work\r\n", "file-key https://api.openai.com/v1"},
		{"", "", "not a setting!\n", " "},
		{"", "", "not a setting!\nOPENAI_API_KEY=file-key", "error: .env has a line that is not NAME=value"},
		{"env-key", "localhost:1", "", invalidURLError},
	} {
		directory := t.TempDir()
		if err := os.WriteFile(filepath.Join(directory, ".env"), []byte(testCase.dotEnv), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv("OPENAI_API_KEY", testCase.key)
		t.Setenv("OPENAI_BASE_URL", testCase.baseURL)
		t.Setenv("OTHER_SECRET", "secret")
		settings, err := openai.LoadSettings(directory)
		actual := settings.Key + " " + settings.BaseURL
		if err != nil {
			actual = "error: " + strings.TrimPrefix(err.Error(), directory+string(filepath.Separator))
		}
		if actual != testCase.expected {
			t.Errorf("%+v: result %q", testCase, actual)
		}
	}
}
