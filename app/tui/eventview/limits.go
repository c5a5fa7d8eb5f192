package eventview

import (
	"strings"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

// Limits caps the lines of each part of an event. A command is always shown in full.
type Limits struct {
	PromptLineCount, AnswerLineCount, ThinkingLineCount int
	OutputLineCount, DiffLineCount                      int
	// ContextLineCount is the number of unchanged lines on each side of a change.
	ContextLineCount int
	// ShowsAllResults also shows the arguments and output of calls that a one-line result describes, such as a read.
	ShowsAllResults bool
}

// fullLineCount bounds the time and memory that one part of an event can take.
const fullLineCount = 10_000

// The limits in a tile, in a zoomed tile, and for an event that is shown in full.
var (
	TileLimits = Limits{
		PromptLineCount: 4, AnswerLineCount: 40, ThinkingLineCount: 2,
		OutputLineCount: 3, DiffLineCount: 12, ContextLineCount: 1,
	}
	ZoomLimits = Limits{
		PromptLineCount: 40, AnswerLineCount: 400, ThinkingLineCount: 40,
		OutputLineCount: 40, DiffLineCount: 200, ContextLineCount: 3, ShowsAllResults: true,
	}
	FullLimits = Limits{
		PromptLineCount: fullLineCount, AnswerLineCount: fullLineCount, ThinkingLineCount: fullLineCount,
		OutputLineCount: fullLineCount, DiffLineCount: fullLineCount, ContextLineCount: fullLineCount, ShowsAllResults: true,
	}
)

// renderVerbatim renders at most maxLineCount lines of text after prefix.
func (r renderer) renderVerbatim(prefix styled.Line, text string, style styled.Style, maxLineCount int) []styled.Line {
	wrapper := r.wrapper.Narrow(prefix.Width())
	wrap := func(head string) []styled.Line { return wrapper.Wrap(style.SplitLines(head)...) }
	return styled.Indent(prefix, r.wrapExcerpt(text, wrapper.Width, maxLineCount, wrap))
}

// renderMarkdown is renderVerbatim for Markdown.
func (r renderer) renderMarkdown(prefix styled.Line, text string, style styled.Style, maxLineCount int) []styled.Line {
	wrapper := r.wrapper.Narrow(prefix.Width())
	wrap := func(head string) []styled.Line { return wrapper.WrapMarkdown(head, style) }
	return styled.Indent(prefix, r.wrapExcerpt(text, wrapper.Width, maxLineCount, wrap))
}

// wrapExcerpt is wrapHead, but skips to the search match of an event that is shown in full if that is too far down.
func (r renderer) wrapExcerpt(text string, width, maxLineCount int, wrap func(string) []styled.Line) []styled.Line {
	matchOffset := -1
	if r.limits == FullLimits && r.wrapper.Find != nil {
		matchOffset, _ = r.wrapper.Find(text)
	}
	if matchOffset < 0 || estimateLineCount(text[:matchOffset], width) < maxLineCount/2 {
		return wrapHead(text, width, maxLineCount, wrap)
	}
	start := max(strings.LastIndexByte(text[:matchOffset], '\n')+1, matchOffset-width)
	for start < matchOffset && !utf8.RuneStart(text[start]) {
		start++
	}
	skipped := renderHiddenLineCount(estimateLineCount(text[:start], width), width)
	return append([]styled.Line{skipped}, wrapHead(text[start:], width, maxLineCount, wrap)...)
}

// estimateLineCount assumes that each character takes one cell, and that lines break anywhere.
func estimateLineCount(text string, width int) int {
	count := 0
	for line := range strings.Lines(text) {
		count += max((utf8.RuneCountInString(strings.TrimSuffix(line, "\n"))+width-1)/width, 1)
	}
	return count
}

// wrapHead passes only as much of text to wrap as can fill maxLineCount lines, because text may have megabytes.
func wrapHead(text string, width, maxLineCount int, wrap func(head string) []styled.Line) []styled.Line {
	text = strings.TrimRight(strings.TrimLeft(text, "\r\n"), " \t\r\n")
	if text == "" {
		return nil
	}
	headSize := measureHead(text, maxLineCount+1, (maxLineCount+1)*width*utf8.UTFMax)
	return clipLines(wrap(text[:headSize]), estimateLineCount(text[headSize:], width), width, maxLineCount)
}

// measureHead returns the size of the longest prefix of text within both limits that ends between characters.
func measureHead(text string, maxLineCount, maxSize int) int {
	size := 0
	for line := range strings.Lines(text) {
		if maxLineCount == 0 || size >= maxSize {
			break
		}
		size += len(line)
		maxLineCount--
	}
	size = min(size, maxSize)
	for size < len(text) && !utf8.RuneStart(text[size]) {
		size++
	}
	return size
}

// clipLines replaces the lines after maxLineCount, and restLineCount further ones, with their count.
func clipLines(lines []styled.Line, restLineCount, width, maxLineCount int) []styled.Line {
	// The count would take the same space as one more line.
	if restLineCount == 0 && len(lines) <= maxLineCount+1 {
		return lines
	}
	shownCount := min(len(lines), maxLineCount)
	hiddenCount := len(lines) - shownCount + restLineCount
	return append(lines[:shownCount], renderHiddenLineCount(hiddenCount, width))
}

func renderHiddenLineCount(count, width int) styled.Line {
	return styled.Muted.Text("… +" + textfmt.Count(count, "line")).Truncate(width)
}
