// Package textfmt formats log text and numbers as short plain text, identically
// for the page, the terminal and exports.
package textfmt

import (
	"strings"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
	"github.com/agentic-workflow-viewer/awv/app/text/swar"
)

// MaxLineSize is the number of bytes after which [SingleLine] truncates.
const MaxLineSize = 160

// SingleLine returns the start of text as one line that is safe in a terminal.
// It collapses whitespace and drops escape sequences and control characters.
// The result is a copy, so it does not retain the memory of text.
func SingleLine(text string) string {
	var buffer [MaxLineSize + 2*utf8.UTFMax]byte
	line := buffer[:0]
	hasPendingSpace := false
	for i := 0; i < len(text); {
		if prefixSize := measureCleanPrefix(text[i:], MaxLineSize-len(line), hasPendingSpace); prefixSize > 0 {
			line = append(line, text[i:i+prefixSize]...)
			i += prefixSize
			continue
		}
		r := rune(text[i])
		size := 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(text[i:])
		}
		switch {
		case r == ansi.Escape:
			size = ansi.SequenceSize(text[i:])
		case r <= ' ' || r >= 0x7f && isUnsafeControl(r):
			hasPendingSpace = len(line) > 0
		case len(line) >= MaxLineSize:
			return string(append(line, "…"...))
		case hasPendingSpace:
			line = append(line, ' ')
			line = utf8.AppendRune(line, r)
			hasPendingSpace = false
		default:
			line = utf8.AppendRune(line, r)
		}
		i += size
	}
	return string(line)
}

// measureCleanPrefix returns the length, up to maxSize, of the prefix of text that needs no change:
// printable ASCII words separated by single spaces.
func measureCleanPrefix(text string, maxSize int, hasPendingSpace bool) int {
	if hasPendingSpace || text[0] == ' ' {
		return 0
	}
	prefixSize := 0
	end := min(len(text), maxSize)
	for ; prefixSize+9 <= end; prefixSize += 8 {
		word := swar.LoadWord(text[prefixSize : prefixSize+8])
		mask := swar.MatchUnprintable(word) | swar.MatchPair(word, swar.LoadWord(text[prefixSize+1:prefixSize+9]), ' ')
		if mask != 0 {
			prefixSize += swar.FirstMatchIndex(mask)
			break
		}
	}
	// A space belongs to the prefix only if a word follows, which the loop below checks.
	if prefixSize > 0 && text[prefixSize-1] == ' ' {
		prefixSize--
	}
	for ; prefixSize < end; prefixSize++ {
		isSpaceBeforeWord := text[prefixSize] == ' ' && prefixSize+1 < end && isVisibleASCII(text[prefixSize+1])
		if !isVisibleASCII(text[prefixSize]) && !isSpaceBeforeWord {
			break
		}
	}
	return prefixSize
}

func isVisibleASCII(char byte) bool { return char-'!' < 0x7f-'!' }

// isUnsafeControl reports whether r, which is at least 0x7f, is a terminal control, line separator or bidi control.
func isUnsafeControl(r rune) bool {
	return r <= 0x9f || 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

// Truncate shortens text to at most maxLength characters, including a final ellipsis.
func Truncate(text string, maxLength int) string {
	if utf8.RuneCountInString(text) <= maxLength {
		return text
	}
	return strings.TrimRight(string([]rune(text)[:max(maxLength-1, 0)]), " ") + "…"
}

// ShortenPaths is like [RelativePath], and also removes the leading directories of each path that is still long.
func ShortenPaths(text, directory string) string {
	const maxPathSize = 40
	words := strings.Split(RelativePath(text, directory), " ")
	for i, word := range words {
		shortened := word
		for len(shortened) > maxPathSize && strings.ContainsAny(shortened, `/\`) {
			shortened = shortened[strings.IndexAny(shortened, `/\`)+1:]
		}
		isPath := !strings.Contains(word, "://") && !strings.Contains(word, "=")
		if shortened != word && isPath {
			openingQuote := word[:len(word)-len(strings.TrimLeft(word, `'"`))]
			words[i] = openingQuote + "…/" + shortened
		}
	}
	return strings.Join(words, " ")
}

// Sanitize returns text of any length as one line that is safe in a terminal.
func Sanitize(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r >= 0x7f && isUnsafeControl(r) {
			return ' '
		}
		return r
	}, ansi.Strip(text))
}
