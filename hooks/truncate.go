package hooks

import (
	"bytes"
	"encoding/json"
	"slices"
	"unicode/utf8"
)

const (
	maxStringSize = 256 << 10
	// maxMemberSize limits each top-level member, so that ids after a large value are retained.
	maxMemberSize    = 1 << 20
	maxTruncatedSize = 6 << 20

	truncationMarker = "… [truncated by awv]"
	truncationMember = `,"awv_truncated":true}`
)

// truncator copies a JSON object from a stream while shortening its long strings and containers.
// A decoder cannot do this: it buffers each token whole, and one string can be the entire payload.
type truncator struct {
	output []byte
	// closers holds the closing bracket of each container that is open in output, outermost first.
	closers []byte
	// depth is the nesting depth of the input.
	depth int

	isInString bool
	// isEscaped is true if the input so far ends in an odd number of backslashes.
	isEscaped bool
	// stringStart and memberStart are the offsets in output of the current string and top-level member.
	stringStart int
	memberStart int
	// isDroppingString and isDroppingMember are true while the rest of an oversized string or member is skipped.
	isDroppingString bool
	isDroppingMember bool
	isTruncated      bool
	lastCommaIndex   int
	// lastCommaClosers is closers as of the last comma, where output can be cut if the input ends early.
	lastCommaClosers []byte
}

func (t *truncator) writeChunk(chunk []byte) {
	for len(chunk) > 0 && len(t.output) < maxTruncatedSize {
		if t.isInString {
			chunk = chunk[t.scanString(chunk):]
		} else {
			t.scanStructure(chunk[0])
			chunk = chunk[1:]
		}
	}
}

// scanString consumes chunk up to and including its next quote, and returns the number of bytes consumed.
func (t *truncator) scanString(chunk []byte) int {
	text, _, hasQuote := bytes.Cut(chunk, []byte{'"'})
	backslashCount := len(text) - len(bytes.TrimRight(text, `\`))
	if backslashCount == len(text) && t.isEscaped {
		backslashCount++
	}
	t.isEscaped = backslashCount%2 == 1
	if !hasQuote {
		t.appendText(text)
		return len(text)
	}
	if t.isEscaped {
		t.isEscaped = false
		t.appendText(chunk[:len(text)+1])
		return len(text) + 1
	}
	t.appendText(text)
	t.isInString = false
	if !t.isDroppingMember && !t.isDroppingString {
		t.output = append(t.output, '"')
	}
	return len(text) + 1
}

func (t *truncator) appendText(text []byte) {
	if t.isDroppingMember || t.isDroppingString {
		return
	}
	t.output = append(t.output, text...)
	if limit := t.stringStart + maxStringSize; len(t.output) > limit {
		t.output = closeString(t.output[:limit], t.stringStart)
		t.isDroppingString = true
		t.isTruncated = true
	}
}

// closeString ends the unterminated string at output[start:], without its last character if that is incomplete.
func closeString(output []byte, start int) []byte {
	const maxCharacterSize = len(`\u0000`)
	for range maxCharacterSize {
		lastRune, runeSize := utf8.DecodeLastRune(output)
		isPartialRune := lastRune == utf8.RuneError && runeSize == 1
		isEmpty := len(output) == start+1
		if isEmpty || !isPartialRune && json.Valid(append(slices.Clip(output[start:]), '"')) {
			break
		}
		output = output[:len(output)-1]
	}
	return append(output, truncationMarker+`"`...)
}

func (t *truncator) scanStructure(char byte) {
	switch char {
	case '"':
		t.isInString = true
		t.isDroppingString = false
		t.stringStart = len(t.output)
	case '{', '[':
		t.depth++
	case '}', ']':
		t.depth--
	case ',':
		t.limitMember()
	}
	if t.isDroppingMember {
		t.isDroppingMember = t.depth > 1
		return
	}
	switch char {
	case '{':
		t.closers = append(t.closers, '}')
	case '[':
		t.closers = append(t.closers, ']')
	case '}', ']':
		t.closers = t.closers[:max(len(t.closers)-1, 0)]
	case ',':
		t.lastCommaIndex = len(t.output)
		t.lastCommaClosers = append(t.lastCommaClosers[:0], t.closers...)
	}
	t.output = append(t.output, char)
}

// limitMember, called at a comma, closes the current top-level member if it exceeds maxMemberSize.
func (t *truncator) limitMember() {
	if t.depth <= 1 {
		t.memberStart = len(t.output)
		return
	}
	isOversized := len(t.output)-t.memberStart > maxMemberSize
	if isOversized && !t.isDroppingMember && len(t.closers) > 1 {
		t.output = appendReversed(t.output, t.closers[1:])
		t.closers = t.closers[:1]
		t.isDroppingMember = true
		t.isTruncated = true
	}
}

func appendReversed(output, closers []byte) []byte {
	for _, closer := range slices.Backward(closers) {
		output = append(output, closer)
	}
	return output
}

// buildResult returns the output with all open strings and containers closed, or unrepaired if it is not JSON.
func (t *truncator) buildResult() []byte {
	if !t.isTruncated && t.depth == 0 {
		return slices.Clone(t.output)
	}
	closedAtEnd := slices.Clone(t.output)
	if t.isInString && !t.isDroppingString && !t.isDroppingMember {
		closedAtEnd = closeString(closedAtEnd, t.stringStart)
	}
	closedAtEnd = appendReversed(closedAtEnd, t.closers)
	closedAtLastComma := appendReversed(slices.Clone(t.output[:t.lastCommaIndex]), t.lastCommaClosers)
	for _, candidate := range [][]byte{closedAtEnd, closedAtLastComma} {
		members, isObject := bytes.CutSuffix(trimInput(candidate), []byte("}"))
		if marked := slices.Concat(members, []byte(truncationMember)); isObject && json.Valid(marked) {
			return marked
		}
	}
	return slices.Clone(t.output)
}
