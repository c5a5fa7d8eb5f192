package format_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

func TestExtractCause(t *testing.T) {
	for output, expected := range map[string]string{
		"ok a\nFAIL b\nFAIL c\n":      "FAIL b",
		"building\nout of memory\n\n": "out of memory",
		"":                            "",
	} {
		if actual := format.ExtractCause(output); actual != expected {
			t.Errorf("ExtractCause(%q) = %q, expected %q", output, actual, expected)
		}
	}
}

func TestExtractCause_FromTailOfLongOutput(t *testing.T) {
	output := jsonl.Parse([]byte(strconv.Quote(strings.Repeat("ok \"a\"\n", 1000) + "1 \"b\" is left\n")))
	for tailSize := 20; tailSize < 40; tailSize++ {
		if actual := format.ExtractCause(output.Tail(tailSize)); actual != `1 "b" is left` {
			t.Errorf("cause from the last %d bytes = %q, expected the last line", tailSize, actual)
		}
	}
}
