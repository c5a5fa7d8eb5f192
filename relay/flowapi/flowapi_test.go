package flowapi_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi/openai/openaitest"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

const twoApprovalsPath = "start > a > approval1:approve > b > approval2:approve > c"

// testRelay is a client of a relay with a constant clock, which makes every initial run ID collide.
type testRelay struct {
	t     *testing.T
	url   string
	token string
}

func startRelay(t *testing.T, runsDirectory string) testRelay {
	t.Helper()
	t.Setenv("AWV_HOME", t.TempDir())
	routes := server.New(server.Config{Token: "token"})
	flowRunner := flowapi.NewRunner(runsDirectory, t.TempDir())
	flowRunner.Now = func() time.Time { return time.UnixMilli(1_800_000_000_000) }
	flowapi.Mount(t.Context(), routes, flowRunner)
	httpServer := httptest.NewServer(routes)
	t.Cleanup(httpServer.Close)
	t.Cleanup(flowRunner.Wait)
	return testRelay{t: t, url: httpServer.URL, token: "token"}
}

// sendRequest sends a GET request if body is empty, and a POST request otherwise.
func (r testRelay) sendRequest(path, body string) (statusCode int, responseBody string) {
	r.t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, _ := http.NewRequest(method, r.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+r.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Error(err)
		return 0, ""
	}
	defer func() { _ = response.Body.Close() }()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

func (r testRelay) requireRecord(path, body string, expectedStatus flow.Status) *flow.Record {
	r.t.Helper()
	statusCode, responseBody := r.sendRequest(path, body)
	record, err := flow.ParseRecord([]byte(responseBody))
	if err != nil || record.Status != expectedStatus {
		r.t.Fatalf("%s: response %d %s, expected a record with status %s", path, statusCode, responseBody, expectedStatus)
	}
	return record
}

func (r testRelay) assertResponse(path, body string, expectedCode int, expectedText string) {
	r.t.Helper()
	statusCode, responseBody := r.sendRequest(path, body)
	if statusCode != expectedCode || !strings.Contains(responseBody, expectedText) {
		r.t.Errorf("%s %.80s: response %d %s, expected %d with %q",
			path, body, statusCode, responseBody, expectedCode, expectedText)
	}
}

// readStream returns the log entries and the final record of a streaming response.
func (r testRelay) readStream(path, body string) ([]flow.Entry, *flow.Record) {
	r.t.Helper()
	_, responseBody := r.sendRequest(path, body)
	var eventTypes []string
	var entries []flow.Entry
	var record *flow.Record
	for data := range strings.SplitSeq(strings.TrimSuffix(responseBody, "\n\n"), "\n\n") {
		var event struct {
			Type   string
			Entry  *flow.Entry
			Result *flow.Record
		}
		if err := json.Unmarshal([]byte(strings.TrimPrefix(data, "data: ")), &event); err != nil {
			r.t.Fatal(err, responseBody)
		}
		eventTypes = append(eventTypes, event.Type)
		record = event.Result
		if event.Entry != nil {
			entries = append(entries, *event.Entry)
		}
	}
	if actual := fmt.Sprint(slices.Compact(eventTypes)); actual != "[start log done]" {
		r.t.Fatalf("event types = %s, expected [start log done]", actual)
	}
	return entries, record
}

func (r testRelay) listRuns(beforeID string) []runner.Summary {
	r.t.Helper()
	_, responseBody := r.sendRequest("/api/runs?before="+beforeID, "")
	var page runner.HistoryPage
	if err := json.Unmarshal([]byte(responseBody), &page); err != nil {
		r.t.Fatal(err, responseBody)
	}
	return page.Runs
}

// formatRunBody returns a run request for path. extraFields is empty or begins with a comma.
func formatRunBody(extraFields, path string) string {
	graphJSON, _ := json.Marshal(flowtest.NewGraph(path))
	return `{"graph":` + string(graphJSON) + extraFields + `}`
}

// formatIDBody returns a resume or cancel request for record. extraFields is empty or begins with a comma.
func formatIDBody(record *flow.Record, extraFields string) string {
	return `{"runId":"` + record.RunID + `"` + extraFields + `}`
}

func TestResume_ContinuesPausedRunAfterRestart(t *testing.T) {
	modelServer := openaitest.Start(t, openaitest.RespondWithItems(openaitest.FormatMessage("Done.")))
	directory := t.TempDir()
	record := startRelay(t, directory).requireRecord("/api/run", formatRunBody("", twoApprovalsPath), flow.Paused)
	isAtFirstApproval := record.WaitingForInput && *record.CurrentNodeID == "approval1"
	if !isAtFirstApproval || string(record.State["a"]) != `"Done."` || record.Mock {
		t.Errorf("record = %+v, expected a real reply and a pause at approval1", record)
	}

	relay := startRelay(t, directory)
	approveBody := formatIDBody(record, `,"input":"approve"`)
	relay.requireRecord("/api/run/"+record.RunID, "", flow.Paused)
	relay.assertResponse("/api/resume", formatIDBody(record, `,"input":"deny"`), 400, `not \"deny\"`)
	relay.assertResponse("/api/resume", formatIDBody(record, ""), 400, "input")
	t.Setenv("OPENAI_API_KEY", "")
	relay.assertResponse("/api/resume", approveBody, 503, "OPENAI_API_KEY")
	t.Setenv("OPENAI_API_KEY", openaitest.Key)
	noteBody := formatIDBody(record, `,"step":3,"input":{"decision":"approve","note":"Private."}`)
	relay.requireRecord("/api/resume", noteBody, flow.Paused)
	relay.assertResponse("/api/resume", formatIDBody(record, `,"step":3,"input":"approve"`), 409, "decided already")
	completed := relay.requireRecord("/api/resume", approveBody, flow.Completed)
	relay.assertResponse("/api/resume", approveBody, 404, "not waiting")
	relay.assertResponse("/api/cancel", formatIDBody(record, ""), 409, "has ended")

	if bodies := modelServer.Bodies(); len(bodies) != 3 || strings.Contains(fmt.Sprint(bodies), "Private.") {
		t.Errorf("model requests = %q, expected 3 without the note", bodies)
	}
	// 3 requests to gpt-5. Per million tokens: 1,000 input at $1.25, 200 cached at $0.125 and 300 output at $10.
	if completed.CostUSD == nil || fmt.Sprintf("%.6f", *completed.CostUSD) != "0.012825" {
		t.Errorf("usage = %+v, expected $0.012825", completed.Usage())
	}
	if files, _ := os.ReadDir(directory); len(files) != 1 {
		t.Errorf("stored files = %v, expected 1", files)
	}
	storedJSON, _ := os.ReadFile(filepath.Join(directory, flow.FileName(record.RunID)))
	if !strings.Contains(string(storedJSON), "Private.") || strings.Contains(string(storedJSON), openaitest.Key) {
		t.Errorf("stored record = %s, expected the note and no API key", storedJSON)
	}
}

func TestRun_NeverSubstitutesRequestedProvider(t *testing.T) {
	modelServer := openaitest.Start(t, openaitest.RespondWithItems(openaitest.FormatMessage("Done.")))
	relay := startRelay(t, t.TempDir())
	for provider, expectedMock := range map[string]bool{"openai": false, "mock": true} {
		record := relay.requireRecord("/api/run", formatRunBody(`,"provider":"`+provider+`"`, "start > a"), flow.Completed)
		if record.Mock != expectedMock {
			t.Errorf("provider %s: Mock = %t", provider, record.Mock)
		}
	}
	relay.assertResponse("/api/run", formatRunBody(`,"provider":"other"`, "start > a"), 400, "must be")
	relay.assertResponse("/api/run", formatRunBody(`,"provider":"openai","mock":true`, "start > a"), 400, "conflicts")
	t.Setenv("OPENAI_API_KEY", "")
	relay.assertResponse("/api/run", formatRunBody(`,"provider":"openai"`, "start > a"), 503, "OPENAI_API_KEY is not set")
	record := relay.requireRecord("/api/run", formatRunBody("", "start > a"), flow.Completed)
	if requestCount := len(modelServer.Bodies()); !record.Mock || requestCount != 1 {
		t.Errorf("without a key: Mock = %t after %d model requests, expected true and 1", record.Mock, requestCount)
	}
}

func TestStream_SendsEachEntryOnce(t *testing.T) {
	openaitest.Start(t, openaitest.Respond(400, ""))
	relay := startRelay(t, t.TempDir())
	runEntries, record := relay.readStream("/api/run-stream", formatRunBody(`,"mock":true`, twoApprovalsPath))
	resumeEntries, record := relay.readStream("/api/resume-stream", formatIDBody(record, `,"input":"reject"`))
	entries := slices.Concat(runEntries, resumeEntries)
	if record.Status != flow.Completed || !record.Mock || !slices.Equal(entries, record.Logs) {
		t.Errorf("streamed entries = %v, expected the log of the completed mock run %+v", entries, record)
	}
}

func TestCancel_EndsRunningAndPausedRuns(t *testing.T) {
	requestStarted := make(chan struct{})
	requestAborted := make(chan struct{})
	modelServer := openaitest.Start(t, openaitest.Hang(requestStarted, requestAborted))
	directory := t.TempDir()
	relay := startRelay(t, directory)
	record := relay.requireRecord("/api/run", formatRunBody(`,"background":true`, twoApprovalsPath), flow.Running)
	<-requestStarted
	secondRelay := startRelay(t, directory)
	secondRelay.requireRecord("/api/run/"+record.RunID, "", flow.Running)
	secondRelay.assertResponse("/api/resume", formatIDBody(record, `,"input":"approve"`), 409, "in progress")
	relay.requireRecord("/api/cancel", formatIDBody(record, ""), flow.Cancelled)
	<-requestAborted
	if requestCount := len(modelServer.Bodies()); requestCount != 1 {
		t.Errorf("%d model requests, expected 1", requestCount)
	}

	paused := relay.requireRecord("/api/run", formatRunBody(`,"mock":true`, twoApprovalsPath), flow.Paused)
	if relay.requireRecord("/api/cancel", formatIDBody(paused, ""), flow.Cancelled).WaitingForInput {
		t.Error("WaitingForInput = true after cancellation")
	}
}

func TestListRuns_IncludesConcurrentAndDamagedRuns(t *testing.T) {
	openaitest.Start(t, openaitest.Respond(400, ""))
	directory := t.TempDir()
	relays := []testRelay{startRelay(t, directory), startRelay(t, directory)}
	var clients sync.WaitGroup
	for i := range runner.PageSize {
		clients.Go(func() {
			relays[i%2].assertResponse("/api/run", formatRunBody(`,"mock":true`, "start > a"), 200, `"completed"`)
		})
	}
	clients.Wait()
	orphanedJSON, _ := flow.Encode(flow.NewRecord("2", flowtest.NewGraph("start > a"), time.Now()))
	contentByName := map[string]string{"run_1.json": "{", "run_2.json": string(orphanedJSON), "notes.txt": ""}
	for name, content := range contentByName {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	firstPage := relays[0].listRuns("")
	if len(firstPage) != runner.PageSize {
		t.Fatalf("the first page has %d runs, expected %d", len(firstPage), runner.PageSize)
	}
	lastPage := relays[0].listRuns(firstPage[len(firstPage)-1].RunID)
	if len(lastPage) != 2 || lastPage[0].Status != flow.Failed || !strings.Contains(lastPage[1].Error, "not valid JSON") {
		t.Errorf("last page = %+v, expected the orphaned run and the invalid file", lastPage)
	}
}

func TestAPI_RejectsInvalidRequests(t *testing.T) {
	modelServer := openaitest.Start(t, openaitest.Respond(400, ""))
	relay := startRelay(t, t.TempDir())
	relay.assertResponse("/api/run", `{`, 400, `{"error":"not valid JSON`)
	relay.assertResponse("/api/run-stream", `{}`, 400, "graph")
	relay.assertResponse("/api/run", `{"graph":{"nodes":{},"connections":[]}}`, 400, "needs the lists")
	relay.assertResponse("/api/run", strings.Repeat(" ", 8<<20+1), 413, "8 MB")
	relay.assertResponse("/api/run", formatRunBody("", "start > a > if"), 200, "(if): none of its branches")
	relay.assertResponse("/api/resume", `{"input":"approve"}`, 400, "runId")
	relay.assertResponse("/api/resume", `{"runId":"7","input":"approve"}`, 404, "no such run")
	relay.assertResponse("/api/run/..%2Ftoken", "", 400, "digits")
	relay.assertResponse("/api/run/7", "", 404, "no such run")
	relay.assertResponse("/api/config", "", 200, `"enabled":true`)
	relay.assertResponse("/api/config", "", 200, `{"id":"`+flow.DefaultModel+`","name":`)
	relay.token = "wrong"
	relay.assertResponse("/api/run", formatRunBody("", "start > a"), 401, "token")
	relay.assertResponse("/api/runs", "", 401, "token")
	if requestCount := len(modelServer.Bodies()); requestCount != 0 {
		t.Errorf("%d model requests, expected 0", requestCount)
	}
}
