package diagnostic

import (
	"math/bits"
	"slices"
	"strings"
)

var errorKeywords = [...]string{
	"rror:", "rror[", "ERROR", "ERR!", "FAIL", "fatal:", "panic:", "not found", "No such", "denied",
}

// keywordMasks[offset][char] has bit i set if errorKeywords[i][offset] is char.
// It lets one pass over a line search for all keywords.
var keywordMasks = buildKeywordMasks()

func buildKeywordMasks() (masks [3][256]uint16) {
	for i, keyword := range errorKeywords {
		for offset := range masks {
			masks[offset][keyword[offset]] |= 1 << i
		}
	}
	return masks
}

// ContainsErrorKeyword reports whether line contains a word that programs commonly print with an error.
func ContainsErrorKeyword(line string) bool {
	for i := range len(line) - 2 {
		candidates := keywordMasks[0][line[i]] & keywordMasks[1][line[i+1]] & keywordMasks[2][line[i+2]]
		for ; candidates != 0; candidates &= candidates - 1 {
			if strings.HasPrefix(line[i:], errorKeywords[bits.TrailingZeros16(candidates)]) {
				return true
			}
		}
	}
	return false
}

// isErrorMessage excludes indented lines, which are usually source code, stack frames or help text.
func isErrorMessage(line string) bool {
	isIndented := hasAnyPrefix(line, "  ", "\t")
	if isIndented || strings.Contains(line, " | ") || hasAnyPrefix(line, "(pass)", "Warning:", "warning:") {
		return false
	}
	return ContainsErrorKeyword(line) ||
		hasAnyPrefix(line, "** (", "failed to ", "Failed to ", "unknown ", "Unknown ", "cannot ", "Cannot ") ||
		strings.Contains(line, "no such file")
}

// mayBeErrorMessage accepts an unindented line with a word that suggests a failure.
func mayBeErrorMessage(line string) bool {
	const maxMessageSize = 240
	if len(line) > maxMessageSize || hasAnyPrefix(line, " ", "\t", "hint:", "(pass)") {
		return false
	}
	line = strings.ToLower(line)
	return slices.ContainsFunc([]string{
		"error", "failed", "cannot", "can't", "could not", "unable to", "invalid", "illegal", "unmatched", "unexpected",
		"not supported", "not allowed", "timeout", "timed out", "conflict", "nothing to commit", "no tests ",
	}, func(word string) bool { return strings.Contains(line, word) })
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// cutAnyPrefix removes the first of prefixes that text starts with.
func cutAnyPrefix(text string, prefixes ...string) (rest string, ok bool) {
	for _, prefix := range prefixes {
		if rest, ok = strings.CutPrefix(text, prefix); ok {
			return rest, true
		}
	}
	return text, false
}

// cutNumber removes the decimal number that text starts with.
func cutNumber(text string) (number int, rest string, ok bool) {
	const maxDigits = 9
	size := 0
	for size < len(text) && size < maxDigits && '0' <= text[size] && text[size] <= '9' {
		number = number*10 + int(text[size]-'0')
		size++
	}
	return number, text[size:], size > 0
}

// isFilePath reports whether text is one word that ends with a file extension.
func isFilePath(text string) bool {
	const maxExtensionSize = 7
	dotIndex := strings.LastIndexByte(text, '.')
	extension := text[dotIndex+1:]
	if dotIndex <= 0 || extension == "" || len(extension) > maxExtensionSize || strings.ContainsAny(text, " \t\"'`") {
		return false
	}
	return !strings.ContainsFunc(extension, func(r rune) bool { return r < 'a' || r > 'z' })
}
