package redact

import "strings"

const (
	pemDashes = "-----"
	// maxKeyGap is the maximum distance between two lines of a key, for headers, line numbers and file names.
	maxKeyGap  = 200
	maxKeySize = 32 << 10
)

func buildPrivateKeyRules() []rule {
	return []rule{
		{keyword: "begin", ignoreCase: true, match: (*scanner).matchKeyFromBegin},
		{keyword: "BEGIN ", match: (*scanner).recordPublicBlock},
		{keyword: "END ", match: (*scanner).matchKeyFromEnd},
	}
}

// findKeyMarker returns the range of the PEM boundary whose BEGIN or END is at index, if it delimits a private key.
func (s *scanner) findKeyMarker(index int) (start, end int, ok bool) {
	const maxLabelSize = 48
	if !strings.HasSuffix(s.text[:index], pemDashes) {
		return 0, 0, false
	}
	label, _, isClosed := strings.Cut(s.text[index:min(len(s.text), index+maxLabelSize)], pemDashes)
	isPrivateKey := isClosed && strings.Contains(strings.ToUpper(label), "PRIVATE KEY")
	return index - len(pemDashes), index + len(label) + len(pemDashes), isPrivateKey
}

// matchKeyFromBegin matches a key up to its END or its last base64 line. Code that only names the markers has no
// such line.
func (s *scanner) matchKeyFromBegin(index int) {
	start, bodyStart, ok := s.findKeyMarker(index)
	if !ok {
		return
	}
	body, _, _ := strings.Cut(s.text[bodyStart:min(len(s.text), bodyStart+maxKeySize)], pemDashes)
	lines, end := splitKeyLines(body)
	if len(lines) == 0 && bodyStart+len(body) == s.truncatedAt {
		lines = strings.Fields(body)
		end = len(body)
	}
	if len(lines) == 0 {
		return
	}
	// The last line of a key can be too short to distinguish from a word.
	labelStart := bodyStart + len(body) + len(pemDashes)
	if labelStart <= len(s.text) && len(body)-end <= maxKeyGap && strings.HasPrefix(s.text[labelStart:], "END ") {
		if _, markerEnd, ok := s.findKeyMarker(labelStart); ok {
			end = markerEnd - bodyStart
		}
	} else if lastLine := strings.TrimLeft(body[end:], "\r\n +"); len(lastLine) < len(body)-end {
		if size := skipClass(lastLine, 0, base64Std); size > 0 && (lastLine[size-1] == '=' || size == len(lastLine)) {
			end = len(body) - len(lastLine) + size
		}
	}
	s.spans = append(s.spans, span{start: start, end: bodyStart + end, kind: PrivateKey, value: strings.Join(lines, " ")})
}

// matchKeyFromEnd matches the lines before an END without a BEGIN, as in a hunk or the output of tail.
func (s *scanner) matchKeyFromEnd(index int) {
	bodyEnd, end, ok := s.findKeyMarker(index)
	if !ok || s.isInLastSpan(index) {
		return
	}
	const minLineSize = 32
	start, minIndex := bodyEnd, max(bodyEnd-maxKeySize, 0)
	for i := bodyEnd; i > minIndex && start-i < maxKeyGap && !strings.HasSuffix(s.text[:i], pemDashes); i-- {
		runStart := skipClassBackward(s.text, i, base64Std, i-minIndex)
		if i-runStart >= minLineSize && isMixedToken(s.text[runStart:i]) {
			start = runStart
		}
		i = min(i, runStart+1)
	}
	if lines, _ := splitKeyLines(s.text[start:bodyEnd]); len(lines) > 0 {
		s.spans = append(s.spans, span{start: start, end: end, kind: PrivateKey, value: strings.Join(lines, " ")})
	}
}

// splitKeyLines returns the base64 lines at the start of body, and the end of the last.
func splitKeyLines(body string) (lines []string, end int) {
	for i := 0; i < len(body) && i-end <= maxKeyGap; i++ {
		if body[i] == '\\' {
			i += countBackslashes(body[i:])
			continue
		}
		runEnd := skipClass(body, i, base64Std)
		// The sign of a diff line is a base64 character too.
		if line := strings.TrimLeft(body[i:runEnd], "+"); isKeyLine(line) {
			lines = append(lines, line)
			end = runEnd
		}
		i = max(i, runEnd-1)
	}
	return lines, end
}

func isKeyLine(line string) bool {
	upperCount := 0
	for i := range len(line) {
		if inClass(line[i], upper) {
			upperCount++
		}
	}
	return len(line) >= 40 && containsClass(line, upper|digit) || len(line) >= 12 && 4*upperCount >= len(line)
}
