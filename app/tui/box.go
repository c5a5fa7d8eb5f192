package tui

import (
	"charm.land/lipgloss/v2"

	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

// size is measured in cells.
type size struct{ width, height int }

// rect is an area of the screen.
type rect struct {
	x, y int
	size
}

func (r rect) contains(x, y int) bool {
	return r.x <= x && x < r.x+r.width && r.y <= y && y < r.y+r.height
}

// box is a border with labels.
type box struct {
	title, titleRight, footer, footerRight styled.Line
	// isSelected makes the border thick as well as colored, so that it is visible without colors.
	isSelected bool
}

// getBoxContentSize returns the size inside the border and the padding of a box of size outer.
func getBoxContentSize(outer size) size {
	return size{width: outer.width - 4, height: outer.height - 2}
}

// render returns content inside the border, as exactly outer.height lines of outer.width cells.
func (b box) render(content []styled.Line, outer size) []styled.Line {
	border, style := lipgloss.RoundedBorder(), styled.Border
	if b.isSelected {
		border, style = lipgloss.ThickBorder(), styled.Accent
	}
	renderEdge := func(leftCorner, rightCorner string, left, right styled.Line) styled.Line {
		// A label has a space on each side, and the rule is at least one cell long.
		remainingWidth := outer.width - 5
		right = padLabel(right.Truncate(remainingWidth - 2))
		left = padLabel(left.Truncate(remainingWidth - right.Width() - 2))
		rule := style.Repeat(border.Top, remainingWidth-right.Width()-left.Width()+1)
		return styled.Concat(style.Text(leftCorner+border.Top), left, rule, right, style.Text(border.Top+rightCorner))
	}
	leftSide, rightSide := style.Text(border.Left+" "), style.Text(" "+border.Right)
	lines := []styled.Line{renderEdge(border.TopLeft, border.TopRight, b.title, b.titleRight)}
	for _, line := range fitLines(content, getBoxContentSize(outer)) {
		lines = append(lines, styled.Concat(leftSide, line, rightSide))
	}
	return append(lines, renderEdge(border.BottomLeft, border.BottomRight, b.footer, b.footerRight))
}

func padLabel(label styled.Line) styled.Line {
	if len(label) == 0 {
		return nil
	}
	return styled.Concat(styled.Spaces(1), label, styled.Spaces(1))
}

// fitLines truncates or pads lines to exactly area.
func fitLines(lines []styled.Line, area size) []styled.Line {
	fitted := make([]styled.Line, max(area.height, 0))
	copy(fitted, lines)
	for i, line := range fitted {
		fitted[i] = line.Fit(area.width)
	}
	return fitted
}

// joinColumns places columns, which have equal heights, side by side.
func joinColumns(columns ...[]styled.Line) []styled.Line {
	lines := make([]styled.Line, len(columns[0]))
	for _, column := range columns {
		for i, line := range column {
			lines[i] = append(lines[i], line...)
		}
	}
	return lines
}

// overlayCentered returns background, whose lines fill area, dimmed and with foreground in its center.
func overlayCentered(background, foreground []styled.Line, area size) []styled.Line {
	foregroundWidth := foreground[0].Width()
	left := (area.width - foregroundWidth) / 2
	top := (area.height - len(foreground)) / 2
	lines := make([]styled.Line, len(background))
	for y, line := range background {
		line = line.Restyle(func(style *styled.Style) { *style = styled.Border })
		if top <= y && y < top+len(foreground) {
			line = styled.Concat(line.Crop(0, left), foreground[y-top], line.Crop(left+foregroundWidth, area.width))
		}
		lines[y] = line
	}
	return lines
}
