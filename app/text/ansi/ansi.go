// Package ansi parses the terminal escape sequences in command output. It retains text styles and drops all others.
package ansi

import (
	"strconv"
	"strings"
)

// Escape is the first byte of every sequence.
const Escape = 0x1b

// Style holds the display attributes of a span.
type Style struct {
	// Color is 0 for the default, or 1 to 8 for black, red, green, yellow, blue, magenta, cyan and white.
	// Larger palettes map to the nearest of these colors, which are readable in every theme.
	Color                        uint8
	Bold, Dim, Italic, Underline bool
}

// Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// SequenceSize returns the length of the escape sequence at the start of text.
func SequenceSize(text string) int {
	if len(text) < 2 {
		return len(text)
	}
	end := 2
	switch text[1] {
	case '[': // Control sequence: parameter bytes, then a final byte.
		for end < len(text) && text[end] >= ' ' && text[end] < '@' {
			end++
		}
	case ']': // Operating system command: text up to a terminator.
		for end < len(text) && text[end] != '\a' && text[end] != Escape && text[end] != '\n' {
			end++
		}
		if end < len(text) && text[end] == '\a' {
			end++
		}
		return end
	case '(', ')': // Character set selection: only a final byte.
	default:
		end = 1
	}
	hasFinalByte := end < len(text) && text[end] > ' ' && text[end] < 0x7f
	if hasFinalByte {
		end++
	}
	return end
}

// ParseSpans splits text at its escape sequences and returns the parts with their styles.
func ParseSpans(text string) []Span {
	var spans []Span
	var style Style
	for text != "" {
		end := strings.IndexByte(text, Escape)
		if end < 0 {
			end = len(text)
		}
		if end > 0 {
			spans = append(spans, Span{text[:end], style})
		} else {
			end = SequenceSize(text)
			style.applySequence(text[:end])
		}
		text = text[end:]
	}
	return spans
}

// Strip returns text without its escape sequences.
func Strip(text string) string {
	escapeIndex := strings.IndexByte(text, Escape)
	if escapeIndex < 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for escapeIndex >= 0 {
		out.WriteString(text[:escapeIndex])
		text = text[escapeIndex+SequenceSize(text[escapeIndex:]):]
		escapeIndex = strings.IndexByte(text, Escape)
	}
	out.WriteString(text)
	return out.String()
}

// parameterQueue holds the unread parameters of a Select Graphic Rendition (SGR) sequence.
type parameterQueue []string

// pop removes and returns the next parameter. An empty or missing one is 0.
func (q *parameterQueue) pop() int {
	if len(*q) == 0 {
		return 0
	}
	value, _ := strconv.Atoi((*q)[0])
	*q = (*q)[1:]
	return value
}

// applySequence updates the style if sequence is an SGR sequence.
func (s *Style) applySequence(sequence string) {
	isSGR := len(sequence) > 2 && sequence[1] == '[' && strings.HasSuffix(sequence, "m")
	if !isSGR {
		return
	}
	parameters := parameterQueue(strings.Split(sequence[2:len(sequence)-1], ";"))
	for len(parameters) > 0 {
		switch code := parameters.pop(); {
		case code == 0:
			*s = Style{}
		case code == 1:
			s.Bold = true
		case code == 2:
			s.Dim = true
		case code == 3 || code == 23:
			s.Italic = code == 3
		case code == 4 || code == 24:
			s.Underline = code == 4
		case code == 22:
			s.Bold = false
			s.Dim = false
		case code == 38:
			s.Color = parameters.popExtendedColor()
		case code == 48:
			parameters.popExtendedColor() // Background colors are ignored.
		case code == 39:
			s.Color = 0
		case code >= 30 && code <= 37, code >= 90 && code <= 97:
			s.Color = uint8(code%10) + 1
		}
	}
}

// popExtendedColor reads an RGB color or an index into the 256-color palette, and returns the nearest Style.Color.
func (q *parameterQueue) popExtendedColor() uint8 {
	const rgbMode = 2
	if q.pop() == rgbMode {
		red := q.pop()
		green := q.pop()
		blue := q.pop()
		return findNearestColor(red, green, blue)
	}
	switch paletteIndex := q.pop(); {
	case paletteIndex >= 0 && paletteIndex < 16:
		return uint8(paletteIndex%8) + 1
	case paletteIndex >= 16 && paletteIndex < 232:
		cubeIndex := paletteIndex - 16
		return findNearestColor(cubeIndex/36, cubeIndex/6%6, cubeIndex%6)
	}
	return 0
}

// findNearestColor combines the channels whose level exceeds two thirds of the highest one.
func findNearestColor(red, green, blue int) uint8 {
	color := uint8(1)
	for bitIndex, level := range []int{red, green, blue} {
		if 3*level > 2*max(red, green, blue) {
			color += 1 << bitIndex
		}
	}
	return color
}
