package layout_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/view/layout"
)

// measureMonospace fits 16 characters on a line of a label.
func measureMonospace(rune, bool) float64 { return 0.8 }

func TestNewGraph_WrapsLabelsAndKeepsThePartThatDiffers(t *testing.T) {
	const sharedPrefix = "Review the changes to the checkout module for "
	expected := map[string][]string{
		"main":                    {"main"},
		"Round 2: bob comparison": {"Round 2: bob ", "comparison"},
		"Summarize every open ticket of the week": {"Summarize every ", "open ticket of …"},
		sharedPrefix + "security":                 {"Review the chan…", "security"},
		sharedPrefix + "speed":                    {"Review the chan…", "speed"},
	}
	threads := newThreadTree(len(expected)-1, func(int) int { return 0 })
	threadIndex := 0
	for label := range expected {
		threads[threadIndex].Label = label
		threadIndex++
	}
	actual := map[string][]string{}
	for _, card := range layout.NewGraph(buildRun(t, threads), nil, nil, measureMonospace).Cards {
		actual[card.Agent.Label] = card.LabelLines
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("label lines (-expected +actual):\n%s", diff)
	}
}
