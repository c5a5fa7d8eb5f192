package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

func compareFirstTwoRuns(tab *browser.Tab) {
	tab.WaitForCount(".run-row", 2)
	tab.Click(".select-run[aria-checked=false]", "")
	tab.WaitForCount(".select-run[aria-checked=true]", 1)
	tab.Click(".select-run[aria-checked=false]", "")
	tab.Click("#compare-runs", "")
}

func TestCompare_KeepsDroppedRunWithSameIDApart(t *testing.T) {
	tab := openCheckoutSession(t)
	original, err := os.ReadFile(writeCheckoutSession(t))
	tab.RequireNoError(err)
	changed := strings.NewReplacer("pytest -vv", "pytest -q", "/shop/tax.py", "/shop/vat.py").Replace(string(original))
	tab.Click("#menu-button", "")
	tab.Click(".menu-item", "Compare with…")
	tab.WaitForText(".compare-drop", "Drop the second run")
	audit := newAuditor(t, tab)
	audit("the choice of the second run")
	tab.DropFiles(writeTempFile(t, checkoutSessionID+".jsonl", changed))

	tab.WaitForText(".compare-pair", "diverges at call 6, 5 calls in common")
	assertTexts(t, tab, ".compare-file", "tax.py", "vat.py")
	waitUntilVisible(tab, "[data-side=A] .event.focused", "tax.py")
	waitUntilVisible(tab, "[data-side=B] .event.focused", "vat.py")
	audit("the comparison")
	tab.Click(".compare-row", "pytest -q")
	waitUntilVisible(tab, "[data-side=A] .event.focused", "pytest -vv")

	report, err := os.ReadFile(tab.Download(t.TempDir(), func() { tab.Click("button", "Export Markdown") }))
	tab.RequireNoError(err)
	if !strings.Contains(string(report), "| main | `Edit tax.py` | `Edit vat.py` |") {
		t.Errorf("the report lacks the first divergence:\n%s", report)
	}
	tab.DropFiles(writeCheckoutSession(t))
	tab.WaitForText(".compare-equal", "The runs do not differ")
}

func TestCompare_RestoresRelayRunsFromURL(t *testing.T) {
	l := newLivePage(t)
	l.installFixture("claude-code/2.1.358/workflow-finished")
	l.installFixture("claude-code/2.1.358/workflow-stopped")
	l.connect(nil)
	l.Type("h")
	compareFirstTwoRuns(l.Tab)
	l.Click(".compare-pair", "review:perf")
	l.WaitUntil(`/a=.*b=.*pair=2&screen=compare/.test(location.hash)`)
	l.Reload()
	l.WaitForText(".compare-pair[aria-current=true]", "diverges at call 3")
	assertTexts(t, l.Tab, ".compare-pane h2", "review:perf", "review:perf")
}

func TestCompare_RestoresDirectoryRunsAfterReopening(t *testing.T) {
	directory := t.TempDir()
	for _, name := range []string{"workflow-finished", "workflow-stopped"} {
		logs := findFixtures(t, "claude-code/2.1.358/"+name+"/projects")[0]
		if err := os.CopyFS(filepath.Join(directory, name), os.DirFS(logs)); err != nil {
			t.Fatal(err)
		}
	}
	tab := openSite(t, "")
	tab.OpenFiles(directory)
	compareFirstTwoRuns(tab)
	tab.WaitForText(".compare-pair", "review:perf")
	tab.Exec("history.back()")
	tab.WaitForCount(".run-row", 2)
	tab.Exec("history.forward()")
	tab.WaitForText(".compare-pair", "review:perf")
	tab.Reload()
	tab.PickFiles(directory)
	tab.WaitForText("[data-metric=agent_count]", "9")
}
