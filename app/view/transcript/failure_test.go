package transcript_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

func TestSelectFailingLines(t *testing.T) {
	const failure = "FAILED tests/test_tax.py::test_coupon - assert 1099 == 1100"
	type line = transcript.OutputLine
	for name, test := range map[string]struct {
		output   string
		expected []line
	}{
		"failure in the middle": {
			joinNumberedLines(1, 500) + "\n" + failure + "\n" + joinNumberedLines(502, 600) + "\n",
			[]line{
				{HiddenLineCount: 499}, {Text: "line 500"}, {Text: failure, IsFailing: true}, {Text: "line 502"},
				{HiddenLineCount: 98},
			},
		},
		"no failing line": {
			joinNumberedLines(1, 50),
			[]line{{HiddenLineCount: 47}, {Text: "line 048"}, {Text: "line 049"}, {Text: "line 050"}},
		},
		"short output": {"line 001\n" + failure, []line{{Text: "line 001"}, {Text: failure, IsFailing: true}}},
		"long line":    {strings.Repeat("x", 9000), []line{{Text: strings.Repeat("x", 640)}, {HiddenLineCount: 1}}},
	} {
		if actual := transcript.SelectFailingLines(test.output, 3); !slices.Equal(actual, test.expected) {
			t.Errorf("%s: lines = %+v, expected %+v", name, actual, test.expected)
		}
	}
}

func TestFindFailureOffset(t *testing.T) {
	const head = "collected 2 items\n\n"
	if offset := transcript.FindFailureOffset(head + "FAILED tests/a.py::test_b - boom\n"); offset != len(head) {
		t.Errorf("offset = %d, expected %d", offset, len(head))
	}
}
