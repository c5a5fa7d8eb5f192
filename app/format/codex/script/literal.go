package script

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/swar"
)

// evaluateLiteral returns the JSON-escaped text of a string or template literal. It substitutes the interpolations
// that name a known value. isRaw is set for String.raw.
func (s *Scanner) evaluateLiteral(quoted string, isRaw bool, depth int) string {
	quote := quoted[0]
	text := strings.TrimSuffix(quoted[1:], quoted[:1])
	var builder strings.Builder
	copiedSize := 0
	for i := swar.SkipPlain(text, 0, '"', '$'); i < len(text); i = swar.SkipPlain(text, i+1, '"', '$') {
		c := text[i]
		replacement := ""
		size := 1
		switch rest := text[i:]; {
		case c == '$' && quote == '`' && strings.HasPrefix(rest, "${"):
			size = findInterpolationEnd(rest, 0, 0)
			replacement = s.evaluateInterpolation(rest[:size], depth)
		case c == '\\' && (isRaw || len(rest) == 1):
			size = min(len(rest), 2)
			replacement = escapeString(rest[:size])
		case c == '\\' && isJSONEscape(rest):
			i++
			continue
		case c == '\\':
			replacement, size = convertEscape(rest)
		case c == '"' || c < ' ':
			replacement = escapeByte(c)
		default:
			continue
		}
		if copiedSize == 0 {
			builder.Grow(len(text) + len(text)/8)
		}
		builder.WriteString(text[copiedSize:i])
		builder.WriteString(replacement)
		copiedSize = i + size
		i = copiedSize - 1
	}
	if copiedSize == 0 {
		return text
	}
	builder.WriteString(text[copiedSize:])
	return builder.String()
}

func (s *Scanner) evaluateInterpolation(source string, depth int) string {
	name, key, hasKey := strings.Cut(strings.TrimSpace(strings.TrimSuffix(source[2:], "}")), ".")
	resolved := s.resolveName(name, depth+1)
	if hasKey {
		resolved = resolved.field(key)
	}
	if resolved.hasText() {
		return resolved.text
	}
	s.isExact = false
	return escapeString(source)
}

func isJSONEscape(text string) bool {
	switch text[1] {
	case 'n', '"', '\\', 't', 'r', 'b', 'f', '/':
		return true
	}
	return text[1] == 'u' && !strings.HasPrefix(text, `\u{`)
}

// convertEscape converts the JavaScript-only escape sequence at the start of text to JSON. size is its length in text.
func convertEscape(text string) (replacement string, size int) {
	var digits string
	switch text[1] {
	case '\n':
		return "", 2
	case '0':
		return escapeByte(0), 2
	case 'v':
		return escapeByte('\v'), 2
	case 'x':
		size = min(len(text), len(`\x41`))
		digits = text[2:size]
	case 'u':
		digits, _, _ = strings.Cut(text[3:min(len(text), len(`\u{10ffff}`))], "}")
		size = min(len(digits)+len(`\u{}`), len(text))
	}
	if codePoint, err := strconv.ParseUint(digits, 16, 21); err == nil {
		return escapeString(string(rune(codePoint))), size
	}
	return escapeString(text[1:2]), 2
}

func escapeString(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return text
	}
	var builder strings.Builder
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			builder.WriteString(escapeByte(c))
		} else {
			builder.WriteByte(c)
		}
	}
	return builder.String()
}

func escapeByte(c byte) string {
	switch c {
	case '\n':
		return `\n`
	case '\t':
		return `\t`
	case '"':
		return `\"`
	case '\\':
		return `\\`
	}
	return fmt.Sprintf(`\u%04x`, c)
}
