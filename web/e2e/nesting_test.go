package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// A browser gives wasm a stack of a few thousand calls, so only a browser test can detect an overflow.
func TestDeepNesting_DoesNotOverflowStack(t *testing.T) {
	var chain, answers strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&chain, `{"event_type":"subagent_spawn","agent_id":"a%d","parent_id":"a%d"}`+"\n", i+1, i)
	}
	for _, markdown := range []string{
		strings.Repeat(">", 30_000) + " quoted",
		strings.Repeat("*", 20_000) + "bold" + strings.Repeat("*", 20_000),
		strings.Repeat("|a", 3000) + "\n" + strings.Repeat("|-", 3000) + strings.Repeat("\nrow", 3000),
	} {
		fmt.Fprintf(&answers, `{"event_type":"agent_output","data":{"session_id":"s","output":%q}}`+"\n", markdown)
	}
	tab := openSite(t, "")
	tab.WaitForState("empty")
	tab.OpenFiles(writeTempFile(t, "answers.jsonl", answers.String()))
	tab.WaitUntil(`document.querySelector(".markdown.verbatim")`)
	tab.OpenFiles(writeTempFile(t, "chain.jsonl", chain.String()))
	tab.WaitForText("body", "6,002 agents")
}
