package search

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/agentic-workflow-viewer/awv/app/text/swar"
)

// matcher returns the byte range of the first case-insensitive match of a query in text, or -1, -1.
type matcher func(text string) (start, end int)

func newMatcher(query string) matcher {
	needle := newPattern(foldCase(query))
	return func(text string) (start, end int) {
		if query == "" {
			return -1, -1
		}
		data := unsafe.Slice(unsafe.StringData(text), len(text)) // data is never written.
		for start := needle.findCandidate(data, 0); start >= 0; start = needle.findCandidate(data, start+1) {
			end := start + len(needle.text)
			if needle.mayMatchPrefix(data[start:], len(needle.text)) && foldCase(text[start:end]) == needle.text {
				return start, end
			}
		}
		return -1, -1
	}
}

// foldCase normalizes the case of text for comparison. It preserves the encoded length of every character.
func foldCase(text string) string { return strings.Map(foldRune, text) }

func foldRune(r rune) rune {
	if folded := unicode.ToLower(unicode.ToUpper(r)); utf8.RuneLen(folded) == utf8.RuneLen(r) {
		return folded
	}
	return r
}

// pattern is a case-folded search string. A byte b may match text[i] if b|caseMask[i] == maskedText[i].
type pattern struct {
	text string
	// caseMask holds, for each byte of text, the bits that differ between its case variants.
	caseMask   []byte
	maskedText []byte
}

func newPattern(text string) pattern {
	p := pattern{text: text, caseMask: make([]byte, len(text)), maskedText: []byte(text)}
	for offset, r := range text {
		for variant := unicode.SimpleFold(r); variant != r; variant = unicode.SimpleFold(variant) {
			if utf8.RuneLen(variant) != utf8.RuneLen(r) {
				continue
			}
			for i, variantByte := range utf8.AppendRune(nil, variant) {
				p.caseMask[offset+i] |= variantByte ^ text[offset+i]
				p.maskedText[offset+i] |= p.caseMask[offset+i]
			}
		}
	}
	return p
}

// mayMatchPrefix reports whether data may start with the first prefixLength bytes of the pattern.
func (p *pattern) mayMatchPrefix(data []byte, prefixLength int) bool {
	if len(data) < prefixLength {
		return false
	}
	for i, expected := range p.maskedText[:prefixLength] {
		if data[i]|p.caseMask[i] != expected {
			return false
		}
	}
	return true
}

// findCandidate returns the first index from offset at which the pattern or a \u escape may start, or -1.
// It tests eight indexes per iteration, because Go has no vectorized search for WebAssembly.
func (p *pattern) findCandidate(data []byte, offset int) int {
	lastIndex := len(p.maskedText) - 1
	firstMask := swar.BroadcastByte(p.caseMask[0])
	firstExpected := swar.BroadcastByte(p.maskedText[0])
	lastMask := swar.BroadcastByte(p.caseMask[lastIndex])
	lastExpected := swar.BroadcastByte(p.maskedText[lastIndex])
	for maxOffset := len(data) - max(lastIndex, 1) - 8; offset <= maxOffset; offset += 8 {
		firstBytes := binary.LittleEndian.Uint64(data[offset : offset+8])
		secondBytes := binary.LittleEndian.Uint64(data[offset+1 : offset+9])
		lastBytes := binary.LittleEndian.Uint64(data[offset+lastIndex : offset+lastIndex+8])
		patternDiff := ((firstBytes | firstMask) ^ firstExpected) | ((lastBytes | lastMask) ^ lastExpected)
		escapeDiff := (firstBytes ^ swar.BroadcastByte('\\')) | (secondBytes ^ swar.BroadcastByte('u'))
		if matchMask := swar.MatchByte(patternDiff, 0) | swar.MatchByte(escapeDiff, 0); matchMask != 0 {
			return offset + swar.FirstMatchIndex(matchMask)
		}
	}
	for ; offset < len(data); offset++ {
		if data[offset]|p.caseMask[0] == p.maskedText[0] || data[offset] == '\\' {
			return offset
		}
	}
	return -1
}
