package main

import (
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
)

func TestRelay_DetachedRelayIsReusedUntilStopped(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	logPath := env.resolvePath("out/relay.txt")
	env.addVariables("AWV_LOG=" + logPath)
	pageURL := env.mustRun("relay", "--detach", "--no-browser", "--port", "0")
	token := env.mustRun("token")
	relayURL, hasToken := strings.CutSuffix(pageURL, "/#token="+token)
	if !hasToken {
		t.Fatalf("page URL = %s, expected it to end with the token %s", pageURL, token)
	}
	assertEqual(t, "second page URL", env.mustRun("relay", "--no-browser"), pageURL)
	assertEqual(t, "demo URL", env.mustRun("demo", "--no-browser"), relayURL+"/#demo=team&token="+token)
	assertEqual(t, "output of stop", env.mustRun("stop"), "Stopped the relay.")
	if connection, err := net.Dial("tcp", strings.TrimPrefix(relayURL, "http://")); err == nil {
		t.Error(relayURL, "still accepts connections", connection.Close())
	}
	logContent := readFile(t, logPath)
	assertContains(t, logContent, "Listening")
	assertNotContains(t, logContent, token)
}

func TestStop_TerminatesForegroundRelay(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	relayCommand, _ := env.startRelay()
	env.mustRun("stop")
	failOnError(t, relayCommand.Wait())
}

func TestRelay_ReportsUnavailablePort(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	otherListener, err := net.Listen("tcp", "127.0.0.1:0")
	failOnError(t, err)
	defer func() { _ = otherListener.Close() }()
	port := strconv.Itoa(otherListener.Addr().(*net.TCPAddr).Port)
	env.assertFails(exitFailed, "choose another with --port", "relay", "--no-browser", "--port", port)
	env.assertFails(exitFailed, "choose another with --port", "relay", "--no-browser", "--port", port, "--detach")
	env.assertFails(exitUsage, "--port", "relay", "--port", "70000")
}

func TestOpen_PrintsURLWithRunID(t *testing.T) {
	t.Parallel()
	env := newTestEnv(t)
	fixturePath := fixture.Files(t, "codex/0.177.4/simple/sessions")[0].Path
	env.writeFile("log.jsonl", string(fixture.Read(t, fixturePath)))
	env.writeFile("notes.txt", "notes")
	env.assertFails(exitFailed, "missing.jsonl", "open", "missing.jsonl", "--no-browser", "--port", "0")
	env.assertFails(exitFailed, "no run found", "open", "notes.txt", "--no-browser", "--port", "0")
	expectedRun, _ := fixture.LoadRun(t, fixturePath)
	pageURL := env.mustRun("open", "log.jsonl", "--detach", "--no-browser", "--port", "0")
	assertContains(t, pageURL, "#run="+expectedRun.ID+"&")
}
