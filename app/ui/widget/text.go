package widget

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/text/ansi"
	"github.com/agentic-workflow-viewer/awv/app/ui/dom"
)

// maxNodeCount limits the nodes of one text. The remainder is rendered without styling.
const maxNodeCount = 600

// RenderHighlightedText renders text with the matches of highlight, which may be nil, in mark elements.
func RenderHighlightedText(text string, highlight *search.Highlight) []app.UI {
	var nodes []app.UI
	for len(nodes) < maxNodeCount {
		start, end := highlight.Find(text)
		if start < 0 || end <= start {
			break
		}
		nodes = append(nodes, app.Text(text[:start]), dom.TextEl("mark", "", text[start:end]))
		text = text[end:]
	}
	if text != "" {
		nodes = append(nodes, app.Text(text))
	}
	return nodes
}

// RenderTerminalText renders output with its ANSI styles and the matches of highlight.
func RenderTerminalText(output string, highlight *search.Highlight) []app.UI {
	var nodes []app.UI
	var remainder strings.Builder
	for _, span := range ansi.ParseSpans(output) {
		switch {
		case len(nodes) >= maxNodeCount:
			remainder.WriteString(span.Text)
		case span.Style == ansi.Style{}:
			nodes = append(nodes, RenderHighlightedText(span.Text, highlight)...)
		default:
			nodes = append(nodes, dom.El("span", formatStyleClass(span.Style), RenderHighlightedText(span.Text, highlight)...))
		}
	}
	return append(nodes, RenderHighlightedText(remainder.String(), highlight)...)
}

func formatStyleClass(style ansi.Style) string {
	class := "ansi-" + strconv.Itoa(int(style.Color))
	class = dom.ClassIf(class, style.Bold, "bold")
	class = dom.ClassIf(class, style.Dim, "dim")
	class = dom.ClassIf(class, style.Italic, "italic")
	return dom.ClassIf(class, style.Underline, "underline")
}

// RenderElidedLabel renders label on one line. If it does not fit, its first prefixLength bytes are truncated before
// the remainder is.
func RenderElidedLabel(label string, prefixLength int) app.UI {
	if prefixLength == 0 {
		return dom.Span("name", label)
	}
	return dom.El("span", "name elided", dom.Span("name", label[:prefixLength]), dom.Span("name", label[prefixLength:]))
}
