package textfmt

import "strings"

// StripMarkdown removes the Markdown syntax from line, a result of [SingleLine].
// A middle dot replaces the start of each heading and table cell.
func StripMarkdown(line string) string {
	var out strings.Builder
	separator := ""
	isInCode := false
	for word := range strings.FieldsSeq(removeLinkTargets(line)) {
		if !isInCode && isBlockMarker(word) {
			separator = " · "
			continue
		}
		isGlob := strings.Contains(word, "/**") || strings.Contains(word, "**/")
		if !isInCode && !isGlob {
			word = strings.ReplaceAll(word, "**", "")
		}
		if strings.Count(word, "`")%2 == 1 {
			isInCode = !isInCode
		}
		word = strings.ReplaceAll(word, "`", "")
		if word == "" {
			continue
		}
		if out.Len() > 0 {
			out.WriteString(separator)
		}
		out.WriteString(word)
		separator = " "
	}
	return out.String()
}

// isBlockMarker reports whether word is a heading marker, a horizontal rule or a table delimiter.
func isBlockMarker(word string) bool {
	isHeading := strings.Trim(word, "#") == ""
	hasOnlyDelimiterChars := strings.Trim(word, "|-:…") == ""
	return isHeading || hasOnlyDelimiterChars && (strings.Contains(word, "|") || strings.Contains(word, "---"))
}

// removeLinkTargets replaces each "[text](target)" with its text. line may end inside the target.
func removeLinkTargets(line string) string {
	searchStart := 0
	for {
		offset := strings.Index(line[searchStart:], "](")
		if offset < 0 {
			return line
		}
		closeIndex := searchStart + offset
		openIndex := strings.LastIndexByte(line[:closeIndex], '[')
		// In code, such as calls[i](x), the bracket follows an identifier.
		isLink := openIndex == 0 || openIndex > 0 && strings.IndexByte(" (*", line[openIndex-1]) >= 0
		if !isLink {
			searchStart = closeIndex + 1
			continue
		}
		_, suffix, _ := strings.Cut(line[closeIndex:], ")")
		line = line[:openIndex] + line[openIndex+1:closeIndex] + suffix
		searchStart = closeIndex - 1
	}
}
