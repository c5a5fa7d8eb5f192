package transcript

import (
	"strings"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
)

const (
	// wrapLength is the number of bytes after which the remainder of a line counts as another line.
	wrapLength = 160
	// contextLineCount is the number of lines that an excerpt shows before its target.
	contextLineCount = 2
)

// Excerpt is the visible part of a long text.
type Excerpt struct {
	Text string
	// LinesBefore and LinesAfter count the hidden lines. A partly hidden line counts as one.
	LinesBefore, LinesAfter int
}

// CutExcerpt returns about lineCount lines of text that include the byte at targetOffset, and extraLineCount
// more on each side. It starts at the top if that shows the target. A long line counts as the lines that it wraps to.
func CutExcerpt(text string, targetOffset, lineCount, extraLineCount int) Excerpt {
	text = strings.TrimRight(text, "\r\n")
	targetOffset = min(targetOffset, len(text))
	start := 0
	if targetOffset > 0 && targetOffset >= skipLinesForward(text, 0, lineCount-1) {
		start = skipLinesBackward(text, min(targetOffset+1, len(text)), min(contextLineCount, max(lineCount-2, 0))+1)
	}
	end := skipLinesForward(text, start, lineCount+extraLineCount)
	start = skipLinesBackward(text, start, extraLineCount)
	// A single hidden line is shown, because the button that expands it would be as tall.
	if skipLinesBackward(text, start, 1) == 0 {
		start = 0
	}
	if skipLinesForward(text, end, 1) == len(text) {
		end = len(text)
	}
	return Excerpt{
		Text:        strings.TrimSuffix(text[start:end], "\n"),
		LinesBefore: countLines(text[:start]),
		LinesAfter:  countLines(text[end:]),
	}
}

// skipLinesForward returns the offset that is lineCount wrapped lines after offset.
func skipLinesForward(text string, offset, lineCount int) int {
	for ; lineCount > 0 && offset < len(text); lineCount-- {
		line := text[offset:min(offset+wrapLength, len(text))]
		if i := strings.IndexByte(line, '\n'); i >= 0 {
			line = line[:i+1]
		}
		offset += len(line)
	}
	return alignToRune(text, offset)
}

// skipLinesBackward returns the start of the wrapped line that is lineCount starts before offset.
func skipLinesBackward(text string, offset, lineCount int) int {
	for ; lineCount > 0 && offset > 0; lineCount-- {
		limit := max(offset-wrapLength, 0)
		offset = limit + strings.LastIndexByte(text[limit:offset-1], '\n') + 1
	}
	return alignToRune(text, offset)
}

func alignToRune(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

// FindMatchOffset returns the offset in text of the first match of highlight, or -1.
// If ANSI escapes interrupt that match, it returns the offset of its line.
func FindMatchOffset(text string, highlight *search.Highlight) int {
	if start, _ := highlight.Find(text); start >= 0 || highlight == nil {
		return start
	}
	offset := 0
	for line := range strings.Lines(text) {
		if start, _ := highlight.Find(ansi.Strip(line)); start >= 0 {
			return offset
		}
		offset += len(line)
	}
	return -1
}

// CountWrappedLines returns the number of lines of text, in which a long line counts as the lines that it wraps to.
func CountWrappedLines(text string) int {
	lineCount := 0
	for line := range strings.Lines(text) {
		lineCount += (len(line) + wrapLength - 1) / wrapLength
	}
	return lineCount
}
