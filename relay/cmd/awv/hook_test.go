package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/relayapi/handshake"
)

const captureFileName = "offline-capture.jsonl"

// runHook runs `awv hook` and checks that it prints nothing and exits 0.
func (e *testEnv) runHook(payload string, args ...string) {
	e.Helper()
	command := e.newCommand(append([]string{"hook"}, args...)...)
	command.Stdin = strings.NewReader(payload)
	if output, err := command.CombinedOutput(); err != nil || len(output) > 0 {
		e.Errorf("awv hook %q: error = %v, output = %q; expected neither", args, err, output)
	}
}

func (e *testEnv) runHookIn(cwd, callID string) {
	e.Helper()
	e.runHook(fmt.Sprintf(`{"cwd":%q,%s`, cwd, formatPreToolUse(callID, "ls")[1:]))
}

func (e *testEnv) defaultCapturePath() string {
	return filepath.Join(e.dataDir().LogsDirectory(), captureFileName)
}

// countCallsByID returns the number of events for each tool call ID in the logs at path.
func (e *testEnv) countCallsByID(path string) map[string]int {
	e.Helper()
	logLoader, err := diskfs.Load(e.Context(), path)
	failOnError(e.T, err)
	counts := map[string]int{}
	for _, r := range logLoader.ListedRuns() {
		for _, event := range r.Roots[0].Events {
			counts[event.CallID]++
		}
	}
	delete(counts, "")
	return counts
}

func (e *testEnv) assertCallCount(path string, expectedCount int) {
	e.Helper()
	assertEqual(e.T, "call count in "+path, len(e.countCallsByID(path)), expectedCount)
}

func formatPreToolUse(callID, command string) string {
	const format = `{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Bash",` +
		`"tool_use_id":%q,"tool_input":{"command":%q}}`
	return fmt.Sprintf(format, callID, command)
}

func TestHook_ConcurrentHooksEachAppendOneValidLine(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	deeplyNested := strings.Repeat(`{"a":`, 999) + "1" + strings.Repeat("}", 999)
	inputs := []string{"", "not JSON \xff", "[1]", "{\n  \"pretty\": true\r\n}", `{"a":"\q"}`, deeplyNested}
	const callCount = 6
	for i := range callCount {
		inputs = append(inputs, formatPreToolUse(fmt.Sprint(i), strings.Repeat("x", 300_000)))
	}
	var group sync.WaitGroup
	for _, input := range inputs {
		group.Go(func() { env.runHook(input, "--help", "--no-such-flag") })
	}
	group.Wait()
	lines := strings.Split(strings.TrimSuffix(readFile(t, env.defaultCapturePath()), "\n"), "\n")
	for _, line := range lines {
		if !json.Valid([]byte(line)) {
			t.Errorf("line is not valid JSON: %.80s", line)
		}
	}
	assertEqual(t, "line count", len(lines), len(inputs))
	env.assertCallCount(env.defaultCapturePath(), callCount)
	registeredCaptures, _ := env.dataDir().ListCaptures()
	assertEqual(t, "registered capture count", len(registeredCaptures), 1)
}

func TestHook_SavesOfflineWithoutAcknowledgement(t *testing.T) {
	t.Parallel()
	for name, handler := range map[string]http.HandlerFunc{
		"no response": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		},
		"unauthorized":  func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"other program": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "Welcome") },
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(handler)
			defer server.Close()
			env := newTestEnv(t)
			env.addVariables("AWV_URL=" + server.URL)
			env.runHook(formatPreToolUse("1", "ls"))
			env.assertCallCount(env.defaultCapturePath(), 1)
		})
	}
}

func TestHook_IgnoresStaleRelayRegistration(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	otherProgram := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the port of a killed relay received %s %s", r.Method, r.URL)
	}))
	defer otherProgram.Close()
	registration := datadir.RelayRegistration{URL: otherProgram.URL, PID: os.Getpid()}
	failOnError(t, env.dataDir().SaveRegistration(registration))
	env.runHook(formatPreToolUse("1", "ls"))
}

func TestHook_DoesNotFollowSymlinkedCapture(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	targetPath := env.resolvePath(".profile")
	symlinkPath := filepath.Join(env.createDirectory(datadir.ProjectLogsDirectory), captureFileName)
	if err := os.Symlink(targetPath, symlinkPath); err != nil {
		t.Skip(err)
	}
	env.runHook(formatPreToolUse("1", "ls"))
	assertNotExist(t, targetPath)
	env.assertCallCount(env.dataDir().LogsDirectory(), 1)
}

func TestHook_UsesProjectCaptureOnlyAtRoot(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	projectDirectory := filepath.Dir(env.createDirectory("shop/.git"))
	projectLogs := filepath.Join(projectDirectory, datadir.ProjectLogsDirectory)
	subdirectoryLogs := env.createDirectory("shop/public/.awv-logs")

	env.runHookIn(projectDirectory, "1")
	env.runHookIn(filepath.Dir(subdirectoryLogs), "2")
	assertNotExist(t, projectLogs)
	env.assertCallCount(env.defaultCapturePath(), 2)

	installCommand := env.newCommand("install", "--project", "--codex")
	installCommand.Dir = projectDirectory
	if output, err := installCommand.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	env.runHookIn(filepath.Dir(subdirectoryLogs), "3")
	if calls := env.countCallsByID(projectLogs); len(calls) != 1 || calls["3"] != 1 {
		t.Errorf("calls in the project = %v, expected call 3", calls)
	}
	assertEmptyDirectory(t, subdirectoryLogs)
	assertContains(t, env.mustRun("doctor"), "2 offline captures")
}

func TestHook_SendsNothingToOtherProgram(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ token, proof string }{
		"no token":     {},
		"token":        {token: "secret"},
		"forged proof": {token: "secret", proof: handshake.ComputeProof("guess", "", 8765)},
	} {
		otherProgram := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); len(body) > 0 || r.Header.Get("Authorization") != "" {
				t.Errorf("%s: received %q with headers %v", name, body, r.Header)
			}
			w.Header().Set(handshake.ProofHeader, test.proof)
			_, _ = io.WriteString(w, `{"ok":true,"status":"ok"}`)
		}))
		t.Cleanup(otherProgram.Close)
		serverURL, _ := url.Parse(otherProgram.URL)
		for _, variable := range []string{"AWV_PORT=" + serverURL.Port(), "AWV_URL=" + otherProgram.URL} {
			env := newTestEnv(t)
			env.addVariables(variable, "AWV_TOKEN="+test.token)
			env.runHook(formatPreToolUse("1", "ls"))
			if len(env.countCallsByID(env.defaultCapturePath())) != 1 {
				t.Errorf("%s, %s: the event is not in the offline capture", name, variable)
			}
			env.assertFails(exitFailed, otherProgram.URL, "doctor")
		}
	}
}

func TestHook_StoresLargePayloadThatNeverEnds(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	command := env.newCommand("hook")
	stdin, err := command.StdinPipe()
	failOnError(t, err)
	failOnError(t, command.Start())
	// Standard input stays open, as it does when high system load delays the CLI's write.
	_, _ = io.WriteString(stdin, strings.TrimSuffix(formatPreToolUse("1", strings.Repeat("x", 4<<20)), `"}}`))
	failOnError(t, command.Wait())
	assertEqual(t, "count of call 1", env.countCallsByID(env.defaultCapturePath())["1"], 1)
}
