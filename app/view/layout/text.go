package layout

import "strings"

// Font returns the width of a character in ems. SVG can neither wrap nor truncate text, so the layout does both.
type Font func(character rune, isBold bool) float64

// TextStyle is the size in pixels and the weight of a text.
type TextStyle struct {
	Size   float64
	IsBold bool
}

// LabelStyle is the style of the labels of cards and boxes.
var LabelStyle = TextStyle{Size: 13, IsBold: true}

// WidestFont is for text whose font is unknown. Its widths are upper bounds for DejaVu Sans, the widest common font.
func WidestFont(character rune, isBold bool) float64 {
	const firstFullWidthRune = 0x2190
	regularWidth, boldWidth := 0.64, 0.72
	switch {
	case strings.ContainsRune(" ',.·/\\|IJijl", character):
		regularWidth, boldWidth = 0.34, 0.38
	case strings.ContainsRune("!()[]-:;frt", character):
		regularWidth, boldWidth = 0.41, 0.49
	case strings.ContainsRune("%@MWmw…—", character) || character >= firstFullWidthRune:
		regularWidth, boldWidth = 1, 1.1
	case strings.ContainsRune("#&+<=>^~", character) || character >= 'A' && character <= 'Z' || character > '~':
		regularWidth, boldWidth = 0.84, 0.87
	}
	if isBold {
		return boldWidth
	}
	return regularWidth
}

// Measure returns the width of text in pixels.
func (f Font) Measure(text string, style TextStyle) float64 {
	width := 0.0
	for _, character := range text {
		width += f(character, style.IsBold)
	}
	return width * style.Size
}

// countFittingBytes returns the length of the longest prefix of text that is at most maxWidth pixels wide.
func (f Font) countFittingBytes(text string, maxWidth float64, style TextStyle) int {
	for i, character := range text {
		maxWidth -= f(character, style.IsBold) * style.Size
		if maxWidth < 0 {
			return i
		}
	}
	return len(text)
}

// Truncate shortens text to maxWidth pixels, including a final ellipsis.
func (f Font) Truncate(text string, maxWidth float64, style TextStyle) string {
	if f.countFittingBytes(text, maxWidth, style) == len(text) {
		return text
	}
	return text[:f.countFittingBytes(text, maxWidth-f.Measure("…", style), style)] + "…"
}

// wrapLabel returns label as one or two lines. If they cannot hold it and other labels start with its first
// sharedPrefixLength bytes, the second line starts with the text that differs.
func (f Font) wrapLabel(label string, sharedPrefixLength int) []string {
	firstLine := label[:f.countFittingBytes(label, labelWidth, LabelStyle)]
	if firstLine == label {
		return []string{label}
	}
	if separatorIndex := strings.LastIndexAny(firstLine, " :_-/"); separatorIndex > len(firstLine)/3 {
		firstLine = firstLine[:separatorIndex+1]
	}
	remainder := label[len(firstLine):]
	secondLine := f.Truncate(remainder, labelWidth, LabelStyle)
	if secondLine != remainder && sharedPrefixLength > len(firstLine) {
		firstLine = f.Truncate(label, labelWidth, LabelStyle)
		secondLine = f.Truncate(label[sharedPrefixLength:], labelWidth, LabelStyle)
	}
	return []string{firstLine, secondLine}
}
