package findings_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

// newRootWithOutput returns a root whose command prints outputTokens tokens, followed by one request per second.
func newRootWithOutput(model string, outputTokens int64) *runtest.Agent {
	root := runtest.NewRoot().Call(1, 2, run.ActionCommand, "pytest -vv").WithRequest(1, model, run.Tokens{Input: 1000})
	root.Events[1].OutputSize = int32(4 * outputTokens)
	for second := 3; second <= 12; second++ {
		root.WithRequest(second, model, run.Tokens{Input: 1000 + outputTokens})
	}
	return root.Answer(12)
}

func TestCostlyContent(t *testing.T) {
	// At $10 per million tokens, 40,000 tokens cost $0.40 per request.
	input := newInput(t, newRootWithOutput("large", 40_000))
	assertFindings(t, input, 12,
		"warning costly_content One output cost $4.00: 40k tokens "+
			"of pytest -vv, sent again in 10 requests [$4.00 output]")
	assertFindings(t, input, 7,
		"warning costly_content One output cost $2.00: 40k tokens "+
			"of pytest -vv, sent again in 5 requests [$2.00 output]")
	assertFindings(t, input, 2)

	assertFindings(t, newInput(t, newRootWithOutput("large", 5000)), 12)
	assertFindings(t, newInput(t, newRootWithOutput("unpriced", 40_000)), 12, "note costly_content "+
		"One output filled much of the context: 40k tokens of pytest -vv, sent again in 10 requests []")
}

func TestCacheMiss_GivesSurcharge(t *testing.T) {
	price := func(request run.Request) (float64, bool) {
		return (12.5*float64(request.Tokens.CacheWrite) + 0.5*float64(request.Tokens.CacheRead)) / 1e6, true
	}
	miss := run.Tokens{CacheWrite: 100_000}
	root := runtest.NewRoot().WithRequest(1, "m", miss).WithRequest(900, "m", miss).Answer(900)
	input := findings.NewInput(t.Context(), run.Reduce(t.Context(), []*run.Thread{&root.Thread}, price)[0], nil)
	assertFindings(
		t,
		input,
		900,
		"note cache_miss Cache misses cost $1.20: 100k tokens were paid for again after a pause []",
	)
}
