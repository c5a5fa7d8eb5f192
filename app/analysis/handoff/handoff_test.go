package handoff

import (
	"slices"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestNgramIndex_FindsQuotedResults(t *testing.T) {
	const task = "Review the shop and report the single most serious finding."
	const claim = "Tax is charged on the price before the coupon."
	for name, test := range map[string]struct {
		resultA, resultB, prompt string
		expectedAuthorIDs        []string
	}{
		"one of two results": {
			resultA:           claim,
			resultB:           "Stock is updated with one query per line.",
			prompt:            "Refute: " + claim,
			expectedAuthorIDs: []string{"a"},
		},
		"JSON result": {
			resultA:           `{"claim": "Tax is charged\non the price"}`,
			prompt:            "Refute: Tax is charged\n  on the price",
			expectedAuthorIDs: []string{"a"},
		},
		"short result": {
			resultA:           "Refuted: one line only",
			prompt:            "Verdicts: Refuted: one line only",
			expectedAuthorIDs: []string{"a"},
		},
		"script without spaces": {
			resultA:           "クーポンの前に税金が計算されています",
			prompt:            "確認:クーポンの前に税金が計算されています",
			expectedAuthorIDs: []string{"a"},
		},
		"result repeats its own task": {resultA: "I was asked: " + task, prompt: task},
		"text in both results":        {resultA: claim, resultB: claim, prompt: claim},
		"too few shared words":        {resultA: claim, prompt: "Find what is charged on the card."},
	} {
		r := runtest.BuildRun(t,
			runtest.NewRoot(),
			runtest.NewChild("a", "main", 1).Answer(2),
			runtest.NewChild("b", "main", 1).Answer(3),
			runtest.NewChild("c", "main", 4))
		index := newNgramIndex()
		for id, result := range map[string]string{"a": test.resultA, "b": test.resultB} {
			index.addPrompt(r.Agent(id), task)
			index.addResult(r.Agent(id), result)
		}
		index.addPrompt(r.Agent("c"), test.prompt)
		var authorIDs []string
		for _, link := range index.findLinksTo(r.Agent("c")) {
			authorIDs = append(authorIDs, link.From)
		}
		if !slices.Equal(authorIDs, test.expectedAuthorIDs) {
			t.Errorf("%s: authors = %v, expected %v", name, authorIDs, test.expectedAuthorIDs)
		}
	}
}

func TestMessages_ExcludesParentChildLinks(t *testing.T) {
	r := runtest.BuildRun(t,
		runtest.NewRoot().Call(3, 3, run.ActionMessage, "a"),
		runtest.NewChild("a", "main", 1).Call(4, 4, run.ActionMessage, "b").Call(5, 5, run.ActionMessage, "b"),
		runtest.NewChild("b", "main", 2).WithEvent(6, run.Event{Kind: run.KindAgentMessage, Peer: "a"}))
	expected := []Link{{From: "a", To: "b", Time: runtest.TimeAt(4)}}
	if actual := FindMessageLinks(r); !slices.Equal(actual, expected) {
		t.Errorf("links = %v, expected %v", actual, expected)
	}
}
