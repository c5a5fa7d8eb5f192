package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

// helpDialog lists the keys.
type helpDialog struct{ scrollOffset int }

func (*helpDialog) isTyping() bool { return false }

func (d *helpDialog) handleKey(key tea.KeyPressMsg) (isOpen bool) {
	switch key.String() {
	case "up", "k":
		d.scrollOffset--
	case "down", "j":
		d.scrollOffset++
	default:
		return false
	}
	return true
}

func (d *helpDialog) render(available size) []styled.Line {
	const maxWidth, labelWidth = 66, 18
	var lines []styled.Line
	for _, entry := range append(listBindings(), binding{label: "q  Ctrl+C", help: "Quit"}) {
		if entry.label != "" {
			lines = append(lines, styled.Concat(styled.Accent.Text(entry.label).Fit(labelWidth), styled.Plain.Text(entry.help)))
		}
	}
	outer := size{width: min(available.width, maxWidth), height: min(available.height, len(lines)+2)}
	d.scrollOffset = max(min(d.scrollOffset, len(lines)-getBoxContentSize(outer).height), 0)
	border := box{
		title:       styled.Bold.Text("Keys"),
		footerRight: renderKeyHints(outer.width, keyHint{"Esc", "close"}),
		isSelected:  true,
	}
	return border.render(lines[d.scrollOffset:], outer)
}
