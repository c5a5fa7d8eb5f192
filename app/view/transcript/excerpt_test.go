package transcript_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

// joinNumberedLines returns the lines "line first" to "line last".
func joinNumberedLines(first, last int) string {
	var lines []string
	for number := first; number <= last; number++ {
		lines = append(lines, fmt.Sprintf("line %03d", number))
	}
	return strings.Join(lines, "\n")
}

func TestCutExcerpt(t *testing.T) {
	text := joinNumberedLines(1, 100) + "\n"
	for _, test := range []struct {
		name, target                        string
		extraLineCount, firstLine, lastLine int
	}{
		{"no target", "line 001", 0, 1, 6},
		{"target near the top", "005", 0, 1, 6},
		{"target in the middle", "050", 0, 48, 53},
		{"target at the end", "100", 0, 98, 100},
		{"one line remains", "096", 0, 94, 100},
		{"expanded", "050", 10, 38, 63},
		{"fully expanded", "050", 400, 1, 100},
	} {
		actual := transcript.CutExcerpt(text, strings.Index(text, test.target), 6, test.extraLineCount)
		expected := transcript.Excerpt{
			Text:        joinNumberedLines(test.firstLine, test.lastLine),
			LinesBefore: test.firstLine - 1,
			LinesAfter:  100 - test.lastLine,
		}
		if actual != expected {
			t.Errorf("%s: excerpt = %+v, expected %+v", test.name, actual, expected)
		}
	}
}

func TestCutExcerpt_FindsTargetInLongLine(t *testing.T) {
	text := strings.Repeat("語", 50_000) + "needle" + strings.Repeat("語", 50_000)
	excerpt := transcript.CutExcerpt(text, strings.Index(text, "needle"), 6, 0)
	if !strings.Contains(excerpt.Text, "needle") || len(excerpt.Text) > 1000 || !utf8.ValidString(excerpt.Text) {
		t.Errorf("excerpt = %q, expected at most 1000 bytes of valid UTF-8 around the target", excerpt.Text)
	}
}

func TestFindMatchOffset(t *testing.T) {
	for text, expected := range map[string]int{
		"ok\nan ERROR":             6,
		"ok\nan err\x1b[1mor here": 3,
		"ok":                       -1,
	} {
		if actual := transcript.FindMatchOffset(text, search.NewHighlight("error")); actual != expected {
			t.Errorf("FindMatchOffset(%q) = %d, expected %d", text, actual, expected)
		}
	}
}
