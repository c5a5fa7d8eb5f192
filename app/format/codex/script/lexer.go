package script

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/swar"
)

type tokenKind uint8

const (
	wordToken tokenKind = iota
	stringToken
	templateToken
	// punctuationToken includes regular expression literals, which are never evaluated.
	punctuationToken
)

type token struct {
	kind tokenKind
	// text is the token's source text, including quotes.
	text   string
	offset int
	// pairIndex is the index of the matching bracket, or of the last token if the bracket is never closed.
	// For other tokens it is the token's own index.
	pairIndex int
}

// tokenize appends the tokens of source, without comments, to the empty slice tokens. It accepts invalid syntax.
func tokenize(tokens []token, source string) []token {
	var buffer [16]int
	openBrackets := buffer[:0]
	for i := 0; i < len(source); {
		next := token{kind: punctuationToken, offset: i, pairIndex: len(tokens)}
		end := i + 1
		switch c, rest := source[i], source[i:]; {
		case c <= ' ':
			i++
			continue
		case isWordByte(c):
			next.kind = wordToken
			for end < len(source) && isWordByte(source[end]) {
				end++
			}
		case c == '"' || c == '\'':
			next.kind = stringToken
			end = findStringEnd(source, i, 0)
		case c == '`':
			next.kind = templateToken
			end = findStringEnd(source, i, 0)
		case c == '(' || c == '[' || c == '{':
			openBrackets = append(openBrackets, len(tokens))
		case c == ')' || c == ']' || c == '}':
			if len(openBrackets) > 0 {
				next.pairIndex = openBrackets[len(openBrackets)-1]
				openBrackets = openBrackets[:len(openBrackets)-1]
				tokens[next.pairIndex].pairIndex = len(tokens)
			}
		case strings.HasPrefix(rest, "//"):
			i = skipPast(source, i, "\n")
			continue
		case strings.HasPrefix(rest, "/*"):
			i = skipPast(source, i+2, "*/")
			continue
		case c == '/' && expectsOperand(tokens):
			end = findRegexpEnd(source, i)
		case strings.HasPrefix(rest, "=>"):
			end++
		}
		next.text = source[i:end]
		tokens = append(tokens, next)
		i = end
	}
	for _, index := range openBrackets {
		tokens[index].pairIndex = len(tokens) - 1
	}
	return tokens
}

func isWordByte(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == '$' || c >= 0x80
}

// skipPast returns the offset after the first delimiter at or after start, or len(source).
func skipPast(source string, start int, delimiter string) int {
	if index := strings.Index(source[start:], delimiter); index >= 0 {
		return start + index + len(delimiter)
	}
	return len(source)
}

// findStringEnd returns the offset after the string or template literal that begins at start.
func findStringEnd(source string, start, depth int) int {
	quote := source[start]
	for i := swar.SkipPlain(source, start+1, quote, '$'); i < len(source); i = swar.SkipPlain(source, i+1, quote, '$') {
		switch c := source[i]; {
		case c == quote, c == '\n' && quote != '`':
			return i + 1
		case c == '\\':
			i++
		case c == '$' && quote == '`' && depth < maxDepth && strings.HasPrefix(source[i:], "${"):
			i = findInterpolationEnd(source, i, depth+1) - 1
		}
	}
	return len(source)
}

// findInterpolationEnd returns the offset after the "${…}" that begins at start.
func findInterpolationEnd(source string, start, depth int) int {
	openBraceCount := 0
	for i := start + 1; i < len(source); i++ {
		switch source[i] {
		case '{':
			openBraceCount++
		case '}':
			openBraceCount--
			if openBraceCount == 0 {
				return i + 1
			}
		case '"', '\'', '`':
			i = findStringEnd(source, i, depth) - 1
		}
	}
	return len(source)
}

// expectsOperand reports whether a slash after tokens starts a regular expression rather than a division.
func expectsOperand(tokens []token) bool {
	if len(tokens) == 0 {
		return true
	}
	last := tokens[len(tokens)-1]
	return last.text == "return" || last.kind == punctuationToken && last.text != ")" && last.text != "]"
}

func findRegexpEnd(source string, start int) int {
	isInClass := false
	for i := start + 1; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			isInClass = c == '['
		case c == '/' && !isInClass, c == '\n':
			return i + 1
		}
	}
	return len(source)
}
