package textfmt

import (
	"strings"
	"unicode/utf8"
)

// RelativePath returns text with the paths below directory made relative to it.
func RelativePath(text, directory string) string {
	directory = strings.TrimRight(directory, `/\`)
	return replaceDirectory(text, directory, directory)
}

// RemoveDirectory is like [RelativePath], and also writes "." for directory itself,
// including where it starts the name of a sibling such as "shop.worktrees".
func RemoveDirectory(text, directory string) string {
	return replaceDirectory(text, strings.TrimRight(directory, `/\`), ".")
}

// replaceDirectory removes directory from the start of longer paths, and writes replacement where it ends a word.
func replaceDirectory(text, directory, replacement string) string {
	if directory == "" || !strings.Contains(text, directory) {
		return text
	}
	var output strings.Builder
	for position := 0; ; {
		offset := strings.Index(text[position:], directory)
		if offset < 0 {
			return output.String() + text[position:]
		}
		start := position + offset
		output.WriteString(text[position:start])
		position = start + len(directory)
		suffix := text[position:]
		relativePath := strings.TrimLeft(suffix, `/\`)
		switch {
		case !canStartPath(text[:start]), suffix != "" && isAlphanumeric(suffix[0]):
			output.WriteString(directory)
		case len(relativePath) < len(suffix):
			position = len(text) - len(relativePath)
		default:
			output.WriteString(replacement)
		}
	}
}

// canStartPath reports whether a path can start after prefix. It cannot if prefix ends inside another path.
func canStartPath(prefix string) bool {
	if prefix == "" {
		return true
	}
	lastByte := prefix[len(prefix)-1]
	head := prefix[:len(prefix)-1]
	endsWithOption := head == "-" || strings.HasSuffix(head, " -")
	endsWithEscape := strings.HasSuffix(head, `\`) && strings.IndexByte("nrt", lastByte) >= 0
	endsWithName := isAlphanumeric(lastByte) || strings.IndexByte("_-.~*})", lastByte) >= 0
	return endsWithOption || endsWithEscape || !endsWithName
}

// isAlphanumeric counts every non-ASCII byte as part of a letter.
func isAlphanumeric(c byte) bool { return c >= utf8.RuneSelf || c|0x20-'a' < 26 || c-'0' < 10 }
