// Package styled lays out text for a terminal.
//
// [Style.Text] is the only way to put text in a [Line], and it removes control characters and escape sequences.
// The only sequences that reach the terminal are therefore those that a [Theme] adds.
package styled

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// WidthMethod measures text. A renderer of lines must use the same method.
const WidthMethod = ansi.WcWidth

const tabText = "    "

// Span is text in one style.
type Span struct {
	text  string
	style Style
}

// Line is one line of styled text. Its exported methods do not modify it.
type Line []Span

// Text returns text as one line in style s.
func (s Style) Text(text string) Line {
	if text == "" {
		return nil
	}
	text = textfmt.Sanitize(strings.ReplaceAll(text, "\t", tabText))
	return Line{{text: strings.Map(dropEmojiModifier, text), style: s}}
}

// dropEmojiModifier drops the joiner, the presentation selector and the skin tones. Terminals disagree
// on the width of a sequence that contains one, which would shift the rest of the line.
func dropEmojiModifier(r rune) rune {
	if r == 0x200d || r == 0xfe0f || 0x1f3fb <= r && r <= 0x1f3ff {
		return -1
	}
	return r
}

// Repeat returns count copies of symbol, or nil if count is not positive.
func (s Style) Repeat(symbol string, count int) Line {
	return s.Text(strings.Repeat(symbol, max(count, 0)))
}

// Spaces returns count spaces.
func Spaces(count int) Line { return Plain.Repeat(" ", count) }

// Concat joins lines into one.
func Concat(lines ...Line) Line { return slices.Concat(lines...) }

// Join joins the nonempty parts with separator.
func Join(separator Line, parts ...Line) Line {
	var joined Line
	for _, part := range parts {
		if len(joined) > 0 && len(part) > 0 {
			joined = append(joined, separator...)
		}
		joined = append(joined, part...)
	}
	return joined
}

// String returns the text without its styles.
func (l Line) String() string {
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.text)
	}
	return text.String()
}

// Width returns the number of cells that the line occupies.
func (l Line) Width() int {
	width := 0
	for _, span := range l {
		for text := span.text; text != ""; {
			size, clusterWidth := measureFirstCluster(text)
			width += clusterWidth
			text = text[size:]
		}
	}
	return width
}

// measureFirstCluster returns the size in bytes and the width of the first grapheme cluster of text.
func measureFirstCluster(text string) (size, width int) {
	if text[0] < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf) {
		return 1, 1
	}
	cluster, width := ansi.FirstGraphemeCluster(text, WidthMethod)
	return len(cluster), width
}

// splitAt splits the line at the byte offset of its text.
func (l Line) splitAt(offset int) (head, rest Line) { return slices.Clone(l).splitInPlace(offset) }

// splitInPlace is splitAt in time proportional to the size of head. It modifies l, which rest is a part of.
func (l Line) splitInPlace(offset int) (head, rest Line) {
	for i, span := range l {
		if offset == 0 {
			return l[:i:i], l[i:]
		}
		if offset < len(span.text) {
			head = Concat(l[:i], Line{{span.text[:offset], span.style}})
			l[i].text = span.text[offset:]
			return head, l[i:]
		}
		offset -= len(span.text)
	}
	return slices.Clip(l), nil
}

// Restyle returns the line with change applied to the style of each span.
func (l Line) Restyle(change func(*Style)) Line {
	restyled := slices.Clone(l)
	for i := range restyled {
		change(&restyled[i].style)
	}
	return restyled
}

// WithFill returns the line with fill as its background.
func (l Line) WithFill(fill Fill) Line { return l.Restyle(func(style *Style) { style.Fill = fill }) }

// Mark highlights each match of find, which returns the byte range of the first match in its argument, or -1, -1.
func (l Line) Mark(find func(text string) (start, end int)) Line {
	var marked Line
	for text := l.String(); ; {
		start, end := find(text)
		if start < 0 || end <= start {
			return append(marked, l...)
		}
		before, rest := l.splitAt(start)
		match, after := rest.splitAt(end - start)
		marked = append(marked, before...)
		marked = append(marked, match.Restyle(func(style *Style) { *style = Match })...)
		l = after
		text = text[end:]
	}
}

// HasMatch reports whether [Line.Mark] has highlighted a part of the line.
func (l Line) HasMatch() bool {
	return slices.ContainsFunc(l, func(span Span) bool { return span.style.IsReversed })
}
