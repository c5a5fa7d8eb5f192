package runfmt

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

func TestFormatters(t *testing.T) {
	progress := run.Progress{StartedCount: 4, ActiveCount: 1, CompleteCount: 2, FailedCount: 1}
	tests := []struct{ actual, expected string }{
		{Model("claude-sonnet-4-5-20250929"), "sonnet-4-5"},
		{Cost(run.Usage{}), ""},
		{Cost(run.Usage{RequestCount: 1, UnpricedCount: 1}), "no price"},
		{Cost(run.Usage{RequestCount: 2, UnpricedCount: 1, USD: 3.421}), "at least $3.42"},
		{Cost(run.Usage{RequestCount: 1, USD: 0.001}), "<$0.01"},
		{Progress(progress), "2 of 4 done · 1 failed"},
	}
	for i, test := range tests {
		if test.actual != test.expected {
			t.Errorf("case %d: result = %q, expected %q", i, test.actual, test.expected)
		}
	}
}
