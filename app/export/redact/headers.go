package redact

import "strings"

// buildHeaderRules finds credentials in HTTP headers.
func buildHeaderRules() []rule {
	return []rule{
		{keyword: "authorization", ignoreCase: true, match: (*scanner).matchAuthorization},
		{keyword: "bearer ", ignoreCase: true, match: (*scanner).matchBearerToken},
		{keyword: "cookie", ignoreCase: true, match: (*scanner).matchCookieHeader},
	}
}

func (s *scanner) matchAuthorization(index int) {
	const schemes wordList = " bearer basic token digest negotiate ntlm apikey api-key api-token key bot oauth sso-key "
	nameEnd := index + len("authorization")
	start, kind := s.parseSeparator(nameEnd)
	// headers.Set("Authorization", "Basic …") has a comma as its separator.
	if kind == noSeparator && isQuote(s.byteAt(nameEnd)) && s.byteAt(nameEnd+1) == ',' {
		start = skipClass(s.text, nameEnd+2, blank)
		kind = argumentSeparator
	}
	if kind == noSeparator || index < s.valueEnd {
		return
	}
	start += measureQuote(s.text[start:])
	schemeEnd := skipClassUpTo(s.text, start, alnum|dash, probeSize)
	hasScheme := s.byteAt(schemeEnd) == ' ' && schemes.containsFold(s.text[start:schemeEnd])
	if hasScheme {
		start = skipClass(s.text, schemeEnd, blank)
	}
	end := s.findBareEnd(start, probeSize)
	value := s.text[start:end]
	isSchemeValue := hasScheme && len(value) >= 8 && !strings.ContainsAny(value, "({")
	isBareToken := isDistinctive(value) && containsClass(value, digit) && !isExpression(value) && !isPathOrURL(value)
	if !isPlaceholder(value) && (isSchemeValue || isBareToken) {
		s.addValue(Authorization, start, end)
	}
}

func (s *scanner) matchBearerToken(index int) {
	start := index + len("bearer ")
	value := strings.TrimRight(s.text[start:skipClass(s.text, start, base64Std|base64URL|dot)], ".")
	if len(value) >= 12 && containsClass(value, digit) {
		s.addSpan(Authorization, start, start+len(value))
	}
}

func (s *scanner) matchCookieHeader(index int) {
	if start, kind := s.parseSeparator(index + len("cookie")); kind == colonSeparator && index >= s.valueEnd {
		s.matchCookies(start + measureQuote(s.text[start:]))
	}
}

// matchCookies finds the values that could identify a session in the cookie list at index.
func (s *scanner) matchCookies(index int) {
	const attributes wordList = " path domain expires max-age samesite "
	for {
		nameEnd := skipClass(s.text, index, base64URL|dot)
		if nameEnd == index || s.byteAt(nameEnd) != '=' {
			return
		}
		end := s.findBareEnd(nameEnd+1, probeSize)
		if offset := strings.IndexByte(s.text[nameEnd:end], ';'); offset >= 0 {
			end = nameEnd + offset
		}
		value := s.text[nameEnd+1 : end]
		if len(value) >= 8 && !attributes.containsFold(s.text[index:nameEnd]) && !isPlaceholder(value) {
			s.addValue(Cookie, nameEnd+1, end)
		}
		end = max(end, s.valueEnd)
		if s.byteAt(end) != ';' {
			return
		}
		index = skipClass(s.text, end+1, blank)
	}
}
