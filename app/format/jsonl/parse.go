// Package jsonl splits a growing byte stream into JSON records and provides cheap access to their fields.
//
// Each record is scanned once. That pass finds its end, checks its structure and indexes its values.
// Strings, which make up most of a log, are skipped a word at a time and decoded only on demand.
// General JSON libraries need one pass to split, one to validate and one per nesting level,
// which in wasm exceeds the whole time budget of a load.
package jsonl

import (
	"encoding/binary"
	"errors"

	"github.com/agentic-workflow-viewer/awv/app/text/swar"
)

// Limits of one record. A record that exceeds one is skipped, and the rest of its file is read.
const (
	MaxRecordSize = 256 << 20
	MaxDepth      = 1000
	maxValues     = 8 << 20
)

// Reasons for skipping a record.
var (
	ErrSyntax        = errors.New("not valid JSON")
	ErrTruncated     = errors.New("the record is cut off")
	ErrTooLong       = errors.New("the record is over the limit of 256 MB")
	ErrTooDeep       = errors.New("the record is nested over the limit of 1,000 levels")
	ErrTooManyValues = errors.New("the record is over the limit of 8 million values")
)

// token is one value or key. The tokens of its children follow it directly.
type token struct {
	start, end uint32
	// nextIndex is the index of the first token that is not inside this one.
	// While a container is being parsed, it holds the index of the enclosing container.
	nextIndex uint32
	// keyMask is the [hashKey] of a string, or the union of those of an object's keys.
	keyMask uint32
}

// hashKey maps a key to one of 32 bits, so that most lookups of an absent key return immediately.
func hashKey(size int, lastByte byte) uint32 { return 1 << ((uint(size)*5 + uint(lastByte)) & 31) }

// document is a parsed JSON value.
type document struct {
	data   []byte
	tokens []token
	// newlineCount is the number of line breaks inside the value.
	newlineCount int
}

// Parse parses data as one JSON value. For invalid data, it returns a [Missing] value.
func Parse(data []byte) Value {
	// The initial capacity fits a typical record and saves seven reallocations.
	return (&Parser{document{tokens: make([]token, 0, min(len(data)/8, 96))}}).Parse(data)
}

// Parser is like [Parse], but reuses its memory. Each value is valid only until the next call.
type Parser struct{ doc document }

// Parse parses data as one JSON value.
func (p *Parser) Parse(data []byte) Value {
	doc := &p.doc
	valueEnd, err := doc.parse(data)
	if err != nil {
		return Value{}
	}
	if spaceEnd, _ := skipSpace(data, valueEnd); spaceEnd != len(data) {
		return Value{}
	}
	return Value{doc: doc}
}

// tokenSet is a bit set of the tokens that the parser accepts next.
type tokenSet uint

const (
	expectValue tokenSet = 1 << iota
	expectKey
	expectColon
	expectComma
	expectClose
)

// parse indexes the value at the start of data and returns its end offset.
// It is the hottest loop of a load, so its state stays in local variables.
func (d *document) parse(data []byte) (int, error) {
	var (
		tokens         = d.tokens[:0]
		expected       = expectValue
		containerIndex uint32
		depth          int
		// closingBracket ends the innermost container.
		closingBracket byte
	)
	d.data = data
	d.newlineCount = 0
	for i := 0; i < len(data); {
		start := i
		switch char := data[i]; {
		case char == '"' && expected&(expectKey|expectValue) != 0:
			i = findStringEnd(data, i+1)
			if i == len(data) || data[i] != '"' {
				return 0, classifyInvalidValue(data, start, i)
			}
			i++
			keyMask := hashKey(i-start-2, data[i-2])
			tokens = append(tokens, newLeafToken(start, i, len(tokens), keyMask))
			if expected&expectKey != 0 {
				tokens[containerIndex].keyMask |= keyMask
				expected = expectColon
				// Consuming the colon here saves an iteration.
				if i < len(data) && data[i] == ':' {
					expected = expectValue
					i++
				}
				continue
			}
		case char == ',' && expected&expectComma != 0:
			expected = expectMember(closingBracket)
			i++
			continue
		case char == ':' && expected == expectColon:
			expected = expectValue
			i++
			continue
		case isOpeningBracket(char) && expected&expectValue != 0 && depth < MaxDepth:
			depth++
			tokens = append(tokens, token{start: uint32(i), nextIndex: containerIndex})
			containerIndex = uint32(len(tokens) - 1)
			closingBracket = toClosingBracket(char)
			expected = expectMember(closingBracket) | expectClose
			i++
			continue
		case char == closingBracket && expected&expectClose != 0:
			i++
			container := &tokens[containerIndex]
			containerIndex = container.nextIndex
			container.end = uint32(i)
			container.nextIndex = uint32(len(tokens))
			closingBracket = toClosingBracket(data[tokens[containerIndex].start])
			depth--
		case isSpace(char):
			var newlineCount int
			i, newlineCount = skipSpace(data, i)
			d.newlineCount += newlineCount
			continue
		case expected&expectValue != 0:
			i = findScalarEnd(data, i)
			if !isValidScalar(data[start:i]) {
				return 0, classifyInvalidValue(data, start, i)
			}
			tokens = append(tokens, newLeafToken(start, i, len(tokens), 0))
		default:
			return 0, ErrSyntax
		}

		// A value has just ended.
		if depth == 0 {
			d.tokens = tokens
			return i, nil
		}
		if len(tokens) > maxValues {
			return 0, ErrTooManyValues
		}
		expected = expectComma | expectClose
		if i < len(data) && data[i] == ',' {
			expected = expectMember(closingBracket)
			i++
		}
	}
	return 0, ErrTruncated
}

func newLeafToken(start, end, tokenIndex int, keyMask uint32) token {
	return token{start: uint32(start), end: uint32(end), nextIndex: uint32(tokenIndex + 1), keyMask: keyMask}
}

func isOpeningBracket(char byte) bool { return char == '{' || char == '[' }

// toClosingBracket relies on ASCII: both '}' and ']' are two codes after their opening bracket.
func toClosingBracket(openingBracket byte) byte { return openingBracket + 2 }

// expectMember returns the token that starts a member of the container that closingBracket ends.
func expectMember(closingBracket byte) tokenSet {
	if closingBracket == '}' {
		return expectKey
	}
	return expectValue
}

// classifyInvalidValue returns the error for the value in data[start:end], which the parser has rejected.
func classifyInvalidValue(data []byte, start, end int) error {
	switch {
	case isOpeningBracket(data[start]):
		return ErrTooDeep // Where a value is expected, only MaxDepth rejects a container.
	case end == len(data):
		return ErrTruncated
	}
	return ErrSyntax
}

// findStringEnd returns the index of the first unescaped quote or line break from i on, or len(data).
// It does not validate escapes, so an invalid one corrupts a character instead of losing the record.
func findStringEnd(data []byte, i int) int {
	for ; ; i++ {
		for ; i+16 <= len(data); i += 16 {
			block := (*[16]byte)(data[i : i+16])
			lowMatches := swar.MatchQuoteOrControl(binary.LittleEndian.Uint64(block[:8]))
			highMatches := swar.MatchQuoteOrControl(binary.LittleEndian.Uint64(block[8:]))
			if lowMatches|highMatches != 0 {
				i += swar.FirstMatchIndexOfTwo(lowMatches, highMatches)
				break
			}
		}
		if i == len(data) || data[i] == '\n' {
			return i
		}
		if data[i] == '"' {
			backslashCount := 0
			for data[i-1-backslashCount] == '\\' {
				backslashCount++
			}
			if backslashCount&1 == 0 {
				return i
			}
		}
	}
}

func isSpace(char byte) bool { return char == ' ' || char == '\n' || char == '\r' || char == '\t' }

func skipSpace(data []byte, i int) (end, newlineCount int) {
	for ; i < len(data) && isSpace(data[i]); i++ {
		if data[i] == '\n' {
			newlineCount++
		}
	}
	return i, newlineCount
}

func findScalarEnd(data []byte, i int) int {
	for i < len(data) && data[i] != ',' && data[i] != '}' && data[i] != ']' && data[i] > ' ' {
		i++
	}
	return i
}

// isValidScalar reports whether text is a literal, or consists of number characters and ends in a digit.
// It is small enough to be inlined.
func isValidScalar(text []byte) bool {
	switch string(text) {
	case "true", "false", "null":
		return true
	case "":
		return false
	}
	for _, char := range text {
		if !isDigit(char) && char != '-' && char != '.' && char != '+' && char|0x20 != 'e' {
			return false
		}
	}
	return isDigit(text[len(text)-1])
}

func isDigit(char byte) bool { return char-'0' < 10 }
