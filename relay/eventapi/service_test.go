package eventapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

const offlineCaptureFixture = "visualizer/1/offline-two-sessions/offline-capture.jsonl"

func TestState_MatchesGoldenForVisualizerTraffic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newTestServer(t)
		recording := fixture.Read(t, fixture.ListCases(t, "visualizer/1/live-nested-failure/*.jsonl")[0])
		for line := range bytes.Lines(recording) {
			time.Sleep(time.Second)
			switch record := jsonl.Parse(line); record.Get("kind").Text() {
			case "hook_event":
				target := "POST /codex-hook/" + record.Get("hook_name").Text()
				requestJSON[PostResponse](relay, target, string(record.Get("payload").Raw()))
			case "workflow_event":
				// Without its recorded timestamp, the event gets the time of the fake clock.
				event := strings.Replace(string(record.Get("event").Raw()), `"timestamp"`, `"kept"`, 1)
				requestJSON[PostResponse](relay, "POST /event", event)
			}
		}
		state := relay.getState()
		state.Log.CurrentPath = nil
		state.Events = state.Events[:6]
		actual, _ := json.MarshalIndent(state, "", "  ")
		fixture.AssertGolden(t, "state", string(actual)+"\n")
	})
}

func TestRoutes_RejectInvalidRequestsWithoutStoring(t *testing.T) {
	relay := newTestServer(t)
	assertRejected := func(target, body string, expectedStatus int, expectedDetail string) {
		t.Helper()
		actual := relay.sendRequest(target, body)
		if actual.Code != expectedStatus || !strings.Contains(actual.Body.String(), expectedDetail) {
			t.Errorf("%s %.60s: response = %d %s, expected %d with %q",
				target, body, actual.Code, actual.Body, expectedStatus, expectedDetail)
		}
	}
	nestedArrays := strings.Repeat("[", jsonl.MaxDepth) + strings.Repeat("]", jsonl.MaxDepth)
	assertRejected("POST /event", `{}`, 422, "event_type")
	assertRejected("POST /event", `{"event_type":"teleport"}`, 422, "event_type")
	assertRejected("POST /event", `{"event_type":"tool_call","agent_id":7}`, 422, "agent_id")
	assertRejected("POST /event", `{"event_type":"tool_call","parent_id":{}}`, 422, "parent_id")
	assertRejected("POST /event", `{"event_type":"tool_call","timestamp":"soon"}`, 422, "timestamp")
	assertRejected("POST /event", `{"event_type":"tool_call","data":[]}`, 422, "data")
	assertRejected("POST /event", `{"event_type":"tool_call","data":{"a":`+nestedArrays+`}}`, 400, "1,000 levels")
	assertRejected("POST /event", `{"event_type":`, 400, "not valid JSON")
	assertRejected("POST /hook/Stop", `[]`, 400, "object")
	assertRejected("POST /hook/Stop", `{},{}`, 400, "not valid JSON")
	assertRejected("POST /replay-log", `{"content":1}`, 422, "content")
	assertRejected("POST /replay-log", `{"content":"nothing"}`, 400, "no events")
	assertRejected("GET /state?run=unknown", "", 404, "run")
	assertRejected("GET /log/current", "", 404, "no event")

	oversizedRequest := newRequest("POST /event", io.LimitReader(infiniteReader{}, maxBodyBytes+1))
	if status := relay.serveRequest(oversizedRequest).Code; status != http.StatusRequestEntityTooLarge {
		t.Errorf("status for an oversized body = %d, expected 413", status)
	}
	if paths := datadir.ListJournals(relay.dataDir.LogsDirectory()); len(paths) > 0 {
		t.Errorf("journals = %v, expected none", paths)
	}
}

type infiniteReader struct{}

func (infiniteReader) Read(p []byte) (int, error) { return len(p), nil }

func TestPost_FailsIfJournalIsUnwritable(t *testing.T) {
	relay := newTestServer(t)
	if err := os.WriteFile(relay.dataDir.LogsDirectory(), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if actual := relay.sendRequest("POST /event", formatToolCall(1)); actual.Code != http.StatusInternalServerError {
		t.Errorf("response = %d %s, expected 500", actual.Code, actual.Body)
	}
}

func TestPost_DeduplicatesByEventID(t *testing.T) {
	relay := newTestServer(t)
	for range 2 {
		r := newRequest("POST /event", strings.NewReader(formatToolCall(1)))
		r.Header.Set(relayapi.EventIDHeader, "same")
		relay.serveRequest(r)
	}
	if state := relay.getState(); state.Sequence != 1 || state.Nodes[0].ToolCount != 1 {
		t.Errorf("state = %+v, expected one event and one call", state)
	}
}

func TestReset_ClearsStateAcrossRestartAndKeepsOldRuns(t *testing.T) {
	relay := newTestServer(t)
	const prompt = `{"session_id":"old","prompt":"Hello"}`
	before := *requestJSON[PostResponse](relay, "POST /hook/UserPromptSubmit", prompt).State
	after := *requestJSON[PostResponse](relay, "POST /reset", "").State
	hasNewFile := *before.Log.FileName != *after.Log.FileName
	if len(before.Nodes) != 1 || len(after.Nodes) != 0 || after.Sequence != 0 || !hasNewFile {
		t.Errorf("state = %+v before and %+v after the reset, expected an empty state in a new file", before, after)
	}
	relay = newTestServerIn(t, relay.dataDir)
	if nodes := relay.getState().Nodes; len(nodes) != 0 {
		t.Errorf("nodes after a restart = %+v, expected none", nodes)
	}
	if nodes := requestJSON[State](relay, "GET /state?run=old", "").Nodes; *nodes[0].SpawnPrompt != "Hello" {
		t.Errorf("nodes of the old run = %+v, expected the prompt Hello", nodes)
	}
}

func TestState_ContinuesAcrossRestartTornLineAndRotation(t *testing.T) {
	relay := newTestServer(t)
	relay.postEvent(formatToolCall(1))
	file, err := os.OpenFile(*relay.getState().Log.CurrentPath, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	_, writeErr := file.WriteString(`{"kind":"workflow_event","event":{"event_ty`)
	if err := errors.Join(writeErr, file.Close()); err != nil {
		t.Fatal(err)
	}
	relay = newTestServerIn(t, relay.dataDir)
	relay.postEvent(formatToolCall(2))
	padding := strings.Repeat("x", maxFileBytes)
	relay.postEvent(`{"event_type":"user_input","data":{"prompt":"Short","padding":"` + padding + `"}}`)
	relay.postEvent(formatToolCall(3))
	relay = newTestServerIn(t, relay.dataDir)
	relay.postEvent(formatToolCall(4))

	state := relay.getState()
	paths := datadir.ListJournals(relay.dataDir.LogsDirectory())
	if len(paths) != 2 || state.Sequence != 5 || state.Nodes[0].ToolCount != 4 {
		t.Errorf("journals = %v and state = %+v, expected 2 files, 5 events and 4 calls", paths, state)
	}
	download := relay.sendRequest("GET /log/current", "").Body.Bytes()
	if callCount := bytes.Count(download, []byte(`"tool_call"`)); callCount != 4 {
		t.Errorf("download has %d calls, expected 4", callCount)
	}
}

func TestState_IncludesCapturesAndSelectsLatestSession(t *testing.T) {
	relay := newTestServer(t)
	capturePath := relay.dataDir.Path("capture.jsonl")
	writeErr := os.WriteFile(capturePath, fixture.Read(t, offlineCaptureFixture), 0o600)
	if err := errors.Join(writeErr, relay.dataDir.RegisterCapture(capturePath)); err != nil {
		t.Fatal(err)
	}
	state := relay.getState()
	if len(state.Nodes) != 3 || state.ActiveCount != 2 || state.Nodes[0].ElapsedSeconds > 60 {
		t.Errorf("state = %+v, expected 3 nodes, 2 of them active, and at most 60 s elapsed", state)
	}
	const otherSessionID = "398e8bf9-392f-4c29-916d-92a4f17b6c7d"
	state = *requestJSON[PostResponse](relay, "POST /hook/UserPromptSubmit", `{"session_id":"`+otherSessionID+`"}`).State
	if *state.RunID != otherSessionID || len(state.Nodes) != 2 {
		t.Errorf("state = %+v, expected run %s with 2 nodes", state, otherSessionID)
	}
}

func TestReplay_DoesNotChangeLiveState(t *testing.T) {
	relay := newTestServer(t)
	relay.postEvent(formatToolCall(1))
	content := string(fixture.Read(t, offlineCaptureFixture)) + "torn"
	body, _ := json.Marshal(map[string]string{"content": content, "filename": "ferry.jsonl"})
	replay := requestJSON[ReplayResponse](relay, "POST /replay-log", string(body))
	if replay.EventCount != 32 || replay.State.Log.Mode != modeReplay {
		t.Errorf("%d events in mode %s, expected 32 in mode %s", replay.EventCount, replay.State.Log.Mode, modeReplay)
	}
	if len(replay.Problems) != 1 || !strings.Contains(replay.Problems[0], "ferry.jsonl:33") {
		t.Errorf("problems = %q, expected one at ferry.jsonl:33", replay.Problems)
	}
	if state := relay.getState(); state.Sequence != 1 || state.Log.Mode != modeLive {
		t.Errorf("live state = %+v, expected one event", state)
	}
	if nodes := requestJSON[State](relay, "GET /state?run="+*replay.State.RunID, "").Nodes; len(nodes) != 3 {
		t.Errorf("nodes of the replayed run = %+v, expected 3", nodes)
	}
}

func TestDemo_PlaysOnceAndStopsOnReset(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newTestServer(t)
		for _, expected := range []string{"started", "already_running"} {
			if actual := requestJSON[DemoResponse](relay, "POST /demo", "").Status; actual != expected {
				t.Errorf("status = %s, expected %s", actual, expected)
			}
		}
		time.Sleep(14 * time.Second)
		state := relay.getState()
		if state.Sequence != 30 || len(state.Nodes) != 8 || len(state.Edges) != 7 || state.ActiveCount != 0 {
			t.Errorf("state = %+v, expected 30 events, 8 inactive nodes and 7 edges", state)
		}
		relay.postEvent(formatToolCall(1))
		if nodeCount := len(relay.getState().Nodes); nodeCount != 1 {
			t.Errorf("an event after the demo gave %d nodes, expected a new run with 1", nodeCount)
		}

		requestJSON[DemoResponse](relay, "POST /demo", "")
		time.Sleep(time.Second)
		requestJSON[PostResponse](relay, "POST /reset", "")
		time.Sleep(14 * time.Second)
		if eventCount := relay.getState().Sequence; eventCount != 0 {
			t.Errorf("%d events after a reset, expected 0", eventCount)
		}
	})
}

func TestStream_StalledClientLosesNoEventAndBlocksNoPost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := newTestServer(t)
		relay.postEvent(formatToolCall(0))
		readFrame := relay.openStream()
		if frame := readFrame(); frame.eventName != "state" || frame.Kind != "initial" || frame.State.Sequence != 1 {
			t.Fatalf("first frame = %+v, expected the initial state with one event", frame)
		}
		const callCount = 2000
		for callID := 1; callID <= callCount; callID++ {
			relay.postEvent(formatToolCall(callID))
		}
		requestJSON[PostResponse](relay, "POST /reset", "")
		for callID := 1; callID <= callCount; callID++ {
			frame := readFrame()
			isFinalStateMissing := callID == callCount && frame.State == nil
			if frame.eventName != "event" || frame.Event.Data.ID != callID || isFinalStateMissing {
				t.Fatalf("frame = %+v, expected the event of call %d", frame, callID)
			}
		}
		for _, expected := range []string{"reset", "tick"} {
			if frame := readFrame(); frame.eventName != expected || frame.Kind != expected || len(frame.State.Nodes) != 0 {
				t.Errorf("frame = %+v, expected %s with an empty state", frame, expected)
			}
		}
	})
}
