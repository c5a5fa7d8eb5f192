package eventapi

import (
	"net/http"
	"strings"
	"testing"
)

func TestPost_WithoutSessionFormsSeparateRun(t *testing.T) {
	const spawnEvent = `{"event_type":"subagent_spawn","agent_id":"tester","parent_id":"primary_agent"}`
	for name, test := range map[string]struct{ target, body string }{
		"root error":       {"POST /event", `{"event_type":"agent_error","data":{"error":"boom"}}`},
		"empty session id": {"POST /event", `{"event_type":"agent_error","data":{"session_id":""}}`},
		"null session id":  {"POST /event", `{"event_type":"agent_error","data":{"session_id":null}}`},
		"child of root":    {"POST /event", spawnEvent},
		"hook":             {"POST /hook/StopFailure", `{"error":"boom"}`},
	} {
		t.Run(name, func(t *testing.T) {
			relay := newTestServer(t)
			requestJSON[PostResponse](relay, "POST /hook/UserPromptSubmit", `{"session_id":"real","prompt":"Hello"}`)
			runID := *requestJSON[PostResponse](relay, test.target, test.body).State.RunID
			if !strings.HasPrefix(runID, "workflow-") {
				t.Errorf("run id = %s, expected the journal's name", runID)
			}
			nodes := requestJSON[State](relay, "GET /state?run=real", "").Nodes
			if len(nodes) != 1 || nodes[0].Status != "running" {
				t.Errorf("nodes = %+v, expected one running root", nodes)
			}
		})
	}
}

func TestPost_WithoutSessionJoinsNamedParent(t *testing.T) {
	relay := newTestServer(t)
	requestJSON[PostResponse](relay, "POST /hook/UserPromptSubmit", `{"session_id":"real","prompt":"Hello"}`)
	relay.postEvent(`{"event_type":"subagent_spawn","agent_id":"tester","parent_id":"real"}`)
	relay.postEvent(`{"event_type":"agent_error"}`)
	nodes := requestJSON[State](relay, "GET /state?run=real", "").Nodes
	if len(nodes) != 2 || nodes[0].Status != "running" {
		t.Errorf("nodes = %+v, expected a running root and its child", nodes)
	}
}

func TestDownload_SendsOnlyRequestedRun(t *testing.T) {
	relay := newTestServer(t)
	requestJSON[PostResponse](relay, "POST /hook/UserPromptSubmit", `{"session_id":"requested","prompt":"first"}`)
	requestJSON[PostResponse](relay, "POST /hook/UserPromptSubmit", `{"session_id":"other","prompt":"private"}`)
	requestJSON[PostResponse](relay, "POST /hook/PostToolBatch", `{"session_id":"other","tool_calls":["private"]}`)
	relay.postEvent(`{"event_type":"user_input","data":{"prompt":"private"}}`)
	requestJSON[PostResponse](relay, "POST /reset", "")
	requestJSON[PostResponse](relay, "POST /hook/PostToolBatch", `{"session_id":"requested"}`)

	log := relay.sendRequest("GET /log/current?run=requested", "").Body.String()
	if strings.Count(log, `"kind":"hook_event"`) != 2 || strings.Contains(log, "private") {
		t.Errorf("expected the two records of the requested run, got:\n%s", log)
	}
	if status := relay.sendRequest("GET /log/current?run=unknown", "").Code; status != http.StatusNotFound {
		t.Errorf("status for an unknown run = %d, expected 404", status)
	}
}
