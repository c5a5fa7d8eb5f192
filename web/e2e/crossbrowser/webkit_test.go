//go:build crossbrowser

package crossbrowser

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestWebKit(t *testing.T) { runScenarios(t, startWebKit(t)) }

// webKit drives WebKitGTK's MiniBrowser over WebDriver. It needs an X display.
type webKit struct {
	// baseURL is that of the server until the session exists, then that of the session.
	baseURL string
}

// elementKey is the JSON key of an element reference in WebDriver.
const elementKey = "element-6066-11e4-a52e-4f735466cecf"

// collectErrors records the page's errors, for which WebDriver has no event.
const collectErrors = `
	window.pageErrors = [];
	addEventListener("error", (event) => pageErrors.push(event.message));
	addEventListener("unhandledrejection", (event) => pageErrors.push(String(event.reason)));`

// interceptDownload replaces saving, for which MiniBrowser opens a dialog that WebDriver cannot operate.
const interceptDownload = `
	window.download = new Promise((resolve, reject) => {
		const blobs = new Map();
		const createObjectURL = URL.createObjectURL;
		URL.createObjectURL = (blob) => {
			const url = createObjectURL(blob);
			blobs.set(url, blob);
			return url;
		};
		HTMLAnchorElement.prototype.click = function () {
			const reader = new FileReader();
			reader.onload = () => resolve({Name: this.download, DataURL: reader.result});
			reader.onerror = () => reject(reader.error);
			reader.readAsDataURL(blobs.get(this.href));
		};
	});`

func findFreePort(t *testing.T) int {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	requireNoError(t, err)
	requireNoError(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

func startWebKit(t *testing.T) *webKit {
	port := findFreePort(t)
	command := exec.Command(
		cmp.Or(os.Getenv("AWV_WEBKIT_DRIVER"), "WebKitWebDriver"),
		"--host=127.0.0.1",
		fmt.Sprint("--port=", port),
	)
	command.Env = append(os.Environ(), "HOME="+t.TempDir(), "WEBKIT_DISABLE_COMPOSITING_MODE=1")
	if err := command.Start(); err != nil {
		t.Fatalf("%v: install webkit2gtk-driver, or set AWV_WEBKIT_DRIVER to the path of WebKitWebDriver", err)
	}
	t.Cleanup(func() {
		_ = command.Process.Kill() // It may have exited already.
		_ = command.Wait()         // The exit status is not under test.
	})
	address := fmt.Sprint("127.0.0.1:", port)
	isListening := func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	}
	if !pollUntil(isListening) {
		t.Fatalf("timeout waiting for WebKitWebDriver to listen on %s", address)
	}

	w := &webKit{baseURL: "http://" + address}
	capabilities := params{"timeouts": params{"script": timeout.Milliseconds()}}
	var session struct{ SessionID string }
	requireNoError(
		t,
		json.Unmarshal(w.post(t, "/session", params{"capabilities": params{"alwaysMatch": capabilities}}), &session),
	)
	w.baseURL += "/session/" + session.SessionID
	t.Cleanup(func() { w.call(t, http.MethodDelete, "", nil) })
	w.post(t, "/window/rect", params{"width": viewportWidth, "height": viewportHeight})
	return w
}

// call runs a command and returns its value.
func (w *webKit) call(t *testing.T, method, path string, body []byte) json.RawMessage {
	t.Helper()
	request, err := http.NewRequest(method, w.baseURL+path, bytes.NewReader(body))
	requireNoError(t, err)
	response, err := (&http.Client{Timeout: timeout}).Do(request)
	requireNoError(t, err)
	defer func() { _ = response.Body.Close() }() // It is only read.
	var reply struct{ Value json.RawMessage }
	requireNoError(t, json.NewDecoder(response.Body).Decode(&reply))
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s %s %s: %s", method, path, body, reply.Value)
	}
	return reply.Value
}

func (w *webKit) post(t *testing.T, path string, arguments params) json.RawMessage {
	t.Helper()
	body, err := json.Marshal(arguments)
	requireNoError(t, err)
	return w.call(t, http.MethodPost, path, body)
}

// runScript runs a function body and awaits its result.
func (w *webKit) runScript(t *testing.T, script string) json.RawMessage {
	t.Helper()
	return w.post(t, "/execute/sync", params{"script": script, "args": []string{}})
}

func (w *webKit) navigate(t *testing.T, url string) {
	t.Helper()
	// Without this, a URL that differs only in its fragment would keep the document.
	w.post(t, "/url", params{"url": "about:blank"})
	w.post(t, "/url", params{"url": url})
	w.runScript(t, collectErrors)
}

func (w *webKit) evaluate(t *testing.T, expression string) string {
	t.Helper()
	var result struct {
		Value  string
		Errors []string
	}
	script := "return Promise.resolve(" + expression + ").then((Value) => ({Value, Errors: pageErrors.splice(0)}))"
	requireNoError(t, json.Unmarshal(w.runScript(t, script), &result))
	for _, message := range result.Errors {
		t.Errorf("the page reported: %s", message)
	}
	return result.Value
}

func (w *webKit) performActions(t *testing.T, source inputSource) {
	t.Helper()
	w.post(t, "/actions", params{"actions": []inputSource{source}})
	// WebKit treats a wheel's deltas as relative to its previous action unless the input state is reset.
	w.call(t, http.MethodDelete, "/actions", nil)
}

func (w *webKit) setFiles(t *testing.T, selector string, paths []string) {
	t.Helper()
	var element map[string]string
	requireNoError(t, json.Unmarshal(w.post(t, "/element", params{"using": "css selector", "value": selector}), &element))
	w.post(t, "/element/"+element[elementKey]+"/value", params{"text": strings.Join(paths, "\n")})
}

func (w *webKit) captureDownload(t *testing.T, trigger func()) string {
	t.Helper()
	w.runScript(t, interceptDownload)
	trigger()
	var download struct{ Name, DataURL string }
	requireNoError(t, json.Unmarshal(w.runScript(t, "return download"), &download))
	_, encoded, _ := strings.Cut(download.DataURL, ";base64,")
	content, err := base64.StdEncoding.DecodeString(encoded)
	requireNoError(t, err)
	path := filepath.Join(t.TempDir(), download.Name)
	requireNoError(t, os.WriteFile(path, content, 0o600))
	return path
}
