package tui

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

// listCursor is the selection in a list whose order changes.
type listCursor struct {
	// selectedKey is nil until the user moves the cursor, which then stays with its item.
	selectedKey  *string
	keys         []string
	index        int
	scrollOffset int
}

func (c *listCursor) setKeys(keys []string) {
	c.keys = keys
	c.index = 0
	if c.selectedKey != nil {
		c.index = max(slices.Index(keys, *c.selectedKey), 0)
	}
}

func (c *listCursor) move(distance int) {
	if len(c.keys) > 0 {
		c.index = max(min(c.index+distance, len(c.keys)-1), 0)
		c.selectedKey = &c.keys[c.index]
	}
}

// render calls renderItem for the items in view, each of which has itemHeight lines.
func (c *listCursor) render(
	area size, itemHeight int, hasFocus bool, renderItem func(index, width int) []styled.Line,
) []styled.Line {
	visibleCount := min(max(area.height/itemHeight, 1), len(c.keys))
	c.scrollOffset = scrollIntoView(c.scrollOffset, c.index, visibleCount, len(c.keys))
	var lines []styled.Line
	for index := c.scrollOffset; index < c.scrollOffset+visibleCount; index++ {
		marker, fill := styled.Spaces(2), styled.FillNone
		switch {
		case index == c.index && hasFocus:
			marker, fill = styled.Accent.WithBold().Text("❯ "), styled.FillPanel
		case index == c.index && c.selectedKey != nil:
			marker = styled.Muted.Text("› ")
		}
		for _, line := range styled.Indent(marker, renderItem(index, area.width-marker.Width())) {
			lines = append(lines, line.Fit(area.width).WithFill(fill))
		}
	}
	return fitLines(lines, area)
}

// scrollIntoView returns the offset nearest to offset at which index is among visibleCount of itemCount items.
func scrollIntoView(offset, index, visibleCount, itemCount int) int {
	offset = min(max(offset, index-visibleCount+1), index)
	return max(min(offset, itemCount-visibleCount), 0)
}
