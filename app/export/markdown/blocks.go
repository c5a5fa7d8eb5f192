package markdown

import (
	"regexp"
	"strings"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// activeMarkup matches whatever may be HTML, an image, a link or a link definition.
var activeMarkup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[A-Za-z/!?]|!\[|\][(:]`) })

// sanitizeLines returns the lines of text without escape sequences and control characters other than tabs.
func sanitizeLines(text string) []string {
	lines := strings.Split(strings.TrimRight(strings.TrimLeft(text, "\r\n"), " \t\r\n"), "\n")
	for i, line := range lines {
		parts := strings.Split(strings.TrimSuffix(line, "\r"), "\t")
		for j, part := range parts {
			parts[j] = textfmt.Sanitize(part)
		}
		lines[i] = strings.Join(parts, "\t")
	}
	return lines
}

// newFence returns at least minLength backticks, and more than text has in a row.
func newFence(text string, minLength int) string {
	longestLength, currentLength := 0, 0
	for i := range len(text) {
		currentLength++
		if text[i] != '`' {
			currentLength = 0
		}
		longestLength = max(longestLength, currentLength)
	}
	return strings.Repeat("`", max(minLength, longestLength+1))
}

// formatCodeBlock returns text as a code block that text cannot end, or "" if text is blank.
func formatCodeBlock(language, text string) string {
	content := strings.Join(sanitizeLines(text), "\n")
	if content == "" {
		return ""
	}
	fence := newFence(content, 3)
	return fence + language + "\n" + content + "\n" + fence
}

// formatCodeSpan returns line unchanged in a code span, or "" if it is blank. Unlike formatCode, it is not for tables.
func formatCodeSpan(line string) string {
	line = strings.TrimSpace(textfmt.Sanitize(line))
	if line == "" {
		return ""
	}
	fence := newFence(line, 1)
	if len(fence) > 1 {
		line = " " + line + " "
	}
	return fence + line + fence
}

// formatProse returns Markdown from a log unchanged, in a block quote, which confines its headings and code blocks.
// If a renderer could load or run anything in it, it returns a code block instead.
func formatProse(text string) string {
	lines := sanitizeLines(text)
	content := strings.Join(lines, "\n")
	if content == "" || activeMarkup().MatchString(content) {
		return formatCodeBlock("markdown", content)
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight("> "+line, " ")
	}
	return strings.Join(lines, "\n")
}
