package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// waitForTiles waits for tiles such as "b *a main", in which the star marks the selected one.
func waitForTiles(t *testing.T, tab *browser.Tab, expected string) {
	t.Helper()
	tab.WaitUntil(`[...document.querySelectorAll(".tile")].map(e => (e.ariaCurrent === "true" ? "*" : "") + ` +
		`e.dataset.agentId).join(" ") === ` + browser.Quote(expected))
}

func TestTiles_FollowWorkingAgents(t *testing.T) {
	l := newLivePage(t)
	l.appendRecords("main", relaytest.NewSessionRecords("main", ""))
	l.connect(url.Values{"view": {"tiles"}})
	waitForTiles(t, l.Tab, "*main")
	l.appendRecords("a", relaytest.NewSessionRecords("a", "main"))
	waitForTiles(t, l.Tab, "*a main")
	l.appendRecords("b", relaytest.NewSessionRecords("b", "main"))
	waitForTiles(t, l.Tab, "b *a main")
	l.appendRecords("a", relaytest.NewTurnEndRecord())
	l.WaitUntil(`document.querySelector(".tile[data-agent-id=a][data-status=complete]")`)
	waitForTiles(t, l.Tab, "*b main")

	l.Type(kb.ArrowRight)
	waitForTiles(t, l.Tab, "b *a main")
	l.appendRecords("c", relaytest.NewSessionRecords("c", "main"))
	waitForTiles(t, l.Tab, "c b *a main")
	l.Type(kb.Enter)
	waitForTiles(t, l.Tab, "*a")
	l.Type(kb.Escape)
	waitForTiles(t, l.Tab, "c b *a main")
	l.Type(kb.Escape)
	waitForTiles(t, l.Tab, "c *b main")

	l.Type(kb.Tab, chromedp.ModifierShift)
	waitForTiles(t, l.Tab, "*c b main")
	l.Type(kb.Tab, chromedp.ModifierShift)
	l.WaitUntil(`document.activeElement.matches("[role=tab]")`)
}

func TestTiles_ScrollingSuspendsFollowing(t *testing.T) {
	l := newLivePage(t)
	l.appendRecords("main", relaytest.NewSessionRecords("main", ""))
	for n := range 200 {
		l.appendRecords("main", relaytest.NewAnswerRecord(fmt.Sprintf("line %d.", n)))
	}
	l.connect(url.Values{"view": {"tiles"}})
	l.WaitForText(".tile .event", "line 199.")
	l.WaitForIdle()
	l.Type("k")
	l.WaitUntil(`document.querySelector("[data-following=false]")`)
	l.Type("g")
	l.WaitForText(".tile .event", "line 0.")
	l.appendRecords("main", relaytest.NewAnswerRecord("the latest"))
	l.Type("r")
	l.WaitForIdle()
	if events := strings.Join(l.Texts(".tile .event"), " "); !strings.Contains(events, "line 0.") {
		t.Errorf("the tile scrolled away to %.200s", events)
	}
	l.Type("G")
	l.WaitForText(".tile .event", "the latest")
	l.WaitUntil(`document.querySelector("[data-following=true]")`)
}

func TestTiles_ShowAgentsAtPlayhead(t *testing.T) {
	tab := openSite(t, "")
	tab.OpenFiles(findFixtures(t, "claude-code/2.1.358/workflow-finished/projects")...)
	tab.Click("[data-view=tiles]", "")
	tab.WaitForCount(".tile[data-status=complete]", 1)
	tab.WaitForText(".phase-strip", "Verify")
	x, y := tab.FindBox(".scrubber", "").Center()
	tab.Drag(x, y, x+5, y)
	tab.WaitUntil(`document.querySelectorAll(".tile[data-status=running]").length > 1`)
}
