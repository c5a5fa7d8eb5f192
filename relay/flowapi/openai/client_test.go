package openai_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi/openai/openaitest"
)

func formatMessage(phase, text string) string {
	return fmt.Sprintf(`{"type":"message","phase":%q,"content":[{"type":"output_text","text":%q}]}`, phase, text)
}

func TestClient_ReturnsOnlyFinalAnswer(t *testing.T) {
	commentary := formatMessage("commentary", "Checking 3 sources.")
	finalAnswer := formatMessage("final_answer", "Score: 9")
	unlabeled := openaitest.FormatMessage("Score: 5")
	for _, testCase := range []struct {
		items    []string
		expected string
	}{
		{[]string{commentary, finalAnswer}, "Score: 9"},
		{[]string{finalAnswer, commentary}, "Score: 9"},
		{[]string{unlabeled, commentary, finalAnswer, finalAnswer}, "Score: 9\nScore: 9"},
		{[]string{commentary, unlabeled}, "Score: 5"},
		{[]string{commentary}, "Model returned no text output."},
	} {
		openaitest.Start(t, openaitest.RespondWithItems(strings.Join(testCase.items, ",")))
		record := runGraph(t, flowtest.NewGraph("start > a"))
		if actual := record.Logs[len(record.Logs)-1].Content; actual != testCase.expected {
			t.Errorf("items %s: reply %q, expected %q", testCase.items, actual, testCase.expected)
		}
	}
}

func TestClient_ResendsCommentaryWithPhase(t *testing.T) {
	commentary := formatMessage("commentary", "Delegating.")
	call := `{"type":"function_call","call_id":"c1","name":"subagent_b_b","arguments":"{\"input\":\"Check.\"}"}`
	server := openaitest.Start(
		t,
		openaitest.RespondWithItems(commentary+","+call),
		openaitest.RespondWithItems(openaitest.FormatMessage("Done.")),
	)
	runGraph(t, flowtest.NewGraph("start > a:subagent > b"))
	if bodies := server.Bodies(); len(bodies) != 3 || !strings.Contains(bodies[2], commentary) {
		t.Errorf("requests %q, expected the third to contain %s", bodies, commentary)
	}
}

func TestClient_RetriesLikeSDK(t *testing.T) {
	for _, testCase := range []struct {
		statusCode      int
		shouldRetry     string
		expectedRetries int
	}{
		{408, "", 1}, {409, "", 1}, {429, "", 1}, {500, "", 1}, {501, "", 1}, {503, "", 1}, {400, "true", 1},
		{400, "", 0}, {401, "", 0}, {404, "", 0}, {429, "false", 0}, {500, "false", 0},
	} {
		failure := openaitest.Respond(testCase.statusCode, "", "X-Should-Retry", testCase.shouldRetry, "Retry-After", "0")
		server := openaitest.Start(t, failure, openaitest.RespondWithItems(openaitest.FormatMessage("Done.")))
		record := runGraph(t, flowtest.NewGraph("start > a"))
		if len(server.Bodies()) != testCase.expectedRetries+1 || record.Step(2).RetryCount != testCase.expectedRetries {
			t.Errorf("%+v: %d requests, RetryCount %d", testCase, len(server.Bodies()), record.Step(2).RetryCount)
		}
	}
}

func TestClient_LogsRetriesWithRequestedDelay(t *testing.T) {
	openaitest.Start(t,
		openaitest.Respond(429, `{"error":{"message":"Limit of `+openaitest.Key+`"}}`,
			"Retry-After-Ms", "200", "Retry-After", "3600"),
		openaitest.Respond(500, "", "Retry-After-Ms", "invalid", "Retry-After", "0.1"),
		openaitest.RespondWithItems(openaitest.FormatMessage("Done.")))
	var warnings []string
	for _, entry := range runGraph(t, flowtest.NewGraph("start > a")).Logs {
		if entry.Type == flow.Warn {
			warnings = append(warnings, entry.Content)
		}
	}
	expected := []string{
		"a: retry 1 of 4 in 0.2s, because the model's API " +
			"answered 429 Too Many Requests: Limit of [key] (Retry-After: 3600)",
		"a: retry 2 of 4 in 0.1s, because the model's API answered 500 Internal Server Error (Retry-After: 0.1)",
	}
	if !slices.Equal(warnings, expected) {
		t.Errorf("warnings %q, expected %q", warnings, expected)
	}
}

func TestClient_RetriesLostConnection(t *testing.T) {
	abortConnection := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	openaitest.Start(t, abortConnection, openaitest.RespondWithItems(openaitest.FormatMessage("Done.")))
	record := runGraph(t, flowtest.NewGraph("start > a"))
	if record.Status != flow.Completed || record.Step(2).RetryCount != 1 {
		t.Errorf("status %s with RetryCount %d, expected completed with 1", record.Status, record.Step(2).RetryCount)
	}
}

func TestClient_SendsAccountHeadersOnlyWhenSet(t *testing.T) {
	headers := make(chan http.Header, 1)
	openaitest.Start(t, func(w http.ResponseWriter, r *http.Request) {
		headers <- r.Header
		openaitest.RespondWithItems("")(w, r)
	})
	assertHeaders := func(expected string) {
		t.Helper()
		runGraph(t, flowtest.NewGraph("start > a"))
		header := <-headers
		actual := fmt.Sprint(header.Values("OpenAI-Organization"), header.Values("OpenAI-Project"))
		if actual != expected {
			t.Errorf("account headers %s, expected %s", actual, expected)
		}
	}
	assertHeaders("[] []")
	t.Setenv("OPENAI_ORG_ID", "org-1")
	t.Setenv("OPENAI_PROJECT_ID", "proj_2")
	assertHeaders("[org-1] [proj_2]")
}
