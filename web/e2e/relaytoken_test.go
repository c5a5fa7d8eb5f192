package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

func TestRelayToken_IsNotSentToNextServerOnPort(t *testing.T) {
	config := relaytest.NewConfig(t.TempDir())
	client, stopRelay := relaytest.StartRelay(t, "127.0.0.1:0", config)
	listenAddress := strings.TrimPrefix(client.URL, "http://")
	tab := newTab(t)
	tab.Navigate(client.PageURL(nil))
	tab.WaitUntil(`document.querySelector("[data-connection=connected]")`)
	// A request whose handshake has already succeeded would go to the next server.
	tab.WaitUntil(`performance.getEntriesByType("resource").some(entry => entry.name.includes("/prices"))`)
	stopRelay()

	var requestCount atomic.Int32
	hasEnoughRequests := make(chan struct{})
	otherServer := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if request := fmt.Sprint(r.URL, r.Header); strings.Contains(request, config.Token) {
			t.Errorf("request %s contains the token", request)
		}
		// Each reconnection attempt makes two requests, so this covers two attempts.
		if requestCount.Add(1) == 4 {
			close(hasEnoughRequests)
		}
	}))
	tab.RequireNoError(otherServer.Listener.Close())
	listener, err := net.Listen("tcp", listenAddress)
	tab.RequireNoError(err)
	otherServer.Listener = listener
	otherServer.Start()
	select {
	case <-hasEnoughRequests:
	case <-time.After(time.Minute):
		t.Fatalf("the page sent %d requests, expected at least 4", requestCount.Load())
	}
	tab.WaitUntil(`document.querySelector("[data-connection=offline]")`)
	storage := browser.Eval[string](tab, "JSON.stringify([localStorage, sessionStorage])")
	if strings.Contains(storage, config.Token) {
		t.Errorf("storage = %s, expected no token that the other server's page could read", storage)
	}
	otherServer.Close()

	relaytest.StartRelay(t, listenAddress, config)
	tab.WaitUntil(`document.querySelector("[data-connection=connected]")`)
	tab.Reload()
	tab.WaitUntil(`document.querySelector("[data-connection=connected]")`)
}

func TestRelayToken_LaunchCodeWorksOnce(t *testing.T) {
	client, _ := relaytest.StartRelay(t, "127.0.0.1:0", relaytest.NewConfig(t.TempDir()))
	tab := newTab(t)
	launchURL, err := client.CreateLaunchURL(t.Context(), nil)
	tab.RequireNoError(err)
	tab.Navigate(launchURL)
	tab.WaitUntil(`document.querySelector("[data-connection=connected]")`)
	if pageURL := browser.Eval[string](tab, "location.href"); strings.Contains(pageURL, "launch=") {
		t.Errorf("page URL = %s, expected no launch code", pageURL)
	}
	tab.Reload()
	tab.WaitUntil(`document.querySelector("[data-connection=connected]")`)

	secondTab := newTab(t)
	secondTab.Navigate(launchURL)
	secondTab.WaitUntil(`document.querySelector("[data-connection=refused]")`)
}

func TestRelayToken_BookmarkWorksUntilTokenChanges(t *testing.T) {
	const connected = `document.querySelector("[data-connection=connected]")`
	config := relaytest.NewConfig(t.TempDir())
	client, stopRelay := relaytest.StartRelay(t, "127.0.0.1:0", config)
	listenAddress := strings.TrimPrefix(client.URL, "http://")
	tab := newTab(t)
	tab.Navigate(client.PageURL(nil))
	tab.WaitUntil(connected)

	// The first tab observes the outage and is closed before the restart.
	stopRelay()
	tab.WaitUntil(`document.querySelector("[data-connection=offline]")`)
	tab.Navigate("about:blank")
	_, stopRelay = relaytest.StartRelay(t, listenAddress, config)
	secondTab := tab.NewSibling()
	defer secondTab.Close()
	secondTab.Navigate(client.URL)
	secondTab.WaitUntil(connected)

	stopRelay()
	config.Token += "-changed"
	client, _ = relaytest.StartRelay(t, listenAddress, config)
	secondTab.WaitUntil(`document.querySelector("[data-connection=refused]")`)
	tab.Navigate(client.PageURL(nil))
	secondTab.WaitUntil(connected)
}
