package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi/openai/openaitest"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// builderPage is the page object of the builder screen.
type builderPage struct {
	*browser.Tab
	t *testing.T
}

func openBuilderPage(t *testing.T, fragment string) builderPage {
	return builderPage{Tab: openSite(t, fragment), t: t}
}

func openBlankWorkflow(t *testing.T) builderPage {
	page := openBuilderPage(t, "")
	page.Click(".demos a", "Build a workflow")
	page.Click("button", "Workflows")
	page.Click(".flow-template", "Blank")
	page.WaitForCount(".flow-card", 1)
	page.WaitForIdle()
	return page
}

func cardSelector(nodeID string) string { return ".flow-cards [data-node=" + nodeID + "]" }

// dragFromPalette drags the palette item with the given title to the window coordinates x and y.
func (p builderPage) dragFromPalette(title string, x, y float64) {
	cardCount := len(p.Texts(".flow-card"))
	startX, startY := p.FindBox(".flow-tool", title).Center()
	p.Drag(startX, startY, x, y)
	p.WaitForCount(".flow-cards .flow-card", cardCount+1)
}

func (p builderPage) connectNodes(sourceID, port, targetID string) {
	connectionCount := len(p.Texts(".flow-connection"))
	startX, startY := p.FindBox(cardSelector(sourceID)+" [data-port="+port+"]", "").Center()
	endX, endY := p.FindBox(cardSelector(targetID), "").Center()
	p.Drag(startX, startY, endX, endY)
	p.WaitForCount(".flow-connection", connectionCount+1)
}

// fillField replaces the text of the field that matches selector.
func (p builderPage) fillField(selector, text string) {
	p.Click(selector, "")
	p.Type("a", chromedp.ModifierCtrl)
	p.Type(text)
}

func (p builderPage) setNodeField(nodeID, fieldSelector, text string) {
	p.Click(cardSelector(nodeID)+" .flow-edit", "")
	p.fillField(fieldSelector, text)
	p.Type(kb.Escape)
	p.WaitForCount(".flow-form", 0)
}

func (p builderPage) importFile(path string) {
	p.Click("button", "Workflows")
	p.WaitForCount("#import-workflow", 1)
	browser.Run(p.Tab, chromedp.SetUploadFiles("#import-workflow", []string{path}))
	p.WaitForCount("dialog[open]", 0)
}

// downloadFile clicks the element that matches selector and text, and parses the downloaded file.
func (p builderPage) downloadFile(selector, text string) flow.File {
	data, err := os.ReadFile(p.Download(p.t.TempDir(), func() { p.Click(selector, text) }))
	p.RequireNoError(err)
	file, err := flow.Parse(data)
	p.RequireNoError(err)
	return file
}

func TestBuilder_BuildsRunsAndReplaysWorkflow(t *testing.T) {
	page := openBlankWorkflow(t)
	page.WaitForText(".flow-problem", "nothing follows it")
	page.dragFromPalette("If / Else", 420, 330)
	page.dragFromPalette("Approval", 620, 520)
	page.dragFromPalette("Agent", 880, 700)
	page.dragFromPalette("Agent", 880, 240)
	page.connectNodes("node_1", "output", "node_2")
	page.connectNodes("node_2", "condition-0", "node_3")
	page.connectNodes("node_3", "approve", "node_4")
	page.connectNodes("node_2", "false", "node_5")
	page.setNodeField("node_2", "#flow-operand-0", "refund")
	page.setNodeField("node_3", "#flow-question", "Grant it?")
	page.setNodeField("node_4", "#flow-name", "Billing <b>")

	page.fillField("#flow-prompt", "A **REFUND**, please")
	page.Click(".flow-composer button", "Run")
	page.WaitForText(".flow-question", "Grant it?")
	page.WaitForText(".flow-mock", "Mock")

	page.Reload()
	page.WaitForCount(cardSelector("node_3")+"[data-run=paused]", 1)
	page.fillField("#flow-note", "Within 30 days")
	page.Click(".flow-question button", "Approve")
	page.WaitForText(".flow-outcome", "Completed")
	page.WaitForText(".flow-reply strong", "REFUND")
	page.WaitForCount(".flow-card[data-run=completed]", 4)
	page.WaitForCount(".flow-connection.taken", 3)
	record := page.downloadFile("[aria-label='Download the record']", "").Record
	if !record.Mock || len(record.Steps) != 4 {
		t.Errorf("downloaded record = %+v, expected a mock run with 4 steps", record)
	}

	page.Click(".flow-outcome button", "Replay")
	for range 2 {
		page.WaitForState("ready")
		page.WaitForText(".scene [data-status=complete]", "Billing <b>")
		page.WaitForCount(".scene [data-agent-id]", 2)
		page.WaitForText(".event", "Within 30 days")
		page.WaitUntil(`location.hash.includes("run=")`)
		page.Reload()
	}
	page.Click("button", "Edit workflow")
	page.WaitForCount(".flow-card", 5)
	page.Click("button", "History")
	page.WaitForText(".flow-list-item", "Completed")
}

func TestBuilder_EditsWithMouseAndKeyboard(t *testing.T) {
	page := openBlankWorkflow(t)
	page.Click(cardSelector("node_1"), "")
	for i, key := range []string{"a", "p", "e"} {
		page.Type(key)
		page.WaitForCount(".flow-connection", i+1)
	}
	page.Type(kb.Delete + "l")
	page.WaitForCount(".flow-card", 3)
	page.Click(cardSelector("node_2")+" .name", "")
	page.Type("d", chromedp.ModifierCtrl)
	page.WaitForText(cardSelector("node_4"), "Agent 2")
	page.WaitForIdle()

	// Drag the connection from Start to the duplicate, then drag the duplicate down.
	connectionX, connectionY := page.FindBox(".flow-connection", "").Center()
	x, y := page.FindBox(cardSelector("node_4"), "").Center()
	page.Drag(connectionX, connectionY, x, y)
	page.Drag(x, y, x, y+100)
	page.WaitForIdle()
	if _, actualY := page.FindBox(cardSelector("node_4"), "").Center(); actualY < y+90 {
		t.Errorf("card y = %v after the drag, expected at least %v", actualY, y+90)
	}
	connectionX, connectionY = page.FindBox(".flow-connection:nth-of-type(2)", "").Center()
	page.Drag(connectionX, connectionY, connectionX, connectionY-150)
	page.WaitForCount(".flow-connection", 1)
	page.Type("z", chromedp.ModifierCtrl)
	page.WaitForCount(".flow-connection", 2)
	page.Click("[aria-label^=Redo]", "")
	page.WaitForCount(".flow-connection", 1)

	page.fillField("#flow-title", "Mine")
	page.Reload()
	exported := page.downloadFile("button", "Export").Graph
	expectedConnections := []flow.Connection{{Source: "node_1", Port: flow.Output, Target: "node_4"}}
	if exported.Name != "Mine" || !slices.Equal(exported.Connections, expectedConnections) {
		t.Errorf("exported graph = %+v, expected the name Mine and the connections %v", exported, expectedConnections)
	}
	page.Click("button", "Workflows")
	page.Click(".flow-entry", "Draft and approve")
	page.WaitForText(".flow-card", "Reviser")

	// An iframe simulates another tab that saves the same workflow.
	page.Exec(`{
		const other = document.body.appendChild(document.createElement("iframe")).contentWindow.localStorage;
		const key = "awv.builder.workflow." + other.getItem("awv.builder.workflows").split(" ")[0];
		other.setItem(key, other.getItem(key).replace("Reviser", "Rewriter"));
	}`)
	page.WaitForText(".flow-card", "Rewriter")
}

func TestBuilder_OpensRecordsAndWorkflows(t *testing.T) {
	page := openBuilderPage(t, "")
	page.OpenFiles(findFixtures(t, "builder/v1/error/run_*")...)
	page.Click("button", "Edit workflow")
	page.Click(".flow-composer button:enabled", "Run")
	page.WaitForText(".flow-error", "mock model failure")
	page.WaitForText(".flow-outcome", "Failed")
	page.WaitForCount(cardSelector("node_2")+"[data-run=failed]", 1)

	page.importFile(writeTempFile(t, "broken.json", `{"nodes": [}`))
	page.WaitForText(".notice.error", "broken.json: not valid JSON at line 1")
	page.WaitForCount(".flow-card", 3)

	page.importFile(findFixtures(t, "builder/awv1/workflow/*")[0])
	page.Click(cardSelector("node_2")+" .flow-edit", "")
	page.fillField("#flow-input", "On ")
	page.Click(".flow-chip", "Start")
	page.Click("#flow-tool-search", "")
	page.Exec(`document.getElementById("flow-models").focus()`)
	page.Type(kb.End)
	page.fillField("#flow-model", kb.Backspace)
	page.WaitForIdle()
	page.Type("local")
	page.Exec(`document.getElementById("flow-effort").focus()`)
	page.Type(kb.End)
	page.Click(".flow-links summary", "")
	page.Click("[aria-label=Connect]", "")
	exported := page.downloadFile("button", "Export").Graph
	data := exported.Node("node_2").Data
	hasTypedValues := data.UserPrompt == "On {{OUTPUT:node_1}}" && data.Model == "local"
	if !hasTypedValues || data.Effort != "max" || !data.Tools.WebSearch {
		t.Errorf("settings of node_2 = %+v, expected the values entered in the form", data)
	}
	if connectionCount := len(exported.Connections); connectionCount != 11 {
		t.Errorf("%d connections, expected 11", connectionCount)
	}
}

// startInfiniteLoop drops a workflow with an infinite loop on the page and starts it.
func startInfiniteLoop(t *testing.T) builderPage {
	page := openBuilderPage(t, "")
	graphJSON, err := flow.Encode(new(flowtest.NewGraph("start > a > if:false > a")))
	page.RequireNoError(err)
	page.DropFiles(writeTempFile(t, "loop.json", string(graphJSON)))
	page.Click(".flow-composer button", "Run")
	return page
}

func TestBuilder_CancelsInfiniteLoop(t *testing.T) {
	page := startInfiniteLoop(t)
	page.WaitForCount(cardSelector("a")+" .flow-spinner", 1)
	page.Click(".flow-composer button", "Cancel")
	page.WaitForText(".flow-outcome", "Cancelled")
	page.WaitForCount(".flow-spinner", 0)
}

func TestBuilder_SecondTabShowsRunAsRunning(t *testing.T) {
	page := startInfiniteLoop(t)
	page.WaitForCount(cardSelector("a")+" .flow-spinner", 1)
	secondTab := page.NewSibling()
	defer secondTab.Close()
	secondTab.Navigate(siteURL + "#screen=builder")
	secondTab.Click("button", "History")
	secondTab.WaitForText(".flow-list-item", "Running")
}

func TestBuilder_UsesRelayModel(t *testing.T) {
	requestStarted := make(chan struct{})
	requestAborted := make(chan struct{})
	openaitest.Start(t,
		openaitest.RespondWithItems(openaitest.FormatMessage("From the <i>model</i>.")),
		openaitest.Hang(requestStarted, requestAborted))
	t.Setenv("AWV_HOME", t.TempDir())
	live := newLivePage(t)
	live.connect(url.Values{"screen": {"builder"}})
	page := builderPage{Tab: live.Tab, t: t}
	page.WaitForText(".flow-console-head", "OpenAI")
	page.Click(".flow-composer button", "Run")
	page.WaitForText(".flow-question", "From the <i>model</i>.")
	page.WaitForText(".flow-outcome", "1.5k tokens")

	page.Click(".flow-question button", "Approve")
	<-requestStarted
	page.Reload()
	page.WaitForCount(".flow-turn .flow-spinner", 1)
	page.Click(".flow-composer button", "Cancel")
	<-requestAborted
	page.WaitForText(".flow-outcome", "Cancelled")
	page.Click(".flow-outcome button", "Replay")
	page.WaitForText(".scene [data-status=interrupted]", "Publisher")

	if recordPaths, _ := filepath.Glob(filepath.Join(live.config.DataDir.RunsDirectory(), "*")); len(recordPaths) != 1 {
		t.Errorf("stored files = %q, expected 1", recordPaths)
	}
	pageState := browser.Eval[string](page.Tab, "document.documentElement.outerHTML + JSON.stringify(localStorage)")
	if strings.Contains(pageState+fmt.Sprint(page.Requests()), openaitest.Key) {
		t.Error("the API key is in the DOM, in localStorage or in a request")
	}
}

func TestBuilder_RetainsNoteAndEditsAcrossReplay(t *testing.T) {
	const noteIsRestored = `document.getElementById("flow-note")?.value === "Check the dates"`
	page := openBuilderPage(t, "#screen=builder")
	page.Click(".flow-composer button", "Run")
	page.WaitForCount("#flow-note", 1)
	page.fillField("#flow-note", "Check the dates")
	page.setNodeField("node_2", "#flow-system", "Edited prompt")
	page.Click(".flow-outcome button", "Replay")
	page.Click("button", "Edit workflow")
	page.WaitForText(cardSelector("node_2"), "Edited prompt")
	page.WaitUntil(noteIsRestored)

	page.Reload()
	page.WaitUntil(noteIsRestored)
	page.Click(".flow-question button", "Reject")
	page.WaitForText(".flow-aside", "Rejected · Check the dates")
	page.WaitUntil(`document.getElementById("flow-note")?.value === ""`)
	page.Click("button", "Workflows")
	page.WaitForCount(".flow-list-item", 1)
}

func TestBuilder_ProviderPickerMatchesProvider(t *testing.T) {
	const pickerExpression = `document.getElementById("flow-provider")`
	requestStarted := make(chan struct{})
	requestAborted := make(chan struct{})
	server := openaitest.Start(t,
		openaitest.Respond(429, "", "Retry-After", "0"),
		openaitest.Hang(requestStarted, requestAborted))
	t.Setenv("AWV_HOME", t.TempDir())
	live := newLivePage(t)
	live.connect(url.Values{"screen": {"builder"}})
	page := builderPage{Tab: live.Tab, t: t}
	selectProvider := func(key string) {
		page.WaitUntil(pickerExpression + `?.disabled === false`)
		page.Exec(pickerExpression + `.focus()`)
		page.Type(key)
	}
	cancelRun := func() {
		page.Click(".flow-composer button", "Cancel")
		page.WaitForText(".flow-outcome", "Cancelled")
	}

	selectProvider(kb.End)
	page.WaitForText(".flow-composer", "A mock answers")
	page.Reload()
	page.WaitUntil(pickerExpression + `?.value === "mock"`)
	page.Click(".flow-composer button", "Run")
	page.WaitForText(".flow-question", "Mock response")
	if requestCount := len(server.Bodies()); requestCount != 0 {
		t.Errorf("OpenAI received %d requests of a mock run", requestCount)
	}
	cancelRun()

	selectProvider(kb.Home)
	page.Click(".flow-composer button", "Run")
	page.WaitForText(".flow-turn-head", "1 retry")
	page.WaitForText(".flow-aside", "retry 1 of 4")
	initialProgress := page.Texts(".flow-progress")[0]
	page.WaitUntil(`document.querySelector(".flow-progress").textContent !== ` + browser.Quote(initialProgress))
	cancelRun()

	live.stop()
	t.Setenv("OPENAI_API_KEY", "")
	relaytest.StartRelay(t, strings.TrimPrefix(live.client.URL, "http://"), live.config)
	page.WaitForText(".flow-mock", "Mock model")
}

func TestBuilder_ViewerFollowsRunOfAnotherProcess(t *testing.T) {
	openaitest.Start(t, openaitest.RespondWithItems(openaitest.FormatMessage("Done.")))
	t.Setenv("AWV_HOME", t.TempDir())
	live := newLivePage(t)
	live.connect(nil)
	flowRunner := flowapi.NewRunner(live.config.DataDir.RunsDirectory(), t.TempDir())
	job, err := flowRunner.Start(t.Context(), flowtest.NewGraph("start > first > approval:approve > second"), false)
	live.RequireNoError(err)
	live.RequireNoError(job.Run(nil))
	live.WaitForText(".scene [data-status=waiting]", "workflow")

	job, err = flowRunner.Resume(t.Context(), job.Record.RunID, 0, flow.Decision{Port: flow.Approve})
	live.RequireNoError(err)
	live.RequireNoError(job.Run(nil))
	live.WaitForCount(".scene [data-status=complete]", 3)
}
