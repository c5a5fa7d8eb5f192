package runfmt

import (
	"fmt"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Cost formats the cost of usage: an amount, a lower bound, "no price", or "" if its tokens are unknown.
func Cost(usage run.Usage) string {
	switch {
	case usage.RequestCount == 0:
		return ""
	case !usage.HasPrice():
		return "no price"
	case usage.UnpricedCount > 0:
		return fmt.Sprintf("at least $%.2f", usage.USD)
	}
	return textfmt.USD(usage.USD)
}

// Tokens formats the token total of usage, or "" if it is unknown.
func Tokens(usage run.Usage) string {
	if usage.RequestCount == 0 {
		return ""
	}
	return textfmt.CompactNumber(usage.Tokens.Total()) + " tokens"
}
