package jsonl

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/agentic-workflow-viewer/awv/app/text/swar"
)

// escapedText returns the undecoded text between a string's quotes.
func (v Value) escapedText() []byte {
	raw := v.Raw()
	if len(raw) == 0 || raw[0] != '"' {
		return nil
	}
	return raw[1 : len(raw)-1]
}

// Bytes returns a string's text, copying only if it has escapes.
// `switch string(v.Bytes())` does not allocate.
func (v Value) Bytes() []byte {
	text := v.escapedText()
	if swar.Index(text, '\\') < 0 {
		return text
	}
	return unescape(make([]byte, 0, len(text)), text, len(text))
}

// EqualsString reports whether the value is the string text, which must need no escapes.
func (v Value) EqualsString(text string) bool {
	return v.Kind() == String && string(v.escapedText()) == text
}

// Text returns a string as valid UTF-8.
func (v Value) Text() string { return v.Head(len(v.Raw())) }

// Head returns at most the first maxSize bytes of a string. Its cost is independent
// of the string's length, so readers use it for all text that they retain.
func (v Value) Head(maxSize int) string {
	return toValidString(v.HeadInto(make([]byte, 0, min(maxSize+2*utf8.UTFMax, len(v.escapedText()))), maxSize))
}

// HeadInto is like [Value.Head], but uses buffer if it is large enough. The result may be invalid UTF-8.
func (v Value) HeadInto(buffer []byte, maxSize int) []byte {
	head := unescape(buffer[:0], v.escapedText(), maxSize+utf8.UTFMax)
	if len(head) > maxSize {
		for maxSize > 0 && !utf8.RuneStart(head[maxSize]) {
			maxSize--
		}
		head = head[:maxSize]
	}
	return head
}

// Tail returns the lines within approximately the last maxSize bytes of a string.
// Its cost is independent of the string's length.
func (v Value) Tail(maxSize int) string {
	text := v.escapedText()
	if len(text) > maxSize {
		// Starting after a line break guarantees that no escape sequence is split.
		_, text, _ = bytes.Cut(text[len(text)-maxSize:], []byte(`\n`))
	}
	return toValidString(unescape(make([]byte, 0, len(text)), text, len(text)))
}

// HasPrefix reports whether the value is a string that starts with prefix.
func (v Value) HasPrefix(prefix string) bool {
	var buffer [64]byte
	head := unescape(buffer[:0], v.escapedText(), len(prefix))
	return len(head) >= len(prefix) && string(head[:len(prefix)]) == prefix
}

// toValidString converts text to valid UTF-8. It takes ownership of text and does not copy it if it is valid.
func toValidString(text []byte) string {
	if utf8.Valid(text) {
		return unsafe.String(unsafe.SliceData(text), len(text))
	}
	return strings.ToValidUTF8(string(text), "\uFFFD")
}

// unescape appends the decoded text to out, stopping once it has limit bytes.
func unescape(out, text []byte, limit int) []byte {
	for len(text) > 0 && len(out) < limit {
		literal := text[:min(len(text), limit-len(out))]
		if backslashIndex := swar.Index(literal, '\\'); backslashIndex != 0 {
			if backslashIndex > 0 {
				literal = literal[:backslashIndex]
			}
			out = append(out, literal...)
			text = text[len(literal):]
			continue
		}
		// Fast path for the most common escapes.
		if len(text) > 1 && (text[1] == '"' || text[1] == '\\') {
			out = append(out, text[1])
			text = text[2:]
			continue
		}
		r, size := decodeEscape(text)
		out = utf8.AppendRune(out, r)
		text = text[size:]
	}
	return out
}

// decodeEscape decodes the escape sequence at the start of text. An unpaired surrogate,
// which Python writes for undecodable bytes, becomes U+FFFD.
func decodeEscape(text []byte) (r rune, size int) {
	if len(text) < 2 {
		return '\\', 1
	}
	switch text[1] {
	case 'n':
		return '\n', 2
	case 't':
		return '\t', 2
	case 'r':
		return '\r', 2
	case 'b':
		return '\b', 2
	case 'f':
		return '\f', 2
	case '"', '\\', '/':
		return rune(text[1]), 2
	}
	firstUnit, ok := parseCodeUnit(text)
	if !ok {
		return '\\', 1
	}
	if !utf16.IsSurrogate(firstUnit) {
		return firstUnit, 6
	}
	if secondUnit, ok := parseCodeUnit(text[6:]); ok {
		if combined := utf16.DecodeRune(firstUnit, secondUnit); combined != utf8.RuneError {
			return combined, 12
		}
	}
	return utf8.RuneError, 6
}

func parseCodeUnit(text []byte) (rune, bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	var unit [2]byte
	_, err := hex.Decode(unit[:], text[2:6])
	return rune(binary.BigEndian.Uint16(unit[:])), err == nil
}

// Unescape decodes the content of a JSON string literal.
func Unescape(escaped string) string { return Parse([]byte(`"` + escaped + `"`)).Text() }

// CountLines returns the number of lines of a string, without decoding it.
func (v Value) CountLines() int {
	lineCount := 0
	isLineOpen := false
	for text := v.escapedText(); len(text) > 0; {
		backslashIndex := swar.Index(text, '\\')
		if backslashIndex < 0 || backslashIndex+1 == len(text) {
			return lineCount + 1
		}
		isLineOpen = text[backslashIndex+1] != 'n'
		if !isLineOpen {
			lineCount++
		}
		text = text[backslashIndex+2:]
	}
	if isLineOpen {
		lineCount++
	}
	return lineCount
}
