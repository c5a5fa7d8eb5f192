package redact

import "strings"

const (
	boxBorder  = "│"
	maxRowSize = 512
)

// measureCellBorder returns the size of the border and padding between table cells at the start of text, or 0.
func measureCellBorder(text string) int {
	padding := skipClassUpTo(text, 0, blank, probeSize)
	for _, border := range [...]string{"|", boxBorder} {
		if rest, ok := strings.CutPrefix(text[padding:], border); ok && !strings.HasPrefix(rest, "|") {
			return skipClassUpTo(text, padding+len(border), blank, probeSize)
		}
	}
	if padding >= 2 || strings.HasPrefix(text, "\t") {
		return padding
	}
	return 0
}

// startsCell reports whether the name at index is the start of a line or follows a cell border.
func (s *scanner) startsCell(index int) bool {
	before := strings.TrimRight(s.sliceBefore(index, probeSize), "`* ")
	return s.startsLine(index) || strings.HasSuffix(before, "|") || strings.HasSuffix(before, boxBorder)
}

// matchColumn finds the cells below a header such as "password", in CSV or in a table with borders or tabs.
func (s *scanner) matchColumn(nameStart, nameEnd int) {
	if s.tableBodyStart <= nameStart && nameStart < s.tableEnd {
		return
	}
	delimiter := s.findDelimiter(nameStart, nameEnd)
	if delimiter == "" {
		return
	}
	before, after := s.sliceBefore(nameStart, maxRowSize), s.sliceAfter(nameStart, maxRowSize)
	before = before[skipLineNumber(before, 0):]
	header := before + after
	level := classifyName(s.text[nameStart:nameEnd])
	if len(before) == maxRowSize || len(after) == maxRowSize {
		s.tableBodyStart = nameStart
		s.tableEnd = nameStart + len(after)
		return
	}
	isCode := delimiter == "," && (strings.HasSuffix(header, ",") || strings.Contains(header, ", "))
	if level < keyName || isCode ||
		!consistsOf(strings.ReplaceAll(strings.ReplaceAll(header, delimiter, ""), `"`, ""), base64URL|blank) {
		return
	}
	column, delimiterCount := strings.Count(before, delimiter), strings.Count(header, delimiter)
	// With borders, only a rule below distinguishes a header from a row of a name and its value.
	needsRule := delimiter == "|" || delimiter == boxBorder
	s.tableBodyStart = findLineEnd(s.text, nameStart)
	for lineEnd := s.tableBodyStart; lineEnd < len(s.text); {
		rowStart := skipLineNumber(s.text, lineEnd+1)
		lineEnd = findLineEnd(s.text, rowStart)
		row := s.text[rowStart:lineEnd]
		if !containsClass(row, alnum) && (strings.Contains(row, "--") || strings.Contains(row, "──")) {
			needsRule = false
			continue
		}
		if needsRule || strings.Count(row, delimiter) != delimiterCount {
			return
		}
		s.tableEnd = lineEnd
		s.matchCell(level, rowStart, strings.SplitAfter(row, delimiter)[:column+1], delimiter)
	}
}

// findDelimiter returns the delimiter that makes a name a whole cell, or "".
func (s *scanner) findDelimiter(nameStart, nameEnd int) string {
	before := strings.TrimRight(s.sliceBefore(nameStart, 32), ` "`)
	after := strings.TrimLeft(s.sliceAfter(nameEnd, 32), ` "`)
	for _, delimiter := range [...]string{",", "|", boxBorder, "\t"} {
		isDelimitedBefore, isDelimitedAfter := strings.HasSuffix(before, delimiter), strings.HasPrefix(after, delimiter)
		isLaterColumn := isDelimitedBefore && (isDelimitedAfter || after == "") && !s.startsLine(nameStart)
		isFirstColumn := isDelimitedAfter && before == "" && delimiter != "\t"
		if isLaterColumn || isFirstColumn {
			return delimiter
		}
	}
	return ""
}

// matchCell matches the last of cells, which are the first cells of the row at rowStart.
func (s *scanner) matchCell(level sensitivity, rowStart int, cells []string, delimiter string) {
	cell := cells[len(cells)-1]
	for _, previous := range cells[:len(cells)-1] {
		rowStart += len(previous)
	}
	value := strings.Trim(strings.TrimSuffix(cell, delimiter), " \r\"`")
	pair := assignment{value: value, level: level, separator: colonSeparator, isQuoted: true}
	if !containsClass(value, blank) && containsClass(value, alnum) && (level == passwordName || isOpaque(value)) &&
		pair.isSecret() {
		start := rowStart + strings.Index(cell, value)
		s.addSpan(level.toKind(), start, start+len(value))
	}
}
