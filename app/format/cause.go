package format

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/diagnostic"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// ExtractCause returns the first line of a failed command's output that contains an error keyword,
// or else the last nonblank line.
func ExtractCause(output string) string {
	var cause string
	for line := range strings.Lines(output) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		cause = line
		if diagnostic.ContainsErrorKeyword(line) {
			break
		}
	}
	return textfmt.SingleLine(cause)
}
