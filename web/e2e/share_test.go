package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/export/redact/redacttest"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

func openShareDialog(tab *browser.Tab) {
	tab.Click("#share", "")
	tab.WaitUntil(`document.querySelector("[data-surveyed=true]")`)
}

// saveShared downloads a format from the open dialog, which then closes.
func saveShared(t *testing.T, tab *browser.Tab, format *export.Format) (path, text string) {
	t.Helper()
	tab.Click("#share-as-"+format.Name, "")
	path = tab.Download(t.TempDir(), func() { tab.Click("#share-download", "") })
	file, err := os.ReadFile(path)
	if err != nil || !strings.HasSuffix(path, format.Extension) {
		t.Fatalf("%s: %v", path, err)
	}
	return path, exporttest.ExtractText(t, file)
}

// openSharedPage opens a file from disk and visits every view. The test fails if the page makes any other request.
func openSharedPage(t *testing.T, path string, check func(*browser.Tab)) *browser.Tab {
	t.Helper()
	tab := newTab(t)
	fileURL := "file://" + filepath.ToSlash(path)
	tab.Navigate(fileURL)
	tab.WaitForState("ready")
	check(tab)
	for _, title := range tab.Texts("[role=tab]") {
		tab.Click("[role=tab]", title)
	}
	tab.WaitForIdle()
	requests := slices.DeleteFunc(tab.Requests(), func(url string) bool { return strings.HasPrefix(url, "data:image/") })
	if !slices.Equal(requests, []string{fileURL}) {
		t.Errorf("the page asked for %.300q", requests)
	}
	return tab
}

func TestSharedPage_RestoresViewStateOffline(t *testing.T) {
	tab := openSite(t, "")
	tab.OpenFiles(findFixtures(t, "codex/*/team-v2/sessions")...)
	r, _ := fixture.LoadRun(t, "codex/*/team-v2/sessions")
	route := "agent=" + r.Agents[1].ID + "&run=" + r.ID + "&t=15000&view=feed"
	tab.Exec(`location.hash = ` + browser.Quote(route))
	tab.WaitForText("[role=tab][aria-selected=true]", "Feed")
	openShareDialog(tab)
	first, text := saveShared(t, tab, export.HTML)
	if strings.Contains(text, "/home/ana") {
		t.Error("the user's name is in the file")
	}
	waitForRoute := func(tab *browser.Tab) {
		tab.WaitUntil(
			`location.hash === ` + browser.Quote("#"+route) + ` && document.documentElement.dataset.toolCalls === "40"`,
		)
	}

	// Sharing again from the file gives a file of the same size.
	shared := openSharedPage(t, first, waitForRoute)
	shared.Exec(`location.hash = ` + browser.Quote(route))
	openShareDialog(shared)
	shared.WaitUntil(`document.activeElement.id === "share-download"`)
	second, secondText := saveShared(t, shared, export.HTML)
	openSharedPage(t, second, waitForRoute)
	if sizeDifference := len(secondText) - len(text); sizeDifference > 1000 || sizeDifference < -1000 {
		t.Errorf("the second file differs by %d bytes", sizeDifference)
	}
}

func TestSharedPage_IsIndependentOfRelay(t *testing.T) {
	l := newLivePage(t)
	l.connect(nil)
	l.appendRecords("a", relaytest.NewSessionRecords("a", ""), relaytest.NewAnswerRecord("first words"))
	l.WaitForText(".event", "first words")
	token := browser.Eval[string](l.Tab, `Object.entries(localStorage).find(([key]) => key.includes("token"))[1]`)
	openShareDialog(l.Tab)
	path, text := saveShared(t, l.Tab, export.HTML)
	if strings.Contains(text, token) {
		t.Error("the relay's token is in the file")
	}
	openSharedPage(t, path, func(tab *browser.Tab) {
		tab.WaitForText(".event", "first words")
		tab.WaitForCount("[data-connection]", 0)
	})
}

func TestShareDialog_AppliesRedactionAndExclusions(t *testing.T) {
	planted := redacttest.Secrets("dialog")
	file := exporttest.NewFile(t, func(field string) string {
		if field != "Body.Command" {
			return field + " of Acme " + planted[0].Text
		}
		var all []string
		for _, p := range planted {
			all = append(all, p.Text)
		}
		return strings.Join(all, "\n")
	})
	tab := openSite(t, "")
	tab.OpenFiles(writeTempFile(t, "run.awv", string(file)))
	openShareDialog(tab)
	tab.WaitForText(".share-title", "1 Anthropic key, 1 OpenAI key")
	tab.Click(".share-secret", planted[1].Secret[:8])
	tab.WaitForText(".share-secret.kept", "stays in")
	tab.Click("#share-thinking", "")
	tab.Click("[data-include^='1 ']", "")
	// A term counts even if it was only typed.
	tab.Click("#share-term", "")
	tab.Type("acme")
	for i, format := range export.Formats {
		if i > 0 {
			openShareDialog(tab)
		}
		path, text := saveShared(t, tab, format)
		for n, p := range planted {
			if kept := n == 1 && format.IsComplete; strings.Contains(text+path, p.Secret) != kept {
				t.Errorf("%s: the %s should be kept: %v", format.Name, p.Name, kept)
			}
		}
		if strings.Contains(text, "of Acme") || strings.Contains(text, "1 Thread.ID") ||
			format.IsComplete != strings.Contains(text, `"text":"`+export.ExcludedPlaceholder) {
			t.Errorf("%s has the term, the agent or the thinking", format.Name)
		}
	}
}

func TestShareDialog_KeepsChoicesPerRun(t *testing.T) {
	first := writeTempFile(
		t,
		"first.awv",
		string(exporttest.NewFile(t, func(field string) string { return field + " of Acme" })),
	)
	second := writeTempFile(
		t,
		"second.awv",
		string(exporttest.NewFile(t, func(field string) string { return field + " of Initech" })),
	)
	tab := openSite(t, "")
	tab.OpenFiles(first)
	openShareDialog(tab)
	tab.Click("#share-outputs", "")
	tab.Click("[data-include^='1 ']", "")
	tab.Click("#share-term", "")
	tab.Type("acme")
	saveShared(t, tab, export.AWV)

	tab.OpenFiles(second)
	openShareDialog(tab)
	if _, text := saveShared(t, tab, export.AWV); !strings.Contains(text, "Body.Output of Initech") {
		t.Error("the second run has the exclusions of the first")
	}

	tab.OpenFiles(first)
	openShareDialog(tab)
	path, text := saveShared(t, tab, export.HTML)
	for _, excluded := range []string{"of Acme", "Body.Output", "1 Thread.ID"} {
		if strings.Contains(text, excluded) {
			t.Errorf("the first run's export contains %q", excluded)
		}
	}
	tab.OpenFiles(path)
	tab.WaitForText(".notice.incomplete", "The sender left out 1 agent, tool outputs")
}

func TestSharedPage_EscapesLogText(t *testing.T) {
	tab := newTab(t)
	input := writeTempFile(
		t,
		"run.awv",
		string(exporttest.NewFile(t, func(string) string { return exporttest.InjectionText })),
	)
	gallery := t.TempDir()
	path := filepath.Join(t.TempDir(), "run.html")
	runCommand := buildCommand(t)
	runCommand("export", input, "--images", "-o", path)
	runCommand("site", gallery, input, "--images")
	server := httptest.NewServer(http.FileServer(http.Dir(gallery)))
	defer server.Close()

	assertNoMarkup := func(tab *browser.Tab) {
		t.Helper()
		tab.WaitForIdle()
		if browser.Eval[bool](tab, `!!(window.hacked || document.querySelector("[onerror], `+
			`a[href^='javascript' i], img:not([src^='data:'])"))`) {
			t.Error("log text became markup")
		}
	}
	shared := openSharedPage(t, path, func(tab *browser.Tab) { tab.WaitForText("h1", "</script><img") })
	openShareDialog(shared)
	assertNoMarkup(shared)

	tab.Navigate(server.URL)
	assertNoMarkup(tab)
	for range 2 {
		tab.Click(".gallery a", "</script><img")
		tab.WaitUntil(`document.documentElement.dataset.toolCalls === "4"`)
		assertNoMarkup(tab)
		tab.Click(".logo", "")
	}
}

func TestShareLink_EmbedsRun(t *testing.T) {
	tab := openSite(t, "")
	tab.OpenFiles(findFixtures(t, "codex/*/team-v2/sessions")...)
	tab.Click("[role=tab]", "Feed")
	openShareDialog(tab)
	tab.Click("#share-make-link", "")
	tab.WaitUntil(`document.querySelector("#share-link")?.value`)
	fragment := strings.TrimPrefix(browser.Eval[string](tab, `document.querySelector("#share-link").value`), siteURL)

	opened := openSite(t, fragment)
	for range 2 {
		opened.WaitUntil(`document.documentElement.dataset.toolCalls === "40"`)
		opened.WaitForText("[role=tab][aria-selected=true]", "Feed")
		opened.Reload()
	}
	containsRun := func(url string) bool { return strings.Contains(url, fragment[6:40]) }
	if i := slices.IndexFunc(opened.Requests(), containsRun); i >= 0 {
		t.Errorf("the run reached a server: %.80s", opened.Requests()[i])
	}
	openSite(t, fragment[:len(fragment)/2]).WaitForText(".notice", "in full")
}

func TestCrossOrigin_FetchesLogAndPostsTrace(t *testing.T) {
	const query = "sig=a%2Bb&expires=1"
	file := exporttest.NewFile(t, func(field string) string { return field })
	traces := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/closed.awv" {
			w.Header().Set("Access-Control-Allow-Origin", "*")
			w.Header().Set("Access-Control-Allow-Headers", "*")
		}
		switch {
		case r.Method == http.MethodPost:
			body, _ := io.ReadAll(r.Body) // A short body fails below.
			traces <- r.URL.Path + " " + r.Header.Get("X-Team") + " " + string(body)
		case r.Method == http.MethodOptions:
		case r.URL.RawQuery != query:
			http.NotFound(w, r)
		default:
			_, _ = w.Write(file) // The page reports a short file.
		}
	}))
	defer server.Close()

	tab := openSite(t, "#url="+server.URL+"/closed.awv?"+query)
	tab.WaitForText(".notice.error", "(CORS). Use the file's raw address, or download it")
	for fileURL, message := range map[string]string{
		server.URL + "/missing.awv": "answered 404",
		"javascript:1":              "takes the http or https address",
	} {
		tab.Exec(`location.hash = "url=` + fileURL + `"`)
		tab.WaitForText(".notice.error", message)
	}
	tab.Exec(`location.hash = "url=` + server.URL + "/open.awv?" + query + `#view=feed"`)
	tab.WaitForText("[role=tab][aria-selected=true]", "Feed")

	openShareDialog(tab)
	tab.Click("#share-as-otlp", "")
	tab.Click("#share-endpoint", "")
	tab.Type(server.URL + "\tX-Team: shop\r")
	tab.WaitForText(".toast", "Sent 9 spans")
	if actual := <-traces; !strings.HasPrefix(actual, `/v1/traces shop {"resourceSpans"`) {
		t.Errorf("the collector got %.200s", actual)
	}
}
