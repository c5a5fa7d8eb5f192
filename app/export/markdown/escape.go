package markdown

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// formatText returns Markdown that renders line literally. Words that a code host would convert to a link, mention or
// reference become code spans, because escaping does not prevent that conversion.
func formatText(line string) string {
	words := strings.Fields(textfmt.Sanitize(line))
	for i, word := range words {
		isURL := strings.Contains(word, "://") || strings.Contains(strings.ToLower(word), "www.")
		if isURL || strings.ContainsAny(word, "@#") {
			words[i] = formatCode(word)
		} else {
			words[i] = escapeMarkup(word)
		}
	}
	return strings.Join(words, " ")
}

// formatCode returns line as a code span, or as escaped text if it would end the span or the table cell.
func formatCode(line string) string {
	if line == "" || strings.ContainsAny(line, "`|<") {
		// A word joiner (U+2060) prevents the code host from detecting links and mentions.
		replacer := strings.NewReplacer("@", "@\u2060", "#", "#\u2060", "://", ":\u2060//", "www.", "www\u2060.")
		return replacer.Replace(escapeMarkup(line))
	}
	return "`" + line + "`"
}

func escapeMarkup(word string) string {
	var output strings.Builder
	for i, r := range word {
		switch {
		case r == '<':
			output.WriteString("&lt;")
		case r == '>':
			output.WriteString("&gt;")
		// Two dollar signs on a line delimit a formula, unless a digit follows each.
		case strings.ContainsRune("\\`*_[]|~&", r), r == '$' && !startsWithDigit(word[i+1:]):
			output.WriteString(`\` + string(r))
		default:
			output.WriteRune(r)
		}
	}
	return output.String()
}

func startsWithDigit(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }
