package redact

import "strings"

// buildAssignmentRules finds the values of names such as "password" in the environment, configuration, options
// and code.
func buildAssignmentRules() []rule {
	const keywords = `pass,pwd,_pw,pw=,pw:,pw ,pw",pw',secret,token,key,auth,sig,cred,_pat,mnemonic,phrase,psk,salt,pepper`
	return newRules(keywords, (*scanner).matchName)
}

// separator is the syntax between a name and its value.
type separator uint8

const (
	noSeparator separator = iota
	equalsSeparator
	colonSeparator
	// declarationSeparator is := or =>.
	declarationSeparator
	// optionSeparator is the space of --name value.
	optionSeparator
	// elementSeparator is the > of <name>value</name>.
	elementSeparator
	// argumentSeparator precedes a string literal that is an argument or a default.
	argumentSeparator
	// cellSeparator is the border or padding between two cells of a table.
	cellSeparator
	// proseSeparator is "is" or one space.
	proseSeparator
)

// assignment is a name with a candidate value.
type assignment struct {
	name, value string
	separator   separator
	level       sensitivity
	isQuoted    bool
	// isLiteral is set for NAME=value and --name value, where a bare word is text and not a variable.
	isLiteral bool
	// isStandalone is set unless what follows the value, such as a comma, suggests code or prose.
	isStandalone bool
}

// matchName finds the value of the name that contains the keyword at index.
func (s *scanner) matchName(index int) {
	const maxNameSize = 80
	if index < s.valueEnd {
		return
	}
	nameEnd := skipClassUpTo(s.text, index, base64URL, maxNameSize)
	nameStart := skipClassBackward(s.text, index, base64URL, maxNameSize)
	pair := assignment{name: s.text[nameStart:nameEnd]}
	var valueStart int
	valueStart, pair.separator = s.parseSeparator(nameEnd)
	if pair.separator == noSeparator {
		valueStart, pair.separator = s.parseImplicitSeparator(nameStart, nameEnd)
	}
	if pair.separator != equalsSeparator && pair.separator != colonSeparator {
		s.matchField(nameStart, nameEnd)
		s.matchColumn(nameStart, nameEnd)
	}
	isLookup := isAnyOf(s.byteAt(nameEnd+measureQuote(s.text[nameEnd:])), ")]") || s.byteAt(nameStart-1) == '.'
	if pair.separator == noSeparator && !isLookup {
		return
	}
	pair.level = classifyName(pair.name)
	if pair.level == notSensitive || s.isPassVerdict(nameStart, nameEnd) {
		return
	}
	if pair.separator != noSeparator && s.matchValue(pair, nameStart, s.skipTypeAnnotation(valueStart)) {
		return
	}
	if defaultStart := s.findDefault(nameEnd); defaultStart >= 0 {
		pair.separator = argumentSeparator
		s.matchValue(pair, nameStart, defaultStart)
	}
}

// isPassVerdict reports whether a name is the word "pass" of a sentence or a test result, and not a setting.
func (s *scanner) isPassVerdict(nameStart, nameEnd int) bool {
	if !strings.EqualFold(strings.TrimLeft(s.text[nameStart:nameEnd], "-"), "pass") || s.byteAt(nameEnd) == '=' {
		return false
	}
	before := s.sliceBefore(nameStart, probeSize)
	if s.text[nameStart] == '-' {
		return s.byteAt(nameEnd) == ':'
	}
	previous := strings.TrimRight(before, "\"'\\ ")
	// The first branch of a conditional expression is followed by a colon too.
	if strings.HasSuffix(previous, " ?") {
		return true
	}
	followsWord := previous != "" && (inClass(previous[len(previous)-1], letter) || strings.HasSuffix(previous, "?"))
	return followsWord && !wordList(" user login const let var ").hasSubstringOf(before)
}

// matchValue reads the value at index into pair and reports whether it is a secret.
func (s *scanner) matchValue(pair assignment, nameStart, index int) bool {
	start, end, isQuoted := s.findValue(index)
	pair.isQuoted = isQuoted
	beforeName := s.byteAt(nameStart - 1)
	isUnspaced := pair.separator == equalsSeparator && start == nameStart+len(pair.name)+1
	switch {
	case pair.separator == elementSeparator:
		end = start + strings.IndexByte(s.text[start:end]+"<", '<')
		pair.isQuoted = strings.HasPrefix(s.text[end:], "</") || end-start == probeSize
	case isQuoted:
	case pair.separator == equalsSeparator && s.byteAt(nameStart+len(pair.name)) == '=' && !isUnspaced &&
		s.startsParameter(start):
		// NAME= is empty, and the next assignment follows.
		return false
	case beforeName == '?' || beforeName == '&':
		parameterValue, _, _ := strings.Cut(s.text[start:end], "&")
		end = start + len(parameterValue)
		pair.isLiteral = true
	case beforeName == '{' && s.byteAt(nameStart-2) == '$':
		// The default of ${NAME:-value}; the other operators do not give a value.
		if s.byteAt(start) != '-' && s.byteAt(start-1) != '=' {
			return false
		}
		start = skipClassUpTo(s.text[:end], start, dash, 1)
		defaultValue, _, _ := strings.Cut(s.text[start:end], "}")
		end = start + len(defaultValue)
		pair.isLiteral = true
	default:
		pair.isLiteral = isUnspaced && (!containsClass(pair.name, lower) || pair.name[0] == '-' || beforeName == ';') ||
			pair.separator == optionSeparator
		if pair.level == passwordName && pair.separator <= colonSeparator && s.startsLine(nameStart) {
			if phrase := s.sliceAfter(start, 4*probeSize); isPassphrase(phrase) {
				end = start + len(phrase)
				pair.isLiteral = true
			}
		}
	}
	pair.value = s.text[start:end]
	following := s.byteAt(end)
	pair.isStandalone = charClasses[following] == 0 || isUnspaced && following != ',' && following != ')' ||
		pair.separator == cellSeparator && measureCellBorder(s.text[end+measureQuote(s.text[end:]):]) > 0
	if !pair.isSecret() {
		return false
	}
	s.addValue(pair.level.toKind(), start, end)
	return true
}

// parseSeparator parses the operator after a name, which may be quoted, and returns the start of the value.
func (s *scanner) parseSeparator(nameEnd int) (valueStart int, kind separator) {
	start := nameEnd + measureQuote(s.text[nameEnd:])
	switch rest := s.text[start:]; {
	case strings.HasPrefix(rest, "]"):
		start++
	case strings.HasPrefix(rest, "[] ="), strings.HasPrefix(rest, "**"):
		start += 2
	}
	start = skipClass(s.text, start, blank)
	end := start
	isOperatorByte := func(index int) bool {
		c := s.byteAt(index)
		return isAnyOf(c, ":=") || c == '>' && index > start || c == '?' && index == start
	}
	for end < start+3 && isOperatorByte(end) {
		end++
	}
	switch s.text[start:end] {
	case "=", "?=":
		kind = equalsSeparator
	case ":":
		kind = colonSeparator
	case ":=", "=>":
		kind = declarationSeparator
	default:
		return 0, noSeparator
	}
	if strings.HasPrefix(s.text[end:], "** ") {
		end += 2
	}
	return s.skipLineContinuation(skipClass(s.text, end, blank)), kind
}

// skipLineContinuation moves index to the next line if the value is there: in quotes, after YAML's | or >, or as
// a lone token.
func (s *scanner) skipLineContinuation(index int) int {
	lineEnd := index
	for lineEnd < index+3 && isAnyOf(s.byteAt(lineEnd), "|>-(\\\r") {
		lineEnd++
	}
	if s.byteAt(lineEnd) != '\n' {
		return index
	}
	nextLine := skipLinePrefix(s.text, lineEnd+1)
	start, end, isQuoted := s.findValue(nextLine)
	isString := isQuoted && s.byteAt(end+measureQuote(s.text[end:])) != ':'
	value := s.text[start:end]
	isLoneToken := charClasses[s.byteAt(end)] == 0 && containsClass(value, digit) && isDistinctive(value) &&
		!strings.ContainsAny(value, ":=(/")
	if isAnyOf(s.byteAt(index), "|>") || isString || isLoneToken {
		return nextLine
	}
	return index
}

// parseImplicitSeparator parses the layouts that have no operator between a name and its value.
func (s *scanner) parseImplicitSeparator(nameStart, nameEnd int) (valueStart int, kind separator) {
	name, rest := s.text[nameStart:nameEnd], s.text[nameEnd:]
	afterQuote := nameEnd + measureQuote(rest)
	if strings.HasPrefix(rest, "**") {
		afterQuote += 2
	}
	isOption := strings.HasPrefix(name, "--") ||
		strings.HasPrefix(name, "-") && len(name) > len("-pass") && s.byteAt(nameStart-1) == ' '
	switch border := measureCellBorder(s.text[afterQuote:]); {
	case strings.HasPrefix(rest, ">") && s.byteAt(nameStart-1) == '<':
		return nameEnd + 1, elementSeparator
	case isOption && strings.HasPrefix(rest, " ") && !isAnyOf(s.byteAt(nameEnd+1), "- "):
		return nameEnd + 1, optionSeparator
	case strings.HasPrefix(rest, "("):
		if measureQuote(rest[1:]) > 0 && (hasPrefixFold(name, "set") || hasPrefixFold(name, "with") || name == "password") {
			return nameEnd + 1, argumentSeparator
		}
	case border > 0 && s.startsCell(nameStart):
		return afterQuote + border, cellSeparator
	case strings.HasPrefix(rest, " string = "):
		return nameEnd + len(" string = "), equalsSeparator
	case s.byteAt(afterQuote) == ',' && afterQuote > nameEnd:
		return s.parseNextArgument(nameStart, afterQuote+1)
	case s.byteAt(afterQuote) == ' ':
		return s.parseProseSeparator(nameStart, afterQuote)
	}
	return 0, noSeparator
}

// parseNextArgument parses the second argument of a call such as setenv("NAME", "value"), or of an argument vector.
func (s *scanner) parseNextArgument(nameStart, index int) (valueStart int, kind separator) {
	valueStart = skipClass(s.text, index, blank)
	if s.byteAt(valueStart) == '\n' {
		valueStart = skipLinePrefix(s.text, valueStart+1)
	}
	if hasPrefixFold(s.text[valueStart:], "default=") {
		valueStart += len("default=")
	}
	before := strings.TrimRight(s.text[max(nameStart-32, 0):nameStart], "\"'`\\ \t\n")
	isFirstArgument := strings.HasSuffix(before, "(") || s.byteAt(nameStart) == '-'
	if isFirstArgument && measureQuote(s.text[valueStart:]) > 0 {
		return valueStart, argumentSeparator
	}
	return 0, noSeparator
}

// parseProseSeparator parses what follows the space at index, after a name.
func (s *scanner) parseProseSeparator(nameStart, index int) (valueStart int, kind separator) {
	name := s.text[nameStart:index]
	for _, verb := range [...]string{" is: ", " is now ", " is set to ", " is ", " was ", " to "} {
		if strings.HasPrefix(s.text[index:], verb) {
			return index + len(verb), proseSeparator
		}
	}
	// The directive of a configuration file, or SQL's PASSWORD 'value'.
	if measureQuote(s.text[index+1:]) > 0 && s.text[index+1] != '`' &&
		(s.startsLine(nameStart) || name == "PASSWORD" || strings.HasSuffix(s.text[:nameStart], "with ")) {
		return index + 1, argumentSeparator
	}
	if wordList(" password passwd passphrase requirepass pass pw ").containsFold(name) || containsClass(name, underscore) {
		return index + 1, proseSeparator
	}
	return 0, noSeparator
}

// findDefault returns the start of the string literal that the expression after index falls back to, or -1.
func (s *scanner) findDefault(index int) int {
	expression := s.sliceAfter(index, probeSize)
	// Ruby's fetch takes the default as a block.
	if rest, ok := strings.CutPrefix(expression[measureQuote(expression):], ") { "); ok && measureQuote(rest) > 0 {
		return index + len(expression) - len(rest)
	}
	if end := strings.IndexAny(expression, ";,{"); end >= 0 {
		expression = expression[:end]
	}
	for _, operator := range [...]string{"||", "??", "?:", " or ", ".unwrap_or("} {
		// Contains is several times faster than LastIndex, and most expressions have no operator.
		if !strings.Contains(expression, operator) {
			continue
		}
		offset := strings.LastIndex(expression, operator)
		start := s.skipLineContinuation(skipClass(s.text, index+offset+len(operator), blank))
		if measureQuote(s.text[start:]) > 0 && s.text[start] != '`' {
			return start
		}
	}
	return -1
}

// skipTypeAnnotation skips the type of `password: str = "…"` and a string prefix such as b or f.
func (s *scanner) skipTypeAnnotation(index int) int {
	const maxTypeSize = 24
	end := skipClassUpTo(s.text, index, letter, maxTypeSize)
	if end == index+1 && isQuote(s.byteAt(end)) {
		return end
	}
	if strings.HasPrefix(s.text[index:], "&'static ") {
		end = index + len("&'static ")
	}
	for end < index+maxTypeSize && (inClass(s.byteAt(end), letter) || isAnyOf(s.byteAt(end), "&?[]<>")) {
		end++
	}
	if end > index && strings.HasPrefix(s.text[end:], " = ") {
		return end + len(" = ")
	}
	return index
}
