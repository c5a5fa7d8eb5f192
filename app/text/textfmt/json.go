package textfmt

import (
	"fmt"
	"unicode/utf8"
)

// EscapeJSONControls escapes the characters in document that a terminal interprets and encoding/json does not
// escape, such as U+009B. They occur only in strings, whose values are unchanged.
func EscapeJSONControls(document []byte) []byte {
	var escaped []byte
	copiedSize := 0
	for offset := 0; offset < len(document); {
		character, size := utf8.DecodeRune(document[offset:])
		if character >= 0x7f && isUnsafeControl(character) {
			escaped = append(escaped, document[copiedSize:offset]...)
			escaped = fmt.Appendf(escaped, `\u%04x`, character)
			copiedSize = offset + size
		}
		offset += size
	}
	if escaped == nil {
		return document
	}
	return append(escaped, document[copiedSize:]...)
}
