package tui

import (
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

// textInput is a query that is edited at its end. The one of Bubbles would slow the start of `awv hook`.
type textInput struct{ text string }

func (t *textInput) insert(text string) { t.text += textfmt.Sanitize(text) }

func (t *textInput) handleKey(key tea.KeyPressMsg) {
	switch key.String() {
	case "backspace", "ctrl+h":
		_, lastSize := utf8.DecodeLastRuneInString(t.text)
		t.text = t.text[:len(t.text)-lastSize]
	case "ctrl+w":
		t.text = t.text[:strings.LastIndexByte(strings.TrimRight(t.text, " "), ' ')+1]
	case "ctrl+u":
		t.text = ""
	default:
		t.insert(key.Text)
	}
}

// render shows the end of the text, and the cursor.
func (t *textInput) render(width int) styled.Line {
	text := styled.Plain.Text(t.text)
	text = text.Crop(max(text.Width()-(width-2), 0), text.Width())
	return styled.Concat(styled.Accent.WithBold().Text("/"), text, styled.Style{IsReversed: true}.Text(" "))
}
