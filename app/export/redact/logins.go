package redact

import "strings"

// buildLoginRules finds passwords that follow a user name, in SQL, in code and in prose.
func buildLoginRules() []rule {
	const identifiedBy = "identified by "
	rules := newRules(identifiedBy, func(s *scanner, index int) { s.matchQuotedPassword(index + len(identifiedBy)) })
	rules = append(rules, newRules("auth=(,basicauth(,login(,credentials(,credential(", (*scanner).matchSecondArgument)...)
	const pairKeywords = "log in,login,sign in,logged in,credentials,creds,account:,user:"
	return append(rules, newRules(pairKeywords, (*scanner).matchLoginPair)...)
}

// matchSecondArgument finds the password of a call with a user name and a password.
func (s *scanner) matchSecondArgument(index int) {
	arguments := s.sliceAfter(index, probeSize)
	if comma := strings.IndexAny(arguments, ",){"); comma >= 0 && arguments[comma] == ',' {
		s.matchQuotedPassword(skipClass(s.text, index+comma+1, blank))
	}
}

func (s *scanner) matchQuotedPassword(index int) {
	if start, end, isQuoted := s.findValue(index); isQuoted && end-start >= 3 && !isPlaceholder(s.text[start:end]) {
		s.addValue(Password, start, end)
	}
}

// matchLoginPair finds the password of "log in with user / password" and "credentials: user:password".
func (s *scanner) matchLoginPair(index int) {
	sentence := s.sliceAfter(index, 2*probeSize)
	userStart := -1
	for _, connector := range [...]string{" with ", " as ", " using ", " are ", " is ", ": "} {
		if offset := strings.Index(sentence[:min(len(sentence), probeSize/2)], connector); offset >= 0 {
			userStart = offset + len(connector)
			break
		}
	}
	if userStart < 0 {
		return
	}
	pair := sentence[userStart:]
	userEnd := strings.IndexAny(pair, " /:")
	if userEnd <= 0 || strings.ContainsAny(pair[:userEnd], "({[<$=") {
		return
	}
	rest := strings.TrimLeft(pair[userEnd:], " ")
	if rest == "" || !isAnyOf(rest[0], "/:") {
		return
	}
	isSpaced := strings.HasPrefix(pair[userEnd:], " / ")
	start, end, _ := s.findValue(skipClass(s.text, index+len(sentence)-len(rest)+1, blank))
	password := s.text[start:end]
	if len(password) < 4 || isPlaceholder(password) || isExpression(password) || reservedWords.containsFold(password) ||
		strings.Contains(password, "/") {
		return
	}
	// "Log in with Google / GitHub" lists alternatives.
	isAccount := commonAccounts.contains(strings.Trim(pair[:userEnd], "`'\"")) || strings.Contains(pair[:userEnd], "@")
	isToken := containsClass(password, letter) && containsClass(password, digit) && len(password) >= minKnownSize &&
		(isSpaced || !containsClass(password, dot))
	if isToken || isAccount && (isSpaced || !consistsOf(password, digit|dot) && !commonAccounts.contains(password)) {
		s.addValue(Password, start, end)
	}
}
