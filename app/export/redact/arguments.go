package redact

import (
	"slices"
	"strings"
)

// listItem is the range of one element of an argument list or a tuple, without its quotes.
type listItem struct {
	start, end int
	isQuoted   bool
}

// buildArgumentRules finds the passwords that only their position in an argument list identifies.
func buildArgumentRules() []rule {
	const (
		connectors = "connect(,connection(,pdo(,mysqli(,sequelize(,authenticate(,signin(,andpassword(,basic(,bind_s(," +
			"auth(,ftp(,user(,wifi.begin("
		hashers = "bcrypt.hash(,argon2.hash(,hashsync(,hashpw(,hashpassword(,hash_password(,password_hash(," +
			"make_password(,hash::make(,bcrypt(,frompassword([]byte(,passwordencoder.encode("
	)
	return slices.Concat(
		newRules(connectors, (*scanner).matchConnectionArguments),
		newRules(hashers, (*scanner).matchHashedPassword),
		newRules("btoa(,b64encode(,buffer.from(,encode64(", (*scanner).matchEncodedLogin),
		newRules("insert into ", (*scanner).matchInsertedValues),
	)
}

// parseList parses the list after the first "(" from index on. It returns the items and the index at which it stopped.
func (s *scanner) parseList(index int) (items []listItem, end int) {
	const maxListSize = 512
	limit := min(len(s.text), index+maxListSize)
	offset := strings.IndexByte(s.text[index:limit], '(')
	if offset < 0 {
		return nil, index
	}
	for end = index + offset; end < limit && s.text[end] != ')'; {
		start := skipClass(s.text, end+1, blank)
		if s.byteAt(start) == '\n' {
			start = skipLinePrefix(s.text, start+1)
		}
		var item listItem
		item.start, item.end, item.isQuoted = s.findValue(s.skipTypeAnnotation(start))
		if item.isQuoted {
			end = s.findItemEnd(item.end, limit)
		} else {
			end = s.findItemEnd(start, limit)
			item = listItem{start: start, end: end}
		}
		items = append(items, item)
	}
	return items, end
}

// findItemEnd returns the index of the comma or parenthesis that ends the item at index, at most limit.
func (s *scanner) findItemEnd(index, limit int) int {
	for depth := 0; index < limit; index++ {
		switch c := s.text[index]; {
		case depth == 0 && isAnyOf(c, ",)"):
			return index
		case isAnyOf(c, "([{"):
			depth++
		case isAnyOf(c, ")]}"):
			depth--
		}
	}
	return index
}

// matchConnectionArguments matches the password of a call such as getConnection(url, "user", "password").
func (s *scanner) matchConnectionArguments(index int) {
	items, _ := s.parseList(index)
	for i, item := range items {
		if i > 0 && item.isQuoted && isPasswordLike(s.text[item.start:item.end]) {
			s.addSpan(Password, item.start, item.end)
		}
	}
}

// matchHashedPassword matches the literal that a call passes to a password hash function.
func (s *scanner) matchHashedPassword(index int) {
	call := strings.Replace(s.sliceAfter(index, probeSize), "([]byte(", "_[]byte(", 1)
	s.matchQuotedPassword(s.skipTypeAnnotation(index + strings.IndexByte(call, '(') + 1))
}

// matchEncodedLogin matches the password of a "user:password" literal that is encoded for basic authentication.
func (s *scanner) matchEncodedLogin(index int) {
	items, _ := s.parseList(index)
	if len(items) == 0 || !items[0].isQuoted {
		return
	}
	user, password, _ := strings.Cut(s.text[items[0].start:items[0].end], ":")
	isLogin := consistsOf(user, base64URL|dot) && len(password) >= 4 && !strings.ContainsAny(password, " /:\\")
	// These functions also encode other text.
	hasContext := isPasswordLike(password) || commonAccounts.contains(user) ||
		wordList(" basic auth ").hasSubstringOf(s.sliceBefore(index, probeSize))
	if isLogin && hasContext && !isPlaceholder(password) {
		s.addSpan(Password, items[0].end-len(password), items[0].end)
	}
}

// matchInsertedValues matches the literals that an SQL INSERT statement gives to a column such as "password".
func (s *scanner) matchInsertedValues(index int) {
	const maxGapSize = 64
	columns, end := s.parseList(index)
	levels := make([]sensitivity, len(columns))
	for i, column := range columns {
		levels[i] = classifyName(s.text[column.start:column.end])
	}
	if len(levels) == 0 || slices.Max(levels) < keyName {
		return
	}
	for s.byteAt(end) == ')' {
		gap, _, hasRow := strings.Cut(s.text[end+1:min(len(s.text), end+maxGapSize)], "(")
		if !hasRow || !strings.HasPrefix(gap, ",") && !wordList(" values ").hasSubstringOf(gap) {
			return
		}
		var row []listItem
		row, end = s.parseList(end)
		for i, item := range row[:min(len(row), len(levels))] {
			pair := assignment{value: s.text[item.start:item.end], level: levels[i], separator: colonSeparator, isQuoted: true}
			if item.isQuoted && pair.level >= keyName && pair.isSecret() {
				s.addSpan(pair.level.toKind(), item.start, item.end)
			}
		}
	}
}
