package redact

import "strings"

// maxValueSize bounds the search for a closing quote.
const maxValueSize = 8 << 10

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

// measureQuote returns the size of the quote at the start of text, with the backslashes of nested JSON, or 0.
func measureQuote(text string) int {
	if count := countBackslashes(text[:min(len(text), 16)]); count < len(text) && isQuote(text[count]) {
		return count + 1
	}
	return 0
}

// findValue returns the range of the quoted or bare value at index. A bare value is read up to probeSize bytes.
func (s *scanner) findValue(index int) (start, end int, isQuoted bool) {
	quoteSize := measureQuote(s.text[index:])
	if quoteSize == 0 {
		return index, s.findBareEnd(index, probeSize), false
	}
	start = index + quoteSize
	quote, limit := s.text[start-1], min(len(s.text), start+maxValueSize)
	for end = start; end < limit && s.text[end] != '\n'; end++ {
		backslashCount := countBackslashes(s.text[end:limit])
		end += backslashCount
		if s.byteAt(end) == quote && backslashCount%(2*quoteSize) == quoteSize-1 {
			return start, end - (quoteSize - 1), true
		}
		if s.byteAt(end) == '\n' {
			break
		}
	}
	if end >= len(s.text) && s.truncatedAt >= 0 {
		return start, len(s.text), true
	}
	return start, s.findBareEnd(start, probeSize), false
}

// findBareEnd returns the end of an unquoted value of at most maxSize bytes, without trailing punctuation.
func (s *scanner) findBareEnd(start, maxSize int) int {
	end := start
	for ; end-start < maxSize && inClass(s.byteAt(end), visible) && measureQuote(s.text[end:]) == 0; end++ {
		c := s.text[end]
		if c == '\\' && isAnyOf(s.byteAt(end+1), `nrtu\`) || isAnyOf(c, ";&,") && s.startsParameter(end+1) {
			break
		}
	}
	return start + len(strings.TrimRight(s.text[start:end], `,;.)]}\`))
}

// startsParameter reports whether the next name=value of a query or connection string starts at index.
func (s *scanner) startsParameter(index int) bool {
	end := skipClassUpTo(s.text, index, base64URL, probeSize)
	return end > index+1 && s.byteAt(end) == '=' && s.byteAt(end+1) != '=' || s.byteAt(index) == '&'
}

// addValue adds a secret value, including the part of a bare value beyond probeSize.
func (s *scanner) addValue(kind Kind, start, end int) {
	if end-start > probeSize/2 && end == s.findBareEnd(start, probeSize) {
		end = s.findBareEnd(start, len(s.text))
	}
	s.addSpan(kind, start, end)
	s.valueEnd = max(s.valueEnd, end)
}
