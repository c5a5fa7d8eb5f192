package styled_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

func convertToStrings(lines []styled.Line) []string {
	var texts []string
	for _, line := range lines {
		texts = append(texts, line.String())
	}
	return texts
}

func TestText_RemovesControlSequences(t *testing.T) {
	line := styled.Plain.Text("a\x1b[2Jb\x1b]52;c;eA==\ac\u009b31md\re\u202ef\tg ⚠\ufe0f")
	if actual, expected := line.String(), "abc 31md e f    g ⚠"; actual != expected {
		t.Errorf("text = %q, expected %q", actual, expected)
	}
}

func TestWrap(t *testing.T) {
	for text, expected := range map[string][]string{
		"":                      {""},
		"one two three four":    {"one two", "three four"},
		"a /a/very/long/path":   {"a /a/very/", "long/path"},
		"日本語のテキストです":            {"日本語のテ", "キストです"},
		"x日本語のテキ":               {"x日本語の", "テキ"},
		"    indented and more": {"    indent", "ed and", "more"},
	} {
		if difference := cmp.Diff(expected, convertToStrings(styled.Plain.Text(text).Wrap(10))); difference != "" {
			t.Errorf("%q: %s", text, difference)
		}
	}
}

func TestLayout_FitsWidthAndRetainsText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a", "word", " ", "界", "é", "e\u0301", "👩\u200d💻", "🇯🇵", "\t", "\x1b[31m", "\x1b",
	})
	rapid.Check(t, func(t *rapid.T) {
		var line styled.Line
		for _, span := range rapid.SliceOf(rapid.SliceOf(pieces)).Draw(t, "spans") {
			line = append(line, styled.Plain.Text(strings.Join(span, ""))...)
		}
		width := rapid.IntRange(2, 30).Draw(t, "width")
		if actual := styled.WidthMethod.StringWidth(line.Fit(width).String()); actual != width {
			t.Fatalf("Fit(%d) has width %d", width, actual)
		}
		wrapped := convertToStrings(line.Wrap(width))
		for _, text := range wrapped {
			if styled.WidthMethod.StringWidth(text) > width {
				t.Fatalf("%q is wider than %d", text, width)
			}
		}
		removeSpaces := func(text string) string { return strings.ReplaceAll(text, " ", "") }
		if removeSpaces(strings.Join(wrapped, "")) != removeSpaces(line.String()) {
			t.Fatalf("Wrap(%q) = %q", line, wrapped)
		}
	})
}

func TestWrapper_MarksMatchAcrossSpansAndLines(t *testing.T) {
	wrapper := styled.Wrapper{Width: 6, Find: search.NewHighlight("cd ef").Find}
	lines := wrapper.Wrap(styled.Concat(styled.Plain.Text("abC"), styled.Plain.Text("D efg")))
	actual := styled.NewTheme(colorprofile.ASCII, styled.BackgroundUnknown).Render(lines...)
	if expected := "ab\x1b[7mC\x1b[m\x1b[7mD\x1b[m\n\x1b[7mef\x1b[mg"; actual != expected {
		t.Errorf("output = %q, expected %q", actual, expected)
	}
}

func TestWrapMarkdown(t *testing.T) {
	source := "## Result\n\n- **Fixed** the `a*b` case in src/**/*.go and **/x\n12. \\_kept\\_ &lt;b&gt;\n" +
		"> quoted\n> ```\n> **code**\n\n````sh\n```\n````\n`open"
	expected := []string{
		"Result", "", "• Fixed the a*b case in", "  src/**/*.go and **/x", "12. _kept_ <b>",
		"│ quoted", "│   **code**", "", "  ```", "`open",
	}
	actual := convertToStrings(styled.Wrapper{Width: 24}.WrapMarkdown(source, styled.Plain))
	if difference := cmp.Diff(expected, actual); difference != "" {
		t.Error(difference)
	}
}

func TestWrapMarkdown_AlignsTableThatFits(t *testing.T) {
	const source = "| Case | Total |\n|---|--:|\n| `a\\|b` | 5 |\n| 日本語 | **53.55** |"
	for width, expected := range map[int][]string{
		14: {"Case   │ Total", "───────┼──────", "a|b    │     5", "日本語 │ 53.55"},
		13: {"| Case |", "Total |", "|---|--:|", "| a\\|b | 5 |", "| 日本語 |", "53.55 |"},
	} {
		actual := convertToStrings(styled.Wrapper{Width: width}.WrapMarkdown(source, styled.Plain))
		if difference := cmp.Diff(expected, actual); difference != "" {
			t.Errorf("width %d: %s", width, difference)
		}
	}
}

func TestTheme_FollowsProfileAndBackground(t *testing.T) {
	line := styled.Success.WithBold().Text("+").WithFill(styled.FillAdded)
	for _, test := range []struct {
		profile    colorprofile.Profile
		background styled.Background
		expected   string
	}{
		{colorprofile.NoTTY, styled.BackgroundDark, "+"},
		{colorprofile.ASCII, styled.BackgroundDark, "\x1b[1m+\x1b[m"},
		{colorprofile.TrueColor, styled.BackgroundUnknown, "\x1b[1;32m+\x1b[m"},
		{colorprofile.ANSI256, styled.BackgroundDark, "\x1b[1;38;5;114;48;5;22m+\x1b[m"},
		{colorprofile.TrueColor, styled.BackgroundLight, "\x1b[1;38;2;23;112;47;48;2;220;247;225m+\x1b[m"},
	} {
		if actual := styled.NewTheme(test.profile, test.background).Render(line); actual != test.expected {
			t.Errorf("%v on background %d: %q, expected %q", test.profile, test.background, actual, test.expected)
		}
	}
}

func TestWrap_AllocatesInProportionToMatchCount(t *testing.T) {
	const matchCount, maxBytesPerMatch = 20_000, 1000
	text := strings.Repeat("match, ", matchCount)
	line := styled.Plain.Text(text).Mark(func(text string) (start, end int) {
		start = strings.Index(text, "match")
		return start, start + len("match")
	})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	lines := line.Wrap(10)
	runtime.ReadMemStats(&after)
	if size := after.TotalAlloc - before.TotalAlloc; size > matchCount*maxBytesPerMatch {
		t.Errorf("allocated %d bytes for %d matches, expected at most %d per match", size, matchCount, maxBytesPerMatch)
	}
	if len(lines) != matchCount {
		t.Errorf("line count = %d, expected %d", len(lines), matchCount)
	}
	if line.String() != text {
		t.Error("Wrap modified its receiver")
	}
}
