package styled

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
)

// Markdown is styled line by line, without a parser: importing goldmark would add 2 ms to every `awv hook`.

// maxQuoteDepth limits the recursion into block quotes and Markdown code blocks.
const maxQuoteDepth = 4

// WrapMarkdown styles the headings, lists, quotes, tables, code and bold text of source, and wraps it.
// All other syntax stays as it is written.
func (w Wrapper) WrapMarkdown(source string, base Style) []Line {
	source = strings.ReplaceAll(ansi.Strip(source), "\r\n", "\n")
	return w.wrapBlocks(strings.Split(strings.Trim(source, "\n"), "\n"), base, 0)
}

func (w Wrapper) wrapBlocks(sourceLines []string, base Style, depth int) []Line {
	var lines []Line
	for len(sourceLines) > 0 {
		var block []Line
		first := strings.TrimLeft(sourceLines[0], " ")
		switch {
		case readFence(first) != "":
			block, sourceLines = w.wrapCodeBlock(sourceLines, base, depth)
		case strings.HasPrefix(first, ">") && depth < maxQuoteDepth:
			block, sourceLines = w.wrapQuote(sourceLines, base, depth)
		case strings.HasPrefix(first, "|"):
			block, sourceLines = w.wrapTable(sourceLines, base)
		default:
			block = w.wrapParagraph(sourceLines[0], base)
			sourceLines = sourceLines[1:]
		}
		lines = append(lines, block...)
	}
	return lines
}

// readFence returns the backticks or tildes with which line opens or closes a code block, or "".
func readFence(line string) string {
	const minFenceLength = 3
	for _, character := range []string{"`", "~"} {
		info := strings.TrimLeft(line, character)
		if fence := line[:len(line)-len(info)]; len(fence) >= minFenceLength && !strings.Contains(info, "`") {
			return fence
		}
	}
	return ""
}

// wrapCodeBlock wraps the code block at the start of sourceLines, and returns the source lines after it.
func (w Wrapper) wrapCodeBlock(sourceLines []string, base Style, depth int) (lines []Line, rest []string) {
	opening := strings.TrimSpace(sourceLines[0])
	fence := readFence(opening)
	end := 1
	for ; end < len(sourceLines); end++ {
		closing := strings.TrimSpace(sourceLines[end])
		if strings.HasPrefix(closing, fence) && closing == readFence(closing) {
			break
		}
	}
	content := sourceLines[1:end]
	rest = sourceLines[min(end+1, len(sourceLines)):]
	language := opening[len(fence):]
	if language == "markdown" && depth < maxQuoteDepth {
		return w.wrapBehindBar(content, base, depth), rest
	}
	for _, text := range content {
		lines = append(lines, w.WrapAfter(Spaces(2), selectCodeStyle(language, text).Text(text))...)
	}
	return lines, rest
}

func selectCodeStyle(language, text string) Style {
	switch {
	case language == "diff" && strings.HasPrefix(text, "+"):
		return Success
	case language == "diff" && strings.HasPrefix(text, "-"):
		return Failure
	case language == "diff" || language == "text":
		return Muted
	}
	return Code
}

// wrapQuote wraps the block quote at the start of sourceLines, and returns the source lines after it.
func (w Wrapper) wrapQuote(sourceLines []string, base Style, depth int) (lines []Line, rest []string) {
	var content []string
	for _, line := range sourceLines {
		quoted, isQuoted := strings.CutPrefix(strings.TrimLeft(line, " "), ">")
		if !isQuoted {
			break
		}
		content = append(content, strings.TrimPrefix(quoted, " "))
	}
	return w.wrapBehindBar(content, base, depth), sourceLines[len(content):]
}

func (w Wrapper) wrapBehindBar(sourceLines []string, base Style, depth int) []Line {
	bar := Border.Text("│ ")
	return Prefix(bar, bar, w.Narrow(bar.Width()).wrapBlocks(sourceLines, base, depth+1))
}

func (w Wrapper) wrapParagraph(line string, base Style) []Line {
	text := strings.TrimLeft(line, " \t")
	indent := Spaces(min(len(line)-len(text), w.Width/3))
	marker, content, hasContent := strings.Cut(text, " ")
	const maxNumberLength = 4
	number := strings.TrimRight(marker, ".)")
	isNumber := number != "" && len(number) <= maxNumberLength && strings.Trim(number, "0123456789") == ""
	switch {
	case !hasContent:
	case strings.Trim(marker, "#") == "":
		if base.Color == ColorDefault {
			base.Color = ColorAccent
		}
		return w.Wrap(styleInline(content, base.WithBold()))
	case marker == "-" || marker == "*" || marker == "+":
		return w.WrapAfter(Concat(indent, Muted.Text("• ")), styleInline(content, base))
	case isNumber && len(marker) == len(number)+1:
		return w.WrapAfter(Concat(indent, Muted.Text(marker+" ")), styleInline(content, base))
	}
	return w.WrapAfter(indent, styleInline(text, base))
}

// maxInlineSize is the size of the longest line whose inline syntax is styled, which takes quadratic time at worst.
const maxInlineSize = 8 << 10

// styleInline styles the code spans and the bold text of one line, and resolves its escapes.
func styleInline(text string, base Style) Line {
	if len(text) > maxInlineSize {
		return base.Text(text)
	}
	var line Line
	for {
		index := strings.IndexAny(text, "`*\\&")
		if index < 0 {
			return append(line, base.Text(text)...)
		}
		line = append(line, base.Text(text[:index])...)
		isInsideWord := index > 0 && !strings.ContainsAny(text[index-1:index], " ([\"'")
		var element Line
		element, text = cutInlineElement(text[index:], base, isInsideWord)
		line = append(line, element...)
	}
}

// cutInlineElement styles the element at the start of text or, if there is none, its first characters literally.
func cutInlineElement(text string, base Style, isInsideWord bool) (element Line, rest string) {
	switch {
	case text[0] == '`':
		content := strings.TrimLeft(text, "`")
		delimiter := text[:len(text)-len(content)]
		code, rest, isClosed := strings.Cut(content, delimiter)
		if !isClosed {
			return base.Text(delimiter), content
		}
		base.Color = ColorCode
		return base.Text(strings.TrimSpace(code)), rest
	case strings.HasPrefix(text, "**") && !isInsideWord:
		// A glob such as **/*.go is not emphasis.
		content, rest, isClosed := strings.Cut(text[2:], "**")
		if isClosed && content != "" && content[0] != ' ' && content[0] != '/' {
			return styleInline(content, base.WithBold()), rest
		}
	case text[0] == '\\' && len(text) > 1 && strings.ContainsAny(text[1:2], "\\`*_[]|~&$"):
		return base.Text(text[1:2]), text[2:]
	case strings.HasPrefix(text, "&lt;"):
		return base.Text("<"), text[len("&lt;"):]
	case strings.HasPrefix(text, "&gt;"):
		return base.Text(">"), text[len("&gt;"):]
	}
	return base.Text(text[:1]), text[1:]
}
