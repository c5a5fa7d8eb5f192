package styled

import (
	"slices"
	"strings"
)

// wrapTable aligns the table at the start of sourceLines, and returns the source lines after it.
// It wraps the source instead if the table is malformed or too wide.
func (w Wrapper) wrapTable(sourceLines []string, base Style) (lines []Line, rest []string) {
	var rows [][]string
	for _, line := range sourceLines {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "|") {
			break
		}
		rows = append(rows, splitCells(line))
	}
	lines = alignTable(rows, base)
	if len(lines) > 0 && lines[0].Width() <= w.Width {
		return w.Wrap(lines...), sourceLines[len(rows):]
	}
	lines = nil
	for _, line := range sourceLines[:len(rows)] {
		lines = append(lines, w.wrapParagraph(line, base)...)
	}
	return lines, sourceLines[len(rows):]
}

func splitCells(row string) []string {
	const escapedPipe = "\x00"
	row = strings.ReplaceAll(row[1:], `\|`, escapedPipe)
	cells := strings.Split(strings.TrimSuffix(row, "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), escapedPipe, "|")
	}
	return cells
}

// alignTable returns lines of equal width, or nil unless rows are a header, a delimiter row and rows of equal length.
func alignTable(rows [][]string, base Style) []Line {
	const delimiterIndex = 1
	hasOtherLength := func(row []string) bool { return len(row) != len(rows[0]) }
	if len(rows) <= delimiterIndex || slices.ContainsFunc(rows, hasOtherLength) ||
		strings.Trim(strings.Join(rows[delimiterIndex], ""), ":-") != "" {
		return nil
	}
	lines := make([]Line, len(rows))
	for columnIndex, delimiter := range rows[delimiterIndex] {
		cells := make([]Line, len(rows))
		cells[0] = styleInline(rows[0][columnIndex], base.WithBold())
		width := cells[0].Width()
		for i := delimiterIndex + 1; i < len(rows); i++ {
			cells[i] = styleInline(rows[i][columnIndex], base)
			width = max(width, cells[i].Width())
		}
		cells[delimiterIndex] = Border.Repeat("─", width)
		for i, cell := range cells {
			if strings.HasSuffix(delimiter, ":") {
				cell = Concat(Spaces(width-cell.Width()), cell)
			}
			switch {
			case columnIndex > 0 && i == delimiterIndex:
				lines[i] = append(lines[i], Border.Text("─┼─")...)
			case columnIndex > 0:
				lines[i] = append(lines[i], Border.Text(" │ ")...)
			}
			lines[i] = append(lines[i], cell.Fit(width)...)
		}
	}
	return lines
}
