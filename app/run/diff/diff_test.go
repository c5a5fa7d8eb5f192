package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

func formatRows(rows []Row) string {
	var lines []string
	for _, row := range rows {
		if row.Sign == 0 {
			lines = append(lines, fmt.Sprintf("(%d)", row.FoldedLineCount))
		} else {
			lines = append(lines, fmt.Sprintf("%d%c%s", row.LineNumber, row.Sign, row.Text))
		}
	}
	return strings.Join(lines, ",")
}

func TestRows_NumbersAndFoldsLines(t *testing.T) {
	const twoHunks = "--- a/f\n+++ b/f\n@@ -3,2 +3,3 @@\n a\n-b\n+B\n+C\n" +
		"@@ -20 +21,0 @@\n--- x\n\\ No newline at end of file\n"
	for expected, hunks := range map[string][]run.Hunk{
		"(2),0 c,0-d,0+D,0 e,0 f":       {CompareTexts("a\nb\nc\nd\ne\nf", "a\nb\nc\nD\ne\nf\n")},
		"1+one,2+two":                   {NewAddedHunk("one\r\ntwo\r\n")},
		"3 a,4-b,4+B,5+C,(15),20--- x":  ParseUnified(twoHunks),
		"0-old,0+new,(0),0+added later": ParseUnified("@@ func main\n-old\n+new\n@@\n+added later\n"),
	} {
		if actual := formatRows(BuildRows(hunks, 1)); actual != expected {
			t.Errorf("rows = %s, expected %s", actual, expected)
		}
	}
}
