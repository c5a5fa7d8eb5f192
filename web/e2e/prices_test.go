package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

const unlistedModel = "gpt-unlisted"

func replaceWithUnlistedModel(log []byte) string {
	return strings.ReplaceAll(string(log), "gpt-6.2-sol", unlistedModel)
}

// writeUnpricedTeam writes the rollouts of a team whose model has no list price, and returns their paths.
func writeUnpricedTeam(t *testing.T) []string {
	t.Helper()
	var paths []string
	for _, path := range findFixtures(t, "codex/*/team-v2/sessions/*/*/*/*") {
		log, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		paths = append(paths, writeTempFile(t, filepath.Base(path), replaceWithUnlistedModel(log)))
	}
	return paths
}

func newUnpricedLivePage(t *testing.T) *livePage {
	t.Helper()
	l := newLivePage(t)
	for path, log := range relaytest.ReadCapture(t, "codex/0.177.4/team-v2", l.config) {
		relaytest.AppendFile(t, path, []byte(replaceWithUnlistedModel(log)))
	}
	return l
}

func TestPriceForm_SavesInBrowser(t *testing.T) {
	paths := writeUnpricedTeam(t)
	tab := openSite(t, "")
	tab.OpenFiles(paths...)
	tab.Click(".tab[data-view=summary]", "")
	tab.WaitForText(".price-form", unlistedModel+" has no price")
	tab.Click(".price-form [name=input]", "")
	tab.Type("10\t10\t\t10" + kb.Enter)
	tab.WaitForText(".totals", "$7.21") // 721k tokens at $10 per million.
	tab.Reload()
	tab.OpenFiles(paths...)
	tab.WaitForText(".totals", "$7.21")
	tab.Click(".tab[data-view=summary]", "")
	tab.Click(".prices button", "Remove")
	tab.WaitForText(".totals", "no price")
}

func TestPriceForm_SavesOnRelay(t *testing.T) {
	l := newUnpricedLivePage(t)
	assertStored := func(expected bool) {
		t.Helper()
		stored, _ := diskfs.LoadPrices(l.config.DataDir)
		if _, isStored := stored.Models[unlistedModel]; isStored != expected {
			t.Errorf("prices.json has %s: %t, expected %t", unlistedModel, isStored, expected)
		}
	}
	l.connect(nil)
	l.WaitForText(".totals", "no price")
	l.Click(".tab[data-view=summary]", "")
	l.Click(".price-form [name=input]", "")
	l.Type("10\t10\t\t10" + kb.Enter)
	l.WaitForText(".totals", "$7.21")
	assertStored(true)
	l.Click(".prices button", "Remove")
	l.WaitForText(".totals", "no price")
	assertStored(false)
}

func TestLivePage_UsesPricesFile(t *testing.T) {
	l := newUnpricedLivePage(t)
	pricesPath := l.config.DataDir.Path(diskfs.PricesFile)
	l.RequireNoError(
		datadir.WriteFile(
			pricesPath,
			[]byte(`{"models": {"`+unlistedModel+`": {"input": 100, "cache_read": 100, "output": 100}}}`),
		),
	)
	l.connect(nil)
	l.WaitForText(".totals", "$")
	runTotals := l.Texts(".totals")[0]
	l.Type("$")
	l.WaitForText(".home-spend .total", "$")
	l.WaitForText(".home-spend .scope", "Covers all logs that the relay watches")
	if total := l.Texts(".home-spend .total")[0]; !strings.Contains(runTotals, total) {
		t.Errorf("Home's total is %s, expected that of the run: %s", total, runTotals)
	}
	l.Click(".run-row", "")
	l.WaitUntil(`location.hash.includes("run=")`)

	l.RequireNoError(datadir.WriteFile(pricesPath, []byte(`{"models": 1}`)))
	l.Reload()
	l.WaitForText(".toast", "prices.json: invalid price data")
	l.WaitForText(".totals", "no price")
}
