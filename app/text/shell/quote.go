package shell

import (
	"strings"
	"unicode"
)

// IsPlainWord reports whether every shell takes word literally, and no program takes it for an option.
func IsPlainWord(word string) bool {
	isSpecial := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/", r)
	}
	return word != "" && word[0] != '-' && !strings.ContainsFunc(word, isSpecial)
}

// QuotePath returns path as one word that a user can paste into a shell of the path's operating system.
// isSafe is false if some common shell would interpret a part of it whatever the quotes.
func QuotePath(path string) (quoted string, isSafe bool) {
	if IsPlainWord(path) {
		return path, true
	}
	// PowerShell also takes typographic quotes for quotes.
	if strings.ContainsFunc(path, func(r rune) bool { return !unicode.IsPrint(r) || r >= '‘' && r <= '„' }) {
		return "", false
	}
	if strings.HasPrefix(path, "/") {
		// fish interprets backslashes inside single quotes.
		return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'", !strings.Contains(path, `\`)
	}
	// cmd.exe has only double quotes, inside which it, PowerShell and bash expand these characters.
	return `"` + path + `"`, !strings.ContainsAny(path, "\"$`%!") && !strings.HasSuffix(path, `\`)
}
