package e2e

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// The cost of a frame grows with the number of elements, so this test bounds that number.
func TestElementCount_IsIndependentOfRunSize(t *testing.T) {
	const maxElementCount = 3000
	for name, spec := range map[string]gen.Spec{
		"a long session": {Format: gen.Claude, Bytes: 20 * gen.MB},
		"1,000 agents":   {Format: gen.Codex, Bytes: 12 * gen.MB, AgentCount: 1000},
		"600 runs":       {Format: gen.Codex, SessionCount: 600, Shape: gen.Tiny},
	} {
		t.Run(name, func(t *testing.T) {
			tab := openSite(t, "")
			tab.OpenFiles(generateLogs(t, spec).Dir)
			assertElementCount := func(view string) {
				tab.WaitForIdle()
				if elementCount := browser.Eval[int](tab, `document.querySelectorAll("*").length`); elementCount > maxElementCount {
					t.Errorf("%s has %d elements", view, elementCount)
				}
			}
			assertElementCount("the first screen")
			views := browser.Eval[[]string](tab, `[...document.querySelectorAll(".tab[data-view]")].filter((tab) => `+
				`tab.offsetWidth).map((tab) => tab.dataset.view)`)
			if len(views) < 4 && spec.SessionCount == 0 {
				t.Fatalf("the views are %q", views)
			}
			for _, view := range views {
				tab.Click(".tab[data-view="+view+"]", "")
				assertElementCount(view)
			}
		})
	}
}

func TestSite_DownloadSizeIsWithinLimit(t *testing.T) {
	const maxDownloadSize = 5_400_000
	site, err := web.ReadEmbeddedSite()
	if err != nil {
		t.Skip(err)
	}
	// The page counts in full, though hosts compress it.
	if size := len(site[web.WasmFile]) + len(site[web.IndexFile]); size > maxDownloadSize {
		t.Errorf("a first visit downloads %d bytes; the limit is %d", size, maxDownloadSize)
	}
}
