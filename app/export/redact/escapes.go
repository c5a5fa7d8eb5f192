package redact

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
)

// decodedLine is a line without terminal escapes, JSON escapes of any depth and URL escapes.
// Quotes stay escaped, because their backslashes determine where a value ends.
type decodedLine struct {
	text []byte
	// escapes lists the decoded escapes in order.
	escapes []escapeRange
}

// escapeRange maps a range of the decoded line to a range of the raw line.
type escapeRange struct{ start, end, rawStart, rawEnd int }

// addEscapedSpans returns the spans of the raw text together with those of its decoded lines.
// Neither suffices alone: the \n of `C:\Users\nina` is not a line break.
func (s *scanner) addEscapedSpans(mode scanMode) []span {
	var line decodedLine
	var decodedSpans []span
	pending := s.spans
	slices.SortStableFunc(pending, func(a, b span) int { return a.start - b.start })
	retained := make([]span, 0, len(pending))
	for _, index := range s.escapeIndexes {
		start, end := findLineRange(s.text, index)
		line.decode(s.text[start:end])
		lineMode := mode
		if mode == modeLine && end != s.truncatedAt {
			lineMode = modeText
		}
		found := mergeSpans(s.scanText(string(line.text), lineMode).spans)
		for i := range found {
			found[i].start = start + line.toRawStart(found[i].start)
			found[i].end = start + line.toRawEnd(found[i].end)
		}
		decodedSpans = append(decodedSpans, found...)
		for ; len(pending) > 0 && pending[0].start < end; pending = pending[1:] {
			raw := pending[0]
			for len(found) > 0 && found[0].end <= raw.start {
				found = found[1:]
			}
			// The raw scan includes the letter of an escape in an email or token, and ends a secret at an escape.
			startsInEscape := raw.kind == RandomToken && isAnyOf(s.byteAt(raw.start-1), `\%[;`)
			isSuperseded := raw.kind == Email || startsInEscape ||
				len(found) > 0 && found[0].start < raw.end && raw.end <= found[0].end
			if raw.start < start || !isSuperseded {
				retained = append(retained, raw)
			}
		}
	}
	return slices.Concat(retained, pending, decodedSpans)
}

func (d *decodedLine) decode(line string) {
	d.text = d.text[:0]
	d.escapes = d.escapes[:0]
	for i := 0; i < len(line); {
		c := line[i]
		if c != '\\' && c != '%' && c != ansi.Escape {
			d.text = append(d.text, c)
			i++
			continue
		}
		r, size := decodeEscape(line[i:])
		if size == 0 {
			size = max(countBackslashes(line[i:]), 1)
			d.text = append(d.text, line[i:i+size]...)
			i += size
			continue
		}
		start, rest := len(d.text), line[i+size:]
		switch {
		case r != ansi.Escape:
			d.text = utf8.AppendRune(d.text, r)
		case strings.HasPrefix(rest, "["), strings.HasPrefix(rest, "("):
			const maxSequenceSize = 48
			size += ansi.SequenceSize("\x1b"+rest[:min(len(rest), maxSequenceSize)]) - 1
		default:
			// The URL of a hyperlink sequence is text too, so only its escape byte is dropped.
			d.text = append(d.text, ' ')
		}
		d.escapes = append(d.escapes, escapeRange{start, len(d.text), i, i + size})
		i += size
	}
}

func isEscape(text string) bool {
	// Testing only the last of consecutive backslashes keeps a long run linear.
	if strings.HasPrefix(text, `\\`) {
		return false
	}
	_, size := decodeEscape(text)
	return size > 0
}

// decodeEscape decodes the escape at the start of text. The size is 0 if there is none.
func decodeEscape(text string) (r rune, size int) {
	switch text[0] {
	case ansi.Escape:
		return ansi.Escape, 1
	case '%':
		if r := parseHexRune(text[1:], 2); r >= ' ' && r < utf8.RuneSelf && !inClass(byte(r), alnum) {
			return r, 3
		}
		return 0, 0
	}
	count := countBackslashes(text)
	if count == len(text) {
		return 0, 0
	}
	switch text[count] {
	case 'n', 'r':
		return '\n', count + 1
	case 't':
		return '\t', count + 1
	case '/':
		return '/', count + 1
	case 'u':
		if r := parseHexRune(text[count+1:], 4); r > 0 && utf8.ValidRune(r) {
			return r, count + 5
		}
	case 'x':
		if r := parseHexRune(text[count+1:], 2); r == ansi.Escape {
			return r, count + 3
		}
	}
	return 0, 0
}

// countBackslashes counts the backslashes at the start of text.
func countBackslashes(text string) int {
	count := 0
	for count < len(text) && text[count] == '\\' {
		count++
	}
	return count
}

// parseHexRune parses the first digitCount bytes of text. It returns 0 if they are not hexadecimal.
func parseHexRune(text string, digitCount int) rune {
	if len(text) < digitCount || !isHex(text[:digitCount]) {
		return 0
	}
	value, _ := strconv.ParseUint(text[:digitCount], 16, 16) // The digits are validated above.
	return rune(value)
}

// toRawStart maps the start of a span to the raw line, after any color sequences before it.
func (d *decodedLine) toRawStart(index int) int {
	return d.toRawOffset(sort.Search(len(d.escapes), func(n int) bool { return d.escapes[n].end > index }), index)
}

// toRawEnd maps the end of a span to the raw line, before any color sequences after it.
func (d *decodedLine) toRawEnd(index int) int {
	return d.toRawOffset(sort.Search(len(d.escapes), func(n int) bool { return d.escapes[n].start >= index }), index)
}

// toRawOffset maps an index that follows the first escapeCount escapes.
func (d *decodedLine) toRawOffset(escapeCount, index int) int {
	if escapeCount == 0 {
		return index
	}
	previous := d.escapes[escapeCount-1]
	return previous.rawEnd + max(index-previous.end, 0)
}
