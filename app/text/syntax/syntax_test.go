package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/text/syntax"
)

var samples = []struct{ fileName, line string }{
	{"a.go", `	if n := len("a\"b"); n > 10 { // long`},
	{"a.py", `def total(cart): return sum(cart) or 0  # free`},
	{"a.js", `const total = 'a' + 1; // b`},
	{`C:\shop\A.TSX`, `export let n: number = 1`},
	{"a.json", `{"name": "shop", "private": true}`},
	{"a.yml", `name: "shop" # a`},
	{"a.toml", `name = "shop"`},
	{"a.sh", `if [ -f "a" ]; then echo 1; fi`},
	{"a.rs", `fn main() { let a = 1; }`},
	{"A.java", `return "a" + 1;`},
	{"a.h", `static int n = 0; /* a */`},
	{"a.css", `a { margin: 1px }`},
	{"a.sql", `SELECT 1 FROM orders -- all`},
	{"notes.txt", `if 1`},
}

func TestLine_HighlightsEveryLanguage(t *testing.T) {
	var out strings.Builder
	for _, sample := range samples {
		out.WriteString(sample.fileName + "  ")
		for _, span := range syntax.HighlightLine(sample.fileName, sample.line) {
			if span.Class == "" {
				out.WriteString(span.Text)
			} else {
				fmt.Fprintf(&out, "‹%s %s›", span.Class, span.Text)
			}
		}
		out.WriteString("\n")
	}
	fixture.AssertGolden(t, "lines", out.String())
}

func FuzzLine_SpansConcatenateToInput(f *testing.F) {
	for i, sample := range samples {
		f.Add(uint8(i), sample.line+"\r\xff\"")
	}
	f.Fuzz(func(t *testing.T, sampleIndex uint8, line string) {
		var joined strings.Builder
		for _, span := range syntax.HighlightLine(samples[int(sampleIndex)%len(samples)].fileName, line) {
			joined.WriteString(span.Text)
		}
		if joined.String() != line {
			t.Errorf("concatenated spans = %q, expected %q", joined.String(), line)
		}
	})
}
