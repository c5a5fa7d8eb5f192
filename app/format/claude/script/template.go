package script

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// template is a text with placeholders. Literal segments are never adjacent.
type template []segment

// segment is literal text or a named placeholder. Placeholders with the same name have the same value.
type segment struct{ literal, placeholder string }

func (s segment) isLiteral() bool { return s.placeholder == "" }

func (t template) concat(suffix template) template {
	result := slices.Clone(t)
	for _, next := range suffix {
		lastIndex := len(result) - 1
		if lastIndex >= 0 && next.isLiteral() && result[lastIndex].isLiteral() {
			result[lastIndex].literal += next.literal
		} else {
			result = append(result, next)
		}
	}
	return result
}

// size estimates the template's memory use in bytes.
func (t template) size() int {
	const segmentOverhead = 32
	size := 0
	for _, current := range t {
		size += segmentOverhead + len(current.literal) + len(current.placeholder)
	}
	return size
}

// asLiteral returns the template's text if it has no placeholders.
func (t template) asLiteral() (string, bool) {
	if len(t) != 1 || !t[0].isLiteral() {
		return "", false
	}
	return t[0].literal, true
}

func (t template) trimSpace() template {
	result := slices.Clone(t)
	if lastIndex := len(result) - 1; lastIndex >= 0 {
		result[0].literal = strings.TrimLeftFunc(result[0].literal, unicode.IsSpace)
		result[lastIndex].literal = strings.TrimRightFunc(result[lastIndex].literal, unicode.IsSpace)
	}
	return slices.DeleteFunc(result, func(current segment) bool { return current == segment{} })
}

// matchText reports whether text matches the template. captures maps each placeholder to the text that it matched,
// and score is the number of bytes that literals matched.
func (t template) matchText(text string, isTruncated bool) (captures map[string]string, score int, ok bool) {
	for i, current := range t {
		isAtEnd := i == len(t)-1 && !isTruncated
		if !current.isLiteral() {
			if isAtEnd {
				captures = t.addCapture(captures, i, text)
			}
			continue
		}
		var captured string
		switch {
		case i == 0:
			if isTruncated && strings.HasPrefix(current.literal, text) {
				return nil, len(text), true
			}
			text, ok = strings.CutPrefix(text, current.literal)
			hasExtraText := len(t) == 1 && text != ""
			if !ok || hasExtraText {
				return nil, 0, false
			}
		case isAtEnd:
			captured, ok = strings.CutSuffix(text, current.literal)
		default:
			captured, text, ok = strings.Cut(text, current.literal)
		}
		if !ok {
			return captures, score, isTruncated
		}
		score += len(current.literal)
		if i > 0 {
			captures = t.addCapture(captures, i-1, captured)
		}
	}
	return captures, score, true
}

// addCapture stores text as the value of the placeholder at index.
// It skips a placeholder that follows another, because the boundary between them is ambiguous.
func (t template) addCapture(captures map[string]string, index int, text string) map[string]string {
	if index > 0 && !t[index-1].isLiteral() {
		return captures
	}
	if captures == nil {
		captures = map[string]string{}
	}
	captures[t[index].placeholder] = text
	return captures
}

// render returns the template as a single line. It omits the placeholders that are not in captures.
func (t template) render(captures map[string]string) string {
	var text strings.Builder
	isComplete := true
	for _, current := range t {
		captured, isCaptured := captures[current.placeholder]
		isComplete = isComplete && (isCaptured || current.isLiteral())
		if text.Len() <= textfmt.MaxLineSize {
			text.WriteString(current.literal + captured)
		}
	}
	if !isComplete {
		return trimSeparators(text.String())
	}
	return textfmt.SingleLine(text.String())
}
