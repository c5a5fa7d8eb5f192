package redact

import "strings"

const (
	// passwordNouns name a password in a sentence.
	passwordNouns = "password,passphrase,passcode,passwort,kennwort,mot de passe,contraseña,senha,wachtwoord"
	// nearbyKeywords make a word with the typical shape of a password secret, whatever the syntax between them.
	nearbyKeywords = "password,passwd,passphrase,passcode,smtppass, pw ,-pw , pwd ,--secret ,api key ,securestring," +
		"logged in as,login is ,net user ,user add "
	// copulas precede the value that a sentence gives to a noun.
	copulas wordList = " is was be to now 's = ist lautet est es é "
	// emphasisMarks enclose a value in Markdown, and sentenceMarks follow it.
	emphasisMarks = "*`\"'\\"
	sentenceMarks = ".,;)"
)

// buildProseRules finds the passwords that a sentence states at a distance from the noun.
func buildProseRules() []rule {
	var rules []rule
	for noun := range strings.SplitSeq(passwordNouns, ",") {
		match := func(s *scanner, index int) {
			if !inClass(s.byteAt(index-1), wordChar) && !inClass(s.byteAt(index+len(noun)), wordChar) {
				s.matchValueAfterNoun(index + len(noun))
				s.matchValueBeforeNoun(index)
			}
		}
		rules = append(rules, newRules(noun, match)...)
	}
	return append(rules, newRules(nearbyKeywords, (*scanner).matchNearbyPasswords)...)
}

// isPasswordLike reports whether a word with only a weak context reads as a password and not as a technical term.
func isPasswordLike(word string) bool {
	const technicalTerms wordList = " argon2 pbkdf2 sha1 sha2 sha3 sha5 sha- md5 base32 base64 utf8 utf-8 utf16 aes" +
		" oauth 1password int32 int64 "
	classes := collectClasses(word)
	// VARCHAR255 and step2b are identifiers.
	isIdentifier := classes&symbol == 0 && (classes&lower == 0 || classes&upper == 0 && countDigits(word) < 2)
	return len(word) >= minKnownSize && len(word) < probeSize && hasLettersAndDigits(classes) && !isIdentifier &&
		!strings.ContainsAny(word, " \t./:=,()[]{}<>\\") && !isPlaceholder(word) && !technicalTerms.hasSubstringOf(word) &&
		word[0] != '-'
}

func countDigits(text string) int {
	count := 0
	for i := range len(text) {
		if inClass(text[i], digit) {
			count++
		}
	}
	return count
}

// hasPasswordShape reports whether word is letters in both cases with a final number or symbol, as Summer2024! is.
func hasPasswordShape(word string) bool {
	const (
		minSize           = 8
		bitSizes wordList = " 16 32 64 128 256 384 512 1024 2048 4096 25519 "
	)
	suffix := word[skipClassBackward(word, len(word), digit|symbol, len(word)):]
	return len(word) >= minSize && len(suffix) >= 2 && !bitSizes.contains(suffix) &&
		collectClasses(word)&(letter|dash|underscore) == letter && isPasswordLike(word)
}

// matchNearbyPasswords matches the password-shaped words around the keyword at index. If its line ends with a
// colon, the first words of the next lines count too.
func (s *scanner) matchNearbyPasswords(index int) {
	const continuationSize = 40
	start := max(index-len(s.sliceBefore(index, probeSize/2)), s.nearbyEnd)
	end := index + len(s.sliceAfter(index, probeSize))
	if strings.HasSuffix(s.text[index:end], ":") {
		end = min(end+continuationSize, len(s.text))
	}
	isWordByte := func(c byte) bool { return inClass(c, base64URL) || isAnyOf(c, "!@#$%^&") }
	for ; start < end; start++ {
		if !isWordByte(s.text[start]) || isWordByte(s.byteAt(start-1)) {
			continue
		}
		wordEnd := start
		for wordEnd < start+probeSize && isWordByte(s.byteAt(wordEnd)) {
			wordEnd++
		}
		isCode := isAnyOf(s.byteAt(start-1), `./\`) || isAnyOf(s.byteAt(wordEnd), "(/:=") ||
			s.byteAt(wordEnd) == '.' && inClass(s.byteAt(wordEnd+1), alnum)
		if !isCode && hasPasswordShape(s.text[start:wordEnd]) {
			s.addSpan(Password, start, wordEnd)
		}
		start = wordEnd
	}
	s.nearbyEnd = start
}

// matchValueAfterNoun matches "password for the database is VALUE", where the noun ends at index.
func (s *scanner) matchValueAfterNoun(index int) {
	const maxWordCount = 9
	if !isAnyOf(s.byteAt(index), " '") {
		return
	}
	lineEnd := index + len(s.sliceAfter(index, 2*probeSize))
	followsCopula := false
	for range maxWordCount {
		start := skipClass(s.text[:lineEnd], index, blank)
		index = skipClass(s.text[:lineEnd], start, visible)
		word := s.text[start:index]
		if followsCopula && s.matchProseWord(start, index) {
			return
		}
		// Other punctuation ends the sentence or indicates code.
		if word == "" || strings.ContainsAny(word, ",;(){}|") || strings.HasSuffix(word, ".") {
			return
		}
		followsCopula = copulas.containsFold(word) || strings.HasSuffix(word, ":")
	}
}

// matchValueBeforeNoun matches "VALUE as the password", where the noun starts at index.
func (s *scanner) matchValueBeforeNoun(index int) {
	const (
		connectors  wordList = " as is for "
		maxDistance          = len(" as the new database admin ")
	)
	end := index
	for index-end < maxDistance && s.byteAt(end-1) == ' ' {
		start := skipClassBackward(s.text, end-1, letter, maxDistance)
		if connectors.contains(s.text[start:end-1]) && s.byteAt(start-1) == ' ' {
			s.matchProseWord(skipClassBackward(s.text, start-1, visible, probeSize), start-1)
			return
		}
		end = start
	}
}

// matchProseWord matches the word from start to end without its punctuation, and reports whether it is a password.
func (s *scanner) matchProseWord(start, end int) bool {
	word := strings.TrimLeft(s.text[start:end], emphasisMarks)
	start = end - len(word)
	word = strings.TrimRight(word, emphasisMarks+sentenceMarks)
	if !isPasswordLike(word) {
		return false
	}
	s.addSpan(Password, start, start+len(word))
	return true
}
