package redact

import "strings"

// buildAccountRules finds the names in the listings and settings of Git, GitHub's CLI and who.
func buildAccountRules() []rule {
	return []rule{
		{keyword: "[user]", match: (*scanner).matchGitUserSection},
		{keyword: "Logged in to ", match: (*scanner).matchLoggedInAccount},
		{keyword: " pts/", match: (*scanner).matchSessionUser},
		{keyword: " ttys0", match: (*scanner).matchSessionUser},
	}
}

// matchGitUserSection matches the name in the section of a Git configuration that starts at index.
func (s *scanner) matchGitUserSection(index int) {
	const maxLineCount, key = 4, "name = "
	for range maxLineCount {
		index += len(s.sliceAfter(index, 2*probeSize))
		if s.byteAt(index) == '\r' {
			index++
		}
		if s.byteAt(index) != '\n' {
			return
		}
		index = skipLinePrefix(s.text, index+1)
		line := s.sliceAfter(index, probeSize)
		if strings.HasPrefix(line, "[") {
			return
		}
		if value, ok := strings.CutPrefix(line, key); ok {
			start := index + len(key) + measureQuote(value)
			s.addIdentity(Person, start, index+max(len(strings.TrimRight(line, `" `)), start-index))
			return
		}
	}
}

// matchLoggedInAccount matches the name in "Logged in to HOST account NAME".
func (s *scanner) matchLoggedInAccount(index int) {
	hostStart := index + len("Logged in to ")
	hostEnd := s.skipIdentity(hostStart)
	for _, connector := range [...]string{" account ", " as "} {
		if strings.HasPrefix(s.text[hostEnd:], connector) && containsClass(s.text[hostStart:hostEnd], dot) {
			start := hostEnd + len(connector)
			s.addIdentity(User, start, skipClassUpTo(s.text, start, base64URL, maxIdentitySize))
		}
	}
}

// matchSessionUser matches the name before the terminal at index in a line of who, w or last.
func (s *scanner) matchSessionUser(index int) {
	end := skipClassBackward(s.text, index, blank, probeSize)
	start := skipClassBackward(s.text, end, base64URL|dot, maxIdentitySize)
	if start == 0 || s.text[start-1] == '\n' {
		s.addIdentity(User, start, end)
	}
}

// findAuthorSpans returns the authors in the output of git blame and git shortlog.
func findAuthorSpans(output string) []span {
	var spans []span
	for lineEnd := -1; lineEnd < len(output); {
		lineStart := lineEnd + 1
		lineEnd = findLineEnd(output, lineStart)
		line := output[lineStart:lineEnd]
		if name := findAuthor(line); isIdentity(name) {
			start := lineStart + strings.Index(line, name)
			spans = append(spans, newSpan(Person, output, start, start+len(name)))
		}
	}
	return spans
}

// findAuthor returns the name in "1a2b3c4d (NAME 2027-01-02 …", "  12\tNAME" or "NAME (12):", or "".
func findAuthor(line string) string {
	const minHashSize = 7
	before, after, _ := strings.Cut(line, " (")
	hash, _, _ := strings.Cut(strings.TrimPrefix(before, "^"), " ")
	dateStart := skipClass(after, 0, letter|dash|dot|blank|nonASCII)
	hasDate := dateStart > 0 && dateStart < len(after) && after[dateStart-1] == ' ' && inClass(after[dateStart], digit)
	if len(hash) >= minHashSize && isHex(hash) && hasDate {
		name := strings.TrimSpace(after[:dateStart])
		return strings.TrimPrefix(name, "Not Committed Yet")
	}
	if count, ok := strings.CutSuffix(after, "):"); ok && consistsOf(count, digit) {
		return before
	}
	if count, name, ok := strings.Cut(line, "\t"); ok && containsClass(count, digit) && consistsOf(count, digit|blank) {
		name, _, _ = strings.Cut(name, " <")
		return strings.TrimSpace(name)
	}
	return ""
}
