package export

import (
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
)

// valueDelimiters are the characters that start or end a value in plain text, JSON and XML.
const valueDelimiters = "\n\"'<>:=,|"

// firstIdeograph starts the scripts that are written without spaces. Each of their characters is one word.
const firstIdeograph = 0x2E80

// normalizedText is a text reduced to its letters and digits in lower case,
// so that it is the same after wrapping, quoting, colouring and JSON or XML escaping.
type normalizedText struct {
	letters []byte
	words   []word
}

type word struct {
	// offset is the index of the word's first byte in normalizedText.letters.
	offset int
	source span
	// startsValue is set if one of valueDelimiters, or the start of the text, precedes the word.
	startsValue bool
}

// reset replaces the content with the normalized form of text.
func (n *normalizedText) reset(text string) {
	n.letters = n.letters[:0]
	n.words = n.words[:0]
	isInWord := false
	isAfterDelimiter := true
	for position := 0; position < len(text); {
		character, size := decodeCharacter(text[position:])
		start := position
		position += size
		if character == ansi.Escape {
			continue
		}
		if !unicode.IsLetter(character) && !unicode.IsDigit(character) {
			isInWord = false
			isAfterDelimiter = isAfterDelimiter || character != ' ' && strings.ContainsRune(valueDelimiters, character)
			continue
		}
		if !isInWord || character >= firstIdeograph {
			n.words = append(n.words, word{offset: len(n.letters), source: span{start: start}, startsValue: isAfterDelimiter})
		}
		isInWord = character < firstIdeograph
		isAfterDelimiter = false
		n.letters = utf8.AppendRune(n.letters, unicode.ToLower(character))
		n.words[len(n.words)-1].source.end = position
	}
}

func (n *normalizedText) wordEnd(index int) int {
	if index+1 < len(n.words) {
		return n.words[index+1].offset
	}
	return len(n.letters)
}

func (n *normalizedText) wordLetters(index int) []byte {
	return n.letters[n.words[index].offset:n.wordEnd(index)]
}

// findLastWord returns the index of the word that contains the last of size bytes, counted from the word at
// firstIndex.
func (n *normalizedText) findLastWord(firstIndex, size int) int {
	lastIndex := firstIndex
	for lastIndex+1 < len(n.words) && n.wordEnd(lastIndex) < n.words[firstIndex].offset+size {
		lastIndex++
	}
	return lastIndex
}

// sourceSpan returns the range in the original text of the words that cover size bytes from the word at firstIndex.
func (n *normalizedText) sourceSpan(firstIndex, size int) span {
	return span{n.words[firstIndex].source.start, n.words[n.findLastWord(firstIndex, size)].source.end}
}

// isCompleteValue reports whether size bytes from the word at firstIndex have a delimiter on both sides.
func (n *normalizedText) isCompleteValue(firstIndex, size int) bool {
	lastIndex := n.findLastWord(firstIndex, size)
	endsValue := lastIndex+1 == len(n.words) || n.words[lastIndex+1].startsValue
	return n.words[firstIndex].startsValue && endsValue && n.wordEnd(lastIndex) == n.words[firstIndex].offset+size
}

// decodeCharacter returns the first character of text and its encoded size. It decodes a terminal escape sequence as
// one ansi.Escape.
func decodeCharacter(text string) (rune, int) {
	switch text[0] {
	case ansi.Escape:
		return ansi.Escape, ansi.SequenceSize(text)
	case '\\':
		return decodeBackslashEscape(text)
	case '&':
		const maxEntitySize = 10
		size := strings.IndexByte(text[:min(len(text), maxEntitySize)], ';') + 1
		if decoded := html.UnescapeString(text[:size]); utf8.RuneCountInString(decoded) == 1 {
			character, _ := utf8.DecodeRuneInString(decoded)
			return character, size
		}
	}
	return utf8.DecodeRuneInString(text)
}

// decodeBackslashEscape treats any number of backslashes as one, because JSON may be nested in JSON strings.
func decodeBackslashEscape(text string) (rune, int) {
	const unicodeEscapeSize = len("u0000")
	escape := strings.TrimLeft(text, `\`)
	prefixSize := len(text) - len(escape)
	switch {
	case strings.HasPrefix(escape, "n"), strings.HasPrefix(escape, "r"):
		return '\n', prefixSize + 1
	case strings.HasPrefix(escape, "t"):
		return '\t', prefixSize + 1
	case strings.HasPrefix(escape, "u") && len(escape) >= unicodeEscapeSize:
		code, err := strconv.ParseUint(escape[1:unicodeEscapeSize], 16, 16)
		if err == nil && !utf16.IsSurrogate(rune(code)) {
			return rune(code), prefixSize + unicodeEscapeSize
		}
		if err == nil {
			return ' ', prefixSize + unicodeEscapeSize
		}
	}
	return '\\', prefixSize
}
