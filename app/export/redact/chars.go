package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// charClass is a set of byte categories. Line breaks and other control characters are in none.
type charClass uint16

const (
	lower charClass = 1 << iota
	upper
	digit
	underscore
	dash
	dot
	plus
	slash
	equals
	blank
	nonASCII
	symbol

	letter    = lower | upper
	alnum     = letter | digit
	wordChar  = alnum | underscore
	base64Std = alnum | plus | slash | equals
	base64URL = wordChar | dash
	visible   = wordChar | dash | dot | plus | slash | equals | nonASCII | symbol
)

var charClasses = buildCharClasses()

func buildCharClasses() (classes [256]charClass) {
	punctuation := [utf8.RuneSelf]charClass{
		'_': underscore, '-': dash, '.': dot, '+': plus, '/': slash, '=': equals, ' ': blank, '\t': blank,
	}
	for c := range classes {
		switch {
		case 'a' <= c && c <= 'z':
			classes[c] = lower
		case 'A' <= c && c <= 'Z':
			classes[c] = upper
		case '0' <= c && c <= '9':
			classes[c] = digit
		case c >= utf8.RuneSelf:
			classes[c] = nonASCII
		case punctuation[c] != 0 || c < ' ':
			classes[c] = punctuation[c]
		default:
			classes[c] = symbol
		}
	}
	return classes
}

func inClass(c byte, set charClass) bool { return charClasses[c]&set != 0 }

func isAnyOf(c byte, chars string) bool { return strings.IndexByte(chars, c) >= 0 }

// skipClass returns the end of the run of bytes in set that starts at index.
func skipClass(text string, index int, set charClass) int {
	for index < len(text) && inClass(text[index], set) {
		index++
	}
	return index
}

// skipClassUpTo is skipClass for a run of at most limit bytes.
func skipClassUpTo(text string, index int, set charClass, limit int) int {
	return skipClass(text[:min(len(text), index+limit)], index, set)
}

// skipClassBackward returns the start of the run of at most limit bytes in set that ends at index.
func skipClassBackward(text string, index int, set charClass, limit int) int {
	for minIndex := max(index-limit, 0); index > minIndex && inClass(text[index-1], set); {
		index--
	}
	return index
}

// collectClasses returns the union of the classes of the bytes of text.
func collectClasses(text string) charClass {
	var set charClass
	for i := range len(text) {
		set |= charClasses[text[i]]
	}
	return set
}

func containsClass(text string, set charClass) bool { return collectClasses(text)&set != 0 }

func consistsOf(text string, set charClass) bool { return skipClass(text, 0, set) == len(text) }

func measureLongestRun(text string, set charClass) int {
	longest := 0
	for i := 0; i < len(text); i++ {
		end := skipClass(text, i, set)
		longest = max(longest, end-i)
		i = end
	}
	return longest
}

func isHex(text string) bool {
	for i := range len(text) {
		if text[i]-'0' >= 10 && text[i]|0x20-'a' >= 6 {
			return false
		}
	}
	return true
}

func toLowerASCII(c byte) byte {
	if c-'A' < 26 {
		return c + 'a' - 'A'
	}
	return c
}

// hasPrefixFold compares ASCII letters in any case. The prefix must be in lower case.
func hasPrefixFold(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	// The last byte rejects most texts that share a trigram with prefix.
	for i := len(prefix) - 1; i >= 0; i-- {
		if toLowerASCII(text[i]) != prefix[i] {
			return false
		}
	}
	return true
}

// wordList is a constant set of words, with a space on both sides of each. Unlike a map it needs no initialization.
type wordList string

func (l wordList) contains(word string) bool {
	if len(word) >= 32 || word == "" || strings.IndexByte(word, ' ') >= 0 {
		return false
	}
	for start := 1; ; start++ {
		offset := strings.Index(string(l[start:]), word)
		if offset < 0 {
			return false
		}
		start += offset
		if l[start-1] == ' ' && l[start+len(word)] == ' ' {
			return true
		}
	}
}

func (l wordList) containsFold(word string) bool {
	return len(word) < 32 && l.contains(strings.ToLower(word))
}

// hasSubstringOf reports whether any word of l occurs in text, in any case.
func (l wordList) hasSubstringOf(text string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsSeq(string(l)) {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// findLineEnd returns the index of the first line break from index on, or len(text).
func findLineEnd(text string, index int) int {
	if length := strings.IndexByte(text[index:], '\n'); length >= 0 {
		return index + length
	}
	return len(text)
}

// findLineRange returns the range of the line that contains index, without its line break.
func findLineRange(text string, index int) (start, end int) {
	return strings.LastIndexByte(text[:index], '\n') + 1, findLineEnd(text, index)
}

// skipLineNumber skips the line number that a file reader or grep -n prints at the line start index.
func skipLineNumber(text string, index int) int {
	const maxWidth = 8
	numberStart := skipClassUpTo(text, index, blank, maxWidth)
	numberEnd := skipClassUpTo(text, numberStart, digit, maxWidth)
	if numberEnd == numberStart {
		return index
	}
	for _, separator := range [...]string{"\t", "→", ": ", ":\t", "- ", "| "} {
		if strings.HasPrefix(text[numberEnd:], separator) {
			return numberEnd + len(separator)
		}
	}
	return index
}

// skipLinePrefix skips a line number, a diff sign and indentation at the line start index.
func skipLinePrefix(text string, index int) int {
	const maxIndentation = 128
	index = skipLineNumber(text, index)
	if strings.HasPrefix(text[index:], "+") || strings.HasPrefix(text[index:], "-  ") {
		index++
	}
	return skipClassUpTo(text, index, blank, maxIndentation)
}

// foldCase returns text in lower case, with every character at its original offset.
func foldCase(text string) string {
	folded := []byte(text)
	for i, r := range text {
		if r < utf8.RuneSelf {
			folded[i] = toLowerASCII(byte(r))
		} else if lowered := unicode.ToLower(r); lowered != r && utf8.RuneLen(lowered) == utf8.RuneLen(r) {
			utf8.EncodeRune(folded[i:], lowered)
		}
	}
	return string(folded)
}
