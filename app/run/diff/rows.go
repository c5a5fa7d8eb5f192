package diff

import "github.com/agentic-workflow-viewer/awv/app/run"

// Row is one displayed line of a diff, or a fold that replaces unchanged lines.
type Row struct {
	// Sign is ' ', '-' or '+', or 0 for a fold.
	Sign byte
	// LineNumber is the line number in the old file for a removed line, and in the new file otherwise. It is 0 if unknown.
	LineNumber int
	Text       string
	// FoldedLineCount is the number of lines that a fold replaces, or 0 between hunks without line numbers.
	FoldedLineCount int
}

// BuildRows converts hunks to rows. It folds unchanged lines that are more than contextLines from any change.
func BuildRows(hunks []run.Hunk, contextLines int) []Row {
	var rows []Row
	nextLine := 0
	for i, hunk := range hunks {
		gapSize := hunk.NewStart - nextLine
		if i > 0 && (gapSize > 0 || hunk.NewStart == 0) {
			rows = appendFold(rows, max(gapSize, 0))
		}
		rows, nextLine = appendHunk(rows, hunk, contextLines)
	}
	return rows
}

// appendHunk appends the rows of hunk. It also returns the number of the following line in the new file, or 0.
func appendHunk(rows []Row, hunk run.Hunk, contextLines int) ([]Row, int) {
	oldLine := hunk.OldStart
	newLine := hunk.NewStart
	isVisible := selectVisibleLines(hunk.Lines, contextLines)
	for i, line := range hunk.Lines {
		row := Row{Sign: ' ', LineNumber: newLine}
		if line != "" {
			row.Sign = line[0]
			row.Text = line[1:]
		}
		if row.Sign == '-' {
			row.LineNumber = oldLine
		}
		if row.Sign != '+' && oldLine > 0 {
			oldLine++
		}
		if row.Sign != '-' && newLine > 0 {
			newLine++
		}
		if isVisible[i] {
			rows = append(rows, row)
		} else {
			rows = appendFold(rows, 1)
		}
	}
	return rows, newLine
}

// appendFold appends a fold of lineCount lines, or extends the last row if that is a fold.
func appendFold(rows []Row, lineCount int) []Row {
	if lastIndex := len(rows) - 1; lastIndex >= 0 && rows[lastIndex].Sign == 0 {
		rows[lastIndex].FoldedLineCount += lineCount
		return rows
	}
	return append(rows, Row{FoldedLineCount: lineCount})
}

// selectVisibleLines reports for each line whether it is shown. A single line is never folded,
// because its fold would also take one row.
func selectVisibleLines(lines []string, contextLines int) []bool {
	isVisible := make([]bool, len(lines))
	nextIndex := 0
	for i, line := range lines {
		if line == "" || line[0] == ' ' {
			continue
		}
		nextIndex = max(nextIndex, i-contextLines)
		for nextIndex < len(lines) && nextIndex <= i+contextLines {
			isVisible[nextIndex] = true
			nextIndex++
		}
	}
	for i := range isVisible {
		followsVisible := i == 0 || isVisible[i-1]
		precedesVisible := i+1 == len(isVisible) || isVisible[i+1]
		if followsVisible && precedesVisible {
			isVisible[i] = true
		}
	}
	return isVisible
}
