package styled

import (
	"slices"
	"strings"
)

// Unlimited is a width at which nothing is wrapped or truncated.
const Unlimited = 1 << 30

// measurePrefix returns the size in bytes of the longest prefix of the line that fits in width. wordEnd is the size
// up to the last space that follows a word in or directly after that prefix, or 0.
func (l Line) measurePrefix(width int) (size, wordEnd int, isWholeLine bool) {
	hasWord := false
	for _, span := range l {
		for text := span.text; text != ""; {
			clusterSize, clusterWidth := measureFirstCluster(text)
			isSpace := text[:clusterSize] == " "
			if isSpace && hasWord {
				wordEnd = size
			}
			if clusterWidth > width {
				return size, wordEnd, false
			}
			hasWord = hasWord || !isSpace
			width -= clusterWidth
			size += clusterSize
			text = text[clusterSize:]
		}
	}
	return size, wordEnd, true
}

// Truncate shortens the line to at most width cells, including a final ellipsis.
func (l Line) Truncate(width int) Line {
	if width <= 0 {
		return nil
	}
	if _, _, isWholeLine := l.measurePrefix(width); isWholeLine {
		return l
	}
	size, _, _ := l.measurePrefix(width - 1)
	head, rest := l.splitAt(size)
	return Concat(head, rest[0].style.Text("…"))
}

// Fit truncates or pads the line to exactly width cells.
func (l Line) Fit(width int) Line {
	truncated := l.Truncate(width)
	return Concat(truncated, Spaces(width-truncated.Width()))
}

// Crop returns the cells from start to end of a line that is at least that wide.
// A space replaces half of a wide character.
func (l Line) Crop(start, end int) Line {
	size, _, _ := l.measurePrefix(end)
	l, _ = l.splitAt(size)
	l = l.Fit(end)
	size, _, _ = l.measurePrefix(start)
	head, rest := l.splitAt(size)
	if head.Width() == start {
		return rest
	}
	clusterSize, _ := measureFirstCluster(rest.String())
	_, rest = rest.splitAt(clusterSize)
	return Concat(Spaces(end-start-rest.Width()), rest)
}

// Justify returns a line of width cells with left at its start and right at its end. If both do not fit,
// left is truncated first.
func Justify(left, right Line, width int) Line {
	right = right.Truncate(width)
	if len(right) == 0 {
		return left.Fit(width)
	}
	leftWidth := width - right.Width()
	return Concat(left.Truncate(leftWidth-1).Fit(leftWidth), right)
}

// Wrap breaks the line at spaces into at least one line of at most width cells.
// A word that would leave more than half of a line empty is split.
func (l Line) Wrap(width int) []Line {
	l = slices.Clone(l)
	var lines []Line
	for {
		size, wordEnd, isWholeLine := l.measurePrefix(width)
		if isWholeLine {
			return append(lines, l)
		}
		var head Line
		switch {
		case wordEnd > size/2:
			head, l = l.splitInPlace(wordEnd)
			_, l = l.splitInPlace(1)
		case size == 0:
			// The first cluster is wider than the line.
			firstSpan := l[slices.IndexFunc(l, func(span Span) bool { return span.text != "" })]
			clusterSize, _ := measureFirstCluster(firstSpan.text)
			_, l = l.splitInPlace(clusterSize)
			head = Muted.Text("…")
		default:
			head, l = l.splitInPlace(size)
		}
		lines = append(lines, head)
		if len(l) == 0 {
			return lines
		}
	}
}

// Indent puts firstPrefix before the first of lines, and as many spaces before the others.
func Indent(firstPrefix Line, lines []Line) []Line {
	return Prefix(firstPrefix, Spaces(firstPrefix.Width()), lines)
}

// Prefix puts firstPrefix before the first of lines, and otherPrefix before the others.
func Prefix(firstPrefix, otherPrefix Line, lines []Line) []Line {
	prefixed := make([]Line, len(lines))
	prefix := firstPrefix
	for i, line := range lines {
		prefixed[i] = Concat(prefix, line)
		prefix = otherPrefix
	}
	return prefixed
}

// SplitLines returns the lines of text in style s, without the empty lines at its end.
func (s Style) SplitLines(text string) []Line {
	var lines []Line
	for line := range strings.Lines(strings.TrimRight(text, "\r\n")) {
		lines = append(lines, s.Text(strings.TrimRight(line, "\r\n")))
	}
	return lines
}

// Wrapper wraps lines, after it has marked the matches of a search in them.
type Wrapper struct {
	Width int
	// Find is the argument of [Line.Mark], or nil.
	Find func(text string) (start, end int)
}

// Narrow returns a wrapper for text that is indented by cellCount.
func (w Wrapper) Narrow(cellCount int) Wrapper {
	w.Width = max(w.Width-cellCount, 1)
	return w
}

// Wrap wraps each of lines.
func (w Wrapper) Wrap(lines ...Line) []Line {
	var wrapped []Line
	for _, line := range lines {
		if w.Find != nil {
			line = line.Mark(w.Find)
		}
		wrapped = append(wrapped, line.Wrap(w.Width)...)
	}
	return wrapped
}

// WrapAfter wraps lines with a hanging indent that starts with prefix.
func (w Wrapper) WrapAfter(prefix Line, lines ...Line) []Line {
	return Indent(prefix, w.Narrow(prefix.Width()).Wrap(lines...))
}
