package redact

import "strings"

// minTermPrefix is the shortest prefix of a term that is removed before an ellipsis.
const minTermPrefix = 3

// matchTerms finds the terms that the user added.
func (s *scanner) matchTerms(hasEllipsis bool) {
	if len(s.terms) == 0 {
		return
	}
	folded := foldCase(s.text)
	for _, term := range s.terms {
		for start := 0; start < len(folded); {
			distance := strings.IndexByte(folded[start:], term[0])
			if distance < 0 {
				break
			}
			start += distance
			end, matchedSize := matchTermPrefix(folded, start, term)
			isTruncated := hasEllipsis && end == len(folded) && matchedSize >= minTermPrefix
			if matchedSize < len(term) && !isTruncated {
				start++
				continue
			}
			s.spans = append(s.spans, span{start: start, end: end, kind: Term, value: term})
			start = end
		}
	}
}

// matchTermPrefix returns how many bytes of term match text at start, and the end of that match.
// A space in term matches any white space, and a line break may interrupt term anywhere.
func matchTermPrefix(text string, start int, term string) (end, matchedSize int) {
	end = start
	for matchedSize < len(term) && end < len(text) {
		expected := term[matchedSize]
		if expected != ' ' && text[end] == expected {
			end++
			matchedSize++
			continue
		}
		gapEnd, hasLineBreak := skipGap(text, end, term[matchedSize:])
		// A title has a space where its source has a line break, which typically follows a hyphen.
		followsHyphen := matchedSize > 0 && term[matchedSize-1] == '-'
		if gapEnd == end || expected != ' ' && !hasLineBreak && !followsHyphen {
			break
		}
		end = gapEnd
		if expected == ' ' {
			matchedSize++
		}
	}
	return end, matchedSize
}

// skipGap skips white space at index, and after a line break also a line number and the markers of
// comments, quotations and diffs. It stops before a marker that remainder, the rest of the term, starts with.
func skipGap(text string, index int, remainder string) (end int, hasLineBreak bool) {
	const maxGapSize = 256
	const noBreakSpace = "\u00a0"
	remainder = strings.TrimPrefix(remainder, " ")
	for end = index; end < len(text) && end-index < maxGapSize; {
		c := text[end]
		switch {
		case c == '\n':
			hasLineBreak = true
			end = skipLineNumber(text, end+1)
		case isAnyOf(c, " \t\r"), hasLineBreak && isAnyOf(c, "#>*/+-") && c != remainder[0]:
			end++
		case strings.HasPrefix(text[end:], noBreakSpace):
			end += len(noBreakSpace)
		default:
			return end, hasLineBreak
		}
	}
	return end, hasLineBreak
}
