//go:build crossbrowser

package crossbrowser

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/websocket"
)

func TestFirefox(t *testing.T) { runScenarios(t, startFirefox(t)) }

// firefoxPreferences disables background traffic, and sends the remainder to a loopback proxy that refuses it.
const firefoxPreferences = `
user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", "127.0.0.1");
user_pref("network.proxy.ssl", "127.0.0.1");
user_pref("network.proxy.http_port", %[1]s);
user_pref("network.proxy.ssl_port", %[1]s);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.proxy.failover_direct", false);
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("extensions.update.enabled", false);
user_pref("browser.download.folderList", 2);
user_pref("browser.download.dir", %[2]q);
user_pref("browser.download.alwaysOpenPanel", false);
`

// firefox drives Firefox over WebDriver BiDi.
type firefox struct {
	socket            *websocket.Conn
	browsingContext   string
	downloadDirectory string
}

func startFirefox(t *testing.T) *firefox {
	f := &firefox{downloadDirectory: t.TempDir()}
	proxy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(proxy.Close)
	profileDirectory := t.TempDir()
	preferences := fmt.Appendf(
		nil,
		firefoxPreferences,
		strings.TrimPrefix(proxy.URL, "http://127.0.0.1:"),
		f.downloadDirectory,
	)
	requireNoError(t, os.WriteFile(filepath.Join(profileDirectory, "user.js"), preferences, 0o600))

	const origin = "http://127.0.0.1"
	command := exec.Command(
		cmp.Or(os.Getenv("AWV_FIREFOX"), "firefox-esr"),
		"--headless",
		"--no-remote",
		"--profile",
		profileDirectory,
		"--remote-debugging-port",
		"0",
		"--remote-allow-origins",
		origin,
	)
	command.Env = append(os.Environ(), "HOME="+profileDirectory)
	stderr, err := command.StderrPipe()
	requireNoError(t, err)
	if err := command.Start(); err != nil {
		t.Fatalf("%v: install Firefox, or set AWV_FIREFOX to its path", err)
	}
	t.Cleanup(func() {
		if f.socket == nil || f.send("browser.close", params{}) != nil {
			_ = command.Process.Kill() // It may have exited already.
		}
		_ = command.Wait() // The exit status is not under test.
	})

	var url string
	lines := bufio.NewScanner(stderr)
	for url == "" && lines.Scan() {
		_, url, _ = strings.Cut(lines.Text(), "WebDriver BiDi listening on ")
	}
	go func() { _, _ = io.Copy(io.Discard, stderr) }() // A full pipe would block Firefox.
	f.socket, err = websocket.Dial(url+"/session", "", origin)
	requireNoError(t, err)
	f.call(t, "session.new", params{"capabilities": params{}})
	f.call(t, "session.subscribe", params{"events": []string{"log.entryAdded"}})
	return f
}

// bidiResult is the union of the result fields that are used.
type bidiResult struct {
	Context          string
	Result           struct{ Value string }
	Nodes            []struct{ SharedID string }
	ExceptionDetails struct{ Text string }
}

func (f *firefox) send(method string, arguments params) error {
	if err := f.socket.SetDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}
	return websocket.JSON.Send(f.socket, params{"id": 1, "method": method, "params": arguments})
}

// call runs a command. Anything that the page logs or throws meanwhile fails the test.
func (f *firefox) call(t *testing.T, method string, arguments params) bidiResult {
	t.Helper()
	requireNoError(t, f.send(method, arguments))
	for {
		var message struct {
			Type, Message string
			Params        struct{ Text string }
			Result        bidiResult
		}
		if err := websocket.JSON.Receive(f.socket, &message); err != nil {
			t.Fatalf("%s %v: %v", method, arguments, err)
		}
		failure := message.Message + message.Result.ExceptionDetails.Text
		switch {
		case message.Type == "event":
			t.Errorf("the page reported: %s", message.Params.Text)
		case failure != "":
			t.Fatalf("%s %v: %s", method, arguments, failure)
		default:
			return message.Result
		}
	}
}

func (f *firefox) navigate(t *testing.T, url string) {
	t.Helper()
	id := f.call(t, "browsingContext.create", params{"type": "tab"}).Context
	t.Cleanup(func() { f.call(t, "browsingContext.close", params{"context": id}) })
	f.browsingContext = id
	f.call(
		t,
		"browsingContext.setViewport",
		params{"context": id, "viewport": params{"width": viewportWidth, "height": viewportHeight}},
	)
	f.call(t, "browsingContext.navigate", params{"context": id, "url": url, "wait": "complete"})
}

func (f *firefox) evaluate(t *testing.T, expression string) string {
	t.Helper()
	target := params{"context": f.browsingContext}
	return f.call(
		t,
		"script.evaluate",
		params{"expression": expression, "target": target, "awaitPromise": true},
	).Result.Value
}

func (f *firefox) performActions(t *testing.T, source inputSource) {
	t.Helper()
	f.call(t, "input.performActions", params{"context": f.browsingContext, "actions": []inputSource{source}})
}

func (f *firefox) setFiles(t *testing.T, selector string, paths []string) {
	t.Helper()
	locator := params{"type": "css", "value": selector}
	nodes := f.call(t, "browsingContext.locateNodes", params{"context": f.browsingContext, "locator": locator}).Nodes
	if len(nodes) == 0 {
		t.Fatalf("no element matches %q", selector)
	}
	f.call(
		t,
		"input.setFiles",
		params{"context": f.browsingContext, "element": params{"sharedId": nodes[0].SharedID}, "files": paths},
	)
}

func (f *firefox) captureDownload(t *testing.T, trigger func()) string {
	t.Helper()
	trigger()
	var paths []string
	// During a download the directory holds an empty file and a .part file.
	isComplete := func() bool {
		paths, _ = filepath.Glob(filepath.Join(f.downloadDirectory, "*"))
		if len(paths) != 1 || filepath.Ext(paths[0]) == ".part" {
			return false
		}
		info, err := os.Stat(paths[0])
		return err == nil && info.Size() > 0
	}
	if !pollUntil(isComplete) {
		t.Fatalf("timeout waiting for one complete download; found %q", paths)
	}
	path := filepath.Join(t.TempDir(), filepath.Base(paths[0]))
	requireNoError(t, os.Rename(paths[0], path))
	return path
}
