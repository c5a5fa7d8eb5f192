package textfmt_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

func TestStripMarkdown(t *testing.T) {
	for markdown, expected := range map[string]string{
		"## Done\n\n| File | Result |\n|---|:-:|\n| a.go | **fixed** |": "Done · File · Result · a.go · fixed",
		"Task complete.\n\n### Report\nAll pass":                        "Task complete. · Report All pass",
		"Run `ls | wc -l` - see #12":                                    "Run ls | wc -l - see #12",
		"```sh\nmake # all\n```\n# Next":                                "sh make # all · Next",
		"See [a.go](/src/a.go:3) and [b](/src/b":                        "See a.go and b",
		"Call `hooks[i](x)` on src/**/*.go":                             "Call hooks[i](x) on src/**/*.go",
		"[](x)](":                                                       "](",
	} {
		if actual := textfmt.StripMarkdown(textfmt.SingleLine(markdown)); actual != expected {
			t.Errorf("StripMarkdown(%q) = %q, expected %q", markdown, actual, expected)
		}
	}
}
