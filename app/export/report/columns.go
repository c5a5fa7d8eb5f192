package report

import (
	"strings"
	"unicode/utf8"
)

// alignColumns formats lines, which have equally many cells, as columns that are two spaces apart.
func alignColumns(lines [][]string, isRightAligned func(columnIndex int) bool) string {
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, text := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(text))
		}
	}
	var output strings.Builder
	for _, line := range lines {
		cells := make([]string, len(line))
		for i, text := range line {
			padding := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(text))
			cells[i] = text + padding
			if isRightAligned(i) {
				cells[i] = padding + text
			}
		}
		output.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
	return output.String()
}
