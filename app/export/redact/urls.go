package redact

import "strings"

func buildURLRules() []rule {
	return append(newRules("@tcp(,@unix(", (*scanner).matchDSN), rule{keyword: "://", match: (*scanner).matchUserInfo})
}

// matchDSN finds the password of user:password@tcp(host), whose @ is at index.
func (s *scanner) matchDSN(index int) {
	before := s.text[skipClassBackward(s.text, index, visible, probeSize):index]
	_, password, _ := strings.Cut(before[strings.LastIndexAny(before, "\"'`")+1:], ":")
	if !isPlaceholder(password) {
		s.addSpan(Password, index-len(password), index)
	}
}

// matchUserInfo finds the password of scheme://user:password@host, and a token in the position of the user.
func (s *scanner) matchUserInfo(index int) {
	const maxURLSize = 512
	start := index + len("://")
	url := s.text[start:skipClassUpTo(s.text, start, visible, maxURLSize)]
	if offset := strings.IndexAny(url, "\"`<>"); offset >= 0 {
		url = url[:offset]
	}
	authority, _, _ := strings.Cut(url, "/")
	end := strings.LastIndexByte(authority, '@')
	user, password, hasPassword := strings.Cut(authority, ":")
	if end < 0 && password != "" && !inClass(password[0], digit) && !strings.HasPrefix(user, "[") {
		// No port follows the colon: the password contains a slash or is truncated before the host.
		end = strings.IndexByte(url, '@')
		if end < 0 && start+len(url) == s.truncatedAt {
			end = len(url)
		}
	}
	if end < 0 {
		return
	}
	// A password may contain both an @ and a slash.
	last := strings.LastIndexByte(url, '@')
	mayContinuePassword := hasPassword && last > end && !strings.ContainsAny(url[end:last], ".:?")
	if mayContinuePassword && strings.Contains(url[last:], ".") {
		end = last
	}
	user, password, _ = strings.Cut(url[:end], ":")
	if !isPlaceholder(password) {
		s.addSpan(Password, start+len(user)+1, start+end)
	}
	if isTokenUser(user) {
		s.addSpan(Credential, start, start+len(user))
	}
}

// isTokenUser reports whether the user name of HTTP basic authentication is an API key.
func isTokenUser(user string) bool {
	return len(user) >= 8 && isHex(user) ||
		len(user) >= minToken && containsClass(user, digit) && consistsOf(user, base64URL)
}

// matchEmail matches the email address whose @ is at index.
func (s *scanner) matchEmail(index int) {
	const maxLocalSize, maxDomainSize = 64, 255
	// fileExtensions end the file and unit names that contain an @, such as logo@2x.png.
	const fileExtensions wordList = " png jpg jpeg gif svg webp avif js mjs ts tsx jsx css json yaml yml service" +
		" socket timer slice mount patch tgz "
	start := skipClassBackward(s.text, index, base64URL|dot|plus, maxLocalSize)
	for start < index && !inClass(s.text[start], alnum) {
		start++
	}
	local := s.text[start:index]
	domain := strings.TrimRight(s.text[index+1:skipClassUpTo(s.text, index+1, alnum|dot|dash, maxDomainSize)], ".-")
	end := index + 1 + len(domain)
	lastDot := strings.LastIndexByte(domain, '.')
	topLevel := domain[lastDot+1:]
	isDomain := lastDot > 0 && len(topLevel) >= 2 && consistsOf(topLevel, letter) && !fileExtensions.contains(topLevel)
	// These addresses belong to a service and identify nobody.
	isServiceAddress := local == "git" || local == "noreply" || local == "no-reply"
	if local == "" || isServiceAddress || !isDomain || s.byteAt(end) == '(' {
		return
	}
	before := s.text[skipClassBackward(s.text, start, visible&^slash, maxDomainSize):start]
	isUserInfo := strings.HasSuffix(s.text[:start-len(before)], "://") && !strings.ContainsAny(before, "?\"',")
	if isUserInfo || s.isInLastSpan(index-1) {
		return
	}
	if s.byteAt(start-1) == '<' {
		s.matchDisplayName(start - 1)
	}
	s.addSpan(Email, start, end)
}
